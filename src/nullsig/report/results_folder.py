"""A results folder: whose files it holds, and how new ones replace old ones without loss."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from filelock import BaseFileLock, FileLock, Timeout

from nullsig._files import RESULTS_MARK, checksums, is_intact, read_json, write_json
from nullsig._package import library_hash
from nullsig.errors import ConfigError

PAGE, PVALUES, PROVENANCE = SHARED_FILES = ("report.html", "pvalues.tsv", "provenance.json")
RECORD, GROUPS, GROUPS_RECORD = "summary.json", "groups.tsv", "groups.json"
TABLES = (
    *("null_samples", "itemsets", "pairs", "tiles", "rules", "sets", "similar_rows"),
    *("cells", "backbone", "associations", "loglinear", "nested_models"),
)
DATASET_FILES = (
    *(f"{table}.tsv" for table in TABLES),
    *(PAGE, PVALUES, "dataset.json", "model.npz", "pmids.txt", "figures", "samples"),
    *("fits.tsv", "rates.tsv"),
)
"""All that the results of a dataset or an experiment can consist of."""
SECONDS_FOR_LOCK = 3


class Origin(NamedTuple):
    """Tells one dataset from another of the same name."""

    source: str
    """A file's path from the results folder, a url or the like. Empty for data in memory."""
    sha256: str | None
    part: str = ""
    """See `part_of_file`."""
    config: str | None = None
    """The path of the config in which the user chose the dataset's name, if there is one."""


def part_of_file(keys: Mapping[str, Any], group: Sequence[str] | None = None) -> str:
    """What sets a dataset apart from others of its file. Only what precedes a / is for a name.

    A look beyond earlier findings counts too, or it would replace the list that it read.
    """
    parts = [str(keys[key]) for key in ("sheet", "where") if keys.get(key)]
    if isinstance(keys.get("known"), str):
        parts.append(f"known/{Path(keys['known']).resolve().parent.name}")
    return " ".join(parts) + (f"/{group[1]}={group[2]}" if group else "")


class ResultsFolder:
    """Each dataset has a folder with all its results. The files at the top only gather those."""

    def __init__(self, path: Path) -> None:
        self.path, self.private = path, path / "_nullsig"

    def relative(self, path: Path | str) -> str:
        """A path that stays the same when the whole project is moved."""
        return os.path.relpath(path, self.path)

    def refuse_foreign_files(self, names: Iterable[str]) -> None:
        """Results replace whole folders, so they go only where nullsig has left its mark."""
        unmarked = [] if (self.path / RESULTS_MARK).exists() else SHARED_FILES
        foreign = [self.path / file for file in unmarked if (self.path / file).exists()]
        for folder in (self.path / name for name in names):
            if folder.is_file() or (not (folder / RESULTS_MARK).exists() and any(folder.glob("*"))):
                foreign.append(folder)
        if foreign:
            raise ConfigError(
                f"{foreign[0]} exists, and nullsig did not make it. The run could overwrite it, so "
                "choose another results folder (--out DIR)."
            )

    def lock(self) -> BaseFileLock:
        """Become the only writer, until the lock is released or the process ends."""
        self.refuse_foreign_files([])
        self._keep_files_of_0_2_0()
        self.private.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.private / "run.lock")
        try:
            lock.acquire(SECONDS_FOR_LOCK)
        except Timeout:
            raise ConfigError(
                f"Another run is working in {self.path}. Wait for it, or choose another results "
                "folder (--out DIR)."
            ) from None
        return lock

    @contextmanager
    def locked(self) -> Iterator[None]:
        lock = self.lock()
        try:
            yield
        finally:
            lock.release()

    def mark_as_own(self, names: Iterable[str]) -> None:
        for folder in (self.path, *(self.path / name for name in names)):
            if not (folder / RESULTS_MARK).exists():
                folder.mkdir(parents=True, exist_ok=True)
                (folder / RESULTS_MARK).touch()

    def origin_of(self, name: str) -> Origin | None:
        """Of the results under this name. Without their record, only the input's hash is known."""
        if record := read_json(self.path / name / RECORD):
            return Origin(*record["origin"])
        described = read_json(self.path / name / "dataset.json")
        return Origin("", described["sha256"]) if described else None

    def holds_other_data(self, name: str, origin: Origin) -> bool:
        """A file that was edited or moved counts as the same data."""
        held = self.origin_of(name)
        if held is None:
            return False
        if held.source and held.part != origin.part:
            return True
        if held.source and held.source == origin.source:
            return False
        return held.sha256 is None or held.sha256 != origin.sha256

    def holds(self, name: str, origin: Origin) -> bool:
        return self.origin_of(name) is not None and not self.holds_other_data(name, origin)

    def names(self) -> list[str]:
        """Every dataset that has results here, the newest first."""
        files = sorted(self.path.glob("*/dataset.json"), key=lambda file: -file.stat().st_mtime_ns)
        return [file.parent.name for file in files if file.with_name(RESULTS_MARK).exists()]

    def record(self, name: str, key: str) -> dict[str, Any] | None:
        """The record of whole results that this nullsig made for this name and key."""
        record = self.record_to_show(name)
        if not record or (record["name"], record["key"]) != (name, key):
            return None
        return record if is_intact(self.path / name, record["files"]) else None

    def record_to_show(self, name: str) -> dict[str, Any] | None:
        """The record of results that this nullsig made, if the report's figures are whole."""
        record = read_json(self.path / name / RECORD)
        if not record or record["library"] != library_hash():
            return None
        figures = {file: sum_ for file, sum_ in record["files"].items() if file.endswith(".svg")}
        return record if is_intact(self.path / name, figures) else None

    @contextmanager
    def replacing(self, name: str, origin: Origin, key: str) -> Iterator[tuple[Path, dict]]:
        """Yield an empty folder and a record to fill. They replace the results when complete."""
        folder = self.path / name
        (folder / "work").mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder / "work") as scratch:
            new, record = Path(scratch), {"name": name, "origin": origin, "key": key}
            yield new, record
            files = checksums(new, sorted(filter(Path.is_file, new.rglob("*"))))
            write_json(new / RECORD, record | {"library": library_hash(), "files": files})
            for file in DATASET_FILES:
                if (folder / file).is_dir():
                    shutil.rmtree(folder / file)
                elif not (new / file).exists():
                    (folder / file).unlink(missing_ok=True)
            for made in sorted(new.iterdir(), key=lambda made: made.name == RECORD):
                made.replace(folder / made.name)

    def remove(self, name: str) -> None:
        """Delete a dataset's results. Any file of the user's own stays."""
        folder = self.path / name
        for path in (folder / file for file in (*DATASET_FILES, RECORD, "work")):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        if [path.name for path in folder.iterdir()] == [RESULTS_MARK]:
            shutil.rmtree(folder)

    def _keep_files_of_0_2_0(self) -> None:
        """That release kept a dataset's report and p-values only in the files at the top."""
        if not self.private.exists():
            for file in filter(Path.exists, (self.path / name for name in SHARED_FILES)):
                shutil.copy2(file, file.with_stem(f"{file.stem}-0.2.0"))
