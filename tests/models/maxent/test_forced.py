import numpy as np
import pytest

import nullsig
from nullsig.errors import InputError
from nullsig.models.maxent import forced_binary as forced
from tests.models.maxent.kinds import all_means, for_kinds, shaped
from tests.oracles.tables import cell_ranges, margins_of


def tight_margins(kind, rng):
    """Margins that are on, near or just past the edge of the possible."""
    m, n = rng.integers(2, 6, 2)
    shape, step = (m, m if kind.network else n), rng.choice([1, 0.5, 0.1])
    odds = np.add.outer(*(rng.normal(0, 1, length) for length in shape)) + rng.normal(0, 0.6, shape)
    matrix = np.clip(np.round((odds + 0.3) / step) * step, 0, None if kind.weighted else 1)
    if kind.weighted and rng.random() < 0.5:
        matrix[1:, 1:] = 0
    rows, columns = margins_of(shaped(matrix, kind), kind.network)
    giver = rng.integers(m)
    if rng.random() < 0.4 and rows[giver] >= step:
        rows[giver] -= step
        rows[rows.argmax()] += step
    return rows, columns


@for_kinds()
def test_forced_cells_and_impossible_margins_match_linear_programming(kind, monkeypatch):
    monkeypatch.setattr(forced, "ENTRIES_AT_ONCE", 8)
    rng = np.random.default_rng(len(str(kind)))
    for _ in range(6 if kind.weighted else 16):
        check_against_linear_programming(kind, *tight_margins(kind, rng))


def check_against_linear_programming(kind, rows, columns):
    ranges = cell_ranges(rows, columns, *kind[1:], None if kind.weighted else 1)
    if ranges is None:
        with pytest.raises(InputError, match="has these margins"):
            nullsig.fit_margins(rows, columns, **kind._asdict())
        return
    model = nullsig.fit_margins(rows, columns, **kind._asdict())
    means, empty, full = all_means(model), ranges[1] < 1e-7, ranges[0] > 1 - 1e-7
    assert ((means == 0) == empty).all()
    assert kind.weighted or ((means == 1) == full).all()
    assert model.free_cells == np.count_nonzero(~empty & (kind.weighted | ~full))
    assert model.forced_cells + model.free_cells == shaped(np.ones(model.shape), kind).sum()


def test_cells_are_forced_without_a_full_or_empty_line():
    model = nullsig.fit_margins([3, 3, 1, 1], [1, 1, 3, 3])
    assert model.forced_cells == 8
    np.testing.assert_allclose(all_means(model), [[0.5, 0.5, 1, 1]] * 2 + [[0, 0, 0.5, 0.5]] * 2)


def test_a_tier_may_fall_into_two_parts():
    model = nullsig.fit_margins([0.2, 0.7], [0.7, 0.2], network="directed")
    np.testing.assert_allclose(all_means(model), [[0, 0.2], [0.7, 0]])


def test_a_tiny_row_is_not_taken_for_an_empty_one():
    model = nullsig.fit_margins([1e-14] + [2] * 1000, [500] * 4)
    assert model.mean(0, 0) == pytest.approx(2.5e-15, rel=1e-9, abs=0)


def test_a_complete_network_of_a_million_nodes_is_all_forced():
    degrees = np.full(10**6, 10**6 - 1)
    assert nullsig.fit_margins(degrees, degrees, network="directed").free_cells == 0
