"""Deal the remaining work out to jobs, from what each dataset's first samples cost.

Sample i is the same in any job, so this decides only speed.
"""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from nullsig._files import read_json
from nullsig._snakemake.plan import Plan
from nullsig._snakemake.store import Cost, WorkStore
from nullsig.analysis.threads import split

BASE_MB, BASE_MINUTES = 1000, 10
"""For Python, the compiler, and the Snakemake processes around a cluster job."""
MEMORY_MARGIN, TIME_MARGIN = 1.5, 3
"""Samples vary, and so do a cluster's nodes."""
MOST_RANGE_BYTES = 50_000_000

# Rough rates, as measured.
PACKED_SUFFIXES, UNPACKED_PER_PACKED = (".gz", ".bz2", ".xz", ".zip", ".xlsx", ".parquet"), 8
BYTES_PER_FILE_BYTE, FILE_BYTES_PER_SECOND = 100, 2e4
FIGURE_SECONDS = 0.5
BYTES_PER_ITEMSET, ITEMSETS_PER_SECOND = 300, 1e5
SAMPLE_BYTES_PER_SECOND = 3e7
BYTES_PER_VALUE, VALUES_PER_SECOND = 100, 3e5
BYTES_PER_NODE, NODES_PER_SECOND = 1500, 1e6
CALIBRATION_SAMPLES_PER_SECOND, POWER_STRENGTHS = 2000, 4


class Needs(NamedTuple):
    """What a job needs beyond what any job does. Each new attempt asks for more."""

    seconds: float = 0
    bytes: float = 0

    def mem_mb(self, attempt: int) -> int:
        return math.ceil(BASE_MB + self.bytes / 1e6) * attempt

    def runtime(self, attempt: int) -> int:
        return math.ceil(BASE_MINUTES + TIME_MARGIN * self.seconds / 60) * attempt


class Capacity(NamedTuple):
    slots: int
    """How many jobs can run at once."""
    start_seconds: float
    """What it costs to schedule and start one."""
    least_starts: float
    """A job must work for this many times its start to be worth a slot of its own."""
    most_starts: float
    """Longer jobs save little, and slots would idle while the last ones end."""
    enough_jobs: float = math.inf
    """More would only slow the planning. Not so on a cluster, which limits a job's time."""


def on_this_machine(cores: int) -> Capacity:
    return Capacity(cores, 1.5, 1, 60, enough_jobs=25 * cores)


def on_a_cluster(jobs: int) -> Capacity:
    return Capacity(jobs, 10, 10, 100)


class Task(NamedTuple):
    """A job's share of one dataset."""

    name: str
    step: str
    """`sample`, `mixing` or `aggregate`."""
    start: int
    stop: int
    seconds: float
    bytes: float

    def cut(self, start: int, stop: int) -> "Task":
        share = (stop - start) / (self.stop - self.start)
        return self._replace(start=start, stop=stop, seconds=share * self.seconds)


def make_manifest(plan: Plan, capacity: Capacity, names: Iterable[str]) -> dict[str, Any]:
    """The tasks of each `sample` and `aggregate` job, and the time that the run should take."""
    shared, alone, aggregating, slowest = [], [], [], 0.0
    for name, store, cost in _unfinished(plan, names):
        keys, memory = plan.datasets[name], MEMORY_MARGIN * cost.memory_bytes
        slowest = max(slowest, cost.sample_seconds)
        if cost.mixing_seconds and read_json(store.mixing(keys["samples"], cost)) is None:
            seconds = cost.mixing_seconds * min(keys["samples"] / cost.mixing_samples, 1)
            shared.append(Task(name, "mixing", 0, 1, seconds, memory))
        for gap in store.ranges(keys["samples"])[1]:
            size, needed = keys["samples_per_job"], memory + 2 * MOST_RANGE_BYTES
            parts = split(gap, size) if size else [part for part, _ in cost.pace.stretches(gap)]
            tasks = [
                Task(name, "sample", part.start, part.stop, cost.pace.seconds_for(part), needed)
                for part in parts
            ]
            if size:
                alone += [[task] for task in tasks]
            else:
                shared += tasks
        aggregating.append(Task(name, "aggregate", 0, 1, *_to_aggregate(cost, keys)))
    # Each job also runs the chain to its hub once more.
    sampling = alone + deal(
        shared, capacity._replace(start_seconds=capacity.start_seconds + slowest)
    )
    jobs = {"sample": sampling, "aggregate": deal(aggregating, capacity)}
    first, second = ([needs_of(job).seconds for job in each] for each in jobs.values())
    first += experiment_seconds(plan).values()
    return jobs | {
        "token": plan.token,
        "slots": capacity.slots,
        "work_seconds": sum(first + second),
        "wall_seconds": _wall_seconds(first, capacity) + _wall_seconds(second, capacity),
    }


def deal(tasks: list[Task], capacity: Capacity) -> list[list[Task]]:
    """Cut the line of tasks into jobs of equal length. So small datasets share a job."""
    total = sum(task.seconds for task in tasks)
    n_jobs = count_jobs(total, capacity)
    jobs: list[list[Task]] = [[] for _ in range(n_jobs)]
    before = 0.0
    for task in tasks:
        step, length = task.seconds / (task.stop - task.start), total / n_jobs
        start = task.start
        while start < task.stop:
            job = min(int((before + step / 2) / length), n_jobs - 1)
            room = round(((job + 1) * length - before) / step)
            stop = min(start + max(room, 1), task.stop)
            jobs[job].append(task.cut(start, stop))
            before, start = before + (stop - start) * step, stop
    return [job for job in jobs if job]


def count_jobs(seconds: float, capacity: Capacity) -> int:
    starts = seconds / capacity.start_seconds
    jobs = max(
        min(capacity.slots, int(starts / capacity.least_starts)),
        math.ceil(min(starts / capacity.most_starts, capacity.enough_jobs)),
        1,
    )
    return jobs + -jobs % capacity.slots if jobs > capacity.slots else jobs


def tasks_of(manifest: dict[str, Any], step: str, job: int | str) -> list[Task]:
    return [Task(*task) for task in manifest[step][int(job)]]


def needs_of(tasks: list[Task]) -> Needs:
    return Needs(sum(task.seconds for task in tasks), max(task.bytes for task in tasks))


def to_prepare(paths: Iterable[Path | None]) -> Needs:
    """Until a sample has been timed, only the size of the files is known."""
    files = (file for path in filter(None, paths) for file in (path, *path.rglob("*")))
    size = sum(
        file.stat().st_size * (UNPACKED_PER_PACKED if file.suffix.lower() in PACKED_SUFFIXES else 1)
        for file in files
        if file.is_file()
    )
    return Needs(size / FILE_BYTES_PER_SECOND, BYTES_PER_FILE_BYTE * size)


def to_fit_networks(keys: dict[str, Any]) -> Needs:
    return Needs(1 + sum(keys["sizes"]) / NODES_PER_SECOND, BYTES_PER_NODE * max(keys["sizes"]))


def to_calibrate_case(keys: dict[str, Any]) -> Needs:
    datasets = keys["trials"] + POWER_STRENGTHS * keys["power_trials"]
    return Needs(datasets * keys["samples"] / CALIBRATION_SAMPLES_PER_SECOND)


def experiment_seconds(plan: Plan) -> dict[str, float]:
    """For each job of an experiment that has yet to finish."""
    seconds: dict[str, float] = {}
    for name in plan.names[len(plan.datasets) :]:
        if not plan.results.record(name, plan.keys(name).results):
            keys = plan.config[name]
            needs = to_calibrate_case(keys) if name == "calibration" else to_fit_networks(keys)
            seconds |= dict.fromkeys(keys.get("cases", [name]), needs.seconds)
    return seconds


def _to_aggregate(cost: Cost, keys: dict[str, Any]) -> Needs:
    values, kept = cost.values * keys["samples"], cost.sample_bytes * keys["samples"]
    seconds = FIGURE_SECONDS + cost.itemsets / ITEMSETS_PER_SECOND + values / VALUES_PER_SECOND
    seconds += kept / SAMPLE_BYTES_PER_SECOND + (2 * keys["save_samples"] + 1) * cost.sample_seconds
    memory = BYTES_PER_ITEMSET * cost.itemsets + BYTES_PER_VALUE * values + 4 * MOST_RANGE_BYTES
    return Needs(seconds, MEMORY_MARGIN * cost.memory_bytes + memory)


def _unfinished(plan: Plan, names: Iterable[str]) -> Iterator[tuple[str, WorkStore, Cost]]:
    for name in names:
        note = read_json(plan.folder / "prepared" / name)
        if note and note["cost"] and not plan.has_failed(name):
            yield name, WorkStore(plan.out / name, note["keys"][0]), Cost(*note["cost"])


def _wall_seconds(jobs: list[float], capacity: Capacity) -> float:
    lengths = [capacity.start_seconds + seconds for seconds in jobs]
    return max(sum(lengths) / capacity.slots, max(lengths, default=0))
