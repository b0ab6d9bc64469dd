"""The results folder: whose it is, and where the record of its files lies."""

import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from nullsig.errors import ConfigError
from nullsig.readers.documents.collection import RESULTS_MARK as MARK

OWN_FILES = ("report.html", "pvalues.tsv", "provenance.json")


def refuse_foreign_files(out: Path, folders: Iterable[str]) -> None:
    """A run replaces whole folders, so it writes only where nullsig has left its mark."""
    foreign = [
        out / name for name in OWN_FILES if (out / name).exists() and not (out / MARK).exists()
    ]
    for folder in (out / name for name in folders):
        if folder.is_file() or (not (folder / MARK).exists() and any(folder.glob("*"))):
            foreign.append(folder)
    if foreign:
        raise ConfigError(
            f"{foreign[0]} exists, and nullsig did not make it. The run could overwrite it, so "
            "choose another results folder (--out DIR)."
        )


def mark_as_own(out: Path, folders: Iterable[str]) -> None:
    for folder in (out, *(out / name for name in folders)):
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / MARK).exists():
            (folder / MARK).touch()


def remove_stale_locks(out: Path) -> None:
    """A killed run leaves Snakemake's lock files. Whoever has claimed `out` knows them stale."""
    shutil.rmtree(out / ".snakemake" / "locks", ignore_errors=True)


def records_identity(working_folder: Path) -> Path:
    """A file as old as Snakemake's records there, which are how a changed setting is noticed.

    If they are deleted, it is made again, and is then newer than every result.
    """
    file = working_folder / ".snakemake" / "nullsig-records"
    if not file.exists() or not file.read_text():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(uuid.uuid4().hex)
    return file


def tenure(out: Path, identity: Path, begin: bool) -> str:
    """Names the unbroken time for which these records have covered `out`.

    Records do not show what a workflow in another working folder has written since.
    """
    file, records = out / "_run" / "tenure", identity.read_text()
    if file.exists() and file.read_text().startswith(f"{records} "):
        return file.read_text()
    name = f"{records} {uuid.uuid4().hex}"
    if begin:
        file.write_text(name)
    return name
