"""From a file to a Dataset."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nullsig.config.reading import ReadOptions
from nullsig.dataset.build import build_dataset
from nullsig.dataset.dataset import Dataset
from nullsig.errors import InputError
from nullsig.readers.formats import read_file
from nullsig.readers.indexing import occurring
from nullsig.readers.questions import counted
from nullsig.readers.reading import Reading

GIANT_ROW = 10


def read(path: str | PathLike[str], **keys: Any) -> Dataset:
    """Read a file, with the reading keys of the config as keywords.

    The result's `matrix` is a SciPy CSR array, and its `notes` say what was inferred.

    >>> data = nullsig.read("retail.dat", format="baskets")
    """
    file, options = Path(path), ReadOptions.parse(keys)
    reading = read_file(file, options)
    try:
        return dataset_from_reading(reading, options, file.name.split(".")[0])
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def dataset_from_reading(reading: Reading, options: ReadOptions, name: str) -> Dataset:
    if options.transpose:
        reading = replace(
            reading,
            matrix=reading.matrix.T.tocsr(),
            row_labels=reading.column_labels,
            column_labels=reading.row_labels,
            notes=[*reading.notes, "Rows and columns were swapped, as `transpose` asks."],
        )
    data = build_dataset(reading, options, name)
    return replace(data, notes=[*data.notes, *_empty_lines(data), *_giant_rows(data)])


def _empty_lines(data: Dataset) -> list[str]:
    indptr, indices, n_columns, _ = data.cells
    no_rows = np.diff(indptr) == 0
    if data.kind.network and not no_rows.any():
        return []
    no_columns = ~occurring(n_columns, indices)
    if data.kind.network:
        empty = {"isolated node": no_rows & no_columns}
    else:
        empty = {"empty row": no_rows, "empty column": no_columns}
    return [f"Kept {counted(int(are.sum()), noun)}." for noun, are in empty.items() if are.any()]


def _giant_rows(data: Dataset) -> list[str]:
    """A row's pairs grow with the square of its size, so a few rows can decide a result."""
    if data.kind.network or not data.row_sums.any():
        return []
    sizes = data.row_sums.astype(np.float64)
    is_giant = sizes > GIANT_ROW * np.median(sizes[sizes > 0])
    lengths = np.diff(data.cells.indptr).astype(np.float64)
    pairs = lengths * (lengths - 1)
    of_total, of_pairs = (each[is_giant].sum() / (each.sum() or 1) for each in (sizes, pairs))
    if is_giant.mean() > 0.05 or (of_total < 0.2 and of_pairs < 0.5):
        return []
    return [
        f"Giant rows hold much of the data: {counted(int(is_giant.sum()), 'row')} of over "
        f"{GIANT_ROW} times the median size, with {of_total:.0%} of the total and {of_pairs:.0%} "
        "of the pairs of items. Check that such rows are not errors or bulk records."
    ]
