"""Which files of a folder or zip are its documents, judged by their names."""

import posixpath
import re
from collections.abc import Collection
from pathlib import PurePosixPath

from nullsig._text import counted
from nullsig.errors import InputError
from nullsig.io.questions import quoted

DOCUMENTS_PER_LOOSE_FILE = 20
DOCUMENTS_PER_OTHER_FILE = 5
_SYSTEM = re.compile(r"\..*|~\$.*|.*~|__macosx|thumbs\.db|desktop\.ini|icon\r", re.IGNORECASE)
_ABOUT = re.compile(r"read_?me|licen[cs]e|copying|citation|changelog", re.IGNORECASE)
_TEXT_SUFFIX = re.compile(r"|\.(txt|text|md|abs|abstract|\d+(v\d+)?)", re.IGNORECASE)


def is_hidden(name: str) -> bool:
    return any(_SYSTEM.fullmatch(part) for part in PurePosixPath(name).parts)


def may_be_document(name: str) -> bool:
    path = PurePosixPath(name)
    is_text = _TEXT_SUFFIX.fullmatch(path.suffix) and not _ABOUT.fullmatch(path.stem)
    return bool(is_text) and not is_hidden(name)


def choose_documents(names: Collection[str], notes: list[str]) -> list[str]:
    """The documents among the files of these `names`, in order."""
    texts = sorted(filter(may_be_document, names))
    hidden = sorted(filter(is_hidden, names))
    others = sorted(set(names).difference(texts, hidden))
    _check_enough(texts, others)
    loose = _loose_files(texts)
    documents = sorted(set(texts).difference(loose))
    _refuse_companions(documents)
    folders = sorted(set(map(posixpath.dirname, documents)))
    where = f" from {quoted(*folders, limit=8)}" if any(folders) else ""
    notes.append(f"Read {counted(len(documents), 'document')}{where}, a row for each.")
    for skipped, why in (
        (loose, "outside the documents' folders"),
        (others, "not named as a plain text document is"),
        (hidden, "hidden or the system's"),
    ):
        if skipped:
            notes.append(f"Skipped {counted(len(skipped), 'file')}, {why}: {quoted(*skipped)}.")
    return documents


def _stem(name: str) -> str:
    return PurePosixPath(name).stem


def _check_enough(texts: list[str], others: list[str]) -> None:
    """A file that is named after a document, as its keywords may be, is no lost document."""
    stems = set(map(_stem, texts))
    strangers = [
        stem for stem in map(_stem, others) if stem not in stems and not _ABOUT.fullmatch(stem)
    ]
    if len(texts) < max(2, DOCUMENTS_PER_OTHER_FILE * len(strangers)):
        rest = f" and {counted(len(others), 'other')} ({quoted(*others)})" if others else ""
        raise InputError(
            f"this is a folder or zip with {counted(len(texts), 'plain text file')}{rest}.\n"
            "For a table, give the path of one file. For documents, give a folder of .txt files."
        )


def _loose_files(texts: list[str]) -> list[str]:
    """A few files above the folders of documents describe the collection."""
    above = {str(up) for name in texts for up in PurePosixPath(name).parent.parents}
    loose = [name for name in texts if str(PurePosixPath(name).parent) in above]
    if len(loose) * DOCUMENTS_PER_LOOSE_FILE > len(texts) - len(loose):
        raise InputError(
            f"{counted(len(loose), 'text file')} ({quoted(*loose)}) could be documents, or could "
            f"describe the {len(texts) - len(loose):,} in the folders below.\n"
            "Give the path of the folder that holds the documents, or move them all into one."
        )
    return loose


def _refuse_companions(documents: list[str]) -> None:
    """Folders that repeat each other's names may hold keywords or versions of the same texts."""
    first: dict[str, str] = {}
    twins = [
        (twin, name)
        for name in documents
        if (twin := first.setdefault(_bare_name(name), name)) != name
    ]
    if 2 * len(twins) > len(first):
        raise InputError(
            f"{counted(len(twins), 'file')} repeat another's name, as {quoted(*twins[0])} do, and "
            "could be parts or versions of the same documents.\n"
            "Give the path of a folder that holds each document once, or name the files apart."
        )


def _bare_name(name: str) -> str:
    path = PurePosixPath(name)
    return path.stem if path.suffix[1:].isalpha() else path.name
