"""Hashes that tell when cached work is out of date."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent
OWN_IMPORT = re.compile(r"^from nullsig\.([\w.]+) import", re.MULTILINE)
# A new release of one of these can change how a file is read, or a last digit.
NUMBER_MAKERS = (
    *("charset-normalizer", "clevercsv", "igraph", "mlxtend", "networkx", "numba", "numpy"),
    *("pandas", "pyarrow", "python-calamine", "scipy", "snowballstemmer"),
)


def file_sha256(path: Path | str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def library_hash() -> str:
    """Hash all the source and templates of the library."""
    return _hash_files(
        p for p in PACKAGE.rglob("*") if p.suffix in (".py", ".jinja", ".css", ".js")
    )


def dependency_versions() -> dict[str, str]:
    from importlib.metadata import version

    return {name: version(name) for name in NUMBER_MAKERS}


@cache
def module_hash(module: str) -> str:
    """Hash a module's source with that of each nullsig module it imports, however indirectly."""
    files: set[Path] = set()
    waiting = [module.removeprefix("nullsig.")]
    while waiting:
        stem = PACKAGE.joinpath(*waiting.pop().split("."))
        path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
        if path not in files:
            files.add(path)
            waiting += OWN_IMPORT.findall(path.read_text(encoding="utf-8"))
    return _hash_files(files)


def _hash_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
