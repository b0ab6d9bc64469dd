"""The formats, nulls and statistics by name.

Entries name their code as text, so that checking a config imports none of it.

A statistic is a function from `Cells` to a number, or to a dict of numbers whose absent keys count
as 0. One that needs settings is a class with the `ConfiguredStatistic` protocol.
"""

from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from nullsig.config.options import MiningOptions
    from nullsig.data.cells import Cells
    from nullsig.data.dataset import Dataset
    from nullsig.models.cell_model import CellModel


class FormatEntry(NamedTuple):
    read: str
    """A function in `io`, from a `Document` to a `Reading`."""
    detect: str | None = None
    """A function in `io`: whether a file is of this format, if it is of none listed before it."""
    keys: Collection[str] = ()
    """The keys that it uses, among those that some format does not."""


_COLUMNS = {"separator", "header", "sheet", "columns", "ignore_columns", "where"}
_GROUPS = {"strata", "by"}
_LABELLED = _COLUMNS | _GROUPS | {"label_column"}
_CATEGORICAL = _LABELLED | {"count_column"}
_TABLE = _LABELLED | {"absent"}
_EDGES = _COLUMNS | {"source_column", "target_column", "value_column", "missing"}
_LONG = _COLUMNS | _GROUPS | {"row_column", "item_column", "value_column", "item_labels", "missing"}

FORMATS = {
    "graph": FormatEntry(
        "graph:read_graph", "graph:is_graph", _GROUPS | {"label_column", "value_column"}
    ),
    "categorical": FormatEntry("categorical:read_categorical", "detect:records", _CATEGORICAL),
    "edges": FormatEntry("edges:read_edges", "detect:edges", _EDGES),
    "long": FormatEntry("long:read_long", "detect:long_table", _LONG),
    "baskets": FormatEntry("baskets:read_baskets", "detect:baskets", _TABLE),
    "matrix": FormatEntry("matrix:read_matrix", keys=_TABLE | {"missing"}),
    "text": FormatEntry("text_column:read_text_column", keys=_LABELLED | {"text_column"}),
}
FALLBACK_FORMAT = "matrix"


class NullEntry(NamedTuple):
    target: str
    """A subclass of `Null` in `nulls`, or a function that picks one."""
    supports: Callable[["Dataset"], bool] = lambda data: True
    needs: str = ""
    """What `supports` asks for, in words."""
    by_default: bool = False
    """Whether it is among the default nulls, in this order, for the data that it supports."""


NULLS = {
    "shuffle": NullEntry(
        "shuffle:shuffle_null",
        lambda data: data.domain == "integer" and not data.kind.network,
        "a table of counts",
        by_default=True,
    ),
    "swap": NullEntry("swap.null:SwapNull", by_default=True),
    "maxent": NullEntry("explicit:MaxEntNull", by_default=True),
}
RECORDS = (lambda data: bool(data.variables)), "categorical records"
LOGLINEAR = NullEntry("explicit:LoglinearNull", *RECORDS)
NAMED_MODELS = ("independence", "saturated")


def is_formula(name: str) -> bool:
    return name in NAMED_MODELS or any(sign in name for sign in "*+:^")


def null_entry(name: str) -> NullEntry:
    return LOGLINEAR if is_formula(name) else NULLS[name]


def default_nulls(data: "Dataset") -> list[str]:
    """A record has one level of each variable, which only a log-linear null respects."""
    if data.variables:
        return ["independence"]
    return [name for name, entry in NULLS.items() if entry.by_default and entry.supports(data)]


TOTAL = "total"
ITEMSETS = "closed_itemsets"
MOST_NODES_FOR_WEIGHTS = 500  # beyond this the weights can take hours to mix, so users must ask
Values = float | Mapping[str, float]
Statistic = Callable[["Cells"], Values]


class ConfiguredStatistic(Protocol):
    resolved_options: dict[str, Any]
    """The keys that it used, with the values that it chose where the user gave none."""

    def __init__(self, model: "CellModel", options: "MiningOptions"):
        """It sees the model and never the data's cells, so its choices bias no test."""

    def __call__(self, cells: "Cells") -> Values: ...


class StatisticEntry(NamedTuple):
    target: str
    title: str
    meaning: str
    """Completes "We measured ...", in the report."""
    supports: Callable[["Dataset"], bool] = lambda data: True
    needs: str = ""
    """What `supports` asks for, in words."""
    on_presence: bool = True
    """Whether it asks only which cells are non-zero, and so takes the binary nulls."""


NETWORK = (lambda data: bool(data.kind.network)), "a network"
DIRECTED = (lambda data: data.kind.network == "directed"), "a directed network"
STATISTICS = {
    ITEMSETS: StatisticEntry(
        "closed_itemsets:ClosedItemsets",
        "Closed itemsets",
        "the number of frequent closed itemsets, in all and by size",
    ),
    "c_score": StatisticEntry(
        "tables:c_score",
        "C-score",
        "the C-score, the mean number of checkerboards in a pair of columns",
    ),
    "s2bar": StatisticEntry(
        "tables:s2bar",
        "Mean squared co-occurrence",
        "the mean, over pairs of columns, of the squared number of rows that they share",
    ),
    "nodf": StatisticEntry(
        "tables:nodf", "NODF", "nestedness as NODF, over pairs of rows and pairs of columns"
    ),
    "chi2": StatisticEntry(
        "tables:chi2", "Pearson's χ²", "Pearson's χ² of rows against columns", on_presence=False
    ),
    "deviance": StatisticEntry(
        "tables:deviance",
        "Deviance from independence",
        "the deviance of the records from mutual independence",
        *RECORDS,
    ),
    "triangles": StatisticEntry(
        "networks:triangles", "Triangles", "the number of triangles", *NETWORK
    ),
    "clustering": StatisticEntry(
        "networks:clustering", "Clustering", "the nodes' mean clustering coefficient", *NETWORK
    ),
    "assortativity": StatisticEntry(
        "networks:assortativity",
        "Assortativity",
        "assortativity, the correlation between the degrees at the two ends of a link",
        *NETWORK,
    ),
    "reciprocity": StatisticEntry(
        "networks:reciprocity",
        "Reciprocity",
        "reciprocity, the share of arcs whose reverse exists",
        *DIRECTED,
    ),
    "triads": StatisticEntry(
        "networks:triads", "Triads", "the census of the 16 kinds of triad", *NETWORK
    ),
}


def statistic_entry(name: str) -> StatisticEntry:
    """A name that is not built in belongs to a user's function, which gets the weights."""
    return STATISTICS.get(name) or StatisticEntry(
        "", name, f"the function {name}", on_presence=False
    )


def default_statistics(data: "Dataset") -> list[str]:
    kind, has_zeros = data.kind, len(data.cells.indices) < data.n_cells
    if data.variables:
        return [ITEMSETS, "deviance"]
    if not kind.network:
        return ["chi2" if kind.weighted else ITEMSETS]
    shape = ["triangles", "clustering"] if kind.undirected else ["triads", "reciprocity"]
    if kind.domain == "real":
        # With zeros the weights' null gives no verdict, and without them there is no shape.
        return [*shape, "assortativity"] if has_zeros else ["chi2"]
    affordable = kind.weighted and data.shape[0] <= MOST_NODES_FOR_WEIGHTS
    return [*shape, "assortativity", *(["chi2"] if affordable else [])]
