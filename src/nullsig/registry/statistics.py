"""The statistics by name.

A statistic is a function from `Cells` to a number, or to a dict of numbers whose absent keys count
as 0. One that needs settings is a class with the `Configured` protocol.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from nullsig.config.analysis import MiningOptions
    from nullsig.dataset.cells import Cells
    from nullsig.dataset.dataset import Dataset
    from nullsig.nulls.maxent.model import MaxEntModel

TOTAL = "total"
ITEMSETS = "closed_itemsets"
MOST_NODES_FOR_WEIGHTS = 500  # beyond this the weights can take hours to mix, so users must ask
Values = float | Mapping[str, float]
Statistic = Callable[["Cells"], Values]


class Configured(Protocol):
    settled: dict[str, Any]
    """The keys that it used, with the values that it chose where the user gave none."""

    def __init__(self, model: "MaxEntModel", options: "MiningOptions"):
        """It sees the margins and never the data's cells, so its choices bias no test."""

    def __call__(self, cells: "Cells") -> Values: ...


class Entry(NamedTuple):
    target: str
    title: str
    meaning: str
    """Completes "We measured ...", in the report."""
    networks: tuple[str, ...] = ()
    """The directions that it needs. With none, it takes any matrix."""
    on_presence: bool = True
    """Whether it asks only which cells are non-zero, and so takes the binary nulls."""


EITHER = ("directed", "undirected")
STATISTICS = {
    ITEMSETS: Entry(
        "closed_itemsets:ClosedItemsets",
        "Closed itemsets",
        "the number of frequent closed itemsets, in all and by size",
    ),
    "c_score": Entry(
        "cooccurrence:c_score",
        "C-score",
        "the C-score, the mean number of checkerboards in a pair of columns",
    ),
    "s2bar": Entry(
        "cooccurrence:s2bar",
        "Mean squared co-occurrence",
        "the mean, over pairs of columns, of the squared number of rows that they share",
    ),
    "nodf": Entry(
        "nestedness:nodf", "NODF", "nestedness as NODF, over pairs of rows and pairs of columns"
    ),
    "chi2": Entry(
        "chi2:chi2", "Pearson's χ²", "Pearson's χ² of rows against columns", on_presence=False
    ),
    "deviance": Entry(
        "deviance:deviance",
        "Deviance from independence",
        "the deviance of the records from mutual independence",
    ),
    "triangles": Entry("triangles:triangles", "Triangles", "the number of triangles", EITHER),
    "clustering": Entry(
        "triangles:clustering", "Clustering", "the nodes' mean clustering coefficient", EITHER
    ),
    "assortativity": Entry(
        "links:assortativity",
        "Assortativity",
        "assortativity, the correlation between the degrees at the two ends of a link",
        EITHER,
    ),
    "reciprocity": Entry(
        "links:reciprocity",
        "Reciprocity",
        "reciprocity, the share of arcs whose reverse exists",
        ("directed",),
    ),
    "triads": Entry("triads:triads", "Triads", "the census of the 16 kinds of triad", EITHER),
}


def entry_of(name: str) -> Entry:
    """A name that is not built in belongs to a user's function, which gets the weights."""
    return STATISTICS.get(name) or Entry("", name, f"the function {name}", on_presence=False)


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
    return [*shape, "assortativity", *["chi2"] * affordable]
