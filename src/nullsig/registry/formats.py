"""The formats of files by name, in the order in which a file is tried against them."""

from collections.abc import Collection
from typing import NamedTuple


class Format(NamedTuple):
    read: str
    """A function in `readers`, from a `Document` to a `Reading`."""
    suits: str | None = None
    """Likewise, whether a file of no stated format is this one, if it is none of those above."""
    keys: Collection[str] = ()
    """The keys it heeds, of those that some format does not."""


_COLUMNS = {"separator", "header", "sheet", "columns", "ignore_columns", "where"}
_LABELLED = _COLUMNS | {"label_column"}
_RECORDS = _LABELLED | {"count_column"}
_TABLE = _LABELLED | {"absent"}
_EDGES = _COLUMNS | {"source_column", "target_column", "value_column"}
_LONG = _COLUMNS | {"row_column", "item_column", "value_column", "item_labels"}

FORMATS = {
    "graph": Format("graph:read_graph", "graph:is_graph", {"label_column", "value_column"}),
    "categorical": Format("categorical:read_categorical", "suits:records", _RECORDS),
    "edges": Format("edges:read_edges", "suits:edges", _EDGES),
    "long": Format("long:read_long", "suits:long_table", _LONG),
    "baskets": Format("baskets:read_baskets", "suits:baskets", _TABLE),
    "matrix": Format("matrix:read_matrix", keys=_TABLE),
    "text": Format("text_column:read_text_column", keys=_LABELLED | {"text_column"}),
}
WHEN_NONE_SUITS = "matrix"
