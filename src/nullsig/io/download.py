"""Fetch a file whole and checked, or not at all."""

import hashlib
import logging
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from nullsig._files import file_sha256, written_whole
from nullsig.errors import ConfigError, InputError

LOG = logging.getLogger("nullsig")
RETRIES = 2
TIMEOUT_SECONDS = 30


def _keep_packed(response: Any, **_: Any) -> None:
    response.raw.headers.discard("Content-Encoding")


_AS_STORED = {"headers": {"Accept-Encoding": "identity"}, "hooks": {"response": _keep_packed}}
"""Some servers call a .gz file's own packing an encoding. Undoing it would change the hash."""


def url_file_name(url: str) -> str:
    return Path(unquote(urlsplit(url).path)).name or "download"


def mirrored_file(url: str, mirror: str | None) -> Path | None:
    file = Path(mirror, url_file_name(url)) if mirror else None
    return file if file and file.is_file() else None


def download_path(dataset: Mapping[str, Any], mirror: str | None) -> str:
    """A path that changes with the source, so that a mistyped hash deletes no good download."""
    if search := dataset["pubmed"]:
        key = f"{search['since']} {search['until']} {search['query']}"
        return f"pubmed-{hashlib.sha256(key.encode()).hexdigest()[:16]}/records.xml"
    url, sha256 = dataset["url"], dataset["sha256"]
    if sha256 is None and (mirrored := mirrored_file(url, mirror)):
        sha256 = file_sha256(mirrored)
    folder = (sha256 or hashlib.sha256(url.encode()).hexdigest())[:16]
    return f"{folder}/{re.sub(r'[^A-Za-z0-9._-]', '_', url_file_name(url))}"


def refuse_ambiguous_mirror(datasets: Mapping[str, Any], mirror: str | None) -> None:
    """The mirror goes by file name. Only a hash tells two urls of one name apart."""
    urls = {dataset["url"] for dataset in datasets.values()} - {None}
    for name, dataset in datasets.items():
        url = dataset["url"]
        if url and not dataset["sha256"] and (file := mirrored_file(url, mirror)):
            for other in urls - {url}:
                if url_file_name(other) == file.name:
                    raise ConfigError(
                        f"datasets.{name}: {file} could be {url} or {other}. Give the file as "
                        "`path`, or add `sha256`."
                    )


def check_sha256(file: Path, expected: str | None) -> None:
    if file.is_dir():
        raise InputError(f"{file}: `sha256` checks one file. Zip the folder, or leave the key out.")
    if expected and (found := file_sha256(file)) != expected:
        raise InputError(
            f"{file}: its sha256 is {found}, and the config expects {expected}.\n"
            "Replace the file, or correct `sha256` if this is the file that you want."
        )


def fetch(url: str, target: Path, sha256: str | None, mirror: str | None) -> None:
    if target.is_file() and sha256 in (None, file_sha256(target)):
        return
    if file := mirrored_file(url, mirror):
        LOG.info("Using %s instead of a download.", file)
        check_sha256(file, sha256)
        with written_whole(target) as draft:
            shutil.copyfile(file, draft)
    else:
        LOG.info("Downloading %s", url)
        _download(url, target, sha256)


def _download(url: str, target: Path, sha256: str | None) -> None:
    import pooch
    from requests import RequestException

    pooch.get_logger().setLevel(logging.WARNING)
    store = pooch.create(
        target.parent,
        "",
        registry={target.name: sha256},
        urls={target.name: url},
        retry_if_failed=RETRIES,
    )
    keys = _AS_STORED if target.suffix.lower() == ".gz" else {}
    try:
        store.fetch(target.name, downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, **keys))
    except RequestException as error:
        cause = (
            type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
        )
        raise InputError(
            f"{url}: the download failed {RETRIES + 1} times ({cause}).\n"
            f"Check the address, or put {url_file_name(url)} in a folder and name that as `mirror`."
        ) from None
    except ValueError as error:
        raise InputError(
            f"{url}: {error}\nCorrect `sha256` if the file is meant to differ."
        ) from None
