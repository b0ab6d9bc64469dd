"""Run Snakemake in this process, so that whatever ends the command ends the run."""

import gc
import hashlib
import json
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nullsig.cli.following import followed
from nullsig.errors import ConfigError, NullsigError, explained
from nullsig.shipped import PROFILES, SNAKEFILE
from nullsig.workflow.folder import refuse_foreign_files


def launch(config: dict[str, Any], cores: int | None, flags: Sequence[str] = ()) -> int:
    """Run a checked config with absolute paths, and return the exit status."""
    out = Path(config["out"])
    _check_files(config)
    refuse_foreign_files(out, config["datasets"])
    arguments = [
        *("--snakefile", SNAKEFILE),
        *("--configfile", str(_store(config))),
        *("--directory", str(out)),
        *("--scheduler", "greedy"),
        *("--cores", str(cores or "all")),
        "--rerun-incomplete",
        "--keep-going",
    ]
    if flags:
        # Whoever passes Snakemake's flags wants Snakemake's answers.
        return _snakemake([*arguments, "--show-failed-logs", *_with_shipped_profile(flags)])
    with followed(out, several=len(config["datasets"]) > 1) as follower:
        status = _snakemake(arguments)
    if status:
        old = " The report there is an earlier run's." * (out / "report.html").exists()
        raise NullsigError(
            f"{follower.failure}\nThe run stopped. Finished steps stay in {out}.{old}"
        )
    return 0


def _snakemake(arguments: list[str]) -> int:
    from snakemake.cli import main

    try:
        main(arguments)
    except SystemExit as end:
        if isinstance(end.code, str):
            raise NullsigError(end.code.removeprefix("Error: ")) from None
        return end.code or 0
    finally:
        _spare_the_exit()
    return 0


def _spare_the_exit() -> None:
    """Python would wait for the scheduler's last timer, and then collect all of Snakemake."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
    gc.freeze()


def _with_shipped_profile(flags: Sequence[str]) -> list[str]:
    """`--profile slurm` means nullsig's own, unless the user has one of that name."""
    from snakemake.cli import get_profile_dir

    shipped = {folder.name: str(folder) for folder in PROFILES.iterdir()}
    words = [word for flag in flags for word in _apart(flag)]
    return [
        shipped[word]
        if before == "--profile" and word in shipped and not get_profile_dir(word)
        else word
        for before, word in zip(["", *words], words, strict=False)
    ]


def _apart(flag: str) -> list[str]:
    return flag.split("=", 1) if flag.startswith("--profile=") else [flag]


def _check_files(config: dict[str, Any]) -> None:
    for name, dataset in config["datasets"].items():
        if dataset.get("path") and not Path(dataset["path"]).exists():
            raise ConfigError(
                f"datasets.{name}.path: {dataset['path']} does not exist. "
                "A relative path starts at the config file's folder."
            )


def _store(config: dict[str, Any]) -> Path:
    """Cluster jobs read the config again, so each version gets a file that never changes."""
    text = json.dumps(config, indent=2, ensure_ascii=False).encode()
    path = Path(config["out"], "_run", f"config-{hashlib.sha256(text).hexdigest()[:12]}.json")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.read_bytes() != text:
            path.write_bytes(text)
    except OSError as error:
        raise ConfigError(explained(error, config["out"])) from None
    return path
