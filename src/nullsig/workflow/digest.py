"""The content of a file or folder that results depend on."""

from pathlib import Path

from nullsig.errors import InputError
from nullsig.readers.documents.collection import content_sha256


def digest(path: Path) -> str:
    """Empty for what cannot be read. The job that needs it then says why."""
    try:
        return content_sha256(path) if path.is_file() or path.is_dir() else ""
    except (InputError, OSError):
        return ""


def stamp(path: Path) -> list[int]:
    """Changes whenever the file is written, even if its date is then set back."""
    status = path.stat() if path.exists() else None
    return [status.st_size, status.st_ctime_ns] if status else []
