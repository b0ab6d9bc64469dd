"""Statistics of networks that use the weights, if there are any. They ignore self-loops."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nullsig._jit import kernel
from nullsig.data.cells import Cells
from nullsig.registry import Setting
from nullsig.statistics.networks import BOTH, find_ties

CLUB_DEGREES = np.append(np.arange(100), np.geomspace(100, 10**9, 169).astype(np.int64))
"""Every degree up to 100, and then steps of a tenth."""


def arcs_of(cells: Cells) -> tuple[NDArray, NDArray, NDArray]:
    """The sources, targets and weights. An undirected edge is two arcs."""
    sources = cells.row_of_cell()
    between = sources != cells.indices
    return sources[between], cells.indices[between], cells.weights()[between]


def weighted_clustering(cells: Cells) -> float:
    """A triangle counts as the geometric mean of its weights, over the largest in the network.

    Fagiolo's formula for directed networks gives Onnela's where every arc has its reverse.
    """
    (sources, targets, weights), counts = arcs_of(cells), find_ties(cells)[1]
    if not len(weights):
        return 0.0
    degrees, n = counts.sum(axis=1) + counts[:, BOTH], cells.n_rows
    # A tie is stored at its end of lower degree, which bounds the search.
    forward = degrees[sources] < degrees[targets] + (sources < targets)
    ends = np.where(forward, sources, targets), np.where(forward, targets, sources)
    ties, corners = csr_array((np.cbrt(weights / cells.weights().max()), ends), (n, n)), np.zeros(n)
    _weigh_triangles(ties.indptr, ties.indices, ties.data, np.zeros(n), corners)
    return float(np.mean(corners / np.maximum(degrees * (degrees - 1) - 2 * counts[:, BOTH], 1)))


@kernel
def _weigh_triangles(
    indptr: NDArray, others: NDArray, weights: NDArray, from_u: NDArray, corners: NDArray
) -> None:
    for u in range(len(corners)):
        own = range(np.uint64(indptr[u]), np.uint64(indptr[u + 1]))
        for place in own:
            from_u[others[place]] = weights[place]
        for place in own:
            v, through_v = others[place], 0.0
            for onward in range(np.uint64(indptr[v]), np.uint64(indptr[v + 1])):
                w = np.uint32(others[onward])
                triangle = weights[place] * weights[onward] * from_u[w]
                through_v += triangle
                corners[w] += triangle
            corners[u] += through_v
            corners[v] += through_v
        for place in own:
            from_u[others[place]] = 0


class RichClub:
    """A part for each degree k, about the nodes whose degree is above k, if there are two or more.

    Without weights it is the density of their links. With weights it is their links' weight, over
    that of equally many of the network's heaviest links (Opsahl et al., 2008).
    """

    def __init__(self, setting: Setting) -> None:
        self.kind, self.resolved_options = setting.model.kind, dict[str, Any]()

    def __call__(self, cells: Cells) -> dict[str, float]:
        sources, targets, weights = arcs_of(cells)
        ends = sources if self.kind.undirected else np.append(sources, targets)
        # A node is in the first so many clubs, and an arc in those that both its ends are in.
        of_node = np.searchsorted(CLUB_DEGREES, np.bincount(ends, minlength=cells.n_rows))
        of_arc = np.minimum(of_node[sources], of_node[targets])

        def in_each_club(n_clubs: NDArray, amounts: NDArray | None = None) -> NDArray:
            return np.cumsum(np.bincount(n_clubs, amounts, len(CLUB_DEGREES) + 1)[::-1])[-2::-1]

        n_nodes, n_arcs = in_each_club(of_node), in_each_club(of_arc)
        if self.kind.weighted:
            heaviest = np.append(np.inf, np.cumsum(np.sort(weights)[::-1]))
            values = np.minimum(in_each_club(of_arc, weights) / heaviest[n_arcs], 1)
        else:
            values = n_arcs / np.maximum(n_nodes * (n_nodes - 1), 1)
        is_club = n_nodes > 1
        parts = map(str, CLUB_DEGREES[is_club].tolist())
        return dict(zip(parts, values[is_club].tolist(), strict=True)) or {"0": 0.0}
