"""The files of a folder or a zip of documents."""

import hashlib
import os
import posixpath
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, NoReturn

from nullsig._files import RESULTS_MARK, file_sha256
from nullsig._text import counted
from nullsig.errors import InputError
from nullsig.io import source
from nullsig.io.documents.exports import opens_export
from nullsig.io.documents.selection import choose_documents, is_hidden, may_be_document
from nullsig.io.questions import quoted

_UTF8_NAME_FLAG = 0x800


class Member(NamedTuple):
    size: int
    read: Callable[[], bytes]


def is_collection(path: Path) -> bool:
    if not path.is_file():  # looking into a pipe would use it up
        return path.is_dir()
    try:
        with zipfile.ZipFile(path) as archive:
            return sum(map(may_be_document, _zip_members(archive))) > 1
    except (OSError, RuntimeError, ValueError, zipfile.BadZipFile, InputError):
        return False


def content_sha256(path: Path) -> str:
    """A file's hash. For a folder, that of the names and hashes of what may be its documents."""
    if not path.is_dir():
        return file_sha256(path)
    files = sorted(_folder_files(path).items())
    lines = (f"{file_sha256(file)}  {name}\n" for name, file in files if may_be_document(name))
    return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()


def read_collection(path: Path, encoding: str | None, notes: list[str]) -> dict[str, str]:
    """Each document's text, by its path from the folder that holds them all."""
    try:
        with ExitStack() as stack:
            if path.is_dir():
                members = {name: _file_member(file) for name, file in _folder_files(path).items()}
            else:
                members = _zip_members(stack.enter_context(zipfile.ZipFile(path)))
            documents = {name: members[name] for name in choose_documents(members, notes)}
            # A zip's member never unpacks to more than the size that it declares.
            if sum(member.size for member in documents.values()) > source.MAX_BYTES:
                raise InputError(
                    f"the documents hold more than {source.MAX_BYTES >> 20:,} MiB of text, which "
                    "is the limit. Keep fewer."
                )
            texts = _texts(documents, encoding, notes)
    except (EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"the zip is damaged or needs a password ({error}). Unpack it and give the folder."
        ) from None
    except OSError as error:
        _refuse_unreadable(error)
    _refuse_other_data(texts)
    home = posixpath.commonpath(list(texts))
    return {name.removeprefix(f"{home}/"): text for name, text in texts.items()}


def _refuse_unreadable(error: OSError) -> NoReturn:
    raise InputError(
        f"cannot read {error.filename} ({error.strerror}). Make it readable, or move it away."
    ) from None


def _folder_files(folder: Path) -> dict[str, Path]:
    """A hidden folder, or one of nullsig's results, counts as one hidden file."""
    files = {}
    for parent, folders, names in os.walk(folder, onerror=_refuse_unreadable, followlinks=True):
        for name in list(folders):
            is_results = Path(parent, name, RESULTS_MARK).exists()
            if is_results or is_hidden(name):
                folders.remove(name)
                names.append(f"{name}/{RESULTS_MARK}" if is_results else name)
        for file in (Path(parent, name) for name in names):
            files[unicodedata.normalize("NFC", file.relative_to(folder).as_posix())] = file
    return files


def _file_member(file: Path) -> Member:
    return Member(file.stat().st_size if file.exists() else 0, file.read_bytes)


def _zip_members(archive: zipfile.ZipFile) -> dict[str, Member]:
    members: dict[str, Member] = {}
    for entry in archive.infolist():
        name = entry.filename
        if not entry.flag_bits & _UTF8_NAME_FLAG:
            with suppress(UnicodeError):  # many packers write UTF-8 without saying so
                name = name.encode("cp437").decode()
        name = unicodedata.normalize("NFC", name.replace("\\", "/")).lstrip("/")
        if name in members:
            raise InputError(f"the zip holds {quoted(name)} twice. Pack it again.")
        if name and not name.endswith("/"):
            members[name] = Member(entry.file_size, partial(archive.read, entry))
    return members


def _texts(documents: dict[str, Member], encoding: str | None, notes: list[str]) -> dict[str, str]:
    texts, recoded = {}, []
    for name, member in documents.items():
        raw = member.read()
        try:
            texts[name] = _decode(raw, encoding)
        except UnicodeError:
            raise InputError(
                f"{name} is not {encoding or 'UTF-8, UTF-16 or Windows-1252'} text. "
                "Save it as UTF-8, move it away, or state its `encoding`."
            ) from None
        if encoding is None and not raw.endswith(texts[name].encode()):
            recoded.append(name)
    if recoded:
        notes.append(
            f"Decoded {counted(len(recoded), 'document')} as UTF-16 or Windows-1252: "
            f"{quoted(*recoded)}."
        )
    return texts


def _decode(raw: bytes, encoding: str | None) -> str:
    """By fixed rules, because an abstract is too short for its encoding to be guessed."""
    if encoding is None and raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        encoding = "utf-16"
    try:
        text = raw.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = raw.decode(encoding or "cp1252")
    if "\0" in text:
        raise UnicodeError
    return text.lstrip("\ufeff")


def _refuse_other_data(texts: dict[str, str]) -> None:
    for name, text in texts.items():
        if opens_export(text):
            raise InputError(
                f"{name} is a PubMed export of many records, not one document. "
                "Give its own path. MEDLINE files can be joined end to end first."
            )
    numeric = [name for name, text in texts.items() if _is_mostly_digits(text[:2000])]
    if 2 * len(numeric) >= len(texts):
        raise InputError(
            f"{quoted(*numeric)}: these hold mostly numbers, so they look like tables rather than "
            "documents. Give the path of one file."
        )


def _is_mostly_digits(text: str) -> bool:
    return len(re.findall(r"\d", text)) > sum(map(str.isalpha, text))
