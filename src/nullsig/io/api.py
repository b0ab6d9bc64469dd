"""From a file, an array, a DataFrame or a NetworkX graph to a checked Dataset."""

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nullsig._files import name_of_file
from nullsig._text import counted
from nullsig.config.options import checked_keywords
from nullsig.config.reading import KindOptions, ReadOptions
from nullsig.data.dataset import Dataset
from nullsig.data.frequencies import Frequencies
from nullsig.errors import InputError
from nullsig.io.attributes import Attributes, AttributeTable, find_attribute, value_of
from nullsig.io.build import build_dataset
from nullsig.io.documents.collection import content_sha256
from nullsig.io.formats import has_column, read_file
from nullsig.io.frame import RECORD_KEYS, frame_frequencies, frame_reading, holds_records
from nullsig.io.knowledge import split_by, with_knowledge
from nullsig.io.layout import unknown_label
from nullsig.io.missing import with_marks
from nullsig.io.networkx_graph import graph_reading
from nullsig.io.reading import Reading
from nullsig.io.records import refuse_other_kinds
from nullsig.io.table import occurring

GIANT_ROW = 10


@checked_keywords
def read(
    path: str | PathLike[str],
    *,
    format: str | None = None,
    transpose: bool = False,
    domain: str | None = None,
    network: str | None = None,
    self_loops: bool | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    label_column: str | int | None = None,
    row_column: str | int | None = None,
    item_column: str | int | None = None,
    item_labels: str | int | None = None,
    text_column: str | int | None = None,
    source_column: str | int | None = None,
    target_column: str | int | None = None,
    value_column: str | int | None = None,
    count_column: str | int | None = None,
    incomplete: str | None = None,
    columns: Sequence[str | int] | str | None = None,
    ignore_columns: Sequence[str | int] | str | None = None,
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
    path : str or path
    format : {'baskets', 'matrix', 'long', 'edges', 'graph', 'categorical', 'crosstab', 'text'}
    transpose : bool
        Swap rows and columns. Items are columns.
    domain, network, self_loops
        As for `analyse`.
    sheet, separator, header, encoding : optional
        A workbook's sheet, the character between fields, whether the first row names the columns,
        and the text's encoding.
    label_column : optional
        The column that names the rows, or `none`.
    row_column, item_column, item_labels : optional
        The columns of a long table with the rows, the items and the items' display names.
    text_column : optional
        The column with a document on each line.
    source_column, target_column : optional
        The columns of an edge list where links start and end.
    value_column, count_column : optional
        The column with the weights, or with the counts of a frequency table; or `none`.
    incomplete : {'drop', 'level'}, optional
        What becomes of categorical records with a missing value.
    columns, ignore_columns, ignore_items : list, optional
        Read only these columns, or leave out these columns or items.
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
    file = Path(keys.pop("path"))
    given = {key: keys.pop(key) for key in ("attributes", "strata", "known", "by")}
    written = {key: value for key, value in given.items() if _fits_in_a_config(key, value)}
    options = ReadOptions.parse(keys | written)
    table = None if attributes is None else AttributeTable(attributes, [strata, by])
    reading = _read_with_groups(file, options, table)
    try:
        data = dataset_from_reading(reading, options, name_of_file(file))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    sha256 = content_sha256(file) if file.is_file() or file.is_dir() else None  # not of a pipe
    keys = options.model_dump(mode="json", exclude_defaults=True)
    data = replace(data, path=file.parent.resolve() / file.name, sha256=sha256, read_with=keys)
    data = with_knowledge(data, table, strata, known)
    return data if by is None else split_by(data, by)


def _fits_in_a_config(key: str, value: Any) -> bool:
    return isinstance(value, str | int | PathLike) or (key == "known" and isinstance(value, list))


def _read_with_groups(file: Path, options: ReadOptions, table: AttributeTable | None) -> Reading:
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
            f"{file}: with `transpose` its columns describe no rows, so the column "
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
            notes=[*reading.notes, "Rows and columns were swapped, as `transpose` asks."],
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
        f"Giant rows hold much of the data: {counted(int(is_giant.sum()), 'row')} of over "
        f"{GIANT_ROW} times the median size, with {of_total:.0%} of the total and {of_pairs:.0%} "
        "of the pairs of items. Check that such rows are not errors or bulk records."
    ]


ACCEPTED = (
    "a Dataset, a two-dimensional array of numbers, a SciPy sparse array, a DataFrame or a "
    "NetworkX graph"
)


def as_datasets(data: Any, keys: Mapping[str, Any]) -> Dataset | dict[str, Dataset]:
    """Apply the keys for the kind of data and for what is known. `by` gives one for each level."""
    if isinstance(data, dict) and all(isinstance(each, Dataset) for each in data.values()):
        return for_each_level(data, lambda each: as_datasets(each, keys))
    attributes, strata, known, by = map(keys.get, ("attributes", "strata", "known", "by"))
    data, own = _without_grouping_columns(data, [strata, by]) if _is_frame(data) else (data, {})
    missing = keys.get("missing")
    own_keys = {key: keys[key] for key in RECORD_KEYS if keys.get(key) is not None}
    if own_keys.keys() - {"missing"} or (own_keys and _is_frame(data) and holds_records(data)):
        data, missing = as_records(data, **own_keys), None
    if _is_frame(data) and _is_frame(missing):
        missing = _aligned(missing, data)
    domain, network, self_loops = map(keys.get, KindOptions.model_fields)
    dataset = as_dataset(data, domain, network, self_loops, missing)
    if own:
        dataset = replace(dataset, attributes=own)
    table = None if attributes is None else AttributeTable(attributes, [strata, by])
    dataset = with_knowledge(dataset, table, strata, known)
    return dataset if by is None else split_by(dataset, by)


def for_each_level(
    datasets: Dataset | Mapping[str, Dataset], function: Callable[[Dataset], Any]
) -> Any:
    """The function's result, or with `by` a dict of them."""
    if isinstance(datasets, Dataset):
        return function(datasets)
    return {level: function(each) for level, each in datasets.items()}


def as_dataset(
    data: Any,
    domain: str | None = None,
    network: str | None = None,
    self_loops: bool | None = None,
    missing: Any = None,
) -> Dataset:
    """Check any accepted kind of data. The caller's object is never changed."""
    if isinstance(data, Dataset):
        is_same = network is None and self_loops is None and missing is None
        if is_same and domain in (None, data.domain, "binary"):
            return data.presence() if domain == "binary" and data.kind.weighted else data
        domain = domain or data.domain
        self_loops = data.kind.self_loops if self_loops is None else self_loops
    options = KindOptions.parse({"domain": domain, "network": network, "self_loops": self_loops})
    reading = _as_reading(data)
    if reading.variables:
        refuse_other_kinds(options)
    if reading.variables and missing is not None:
        raise InputError("missing: for categorical records, give it to `read`.")
    earlier = data.knowledge.missing if isinstance(data, Dataset) else None
    for marks in (earlier and earlier.to_csr(), missing):
        if marks is not None:
            reading = replace(reading, matrix=with_marks(reading.matrix, marks), has_missing=True)
    dataset = build_dataset(reading, options, data.name if isinstance(data, Dataset) else "data")
    # Nobody sees this dataset's notes, so a loss that was not asked for must be said aloud.
    for note in dataset.notes[len(reading.notes) :]:
        if note.startswith("Dropped") and self_loops is None:
            warnings.warn(note, stacklevel=4)
    if isinstance(data, Dataset):
        knowledge = data.knowledge._replace(missing=dataset.knowledge.missing)
        return replace(
            dataset, knowledge=knowledge, attributes=data.attributes, impossible=data.impossible
        )
    return dataset


def _aligned(mask: Any, frame: Any) -> Any:
    try:
        return (
            mask[frame.columns]
            if mask.index.equals(frame.index)
            else mask.loc[frame.index, frame.columns]
        )
    except KeyError:
        raise InputError("missing: the mask lacks some of the data's rows or columns.") from None


def _without_grouping_columns(frame: Any, keys: list[Any]) -> tuple[Any, Attributes]:
    """A column that groups a table's rows is no item. In records it stays a variable."""
    own = list({key: None for key in keys if isinstance(key, str) and key in frame.columns})
    if not own or holds_records(frame.drop(columns=own)):
        return frame.astype(dict.fromkeys(own, "category")) if own else frame, {}
    return frame.drop(columns=own), {name: list(map(value_of, frame[name])) for name in own}


def as_records(data: Any, count_column: str | None = None, **keys: Any) -> Dataset:
    """Check categorical data: a Dataset of it, or a DataFrame of records or of frequencies.

    Every column is a variable, but for `count_column`. That is by default a last column named
    `Freq`, `count` or `n`, and "none" says that there is none. `keys` are other `RECORD_KEYS`.
    """
    keys["count_column"] = count_column
    if _is_frame(data):
        return build_dataset(frame_reading(data, **keys), KindOptions(), "data")
    if isinstance(data, Dataset) and data.variables:
        for key in (key for key in keys if keys[key] is not None):
            raise InputError(f"A Dataset is already read. Give {key} to `read`, or leave it out.")
        return data
    found, hint = type(data).__name__, "Make a DataFrame with a column for each variable."
    if isinstance(data, Dataset):
        found, hint = f"data read as {data.format}", "Read the file with format='categorical'."
    elif isinstance(data, str | PathLike):
        found, hint = "a path", f"Pass nullsig.read({str(data)!r}, format='categorical')."
    raise InputError(f"Expected categorical records or a frequency table, not {found}. {hint}")


def as_frequencies(data: Any, needed: Collection[str] = (), **keys: Any) -> Frequencies:
    """As `as_records`, in a time that does not grow with the counts."""
    if _is_frame(data):
        return frame_frequencies(data, needed, **keys)
    return as_records(data, **keys).frequencies


def _is_frame(data: Any) -> bool:
    return hasattr(data, "columns") and hasattr(data, "index")


def _as_reading(data: Any) -> Reading:
    if isinstance(data, Dataset):
        labels = data.row_labels, data.column_labels
        return Reading(
            data.format, data.matrix, *labels, data.notes, data.kind.network, data.variables
        )
    if isinstance(data, str | PathLike):
        raise InputError(f"Expected {ACCEPTED}. To use a file, pass nullsig.read({str(data)!r}).")
    if hasattr(data, "is_multigraph"):
        return graph_reading(data)
    if _is_frame(data):
        if holds_records(data):
            return frame_reading(data)
        return Reading("matrix", _frame_to_csr(data), data.index.tolist(), data.columns.tolist())
    return Reading("matrix", _array_to_csr(data), None, None)


def _array_to_csr(data: Any) -> sparse.csr_array:
    if np.ma.is_masked(data):
        raise InputError(
            "The array has masked cells. Pass its `data`, and its `mask` as `missing`."
        )
    try:
        array = data if sparse.issparse(data) else np.asarray(data)
    except ValueError as error:
        raise InputError(f"Expected {ACCEPTED}, not rows of unequal length.") from error
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        found = f"{type(data).__name__} of {array.dtype} with shape {array.shape}"
        raise InputError(f"Expected {ACCEPTED}, not {found}.")
    return sparse.csr_array(array.astype(np.float32) if array.dtype == np.float16 else array)


def _frame_to_csr(frame: Any) -> sparse.csr_array:
    """Go column by column, so that a sparse frame is never dense as a whole."""
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are named {repeated!r}. Give each item its own name.")
    rows: list[NDArray] = [np.empty(0, np.int64)]
    values: list[NDArray] = [np.empty(0)]
    for label, column in frame.items():
        if column.dtype.kind not in "biuf":
            raise InputError(
                f"Column {label!r} holds {column.dtype}, not numbers. "
                "Drop it, or make it the index if it names the rows. "
                "If every column is a categorical variable, pass data.astype('category')."
            )
        dense = column.to_numpy(np.float64, na_value=np.nan)
        rows.append(np.flatnonzero(dense))
        values.append(dense[rows[-1]])
    indptr = np.cumsum([len(part) for part in rows])
    parts = (np.concatenate(values), np.concatenate(rows), indptr)
    return sparse.csc_array(parts, shape=frame.shape).tocsr()
