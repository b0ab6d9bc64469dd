"""The flags that `nullsig run` passes on to Snakemake, read by Snakemake's own parser."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nullsig._package import PROFILES
from nullsig.errors import ConfigError
from nullsig.report.results_folder import PAGE

STARTS_AFRESH = {"download", "prepare"}
"""Forcing one of these rules discards the saved work."""
UNKNOWN_AT_THE_START = {"sample", "aggregate"}
ABOUT_THE_LAST_RUN = (
    *("report", "summary", "detailed_summary", "list_rules", "list_target_rules", "lint"),
    *("dag", "rulegraph", "filegraph", "d3dag"),
)
"""With these flags Snakemake runs no job."""


class SnakemakeFlags:
    def __init__(self, words: Sequence[str] = ()) -> None:
        self.words = _with_shipped_profile(words) if words else []
        self.dry_run = self.looks_back = self.forced = self.on_slurm = False
        if not words:
            return
        from snakemake.cli import parse_args

        self._given = given = parse_args(self.words)[1]
        self.dry_run, self.on_slurm = given.dryrun, given.executor == "slurm"
        self.forced = given.forceall or bool(STARTS_AFRESH & {*given.forcerun})
        self.looks_back = any(getattr(given, flag) for flag in ABOUT_THE_LAST_RUN)
        self.looks_back &= not given.report_after_run
        if given.touch:
            raise ConfigError(
                "--touch cannot mark results as current: nullsig goes by content, not by dates."
            )
        if rules := UNKNOWN_AT_THE_START & {*given.until, *given.omit_from}:
            raise ConfigError(
                f"The jobs of {min(rules)} are planned during the run, so --until and --omit-from "
                "cannot name it. Use --until prepare, or ask for a file such as NAME/pairs.tsv."
            )

    def update_config(self, keys: dict[str, Any]) -> dict[str, Any]:
        """Apply `--config KEY=VALUE`, as Snakemake would."""
        if self.words:
            from snakemake.cli import parse_config
            from snakemake.utils import update_config

            update_config(keys, parse_config(self._given.config))
        return keys

    def for_results_in(self, out: Path, working_folder: Path | None = None) -> list[str]:
        """Snakemake works in a folder of its own, and users name files from elsewhere."""
        if not self.words:
            return []
        given, added = self._given, ["--show-failed-logs"]
        home = Path("..") if working_folder in (None, out / "_nullsig") else out
        files = {word for word in given.targets if "." in word or "/" in word}
        words = [str(home / word) if word in files else word for word in self.words]
        if given.report:
            file = Path(given.report).resolve()
            file = file.with_stem("snakemake_report") if file == out / PAGE else file
            words += ["--report", str(file)]
        if self.on_slurm and not any(word.startswith("--slurm-status-command") for word in words):
            from nullsig._snakemake.slurm import has_accounting

            if not has_accounting():
                added = ["--slurm-status-command", "squeue", *added]
        return [*added, *words]


def _with_shipped_profile(flags: Sequence[str]) -> list[str]:
    """`--profile slurm` means nullsig's own, unless the user has one of that name."""
    from snakemake.cli import get_profile_dir

    shipped = {folder.name: str(folder) for folder in PROFILES.iterdir()}
    words = [
        word
        for flag in flags
        for word in (flag.split("=", 1) if flag.startswith("--profile=") else [flag])
    ]
    return [
        shipped[word]
        if before == "--profile" and word in shipped and not get_profile_dir(word)
        else word
        for before, word in zip(["", *words], words, strict=False)
    ]
