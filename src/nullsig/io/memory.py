"""From data in memory to a checked Dataset: an array, baskets, a DataFrame or a graph."""

import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from scipy import sparse

from nullsig.config.reading import KindOptions
from nullsig.data.dataset import Dataset
from nullsig.data.frequencies import Frequencies
from nullsig.errors import InputError
from nullsig.io.attributes import Attributes, AttributeTable, value_of
from nullsig.io.build import build_dataset
from nullsig.io.frame import (
    RECORD_KEYS,
    baskets_reading,
    frame_as_it_stands,
    frame_frequencies,
    frame_reading,
    holds_baskets,
    holds_records,
    is_frame,
)
from nullsig.io.knowledge import split_by, with_knowledge
from nullsig.io.missing import with_marks
from nullsig.io.networkx_graph import graph_reading
from nullsig.io.reading import Reading
from nullsig.io.records import refuse_other_kinds

ACCEPTED = (
    "a Dataset, a two-dimensional array of numbers, a SciPy sparse array, a DataFrame, a list "
    "of baskets or a NetworkX graph"
)


def as_datasets(data: Any, keys: Mapping[str, Any]) -> Dataset | dict[str, Dataset]:
    """Apply the keys for the kind of data and for what is known. `by` gives one for each level."""
    if isinstance(data, dict) and all(isinstance(each, Dataset) for each in data.values()):
        return for_each_level(data, lambda each: as_datasets(each, keys))
    attributes, strata, known, by = map(keys.get, ("attributes", "strata", "known", "by"))
    data, own = _without_grouping_columns(data, [strata, by]) if is_frame(data) else (data, {})
    missing = keys.get("missing")
    own_keys = {key: keys[key] for key in RECORD_KEYS if keys.get(key) is not None}
    if own_keys.keys() - {"missing"} or (own_keys and is_frame(data) and holds_records(data)):
        data, missing = as_records(data, **own_keys), None
    if is_frame(data) and is_frame(missing):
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
    reading = _as_reading(data, options)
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
    if is_frame(data):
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
    if is_frame(data):
        return frame_frequencies(data, needed, **keys)
    return as_records(data, **keys).frequencies


def _as_reading(data: Any, options: KindOptions) -> Reading:
    if isinstance(data, Dataset):
        labels = data.row_labels, data.column_labels
        return Reading(
            data.format, data.matrix, *labels, data.notes, data.kind.network, data.variables
        )
    if isinstance(data, str | PathLike):
        raise InputError(f"Expected {ACCEPTED}. To use a file, pass nullsig.read({str(data)!r}).")
    if hasattr(data, "is_multigraph"):
        return graph_reading(data, options.network)
    if is_frame(data):
        return frame_as_it_stands(data, options)
    if holds_baskets(data, options):
        return baskets_reading(data)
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
