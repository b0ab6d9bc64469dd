"""The nulls that reorder the data's own values, against a list of all their orders."""

from itertools import permutations, product

import numpy as np
import pytest
from scipy import stats

from nullsig.data.cells import Kind
from tests.nulls.test_constraints import null_for, tally

TABLE = np.array([[1, 0, 2], [0, 3, 0], [4, 0, 0], [0, 0, 5]])
ARCS = np.array([[0, 1, 2, 0], [0, 0, 3, 0], [4, 0, 0, 0], [0, 0, 0, 0]])
EDGES = np.array([[0, 1, 2, 0], [1, 0, 3, 4], [2, 3, 0, 0], [0, 4, 0, 0]])
STRATA, MISSING = np.array([0, 0, 1, 1]), np.eye(4, 3, 1, dtype=bool) & (TABLE == 0)


def all_orders(matrix, kind, keys, null):
    """Cells with the same key exchange their values."""
    strata, pools = keys.get("strata", [0] * 4), {}
    for row, column in np.ndindex(matrix.shape):
        ends = strata[row], strata[column] if kind.network else 0
        key = {
            "within_rows": (row, ends[1]),
            "within_columns": (column, ends[0]),
            "over_links": tuple(sorted(ends)) if kind.undirected else ends,
        }[null]
        is_fixed = (kind.network and row == column) or ("missing" in keys and MISSING[row, column])
        is_left_out = null == "over_links" and not matrix[row, column]
        if not (is_fixed or is_left_out or (kind.undirected and row > column)):
            pools.setdefault(key, []).append((row, column))
    places = tuple(np.transpose([cell for pool in pools.values() for cell in pool]))
    orders = [set(permutations(matrix[cell] for cell in pool)) for pool in pools.values()]
    for values in product(*orders):
        state = np.zeros_like(matrix)
        state[places] = np.concatenate(values)
        yield (state + state.T if kind.undirected else state).tobytes()


@pytest.mark.parametrize(
    ("null", "matrix", "network", "keys"),
    [
        ("within_rows", TABLE, None, {"missing": MISSING}),
        ("within_rows", ARCS, "directed", {}),
        ("within_rows", ARCS, "directed", {"strata": STRATA}),
        ("within_columns", TABLE, None, {"strata": STRATA, "missing": MISSING}),
        ("within_columns", ARCS, "directed", {}),
        ("over_links", TABLE, None, {"strata": STRATA}),
        ("over_links", EDGES, "undirected", {}),
        ("over_links", EDGES, "undirected", {"strata": STRATA}),
    ],
)
def test_every_order_is_equally_likely(null, matrix, network, keys):
    kind = Kind("integer", network)
    states = set(all_orders(matrix, kind, keys, null))
    counts = tally(null_for(matrix, kind, keys, null), 25 * len(states))
    assert len(states) > 3
    assert counts.keys() == states
    assert stats.chisquare(list(counts.values())).pvalue > 1e-3
