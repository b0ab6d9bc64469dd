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


def tie_to_records(link: Path) -> None:
    """Renew `link`, on which all results depend, unless Snakemake's records here are theirs.

    Those records are how a changed setting is noticed. They may have been deleted, or lie in the
    working folder of another workflow that made the results.
    """
    identity = Path(".snakemake", "nullsig-records")
    for file in (identity, link):
        file.parent.mkdir(parents=True, exist_ok=True)
    if not identity.exists() or not identity.read_text():
        identity.write_text(uuid.uuid4().hex)
    if not link.exists() or not link.read_text().startswith(identity.read_text()):
        # Snakemake ignores a new date on a file whose content it has seen.
        link.write_text(f"{identity.read_text()} {uuid.uuid4().hex}")
