"""The plan of one run: its config, its inputs, and the folder in which its jobs leave notes.

Snakemake decides the order of jobs and where they run. What a job can reuse is decided by a hash of
all that its result depends on, so neither dates nor Snakemake's records can leave a stale number.

One run at a time owns a results folder. Jobs can outlive a run that is killed, so each carries its
run's token, and works only while the folder has that token.
"""

import math
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from nullsig._files import file_sha256, hash_of, is_intact, read_json, write_json, write_text
from nullsig._package import dependency_versions, library_hash
from nullsig.config.options import BudgetOptions, own_statistic
from nullsig.config.run import EXPERIMENTS, free_name, group_name
from nullsig.errors import ConfigError, InputError
from nullsig.io.download import download_path, refuse_ambiguous_mirror
from nullsig.report.results_folder import Origin, ResultsFolder, part_of_file

TOKEN_VARIABLE = "NULLSIG_RUN"
KEYS_OF_NO_RESULT = {*BudgetOptions.model_fields, "samples_per_job"}
KEYS_OF_NO_SAMPLE = {"samples", "alpha", "select", "save_samples", "control", "all_itemsets"}
SMALL_FILE_BYTES, DATASETS_PER_JOB = 200_000, 25
_held_locks: list[object] = []


class Keys(NamedTuple):
    """Hashes of all that a dataset's samples, and its results, depend on."""

    samples: str
    results: str
    files: dict[str, str]
    """Of the input, the attributes, the known list and the statistics, with their hashes."""


@dataclass
class Plan:
    config: dict[str, Any]
    """As `Config.resolved` gives it."""
    config_file: str | None
    """None for `nullsig test`, whose report also covers the folder's other datasets."""
    software: dict[str, str]
    batches: list[list[str]]
    """The datasets of each job that prepares."""
    id: str
    """Stays the same from run to run only while there is nothing to do."""
    token: str

    @classmethod
    def draw_up(
        cls, config: dict[str, Any], config_file: str | None, *, claim: bool, afresh: bool = False
    ) -> Self:
        """With `claim`, take over the results folder until this process ends."""
        software = {"nullsig": library_hash()} | dependency_versions()
        plan = cls(config, config_file, software, [], uuid.uuid4().hex[:8], run_token())
        refuse_ambiguous_mirror(plan.datasets, config["mirror"])
        plan.results.refuse_foreign_files(plan.names)
        if claim:
            _held_locks.append(plan.results.lock())
        for name in plan.sources:
            plan._refuse_to_replace_known(name)
            if config_file is not None and not plan.sources[name]["by"]:
                plan.refuse_to_replace_other_data(name)
        plan.batches, last = plan._batch_datasets(), cls.load(plan.out)
        is_repeat = last and (last.config, last.software) == (config, software) and not afresh
        if last and is_repeat and last.config_file == config_file and last._is_finished():
            plan.id, plan.batches = last.id, last.batches
        if claim:
            plan._move_in()
        return plan

    @classmethod
    def load(cls, out: Path) -> Self | None:
        """The plan of the last run in a results folder."""
        stored = read_json(ResultsFolder(out).private / "plan.json")
        return cls(**stored) if stored and stored.keys() == cls.__annotations__.keys() else None

    @property
    def out(self) -> Path:
        return Path(self.config["out"])

    @property
    def results(self) -> ResultsFolder:
        return ResultsFolder(self.out)

    @property
    def folder(self) -> Path:
        return self.results.private / "runs" / self.id

    @property
    def sources(self) -> dict[str, dict[str, Any]]:
        """The config's datasets."""
        return self.config["datasets"]

    @property
    def datasets(self) -> dict[str, dict[str, Any]]:
        """As `sources`, but one with `by` gives way to its groups once it is read."""
        datasets: dict[str, dict[str, Any]] = {}
        for name, keys in self.sources.items():
            groups = self.groups_of(name).items()
            own = {own_name: keys | {"group": group} for own_name, group in groups}
            datasets |= own or {name: keys}
        return datasets

    def groups_of(self, name: str) -> dict[str, list[str]]:
        """The name of each of a source's groups, with the fields of its `Group`."""
        return (self.sources[name]["by"] and read_json(self.folder / "groups" / name)) or {}

    def split(self, name: str, column: str, levels: Iterable[str]) -> dict[str, list[str]]:
        """Give each level a name and a folder."""
        groups: dict[str, list[str]] = {}
        taken = set(map(str.casefold, self.sources))
        for level in levels:
            own = free_name(
                [group_name(name, column, level)], lambda wish: wish.casefold() in taken
            )
            groups[own] = [name, column, level]
            taken.add(own.casefold())
        self.results.refuse_foreign_files(groups)
        write_json(self.folder / "groups" / name, groups)
        self.results.mark_as_own(groups)
        return groups

    @property
    def names(self) -> list[str]:
        """Of the datasets and the experiments, each of which has a folder."""
        return [*self.datasets, *filter(self.config.get, EXPERIMENTS)]

    @property
    def downloads(self) -> list[str]:
        return [name for name, keys in self.sources.items() if keys["url"] or keys["pubmed"]]

    def input_file(self, name: str) -> Path | None:
        """Where the dataset's file is, or will be once it is downloaded."""
        name = name if name in self.sources else self.datasets[name]["group"][0]
        keys = self.sources[name]
        if name in self.downloads:
            return self.out / name / "download" / download_path(keys, self.config["mirror"])
        return keys["path"] and Path(keys["path"])

    def origin(self, name: str, sha256: str | None) -> Origin:
        keys = self.datasets.get(name) or {"path": None, "url": None, "example": name}
        source = self.results.relative(keys["path"]) if keys["path"] else keys["url"]
        source = source or str(keys["example"] or keys["pubmed"])
        part = part_of_file(keys, keys.get("group"))
        if (
            self.config_file is None
            or keys.get("group", [name])[0] in self.config["named_after_files"]
        ):
            return Origin(source, sha256, part)
        return Origin(source, sha256, part, self.results.relative(self.config_file))

    def input_hashes(self, name: str) -> dict[str, str]:
        """`Keys.files`, for a source or for one of its groups."""
        keys = self.sources.get(name) or self.datasets[name]
        own = [found[0] for found in map(own_statistic, keys["statistics"] or []) if found]
        paths = self.input_file(name), *(Path(keys[key]) for key in _keys_of_tables(keys)), *own
        return {str(file): digest(file) for file in paths if file}

    def keys(self, name: str) -> Keys:
        """This reads the dataset's files."""
        if name not in self.datasets:
            keys = self.config[name] | {"seed": self.config["seed"], "software": self.software}
            return Keys(hash_of(keys | {"cases": None}), hash_of(keys), {})
        keys = {k: value for k, value in self.datasets[name].items() if k not in KEYS_OF_NO_RESULT}
        if keys["min_count"] is None and keys["min_support"] is None:
            for key in ("max_itemsets", "max_memory_mb"):  # they bound the choice
                keys[key] = self.datasets[name][key]
        files, tables = self.input_hashes(name), dict.fromkeys(_keys_of_tables(keys))
        # Only the content of a file counts, so a project can be moved.
        keys["statistics"] = [re.sub(r".*/(?=.*:)", "", each) for each in keys["statistics"] or []]
        keys |= tables | {"path": None, "files": list(files.values()), "software": self.software}
        of_samples = {key: keys[key] for key in keys.keys() - KEYS_OF_NO_SAMPLE}
        return Keys(hash_of(of_samples), hash_of(keys), files)

    @property
    def is_forced(self) -> bool:
        """Whether the user asked to discard the saved work."""
        return (self.folder / "forced").exists()

    def is_current(self) -> bool:
        """Whether no later run has taken over, and nobody has stopped this one."""
        try:
            return (self.results.private / "token").read_text() == self.token
        except FileNotFoundError:
            return False

    def stop(self) -> None:
        (self.results.private / "token").unlink(missing_ok=True)

    def fail(self, name: str, message: str) -> None:
        """Give up on a dataset or experiment. The first reason stands."""
        if not self.has_failed(name):
            write_text(self.folder / "failed" / name, message)

    def has_failed(self, name: str) -> bool:
        return (self.folder / "failed" / name).exists()

    def failures(self) -> dict[str, str]:
        failed = filter(self.has_failed, self.names)
        return {name: (self.folder / "failed" / name).read_text("utf-8") for name in failed}

    def _needs_folder(self, name: str) -> bool:
        """The results of a source with `by` are in the folders of its groups."""
        return name in self.downloads or not self.sources.get(name, {}).get("by")

    def _is_finished(self) -> bool:
        shared = read_json(self.folder / "shared_files.json")
        if not shared or not is_intact(self.out, shared) or self.failures():
            return False
        return all(self.results.record(name, self.keys(name).results) for name in self.names)

    def _move_in(self) -> None:
        write_text(self.results.private / "token", self.token)
        self.results.mark_as_own(name for name in self.names if self._needs_folder(name))
        for folder in self.folder.parent.glob("*"):
            if folder != self.folder:
                shutil.rmtree(folder, ignore_errors=True)
        if not self.folder.exists():
            write_text(self.folder / "started", "")
        (self.folder / "forced").unlink(missing_ok=True)
        write_json(self.results.private / "plan.json", asdict(self))

    def refuse_to_replace_other_data(self, name: str) -> None:
        """A config may give a name that it chose to other data. Nothing else may."""
        held, file = self.results.origin_of(name), self.input_file(name)
        if not held or (held.config and held.config == self.origin(name, None).config):
            return
        if not held.source and not self.datasets[name]["path"]:
            return  # 0.2.0 noted only a hash, and there is no file yet to compare it with
        if self.results.holds_other_data(name, self.origin(name, digest(file) if file else None)):
            raise ConfigError(
                f"datasets.{name}: {self.out / name} holds the results of other data, "
                f"{held.source or 'from an earlier run'}. Rename the dataset, delete that "
                "folder, or choose another results folder (--out DIR)."
            )

    def _refuse_to_replace_known(self, name: str) -> None:
        known = self.sources[name]["known"]
        folder = Path(known).resolve().parent if isinstance(known, str) else None
        if folder and folder.parent == self.out and folder.name in self.sources:
            raise ConfigError(
                f"datasets.{name}.known: this run writes the results of {folder.name}, so it could "
                f"replace {known}. Copy that file out of the results folder."
            )

    def _batch_datasets(self) -> list[list[str]]:
        """Starting a job takes longer than preparing a small dataset, so those share jobs."""
        small = [name for name in self.datasets if self._is_small(name)]
        n_jobs = max(math.ceil(len(small) / DATASETS_PER_JOB), min(len(small), 2))
        alone = [[name] for name in self.datasets if name not in small]
        return alone + [small[job::n_jobs] for job in range(n_jobs)]

    def _is_small(self, name: str) -> bool:
        file = self.input_file(name)
        return not file or (file.is_file() and file.stat().st_size < SMALL_FILE_BYTES)


def _keys_of_tables(keys: Mapping[str, Any]) -> list[str]:
    labels = ["item_labels"] if Path(keys["item_labels"] or "").is_file() else []
    return [key for key in ("attributes", "known", *labels) if isinstance(keys[key], str)]


def run_token() -> str:
    """Processes that this one starts, here or on a cluster, inherit it."""
    return os.environ.setdefault(TOKEN_VARIABLE, uuid.uuid4().hex)


def digest(path: Path) -> str:
    """Empty for what cannot be read. The job that needs it then says why."""
    with suppress(InputError, OSError):
        if path.is_dir():
            from nullsig.io.documents.collection import content_sha256

            return content_sha256(path)
        if path.is_file():
            return file_sha256(path)
    return ""


def failure_text(failures: Mapping[str, str]) -> str:
    return "".join(f"{name}: {message}\n" for name, message in failures.items())
