"""Writing files so that a killed process leaves none half-written, and noticing damage."""

import hashlib
import json
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

RESULTS_MARK = ".nullsig"
"""An empty file in each folder that nullsig writes results to."""
COMPRESSION_SUFFIX = re.compile(r"\.(gz|bz2|xz|zip)$", re.IGNORECASE)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with written_whole(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")


def write_json(path: Path, content: Any, indent: int | None = None) -> None:
    write_text(path, json.dumps(content, indent=indent, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    """The file's content, or None if it is missing or cut short."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


def file_sha256(path: Path | str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_of(content: Any) -> str:
    """A short hash of plain data."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def checksums(folder: Path, files: Iterable[Path]) -> dict[str, str]:
    return {file.relative_to(folder).as_posix(): file_sha256(file) for file in files}


def is_intact(folder: Path, expected: Mapping[str, str]) -> bool:
    """Whether the folder's files still have these `checksums`."""
    files = [folder / name for name in expected]
    return all(map(Path.is_file, files)) and checksums(folder, files) == expected


def name_of_file(path: Path) -> str:
    """The default name of the dataset in a file: `BRCA` for `BRCA.mut.csv.gz`.

    Parts with a digit stay, since they tell files apart: `survey.2023` for `survey.2023.csv`.
    """
    first, *others = COMPRESSION_SUFFIX.sub("", path.name).lstrip(".").split(".")
    return ".".join([first, *(part for part in others[:-1] if re.search(r"\d", part))])
