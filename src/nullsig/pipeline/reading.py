"""The job that reads a dataset."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from nullsig.config.reading import ReadOptions
from nullsig.dataset.dataset import save_dataset
from nullsig.dataset.read import dataset_from_reading, read
from nullsig.errors import InputError
from nullsig.pipeline.files import write_json
from nullsig.readers.documents.collection import content_sha256
from nullsig.readers.download import check_sha256
from nullsig.readers.examples import EXAMPLES


def read_dataset(
    name: str, keys: dict[str, Any], *, source: str, data: str, description: str
) -> None:
    options, digest = {key: keys[key] for key in ReadOptions.model_fields}, None
    if keys["example"]:
        dataset = dataset_from_reading(
            EXAMPLES[keys["example"]](), ReadOptions.parse(options), name
        )
    else:
        file = Path(keys["path"] or source).absolute()
        try:
            dataset = replace(read(file, **options), name=name)
        except InputError as error:
            origin = f"\nThe file came from {keys['url']}. Delete it to fetch it again."
            raise InputError(f"{error}{origin if keys['url'] else ''}") from None
        digest = _checked_digest(file, keys["sha256"])
    if search := keys["pubmed"]:
        dates = f"from {search['since']} to" if search["since"] else "until"
        note = f"Searched PubMed for {search['query']!r}, published {dates} {search['until']}."
        dataset = replace(dataset, notes=[note, *dataset.notes])
    save_dataset(dataset, data)
    write_json(description, dataset.describe() | {"sha256": digest}, indent=2)


def _checked_digest(path: Path, expected: str | None) -> str:
    if not path.is_dir():
        return check_sha256(path, expected)
    if expected:
        raise InputError(f"{path}: `sha256` checks one file. Zip the folder, or leave the key out.")
    return content_sha256(path)
