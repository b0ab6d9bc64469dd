"""What each rule does. A dataset that fails is noted and left out, and the others go on."""

import gc
import os
import resource
import shutil
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nullsig._files import checksums, read_json, write_json, write_text
from nullsig._snakemake import manifest
from nullsig._snakemake.manifest import Capacity, Task
from nullsig._snakemake.plan import Keys, Plan, digest, failure_text
from nullsig._snakemake.store import Cost, WorkStore
from nullsig.analysis.threads import split
from nullsig.config.options import AnalysisOptions
from nullsig.config.reading import KnowledgeOptions, ReadOptions
from nullsig.config.run import group_name
from nullsig.errors import ConfigError, InputError, NullsigError, explain_error
from nullsig.report.results_folder import GROUPS, SHARED_FILES

if TYPE_CHECKING:
    from nullsig.analysis.steps import Analysis
    from nullsig.data.dataset import Dataset

RANGE_SECONDS, MOST_RANGES = 5, 2000
"""Samples are saved this often, which is what an interruption can lose."""
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Job:
    """One job of a plan. Its notes show the commands how far it is, and what it died of."""

    def __init__(self, plan: Plan, label: str, has_spare_core: bool = False) -> None:
        self.plan, self.label, self.has_spare_core = plan, label, has_spare_core
        self._seconds_done = 0.0

    def download(self, number: str) -> None:
        name = self.plan.downloads[int(number)]
        self._attempt(name, partial(_download, self.plan, name))

    def prepare(self, batch: str) -> None:
        for name in self.plan.batches[int(batch)]:
            self.prepare_dataset(name)

    def prepare_dataset(self, name: str) -> None:
        if self.plan.sources[name]["by"]:
            self._attempt(name, partial(self._prepare_groups, name))
        else:
            self._attempt(name, partial(self._prepare, name, partial(_read, self.plan, name)))

    def plan_jobs(self, capacity: Capacity) -> dict[str, Any]:
        made = manifest.make_manifest(self.plan, capacity, self.plan.datasets)
        write_json(self.plan.folder / "manifest.json", made)
        return made

    def sample(self, job: int | str) -> None:
        for task in self._tasks("sample", job):
            self._attempt(task.name, partial(self._sample, task))

    def aggregate(self, job: int | str) -> None:
        import_module("nullsig.report.dataset_files")
        gc.freeze()
        for task in self._tasks("aggregate", job):
            self._attempt(task.name, partial(self._aggregate, task.name))
            self._add_progress(task.seconds)
            gc.collect()  # figures are cycles of references

    def network_scaling(self) -> None:
        from nullsig.experiments.network_scaling import ScalingFit, network_scaling
        from nullsig.io.write_tables import write_tsv
        from nullsig.report.canvas import save_figures
        from nullsig.report.scaling_figure import scaling_figures

        def write(folder: Path) -> Any:
            fits = network_scaling(sorted(set(keys["sizes"])), keys["exponent"], config["seed"])
            write_tsv(folder / "fits.tsv", ScalingFit._fields, fits)
            save_figures(scaling_figures(fits), folder / "figures")
            return {"exponent": keys["exponent"], "fits": [fit._asdict() for fit in fits]}

        config, keys = self.plan.config, self.plan.config["network_scaling"]
        self._publish_experiment("network_scaling", write)
        self._add_progress(manifest.to_fit_networks(keys).seconds)

    def calibrate_case(self, case: str) -> None:
        afresh = self.plan.is_forced
        self._attempt("calibration", partial(self._calibrated, case, afresh))
        self._add_progress(manifest.to_calibrate_case(self.plan.config["calibration"]).seconds)

    def calibration(self) -> None:
        from nullsig.experiments.rates import Rates, rates_table
        from nullsig.io.write_tables import write_tsv

        def write(folder: Path) -> Any:
            cases = self.plan.config["calibration"]["cases"]
            lines = rates_table([Rates(*each) for case in cases for each in self._calibrated(case)])
            write_tsv(folder / "rates.tsv", list(lines[0]), (line.values() for line in lines))
            return lines

        self._publish_experiment("calibration", write)

    def write_report(self, all_or_nothing: bool = False) -> None:
        """An earlier report stays if there is nothing new to show."""
        from nullsig.report.page import write_shared_files

        plan, failures = self.plan, self.plan.failures()
        names = [name for name in plan.names if name not in failures]
        if failures and all_or_nothing:
            raise NullsigError(failure_text(failures).rstrip())
        if not names:
            sys.exit(failure_text(failures))
        with_others = plan.config_file is None
        compared = [
            self._compare(name) for name in plan.sources if plan.groups_of(name).keys() - failures
        ]
        text = write_shared_files(
            plan.results, names, failures, plan.config, with_others=with_others
        )
        files = [plan.out / file for file in SHARED_FILES]
        files += [plan.out / name / GROUPS for name in compared]
        write_json(plan.folder / "shared_files.json", checksums(plan.out, files))
        write_text(plan.folder / "failures.txt", failure_text(failures))
        write_text(plan.folder / "verdicts.txt", f"{text}Report: {files[0]}\n")

    def dataset_file(self, name: str, file: str) -> None:
        """Vouch for a file that `aggregate` wrote. After a failure it would be an earlier run's."""
        if self.plan.has_failed(name):
            raise NullsigError(failure_text({name: self.plan.failures()[name]}).rstrip())
        if not (self.plan.out / name / file).exists():
            raise NullsigError(f"{name} has no {file}: its data or its keys give none.")
        os.utime(self.plan.out / name / file)

    def _compare(self, name: str) -> str:
        """Set a source's groups side by side, and return the name of that table's folder."""
        from nullsig.analysis.groups import side_by_side
        from nullsig.analysis.summary import Summary
        from nullsig.report.groups import write_groups

        plan, groups, datasets = self.plan, self.plan.groups_of(name), _read(self.plan, name)
        names, finished = [group for group in groups if not plan.has_failed(group)], {}
        for group in names:
            record, level = plan.results.record(group, plan.keys(group).results), groups[group][2]
            if not record:
                raise OSError(f"{group} or its files changed during the run. Run it again.")
            finished[level] = datasets[level], Summary.from_json(record["summary"])
        folder = group_name(*groups[names[0]][:2])
        write_groups(plan.results, folder, names, side_by_side(finished), plan.failures())
        return folder

    def _attempt(self, name: str, work: Callable[[], object]) -> None:
        """A lack of memory ends the job instead, so that a cluster can retry it with more."""
        if self.plan.has_failed(name):
            return
        note = self.plan.folder / "running" / self.label
        write_text(note, name)
        try:
            work()
        except (NullsigError, OSError) as error:
            self.plan.fail(name, explain_error(error, self.plan.out))
        except MemoryError:
            raise
        except Exception:
            self.plan.fail(name, f"This is a fault in nullsig:\n{traceback.format_exc()}")
        note.unlink(missing_ok=True)

    def _prepare_groups(self, name: str) -> None:
        plan = self.plan
        files, datasets = plan.input_hashes(name), _read(plan, name)

        def group_as_read(level: str) -> "Dataset":
            """Each group is filed under the files' hashes at its turn, long after the reading."""
            self._check_unchanged(files)
            return datasets[level]

        column = next(iter(datasets.values())).group.column
        for group, (*_, level) in plan.split(name, column, datasets).items():
            self._attempt(group, partial(plan.refuse_to_replace_other_data, group))
            self._attempt(group, partial(self._prepare, group, partial(group_as_read, level)))

    def _prepare(self, name: str, read: Callable[[], "Dataset"]) -> None:
        plan, keys = self.plan, self.plan.keys(name)
        store, cost = WorkStore(plan.out / name, keys.samples), None
        if plan.is_forced:
            shutil.rmtree(store.folder, ignore_errors=True)
        if plan.is_forced or not plan.results.record(name, keys.results):
            cost = store.prepared_cost() or self._prepare_afresh(name, read(), keys, store)
        write_json(plan.folder / "prepared" / name, {"keys": keys, "cost": cost})

    def _prepare_afresh(self, name: str, data: "Dataset", keys: Keys, store: WorkStore) -> Cost:
        from nullsig.analysis.steps import Analysis
        from nullsig.analysis.warm_up import warming_up
        from nullsig.registry import ITEMSETS, TOTAL

        with warming_up(data, self.has_spare_core):
            analysis = Analysis(replace(data, name=name), self._options(name))
            ranges, pace = analysis.time_first_samples()
        full_check = analysis.mixing_cost(sys.maxsize)
        mixing_samples = next(n for n in count(1) if analysis.mixing_cost(n) == full_check)
        cost = Cost(
            pace.seconds,
            sum(batch.values.nbytes for batch in ranges[0].batches.values()),
            pace.seconds_for(range(1)) * full_check,
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_PER_RSS_UNIT,
            analysis.observed.get(ITEMSETS, {}).get(TOTAL, 0),
            sum(map(len, analysis.observed.values())) * len(analysis.null_samples),
            *pace[1:],
            mixing_samples,
        )
        self._check_unchanged(keys.files)
        store.discard_other_keys()
        for drawn in ranges:
            store.save_range(drawn)
        store.save_prepared(analysis, cost)
        return cost

    def _sample(self, task: Task) -> None:
        analysis, store, cost = self._open(task.name)
        if task.step == "mixing":
            store.traces(analysis, cost)
            self._add_progress(task.seconds)
            return
        seconds = cost.pace.seconds_for(range(task.start, task.start + 1))
        size = max(RANGE_SECONDS / seconds, analysis.options.samples / MOST_RANGES)
        size = min(size, manifest.MOST_RANGE_BYTES / max(cost.sample_bytes, 1))
        # An earlier attempt at this job may have saved some.
        missing = store.ranges(task.stop)[1]
        own = [range(max(gap.start, task.start), gap.stop) for gap in missing]
        ranges = [part for gap in own if gap for part in split(gap, int(size))]
        for drawn in map(analysis.sample, ranges):
            store.save_range(drawn)
            self._add_progress(cost.pace.seconds_for(drawn.indices))
            if self.plan.has_failed(task.name):
                return

    def _aggregate(self, name: str) -> None:
        from nullsig.analysis.result import Result
        from nullsig.report.dataset_files import write_dataset_files

        plan, (analysis, store, cost) = self.plan, self._open(name)
        result = Result(analysis, partial(store.batches, analysis), store.traces(analysis, cost))
        key = Keys(*self._prepared(name)["keys"]).results
        with self._replacing(name, key, analysis.data.sha256) as (folder, record):
            record["keys"] = plan.datasets[name]
            record["summary"] = write_dataset_files(result, name, folder, self.has_spare_core)
            if plan.datasets[name]["pubmed"] and (records := plan.input_file(name)):
                shutil.copy(records.with_name("pmids.txt"), folder)

    def _publish_experiment(self, name: str, write: Callable[[Path], Any]) -> None:
        def work() -> None:
            key = self.plan.keys(name).results
            if self.plan.is_forced or not self.plan.results.record(name, key):
                with self._replacing(name, key, None) as (folder, record):
                    record["summary"] = write(folder)

        self._attempt(name, work)

    def _calibrated(self, case: str, afresh: bool = False) -> list[Any]:
        config = self.plan.config
        store = WorkStore(self.plan.out / "calibration", self.plan.keys("calibration").samples)
        if (rates := read_json(store.folder / f"{case}.json")) is None or afresh:
            from nullsig.config.run import CalibrationOptions
            from nullsig.experiments.calibration import calibrate

            rates = calibrate(case, CalibrationOptions.parse(config["calibration"]), config["seed"])
            write_json(store.folder / f"{case}.json", rates)
        return rates

    @contextmanager
    def _replacing(self, name: str, key: str, sha256: str | None) -> Iterator[tuple[Path, dict]]:
        with self.plan.results.replacing(name, self.plan.origin(name, sha256), key) as staged:
            yield staged
            self._check_unchanged({})

    def _open(self, name: str) -> tuple["Analysis", WorkStore, Cost]:
        note = self._prepared(name)
        keys = Keys(*note["keys"])
        store = WorkStore(self.plan.out / name, keys.samples)
        analysis = store.load_prepared(self._options(name))
        # The data is in the store, and only the files of the user's statistics are read again.
        self._check_unchanged(
            {file: keys.files[file] for file in keys.files if file.endswith(".py")}
        )
        return analysis, store, Cost(*note["cost"])

    def _check_unchanged(self, files: dict[str, str]) -> None:
        """Work is about to be saved as that of these files, in a folder that this run owns."""
        if not self.plan.is_current():
            sys.exit(f"A later run has taken over {self.plan.out}.")
        if changed := [path for path, planned in files.items() if digest(Path(path)) != planned]:
            raise ConfigError(f"{changed[0]} changed during the run. Run the same command again.")

    def _prepared(self, name: str) -> dict[str, Any]:
        return read_json(self.plan.folder / "prepared" / name)

    def _options(self, name: str) -> AnalysisOptions:
        keys = self.plan.datasets[name]
        return AnalysisOptions.parse({key: keys[key] for key in AnalysisOptions.model_fields})

    def _tasks(self, step: str, job: int | str) -> list[Task]:
        return manifest.tasks_of(read_json(self.plan.folder / "manifest.json"), step, job)

    def _add_progress(self, seconds: float) -> None:
        self._seconds_done += seconds
        write_json(self.plan.folder / "progress" / f"{self.label}.json", self._seconds_done)


def _download(plan: Plan, name: str) -> None:
    keys, target = plan.datasets[name], plan.input_file(name)
    assert target
    if keys["url"]:
        from nullsig.io.download import fetch

        fetch(keys["url"], target, keys["sha256"], plan.config["mirror"])
    else:
        from nullsig.config.run import PubmedOptions
        from nullsig.io.pubmed.fetch import fetch_pubmed

        lock = plan.results.private / "ncbi.lock"
        fetch_pubmed(PubmedOptions.parse(keys["pubmed"]), target.parent, lock)


def _read(plan: Plan, name: str) -> Any:
    """A Dataset, or with `by` one for each level."""
    from nullsig.io.api import dataset_from_reading, read
    from nullsig.io.download import check_sha256
    from nullsig.io.memory import as_datasets, for_each_level

    keys, file = plan.sources[name], plan.input_file(name)
    options = {key: keys[key] for key in ReadOptions.model_fields}
    if not file:
        from nullsig.io.examples import EXAMPLES

        data = dataset_from_reading(EXAMPLES[keys["example"]](), ReadOptions.parse(options), name)
        return as_datasets(data, {key: keys[key] for key in KnowledgeOptions.model_fields})
    if not os.path.lexists(file):
        raise InputError(f"{file} does not exist. A relative path starts at the config's folder.")
    if keys["sha256"]:
        check_sha256(file, keys["sha256"])
    try:
        datasets = read(file, **options)
    except InputError as error:
        origin = f"\nThe file came from {keys['url']}. Delete it to fetch it again."
        raise InputError(f"{error}{origin if keys['url'] else ''}") from None
    if search := keys["pubmed"]:
        dates = f"from {search['since']} to" if search["since"] else "until"
        note = f"Searched PubMed for {search['query']!r}, published {dates} {search['until']}."
        return for_each_level(datasets, lambda data: replace(data, notes=[note, *data.notes]))
    return datasets
