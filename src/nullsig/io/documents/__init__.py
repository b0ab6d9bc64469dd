"""Documents as rows of stemmed words: a folder, a zip, or an export from PubMed."""

from dataclasses import replace
from pathlib import Path

from nullsig.errors import InputError
from nullsig.io.documents.collection import is_collection, read_collection
from nullsig.io.documents.exports import is_export, read_export
from nullsig.io.documents.stems import words_reading
from nullsig.io.reading import Reading
from nullsig.io.source import load_text

__all__ = ["holds_documents", "read_documents", "words_reading"]


def holds_documents(path: Path) -> bool:
    """Never raises: a file that cannot be opened is left for its reader to explain."""
    return is_collection(path) or is_export(path)


def read_documents(path: Path, encoding: str | None) -> Reading:
    """Read what `holds_documents` accepts. The caller adds the path to an InputError."""
    notes: list[str] = []
    if is_collection(path):
        texts = read_collection(path, encoding, notes)
    else:
        texts = read_export(load_text(path, encoding, notes), notes)
    if not texts:
        raise InputError("no record has an abstract. Export the records with their abstracts.")
    reading = words_reading(list(texts.values()), list(texts))
    return replace(reading, notes=[*notes, *reading.notes])
