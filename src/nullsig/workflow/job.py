"""What surrounds every job: its log, its keys, and the checks that its run still stands."""

import gc
import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from nullsig.errors import ConfigError, NullsigError, explained
from nullsig.fingerprint import library_hash
from nullsig.pipeline.files import read_json
from nullsig.workflow.claim import join, stop_when_replaced
from nullsig.workflow.messages import FAILURE, NEWS

LOG = logging.getLogger("nullsig")


class Job(NamedTuple):
    name: str
    """Of its dataset."""
    keys: dict[str, Any]
    indices: range
    """The samples that it draws."""
    config: dict[str, Any]
    """Of the whole run, for what must not rerun the job when it changes."""


@contextmanager
def running(snakemake: Any) -> Iterator[Job]:
    """Log to a file and the screen, and end on a user's mistake without a traceback."""
    wildcards, settings = snakemake.wildcards, snakemake.params.get("settings", {})
    name, plan_file = wildcards.get("name", ""), Path(snakemake.config["plan"])
    subject, log = f"{name}: " if name else "", Path(snakemake.log[0])
    try:
        join(plan_file)
        stop_when_replaced(plan_file)
        _start_log(log, subject)
        plan = read_json(plan_file)
        budget = plan["budgets"][name] if name and "miner" in settings.get("keys", {}) else {}
        indices = range(int(wildcards.get("start", 0)), int(wildcards.get("stop", 0)))
        yield Job(name, settings.get("keys", {}) | budget, indices, plan["config"])
        _check_unchanged(plan["library"], settings.get("files", {}))
        _append(log, f"{NEWS}{subject}done\n")
    except (NullsigError, OSError) as error:
        lines = f"{subject}{explained(error, plan_file.parents[1])}".splitlines()
        message = "".join(f"{FAILURE}{line}\n" for line in lines)
        sys.stderr.write(message)
        _append(log, message)
        sys.exit(1)
    except Exception:
        _append(log, traceback.format_exc())
        raise
    # The process ends here. Collecting Numba's objects first would take a tenth of a short job.
    gc.freeze()


def _start_log(log: Path, subject: str) -> None:
    log.write_bytes(b"")
    for handler in (logging.FileHandler(log, encoding="utf-8"), logging.StreamHandler()):
        handler.setFormatter(logging.Formatter(f"{NEWS}{subject}%(message)s"))
        LOG.addHandler(handler)
    LOG.setLevel(logging.INFO)
    LOG.propagate = False


def _append(log: Path, text: str) -> None:
    with suppress(OSError), log.open("a", encoding="utf-8") as file:
        file.write(text)


def _check_unchanged(library: str, files: dict[str, str]) -> None:
    """The result is about to be recorded as that of the code and the files in the plan."""
    changed = ["nullsig"] if library_hash() != library else []
    if files:
        from nullsig.workflow.digest import digest

        changed += [path for path, planned in files.items() if digest(Path(path)) != planned]
    if changed:
        raise ConfigError(f"{changed[0]} changed during the run. Run the same command again.")
