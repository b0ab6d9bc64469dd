"""Arrays with a JSON header in one .npz file, without pickle."""

import json
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nullsig._files import written_whole
from nullsig.errors import InputError


def write_archive(
    path: Path | str, header: Mapping[str, Any], arrays: Mapping[str, NDArray]
) -> None:
    # Labels go in the header: a NumPy string array pads every label to the longest.
    encoded = np.frombuffer(json.dumps(header, default=str).encode(), np.uint8)
    with written_whole(Path(path)) as draft, draft.open("wb") as file:
        np.savez(file, header=encoded, allow_pickle=False, **arrays)


def read_archive(
    path: Path | str, only: Iterable[str] | None = None
) -> tuple[dict[str, Any], dict[str, NDArray]]:
    """The header, and all arrays or `only` some. The zip format's checksums reveal damage."""
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            names = archive if only is None else ["header", *only]
            arrays = {name: archive[name] for name in names}
        return json.loads(arrays.pop("header").tobytes()), arrays
    except (EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: nullsig did not save this file, or it is damaged.") from error


def pack(name: str, part: Any, header: dict[str, Any], arrays: dict[str, NDArray]) -> None:
    """Add a named tuple, or None: its arrays to `arrays`, and its other fields to `header`."""
    header[name] = None if part is None else {}
    for key, value in part._asdict().items() if part else ():
        if isinstance(value, np.ndarray):
            arrays[f"{name}.{key}"] = value
        else:
            header[name][key] = value


def unpack(name: str, kind: Any, header: Mapping[str, Any], arrays: Mapping[str, NDArray]) -> Any:
    """The reverse of `pack`, for a named tuple of this kind."""
    if header[name] is None:
        return None
    own = {key: arrays[f"{name}.{key}"] for key in kind._fields if key not in header[name]}
    return kind(**header[name], **own)
