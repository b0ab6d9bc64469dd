"""`read`: from a file or a DataFrame, and the reading keys, to a checked Dataset."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nullsig._files import name_of_file
from nullsig._text import counted
from nullsig.config.options import checked_keywords
from nullsig.config.reading import ReadOptions
from nullsig.data.dataset import CAUTION, SWAPPED, Dataset
from nullsig.errors import InputError
from nullsig.io.attributes import AttributeTable, find_attribute
from nullsig.io.build import build_dataset
from nullsig.io.documents.collection import content_sha256
from nullsig.io.formats import has_column, read_file, title_of
from nullsig.io.frame import is_frame
from nullsig.io.knowledge import split_by, with_knowledge
from nullsig.io.layout import unknown_label
from nullsig.io.reading import Reading
from nullsig.io.table import occurring

REVERSED_LINKS = "Every link was then reversed, as `transpose` asks."
GIANT_ROW = 10


@checked_keywords
def read(
    path: Any,
    *,
    format: str | None = None,
    transpose: bool = False,
    domain: str | None = None,
    network: str | None = None,
    self_loops: bool | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    item_separator: str | None = None,
    item_suffix: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    label_column: str | int | None = None,
    row_column: Sequence[str | int] | str | int | None = None,
    item_column: str | int | None = None,
    item_labels: str | int | PathLike[str] | None = None,
    text_column: str | int | None = None,
    source_column: str | int | None = None,
    target_column: str | int | None = None,
    value_column: str | int | None = None,
    count_column: str | int | None = None,
    incomplete: str | None = None,
    columns: Sequence[str | int] | str | None = None,
    ignore_columns: Sequence[str | int] | str | None = None,
    ignore_rows: Sequence[str | int] | str | None = None,
    keep: Sequence[str | int] | str | None = None,
    ignore_items: Sequence[str | int] | str | None = None,
    where: str | None = None,
    absent: str | None = None,
    attributes: Any = None,
    strata: Any = None,
    missing: Any = None,
    known: Any = None,
    by: Any = None,
) -> Any:
    """Read a table, a network or categorical records from a file, or documents from a folder.

    What is not given is inferred, where only one reading is sensible. A column is given by its
    name, or by its position from 1.

    Parameters
    ----------
    path : str, path or DataFrame
        A DataFrame is read as the same table in a file would be. Its line 1 is its first row.
    format : str, optional
        `baskets`, `matrix`, `long`, `maf`, `edges`, `graph`, `categorical`, `crosstab` or `text`.
    transpose : bool
        Swap rows and columns. Items are columns.
    domain, network, self_loops
        As for `analyse`.
    sheet, separator, header, encoding : optional
        A workbook's sheet, the character between fields, whether the first row names the columns,
        and the text's encoding.
    item_separator, item_suffix : str, optional
        What splits a cell into items, and the mark before a weight that follows each item.
    label_column : optional
        The column that names the rows, or `none`.
    row_column, item_column, item_labels : optional
        The columns of a long table with the rows, the items and the items' display names. A row
        may take several columns, and the names may be in a file.
    text_column : optional
        The column with a document on each line.
    source_column, target_column : optional
        The columns of an edge list where links start and end.
    value_column, count_column : optional
        The column with the weights, or with the counts of a frequency table; or `none`.
    incomplete : {'drop', 'level'}, optional
        What becomes of categorical records with a missing value.
    columns, ignore_columns, ignore_rows, ignore_items : list, optional
        Read only these columns, or leave out these columns, rows or items.
    keep : list, optional
        Rows, columns or words that nullsig asked about, and that are data.
    where : str, optional
        Keep only the lines that pass comparisons such as `Quantity > 0`.
    absent : str, optional
        The word that means "not present".
    attributes, strata, missing, known, by
        As for `analyse`.

    Returns
    -------
    Dataset
        Its `matrix` is a SciPy CSR array, and its `notes` say what was inferred. With `by`, a dict
        with a Dataset for each level.

    Raises
    ------
    NullsigError
        If the file is faulty, or has more than one sensible reading. The message names the key.

    Examples
    --------
    >>> import pathlib, tempfile, nullsig
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "shop.txt")
    ...     _ = file.write_text("tea,milk\\njam\\nmilk,jam,egg\\n")
    ...     data = nullsig.read(file, format="baskets")
    >>> data.name, data.shape, data.column_labels
    ('shop', (3, 4), ['egg', 'jam', 'milk', 'tea'])
    """
    keys = dict(locals())
    if not (isinstance(path, str | PathLike) or is_frame(path)):
        raise InputError(f"Expected a path or a DataFrame, not {type(path).__name__}.")
    file = keys.pop("path") if is_frame(path) else Path(keys.pop("path"))
    given = {key: keys.pop(key) for key in ("attributes", "strata", "known", "by")}
    written = {key: value for key, value in given.items() if _fits_in_a_config(key, value)}
    options = ReadOptions.parse(keys | written)
    table = None if attributes is None else AttributeTable(attributes, [strata, by])
    reading = _read_with_groups(file, options, table)
    try:
        data = dataset_from_reading(reading, options, "data")
    except InputError as error:
        raise InputError(f"{title_of(file)}: {error}") from None
    data = replace(data, read_with=options.model_dump(mode="json", exclude_defaults=True))
    if isinstance(file, Path):
        sha256 = content_sha256(file) if file.is_file() or file.is_dir() else None  # not of a pipe
        where_it_is = file.parent.resolve() / file.name
        data = replace(data, name=name_of_file(file), path=where_it_is, sha256=sha256)
    data = with_knowledge(data, table, strata, known)
    return data if by is None else split_by(data, by)


def _fits_in_a_config(key: str, value: Any) -> bool:
    return isinstance(value, str | int | PathLike) or (key == "known" and isinstance(value, list))


def _read_with_groups(file: Any, options: ReadOptions, table: AttributeTable | None) -> Reading:
    """The columns of `strata` and `by` are looked for in the file, and else in `attributes`."""
    names, given = table.likely_names if table else [], {"strata": options.strata, "by": options.by}
    elsewhere = [key for key, name in given.items() if name and find_attribute(name, names)]
    for key in list(elsewhere):
        alone = options.model_copy(update=dict.fromkeys(given) | {key: given[key]})
        if not (options.transpose or str(given[key]).isdecimal()) and has_column(file, alone):
            elsewhere.remove(key)
    options = options.model_copy(update=dict.fromkeys(elsewhere))
    if options.transpose and options.grouping_columns:
        raise InputError(
            f"{title_of(file)}: with `transpose` its columns describe no rows, so the column "
            f"{options.grouping_columns[0]!r} has to be one of `attributes`."
        )
    try:
        return read_file(file, options)
    except InputError as error:
        sought = [name for name in options.grouping_columns if repr(name) in str(error)]
        if not (table and sought) or find_attribute(sought[0], names):
            raise
        hint = unknown_label("column", sought[0], names)
        raise InputError(f"{error}\n{table.title}: {hint}") from None


def dataset_from_reading(reading: Reading, options: ReadOptions, name: str) -> Dataset:
    if options.transpose:
        reading = replace(
            reading,
            matrix=reading.matrix.T.tocsr(),
            row_labels=reading.column_labels,
            column_labels=reading.row_labels,
            notes=[*reading.notes, REVERSED_LINKS if reading.network else SWAPPED],
            attributes=reading.attributes if reading.network else {},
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
    if data.kind.network or data.kind.signed or not data.row_sums.any():
        return []
    sizes = data.row_sums.astype(np.float64)
    is_giant = sizes > GIANT_ROW * np.median(sizes[sizes > 0])
    lengths = np.diff(data.cells.indptr).astype(np.float64)
    pairs = lengths * (lengths - 1)
    of_total, of_pairs = (each[is_giant].sum() / (each.sum() or 1) for each in (sizes, pairs))
    if is_giant.mean() > 0.05 or (of_total < 0.2 and of_pairs < 0.5):
        return []
    return [
        f"{CAUTION}Giant rows hold much of the data: {counted(int(is_giant.sum()), 'row')} of over "
        f"{GIANT_ROW} times the median size, with {of_total:.0%} of the total and {of_pairs:.0%} "
        "of the pairs of items. Check that such rows are not errors or bulk records."
    ]
