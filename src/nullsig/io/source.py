"""From a path to its text: unpacking, size limits and decoding."""

import gzip
import math
import unicodedata
import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path
from typing import IO, cast

from charset_normalizer import from_bytes

from nullsig.errors import InputError
from nullsig.io.dialects import refuse_foreign_name
from nullsig.io.questions import setting

MAX_BYTES = 1 << 30


def load_text(path: Path, encoding: str | None, notes: list[str]) -> str:
    return decode(load_bytes(path), encoding, notes)


def decode(raw: bytes, encoding: str | None, notes: list[str]) -> str:
    """The file's text, with no byte-order mark."""
    return plain_text(_decode(raw, encoding, notes).lstrip("\ufeff").removesuffix("\x1a"))


def plain_text(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)  # macOS stores an accent apart from its letter


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"the file holds more than {MAX_BYTES >> 20:,} MiB when unpacked, which is the "
            "limit. Keep fewer rows, or save a sparse matrix as baskets."
        )


def is_workbook(file: IO[bytes]) -> bool:
    """An xlsx file is a zip, but not one to unpack."""
    try:
        with zipfile.ZipFile(file) as archive:
            return "xl/workbook.xml" in archive.namelist()
    except zipfile.BadZipFile:
        return False
    finally:
        file.seek(0)


def load_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise InputError("this is a folder. Give the path of one file.")
    try:
        with ExitStack() as stack:
            stream = _open_unpacked(path, stack)
            # Seeking unpacks without keeping anything, so a refusal costs no memory.
            stream.seek(MAX_BYTES)
            check_size(MAX_BYTES + len(stream.read(1)))
            stream.seek(0)
            return stream.read()
    except FileNotFoundError:
        raise InputError("no such file. Check the path.") from None
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"the archive is cut short or damaged ({error}). Download or pack it again."
        ) from None
    except OSError as error:
        raise InputError(
            f"cannot read the file ({error.strerror or error}). Give a regular, readable file."
        ) from None


def _open_unpacked(path: Path, stack: ExitStack) -> IO[bytes]:
    file = stack.enter_context(path.open("rb"))
    refuse_foreign_name(path.name)
    magic = file.peek(4)
    if magic.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file)))
    if magic.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not is_workbook(file):
        return stack.enter_context(_open_only_member(stack.enter_context(zipfile.ZipFile(file))))
    return file


def _open_only_member(archive: zipfile.ZipFile) -> IO[bytes]:
    names = [
        name
        for name in archive.namelist()
        if not name.endswith(("/", ".DS_Store")) and not name.startswith("__MACOSX/")
    ]
    if len(names) != 1:
        raise InputError(
            f"the zip holds {len(names):,} files, not one. Unpack it and give the file to read."
        )
    refuse_foreign_name(names[0])
    try:
        return archive.open(names[0])
    except RuntimeError:
        raise InputError(
            "the zip needs a password or an unusual method. Unpack it and give the file inside."
        ) from None


def _decode(raw: bytes, encoding: str | None, notes: list[str]) -> str:
    if encoding is not None:
        try:
            return raw.decode(encoding)
        except UnicodeDecodeError as error:
            line = raw.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"line {line} is not {encoding} text. Give another encoding, or none."
            ) from None
    # Any UTF-8 is also Windows-1252, and a guess between the two can go wrong.
    match = (
        from_bytes(raw, cp_isolation=["utf_8"], threshold=math.inf)
        or from_bytes(raw, cp_isolation=["utf_16", "cp1252"])
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            "this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 CSV, "
            f"or name its encoding, as in {setting('encoding', 'utf-16-le')}."
        )
    if match.encoding != "utf_8":
        notes.append(f"Decoded the text as {match.encoding.replace('_', '-')}.")
    return text
