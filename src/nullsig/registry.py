"""The formats, nulls and statistics by name.

Entries name their code as text, so that checking a config imports none of it.

A statistic is a function from `Cells` to a number, or to a dict of numbers whose absent keys count
as 0. One that needs settings is a class with the `ConfiguredStatistic` protocol.
"""

from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from nullsig.config.options import MiningOptions
    from nullsig.data.cells import Cells, Kind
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
_ITEMS = {"item_separator", "item_suffix", "item_labels"}
_LABELLED = _COLUMNS | _GROUPS | {"label_column", "ignore_rows"}
_CATEGORICAL = _LABELLED | {"count_column", "missing", "incomplete"}
_EDGES = _COLUMNS | {"source_column", "target_column", "value_column", "missing"}
_MAF = _COLUMNS | _GROUPS | {"ignore_rows"}
_LONG = _MAF | _ITEMS | {"row_column", "item_column", "value_column", "missing"}

FORMATS = {
    "graph": FormatEntry("graph:read_graph", keys=_GROUPS | {"label_column", "value_column"}),
    "maf": FormatEntry("long:read_maf", "long:is_maf", _MAF),
    "categorical": FormatEntry(
        "categorical:read_categorical", "inference.record_shape:is_records", _CATEGORICAL
    ),
    "crosstab": FormatEntry("cross_table:read_cross_table", keys=_LABELLED | {"missing"}),
    "edges": FormatEntry("edges:read_edges", "inference.formats:is_edges", _EDGES),
    "long": FormatEntry("long:read_long", "inference.formats:is_long", _LONG),
    "baskets": FormatEntry(
        "baskets:read_baskets", "inference.formats:is_baskets", _LABELLED | _ITEMS | {"absent"}
    ),
    "matrix": FormatEntry(
        "matrix:read_matrix", keys=_LABELLED | {"absent", "missing", "item_labels"}
    ),
    "text": FormatEntry("text_column:read_text_column", keys=_LABELLED | {"text_column"}),
}
FALLBACK_FORMAT = "matrix"


class NullEntry(NamedTuple):
    target: str
    """A subclass of `Null` in `nulls`, or a function that picks one."""
    supports: Callable[["Dataset"], bool] = lambda data: True
    needs: str = ""
    """What `supports` asks for, in words."""
    cell_scorer: str = ""
    """A function in `patterns.cell_scores`, if the null draws new weights for the cells."""


NOT_SIGNED = (lambda data: not data.kind.signed), "values of 0 or more"
WITHIN_LINES = (
    lambda data: not (data.kind.undirected or data.knowledge.known),
    "a table or a directed network, without `known`",
)
NULLS = {
    "swap": NullEntry("swap.null:SwapNull", *NOT_SIGNED, "under_swap"),
    "swap_fill": NullEntry("fill.null:swap_fill_null", *NOT_SIGNED, "under_swap_fill"),
    "shuffle": NullEntry(
        "shuffle:shuffle_null",
        lambda data: data.domain == "integer" and not data.kind.network,
        "a table of counts",
        "under_shuffle",
    ),
    "within_columns": NullEntry("permutations:WithinColumnsNull", *WITHIN_LINES),
    "within_rows": NullEntry("permutations:WithinRowsNull", *WITHIN_LINES),
    "over_links": NullEntry(
        "permutations:OverLinksNull", lambda data: data.kind.weighted, "weighted data"
    ),
    "maxent": NullEntry("explicit:MaxEntNull"),
    "maxent_fill": NullEntry("explicit:MaxEntFillNull", *NOT_SIGNED),
}
RECORDS = (lambda data: bool(data.variables)), "categorical records"
LOGLINEAR = NullEntry("explicit:LoglinearNull", *RECORDS)
NAMED_MODELS = ("independence", "saturated")


def is_formula(name: str) -> bool:
    return name in NAMED_MODELS or any(sign in name for sign in "*+:^~(")


def null_entry(name: str) -> NullEntry:
    return LOGLINEAR if is_formula(name) else NULLS[name]


MOST_COMPARED_CELLS = {"table": 5_000_000, "network": 250_000}
"""MaxEnt spreads weights over far more cells. Beyond these, users must ask for that comparison."""


def draws_weights(null: str, kind: "Kind") -> bool:
    """Whether its samples' weights are spread in the null's own way, and not as the data's."""
    return kind.weighted and bool(null_entry(null).cell_scorer)


def default_nulls(data: "Dataset") -> list[str]:
    """The first gives the verdicts, but for a statistic that names another as its `judge`."""
    kind = data.kind
    if data.variables:
        # A record has one level of each variable, which only a log-linear null respects.
        return ["independence"]
    if kind.signed or not kind.weighted:
        return ["within_columns" if kind.signed else "swap", "maxent"]
    filled = min(data.n_cells, data.row_sums.sum()) if kind.domain == "integer" else data.n_cells
    is_affordable = filled <= MOST_COMPARED_CELLS["network" if kind.network else "table"]
    of_counts = ["shuffle"] if NULLS["shuffle"].supports(data) else []
    return ["swap_fill", *of_counts, *(["maxent"] if is_affordable else [])]


TOTAL = "total"
ITEMSETS = "closed_itemsets"
MOST_LINKS_FOR_WEIGHTS = 200_000  # beyond this the weights take an hour, so users must ask
MOST_CELLS_FOR_H2 = 20_000_000
Values = float | Mapping[str, float]
Statistic = Callable[["Cells"], Values]


class Setting(NamedTuple):
    """All that a statistic may know in advance. The data's cells would bias its choices."""

    model: "CellModel"
    options: "MiningOptions"
    attributes: Mapping[str, list[Any]] = {}


class ConfiguredStatistic(Protocol):
    resolved_options: dict[str, Any]
    """The keys that it used, with the values that it chose where the user gave none."""

    def __init__(self, setting: Setting): ...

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
    upper_tail_only: bool = False
    """Whether only a high value is a finding."""
    judge: str = ""
    """The null that gives its verdict, where that is among the default nulls."""
    cross_checks: tuple[str, ...] | None = None
    """If the spread of the weights alone can move it: nulls that keep them. For a plain finding it
    must also beat the first that suits the data. With none listed, no finding is plain."""
    part_title: str = "{}"


NETWORK = (lambda data: bool(data.kind.network)), "a network"
DIRECTED = (lambda data: data.kind.network == "directed"), "a directed network"
WEIGHTS = (lambda data: data.domain in ("integer", "real")), "counts or weights of 0 or more"
REORDERING = ("within_columns", "over_links")
STATISTICS = {
    ITEMSETS: StatisticEntry(
        "closed_itemsets:ClosedItemsets",
        "Closed itemsets",
        "the number of frequent closed itemsets, in all and by size",
        part_title="size {}",
    ),
    "c_score": StatisticEntry(
        "tables:c_score",
        "C-score",
        "the C-score, the mean number of checkerboards in two columns (Stone and Roberts, 1990)",
    ),
    "s2bar": StatisticEntry(
        "tables:s2bar",
        "Mean squared co-occurrence",
        "the mean, over pairs of columns, of the squared number of rows that they share",
    ),
    "nodf": StatisticEntry(
        "tables:nodf",
        "NODF",
        "nestedness as NODF, over rows and columns (Almeida-Neto et al., 2008)",
    ),
    "chi2": StatisticEntry(
        "tables:chi2",
        "Pearson's χ²",
        "Pearson's χ² of rows against columns",
        lambda data: not (data.kind.signed or data.variables),
        "values of 0 or more that are not categorical records (for those use `deviance`)",
        on_presence=False,
        judge="shuffle",
        cross_checks=REORDERING,
    ),
    "covariation": StatisticEntry(
        "weighted_tables:Covariation",
        "Covariation",
        "covariation, the mean squared rank correlation between two columns (of each row's "
        "shares, unless values can be negative)",
        on_presence=False,
        upper_tail_only=True,
        cross_checks=REORDERING,
    ),
    "wnodf": StatisticEntry(
        "weighted_tables:wnodf",
        "Weighted NODF",
        "nestedness as weighted NODF (Almeida-Neto and Ulrich, 2011)",
        *WEIGHTS,
        on_presence=False,
    ),
    "h2": StatisticEntry(
        "specialisation:h2",
        "Specialisation H2′",
        "specialisation as H2′ (Blüthgen et al., 2006)",
        lambda data: WEIGHTS[0](data) and data.n_cells <= MOST_CELLS_FOR_H2,
        f"{WEIGHTS[1]}, in at most {MOST_CELLS_FOR_H2:,} cells",
        on_presence=False,
        cross_checks=REORDERING,
    ),
    "modularity": StatisticEntry(
        "groups:Modularity",
        "Modularity",
        "the modularity of the groups that the Leiden algorithm found (Traag et al., 2019)",
        *NOT_SIGNED,
        on_presence=False,
        cross_checks=REORDERING,
    ),
    "deviance": StatisticEntry(
        "tables:deviance",
        "Deviance from independence",
        "the deviance of the records from mutual independence",
        *RECORDS,
        upper_tail_only=True,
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
    "weighted_clustering": StatisticEntry(
        "weighted_networks:weighted_clustering",
        "Weighted clustering",
        "the nodes' mean weighted clustering coefficient (Onnela et al., 2005)",
        *NETWORK,
        on_presence=False,
        upper_tail_only=True,
        cross_checks=(),  # it is divided by the heaviest weight, which no reordering keeps in place
    ),
    "rich_club": StatisticEntry(
        "weighted_networks:RichClub",
        "Rich club",
        "the rich-club coefficient of the nodes above each degree",
        *NETWORK,
        on_presence=False,
        part_title="degree above {}",
    ),
    "homophily": StatisticEntry(
        "groups:Homophily",
        "Homophily",
        "homophily, as the assortativity of the nodes' attributes (Newman, 2003)",
        *NETWORK,
        on_presence=False,
        part_title="by {}",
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
    if not kind.weighted and not kind.network:
        return [ITEMSETS, "c_score"]
    if not kind.network:
        return ["covariation", *(["chi2"] if kind.domain == "integer" else [])]
    shape = ["triangles", "clustering"] if kind.undirected else ["triads", "reciprocity"]
    if kind.weighted and not has_zeros:
        return ["weighted_clustering"]
    has_weights = kind.weighted and data.nonzeros <= MOST_LINKS_FOR_WEIGHTS
    return [*shape, "assortativity", *(["weighted_clustering"] if has_weights else [])]
