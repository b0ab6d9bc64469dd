"""A MaxEnt model as a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from nullsig.archive import read_archive, write_archive
from nullsig.dataset.kind import Kind
from nullsig.dataset.labels import labels_from_json, labels_to_json
from nullsig.errors import InputError
from nullsig.nulls.maxent.tiers import Lines

if TYPE_CHECKING:
    from nullsig.nulls.maxent.model import MaxEntModel

FORMAT_VERSION = 1


def write_model(model: "MaxEntModel", path: Path | str) -> None:
    header = {
        "format_version": FORMAT_VERSION,
        "kind": model.kind._asdict(),
        "solver": model.solver,
        "row_labels": labels_to_json(model.row_labels),
        "column_labels": labels_to_json(model.column_labels),
    }
    arrays = {"trace": model.trace}
    for side, lines in (("row", model.rows), ("column", model.columns)):
        arrays |= {f"{side}_{name}": array for name, array in lines._asdict().items()}
    write_archive(path, header, arrays)


def read_fields(path: Path | str) -> dict[str, Any]:
    """The fields of the model that was written."""
    header, arrays = read_archive(path)
    if "format_version" not in header:
        raise InputError(f"{path}: this file holds no model.")
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path}: this model has format {header['format_version']}, and this nullsig reads "
            f"up to {FORMAT_VERSION}. Upgrade nullsig."
        )
    rows, columns = (
        Lines(*(arrays[f"{side}_{name}"] for name in Lines._fields)) for side in ("row", "column")
    )
    return {
        "kind": Kind(**header["kind"]),
        "rows": rows,
        "columns": columns,
        "row_labels": labels_from_json(header["row_labels"]),
        "column_labels": labels_from_json(header["column_labels"]),
        "solver": header["solver"],
        "trace": arrays["trace"],
    }
