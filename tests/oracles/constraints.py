"""Strata, missing cells and known patterns, spelled out cell by cell on dense matrices."""

import json
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import linprog

from nullsig.data.cells import Kind
from tests.oracles.states import margins, unit_matrices

CONSTRAINED_CASES = json.loads((Path(__file__).parents[1] / "constrained_cases.json").read_text())
KINDS = [
    Kind(domain, network, loops)
    for domain in ("binary", "integer", "real")
    for network, loops in [(None, False), *product(("directed", "undirected"), (False, True))]
]


def kind_keys(kind):
    return kind._asdict() | ({} if kind.network else {"self_loops": None})


def random_case(kind, rng, size, wanted, density=0.45):
    """A matrix, and the keys among `wanted` that suit its kind."""
    shape = (size, size if kind.network else size - 1)
    values = {"binary": 1, "integer": rng.integers(1, 3, shape), "real": rng.exponential(1, shape)}
    matrix = (rng.random(shape) < density) * values[kind.domain]
    missing = rng.random(shape) < 0.15 * ("missing" in wanted)
    if kind.undirected:
        matrix, missing = (np.triu(each) + np.triu(each, 1).T for each in (matrix, missing))
    matrix[missing] = 0
    if kind.no_diagonal:
        np.fill_diagonal(matrix, 0)
    keys = {"missing": missing} if "missing" in wanted else {}
    if "strata" in wanted:
        keys["strata"] = rng.permutation(np.arange(size) % 2)
    if "known" in wanted and not kind.weighted:
        row = np.arange(size) if kind.network else np.flatnonzero(matrix[matrix.sum(1).argmax()])
        keys["known"] = [rng.permutation(row)[:2].tolist()] if len(row) > 1 else None
    return matrix, keys


def fixed_mask(matrix, kind, keys):
    mask = np.array(keys.get("missing", np.zeros(matrix.shape)), bool)
    for items in keys.get("known") or []:
        for row, column in product(range(len(matrix)), items):
            if (row in items and row != column) if kind.network else matrix[row, items].all():
                mask[row, column] = True
    return mask


def totals(matrix, kind, keys):
    """All the sums that are kept."""
    if keys.get("strata") is None:
        return margins(matrix, kind)
    member = np.unique(keys["strata"])[:, None] == keys["strata"]
    counted = matrix + np.diag(matrix.diagonal()) if kind.undirected else matrix
    sums = member @ counted @ member.T if kind.network else member @ counted
    return np.append(margins(matrix, kind), sums)


def obeys(sample, matrix, kind, keys):
    mask, known = fixed_mask(matrix, kind, keys), [] if kind.network else keys.get("known") or []
    return (
        np.allclose(totals(sample, kind, keys), totals(matrix, kind, keys), rtol=1e-9, atol=1e-12)
        and (sample[mask] == matrix[mask]).all()
        and all((sample[:, own].all(1) == matrix[:, own].all(1)).all() for own in known)
    )


def free_units(matrix, kind, keys):
    mask = fixed_mask(matrix, kind, keys)
    return np.array([unit for unit in unit_matrices(matrix.shape, kind) if not unit[mask].any()])


def forced_by_programming(matrix, kind, keys):
    """The cells that have one value in every fractional matrix with these totals."""
    units, forced = free_units(matrix, kind, keys), np.ones(matrix.shape, bool)
    sums = np.transpose([totals(unit, kind, keys) for unit in units])
    wanted = sums @ [matrix[unit > 0][0] for unit in units]
    bounds = (0, None if kind.weighted else 1)
    for unit, aim in zip(units, np.eye(len(units)), strict=True):
        low, high = (
            linprog(s * aim, A_eq=sums, b_eq=wanted, bounds=bounds).fun * s for s in (1, -1)
        )
        # A weight that cannot vary is still no constant in the model, unless it is 0.
        forced[unit > 0] = high < 1e-7 or (not kind.weighted and low > 1 - 1e-7)
    return forced
