"""Carry out a plan for the commands: through Snakemake, or in this process if the work is short."""

import math
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event, Thread
from typing import Any

import platformdirs

from nullsig._files import read_json, write_json
from nullsig._forks import CAN_FORK, side_by_side
from nullsig._package import SNAKEFILE
from nullsig._snakemake.flags import SnakemakeFlags
from nullsig._snakemake.jobs import Job
from nullsig._snakemake.manifest import Capacity, make_manifest
from nullsig._snakemake.plan import Plan, failure_text
from nullsig._text import counted
from nullsig.analysis.progress import LONG_SECONDS, Progress, say
from nullsig.errors import NullsigError, explain_error
from nullsig.report.results_folder import PAGE

SHORT_SECONDS = 60
"""Snakemake and its jobs take a tenth of this to start, so shorter work goes without them."""
FORK_SECONDS = 0.1
LINES_KEPT = 30
SECONDS_TO_END = 30


def launch(
    config: dict[str, Any], config_file: str | None, cores: int | None, flags: SnakemakeFlags
) -> int:
    """Run a resolved config, and return the exit status. Without a file it is `nullsig test`."""
    cores = cores or os.cpu_count() or 1
    if flags.dry_run or flags.looks_back:
        return _dry_run(config, config_file, cores, flags)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        plan = Plan.draw_up(config, config_file, claim=True, afresh=flags.forced)
        _find_a_cache_folder(plan.results.private)
        with following(plan):
            is_done = config_file is None and _run_here(plan, cores)
            status, log = (0, "") if is_done else _run_snakemake(plan, cores, flags)
    except KeyboardInterrupt:
        raise NullsigError("Interrupted. The same command goes on from here.") from None
    except OSError as error:
        raise NullsigError(explain_error(error, config["out"])) from None
    verdicts, failures = plan.folder / "verdicts.txt", plan.failures()
    if verdicts.exists() and not flags.words:
        print(verdicts.read_text("utf-8"), end="", flush=True)
    if failures or (status and not flags.words):
        raise NullsigError(_explain_failure(plan, failures, log))
    return status


@contextmanager
def following(plan: Plan) -> Iterator[None]:
    ended = Event()
    Thread(target=follow, args=[plan, ended], daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def follow(plan: Plan, ended: Event) -> None:
    """Tell the user how far the run is, from the notes of its jobs."""
    last_line, manifest = time.monotonic(), None
    while not (manifest and manifest["token"] == plan.token):
        if ended.wait(0.5):
            return
        manifest = read_json(plan.folder / "manifest.json")
        if time.monotonic() - last_line > 2 * LONG_SECONDS and not manifest:
            last_line, ready = time.monotonic(), len(list(plan.folder.glob("prepared/[!.]*")))
            say(f"Preparing: {ready} of {counted(len(plan.datasets), 'dataset')} ready.")
    progress = Progress(manifest["wall_seconds"], counted(manifest["slots"], "core"))
    while not ended.wait(1):
        done = sum(read_json(note) or 0 for note in plan.folder.glob("progress/*.json"))
        progress.update(done / (manifest["work_seconds"] or 1))


def _run_here(plan: Plan, cores: int) -> bool:
    """Return False as soon as the work proves long. Snakemake then goes on from what is saved."""
    job, slots = Job(plan, "here", cores > 1), cores if CAN_FORK else 1
    capacity, start, seconds = Capacity(slots, FORK_SECONDS, 1, math.inf), time.monotonic(), 0.0
    for place, name in enumerate(plan.sources, start=1):
        job.prepare_dataset(name)
        preparing = time.monotonic() - start if place < len(plan.sources) else 0
        seconds += (
            make_manifest(plan, capacity, plan.groups_of(name) or [name])["work_seconds"] / slots
        )
        if max(preparing, seconds) > SHORT_SECONDS:
            return False
    manifest = job.plan_jobs(capacity)
    sampling, aggregating = (
        [
            partial(getattr(Job(plan, f"{step}-{n}", len(manifest[step]) < slots), step), n)
            for n in range(len(manifest[step]))
        ]
        for step in ("sample", "aggregate")
    )
    side_by_side([_load_the_report, *sampling], fork=slots > 1)
    _fail_what_died(plan)
    side_by_side(aggregating, fork=slots > 1)
    _fail_what_died(plan)
    if len(plan.failures()) < len(plan.names):
        job.write_report()
    return True


def _load_the_report() -> None:
    import_module("scipy.special")
    import_module("nullsig.report.dataset_files")
    import_module("nullsig.report.page").load_templates()


def _fail_what_died(plan: Plan) -> bool:
    """Give up on each dataset that a job was working on when it died."""
    notes = list(plan.folder.glob("running/[!.]*"))
    for note in notes:
        log = plan.folder / "logs" / f"{note.name}.log"
        cause = "Its job was killed, crashed, or ran out of memory or time."
        plan.fail(note.read_text("utf-8"), f"{cause} See {log}" if log.exists() else cause)
        note.unlink()
    return bool(notes)


def _run_snakemake(plan: Plan, cores: int, flags: SnakemakeFlags) -> tuple[int, str]:
    """Run it again where that lets the other datasets finish. Return its status and last lines."""
    write_json(plan.results.private / "config.json", {"out": str(plan.out)})
    command = _command(plan.results.private / "config.json", plan.results.private, cores)
    command += flags.for_results_in(plan.out) or ["--", "write_report"]
    while True:
        before = len(plan.failures()), len(list(plan.folder.glob("done/*")))
        status, log, was_stuck = _watch(command, plan, flags)
        was_stuck |= bool(status) and _fail_what_died(plan)
        after = len(plan.failures()), len(list(plan.folder.glob("done/*")))
        if not was_stuck or after == before:
            return status, log


def _watch(command: list[str], plan: Plan, flags: SnakemakeFlags) -> tuple[int, str, bool]:
    """Return Snakemake's status, its last lines, and whether it had to be stopped."""
    # Whoever passes Snakemake's flags wants Snakemake's output. Jobs speak on the standard output.
    output = None if flags.words else sys.stderr
    process = subprocess.Popen(
        command, stdout=output, stderr=subprocess.PIPE, text=True, errors="replace"
    )
    last = deque[str](maxlen=LINES_KEPT)

    def listen() -> None:
        for line in process.stderr or ():
            last.append(line)
            if flags.words:
                sys.stderr.write(line)

    listener = Thread(target=listen, daemon=True)
    listener.start()
    is_stuck = False
    try:
        if flags.on_slurm:
            from nullsig._snakemake.slurm import wait_unless_stuck

            is_stuck = wait_unless_stuck(process, plan)
        process.wait()
    except KeyboardInterrupt:
        plan.stop()
        _interrupt(process)
        raise
    listener.join(1)  # a process that a job left running can hold the pipe open
    return process.returncode, "".join(last), is_stuck


def _interrupt(process: subprocess.Popen) -> None:
    """On SIGINT Snakemake also cancels its cluster jobs. After Ctrl-C it has had one already."""
    heeds = signal.getsignal(signal.SIGINT) != signal.SIG_IGN
    with suppress(subprocess.TimeoutExpired):
        process.wait(1)
    process.send_signal(signal.SIGINT if heeds else signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        process.wait(SECONDS_TO_END)
    process.kill()


def _dry_run(
    config: dict[str, Any], config_file: str | None, cores: int, flags: SnakemakeFlags
) -> int:
    """Show Snakemake a plan in a folder of its own, so that the results stay as they are."""
    plan, last = Plan.draw_up(config, config_file, claim=False), Plan.load(Path(config["out"]))
    if flags.looks_back and last and last.config == config:
        plan = replace(last, token=plan.token)
    with TemporaryDirectory() as scratch:
        _find_a_cache_folder(Path(scratch))
        write_json(Path(scratch, "config.json"), {"out": str(plan.out), "plan": vars(plan)})
        folder = plan.results.private if plan.results.private.is_dir() else Path(scratch)
        command = _command(Path(scratch, "config.json"), folder, cores)
        return subprocess.run([*command, *flags.for_results_in(plan.out, folder)]).returncode


def _command(config: Path, folder: Path, cores: int) -> list[str]:
    """Jobs write each file whole, and the plan holds the lock, so Snakemake need guard neither."""
    return [
        *(sys.executable, "-m", "snakemake", "--snakefile", SNAKEFILE),
        *("--configfile", str(config), "--directory", str(folder), "--cores", str(cores)),
        *("--scheduler", "greedy", "--keep-going", "--nolock", "--ignore-incomplete"),
    ]


def _find_a_cache_folder(spare: Path) -> None:
    """Snakemake, matplotlib and the kernels keep files in the user's home, if they can."""
    folder = Path(platformdirs.user_cache_dir())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        os.environ["XDG_CACHE_HOME"] = str(spare / "cache")
        os.environ.setdefault("MPLCONFIGDIR", str(spare / "cache" / "matplotlib"))


def _explain_failure(plan: Plan, failures: dict[str, str], log: str) -> str:
    if not failures and shutil.disk_usage(plan.out).free < 100_000:
        log = f"Cannot write to {plan.out}: No space left on device. Free some space.\n"
    if (plan.folder / "verdicts.txt").exists() and failures:
        return f"{failure_text(failures)}The report has the other datasets."
    earlier = " The report there is an earlier run's." if (plan.out / PAGE).exists() else ""
    return f"{failure_text(failures) or log}Finished work stays in {plan.out}.{earlier}"
