"""From a list of links to a matrix: direction, repeats and weights, for every network format."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu

from nullsig._text import counted
from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.missing import MARK
from nullsig.io.questions import UNWEIGHTED, Question, choice
from nullsig.io.reading import Reading

TWO_MODE = "two-mode"
MAX_DECLARED_NODES = 10_000_000


@dataclass(frozen=True)
class Links:
    """Link i joins `rows[sources[i]]` to `columns[targets[i]]`. A network's two lists are one."""

    sources: NDArray[np.integer]
    targets: NDArray[np.integer]
    weights: NDArray[np.float64] | None
    rows: list[str]
    columns: list[str]

    @cached_property
    def arcs(self) -> csr_array:
        """Each link in the direction listed. Repeats add up if weighted, and else collapse."""
        ends = self.sources.astype(np.int32, copy=False), self.targets.astype(np.int32, copy=False)
        values = np.ones(len(self.sources), bool) if self.weights is None else self.weights
        arcs = csr_array((values, ends), shape=(len(self.rows), len(self.columns)))
        if not arcs.data.all():
            arcs.eliminate_zeros()
        if self.weights is not None and (self.weights == MARK).any():
            valued = np.flatnonzero((self.weights > 0) & (self.weights < MARK))
            for line in valued[arcs[ends[0][valued], ends[1][valued]] == MARK][:1]:
                raise InputError(
                    f"{self.rows[ends[0][line]]!r} and {self.columns[ends[1][line]]!r} have a "
                    "value on one line, and are missing on another. Remove one of the two."
                )
        return arcs

    @cached_property
    def reversed_arcs(self) -> csr_array:
        return self.arcs.T.tocsr()

    @cached_property
    def are_mirrored(self) -> bool:
        """Every arc has a reverse of equal weight, and not just because all are self-loops."""
        arcs = self.arcs
        first = int(np.argmax(arcs.indptr > 0)) - 1  # the first node with an arc usually tells
        if not arcs.nnz or np.count_nonzero(arcs.indices == first) != arcs.indptr[first + 1]:
            return False
        return (
            arcs.nnz > np.count_nonzero(arcs.diagonal())
            and np.array_equal(arcs.indptr, self.reversed_arcs.indptr)
            and np.array_equal(arcs.indices, self.reversed_arcs.indices)
            and np.allclose(arcs.data, self.reversed_arcs.data, rtol=1e-14, atol=0)
        )


def link_reading(
    format_name: str, links: Links, declared: str | None, options: ReadOptions, notes: list[str]
) -> Reading:
    """`declared` is what the file says: `directed`, `undirected`, TWO_MODE or nothing."""
    network = _direction(declared, options.network, notes)
    _check_weights(links, bool(options.missing))
    _note_merges(links, notes)
    matrix = links.arcs
    if network == "undirected":
        matrix = _undirected(links, options.domain == "binary", notes)
    elif network and links.are_mirrored:
        notes.append("Every arc has its reverse. If they are edges, set `network: undirected`.")
    return Reading(format_name, matrix, links.rows, links.columns, network=network)


def numbered_nodes(count: int) -> list[str]:
    check_declared_nodes(count)
    return list(map(str, range(1, count + 1)))


def check_declared_nodes(count: int) -> None:
    """A file of a few bytes can declare more nodes than memory holds."""
    if count > MAX_DECLARED_NODES:
        raise InputError(
            f"the file declares {count:,} nodes, and the limit is {MAX_DECLARED_NODES:,}. "
            "Save it as an edge list, where unused numbers cost nothing."
        )


def _direction(declared: str | None, stated: str | None, notes: list[str]) -> str | None:
    if declared == TWO_MODE:
        if stated:
            raise InputError("the file links two kinds of node, as a table. Leave out `network`.")
        notes.append("Read a table: its rows are one kind of node, and its columns the other.")
        return None
    if (declared, stated) == ("undirected", "directed"):
        raise InputError(
            "the file says that its edges have no direction, but `network` is directed. "
            "Leave out `network`, or correct the file."
        )
    if (declared, stated) == ("directed", "undirected"):
        notes.append("Ignored the direction that the file declares, as `network` asks.")
    return stated or declared


def _check_weights(links: Links, has_missing: bool) -> None:
    if links.weights is None:
        return
    if len(
        bad := np.flatnonzero(~((np.isfinite(links.weights) | has_missing) & (links.weights >= 0)))
    ):
        source, target = links.rows[links.sources[bad[0]]], links.columns[links.targets[bad[0]]]
        weight = links.weights[bad[0]]
        fault = "no numeric weight" if np.isnan(weight) else f"the weight {weight:g}"
        problem = f"the link from {source!r} to {target!r} has {fault}."
        raise Question(f"{problem} Give each a weight of 0 or more, or use:", [UNWEIGHTED]).error()


def _note_merges(links: Links, notes: list[str]) -> None:
    zeros = 0 if links.weights is None else int(np.count_nonzero(links.weights == 0))
    if zeros:
        notes.append(f"Dropped {counted(zeros, 'link')} of weight 0. The nodes stay.")
    if repeats := len(links.sources) - zeros - links.arcs.nnz:
        how = "each counts once" if links.weights is None else "the weights add up"
        notes.append(f"Merged {counted(repeats, 'repeat')} of a link: {how}.")


def _undirected(links: Links, presence: bool, notes: list[str]) -> csr_array:
    arcs, back = links.arcs, links.reversed_arcs
    edges = arcs.maximum(back)
    n_mirrored = (2 * arcs.nnz - edges.nnz - int(np.count_nonzero(arcs.diagonal()))) // 2
    if not n_mirrored:
        return edges
    if not (links.weights is None or presence or links.are_mirrored):
        row, column = (at[0] for at in triu(arcs.minimum(back), 1).nonzero())
        raise Question(
            f"{links.rows[row]!r} and {links.rows[column]!r} are linked in both directions, with "
            f"weights {arcs[row, column]:.15g} and {back[row, column]:.15g}, but not every link "
            "has an equal reverse. The two could add up or be one edge. List each edge once, "
            "or use:",
            [
                choice("network", "directed", "to keep them apart"),
                choice("domain", "binary", "to keep only whether nodes are linked"),
            ],
        ).error()
    notes.append(f"Counted once {counted(n_mirrored, 'edge')} listed in both directions.")
    return edges
