"""The fifteen kinds of matrix, and models of them whose cells' means are known."""

import numpy as np
import pytest

import nullsig
from nullsig.data.cells import Kind
from tests.oracles.tables import filled, free_positions, margins_of

STRUCTURES = [
    (None, False),
    ("directed", False),
    ("directed", True),
    ("undirected", False),
    ("undirected", True),
]
KINDS = [Kind(domain, *rest) for domain in ("binary", "integer", "real") for rest in STRUCTURES]
MEANS = {
    "binary": lambda t: 1 / (1 + np.exp(-t)),
    "integer": lambda t: 1 / np.expm1(-t),
    "real": lambda t: -1 / t,
}


def for_kinds(*domains):
    chosen = [kind for kind in KINDS if kind.domain in domains or not domains]
    return pytest.mark.parametrize("kind", chosen, ids=str)


def all_means(model):
    return model.mean(*np.ogrid[: model.shape[0], : model.shape[1]])


def shaped(matrix, kind):
    """Cut a matrix to the kind: no diagonal without loops, and symmetric if undirected."""
    structure = matrix.shape, *kind[1:]
    return filled(matrix[free_positions(*structure)], *structure)


def fit_like(matrix, kind, **options):
    return nullsig.fit_margins(*margins_of(matrix, kind.network), **kind._asdict(), **options)


def planted_means(kind, rng, n, spread, levels=None):
    """The means at random multipliers, of which each side has `levels` distinct ones, or all."""

    def multipliers(count):
        values = rng.uniform(-spread, spread, levels or count)
        values = np.resize(values, count)
        return -np.exp(values) if kind.weighted else values

    rows = multipliers(n)
    columns = rows if kind.undirected else multipliers(n if kind.network else n + 2)
    return shaped(MEANS[kind.domain](np.add.outer(rows, columns)), kind)
