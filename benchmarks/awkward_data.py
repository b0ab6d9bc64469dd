"""What the default verdict says on data whose columns have nothing to do with each other.

`awkward_data.py [TRIALS]` needs no data.
"""

from harness import print_row  # isort: skip

import sys
from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import expit

import nullsig
from nullsig.report.verdict import verdict_of

ROWS, COLUMNS, SAMPLES = 100, 12, 119


def effects(rng, row_sd=0.7):
    return rng.normal(0, row_sd, (ROWS, 1)) + rng.normal(0, 0.7, COLUMNS)


def two_groups(rng):
    return effects(rng) + rng.normal(0, 1, (2, COLUMNS)).repeat(ROWS // 2, axis=0)


def presence(rng, log_odds):
    return rng.random(log_odds.shape) < expit(log_odds - 0.7)


def clumped(rng, log_means):
    return rng.negative_binomial(0.5, 0.5 / (0.5 + 5 * np.exp(log_means)))


def with_zeros(rng, values):
    return values * (rng.random(values.shape) < 0.4)


def with_copies(table):
    """A fifth of the rows are there three times."""
    return np.vstack([table, table[: ROWS // 5], table[: ROWS // 5]])


def records(rng, rows=ROWS):
    return rng.choice(list("abc"), (rows, 5), p=[0.5, 0.3, 0.2])


def weighted_network(rng):
    links = np.triu(presence(rng, np.add.outer(*[rng.normal(-0.3, 0.7, 40)] * 2)), 1)
    weights = links * np.ceil(rng.pareto(1.2, links.shape))
    return weights + weights.T


GROUPS = {"strata": np.arange(ROWS) // (ROWS // 2)}
CASES = {
    "presence, very unequal rows": (lambda rng: presence(rng, effects(rng, 2)), {}),
    "counts, Poisson": (lambda rng: rng.poisson(np.exp(effects(rng))), {}),
    "counts, clumped": (lambda rng: clumped(rng, effects(rng)), {}),
    "counts, excess zeros": (
        lambda rng: with_zeros(rng, rng.poisson(8 * np.exp(effects(rng)))),
        {},
    ),
    "reals, lognormal with zeros": (
        lambda rng: with_zeros(rng, rng.lognormal(effects(rng), 2)),
        {},
    ),
    "reals, Pareto": (lambda rng: np.exp(effects(rng)) * rng.pareto(1.2, (ROWS, COLUMNS)), {}),
    "network, Pareto weights": (weighted_network, {"network": "undirected"}),
    "presence, two pooled groups": (lambda rng: presence(rng, two_groups(rng)), {}),
    "the same, with `strata`": (lambda rng: presence(rng, two_groups(rng)), GROUPS),
    "counts, two pooled groups": (lambda rng: clumped(rng, two_groups(rng)), {}),
    "those, with `strata`": (lambda rng: clumped(rng, two_groups(rng)), GROUPS),
    "presence, copied rows": (lambda rng: with_copies(presence(rng, effects(rng))), {}),
    "counts, copied rows": (lambda rng: with_copies(clumped(rng, effects(rng))), {}),
    "records, copied rows": (lambda rng: pd.DataFrame(with_copies(records(rng))), {}),
}


def main(trials=40):
    print_row(["data", "a plain finding", "a qualified one", "nothing found"], header=True)
    for name, (draw, keys) in CASES.items():
        kinds = Counter()
        for trial in range(int(trials)):
            data = draw(np.random.default_rng(trial))
            result = nullsig.analyse(data, samples=SAMPLES, comparison_samples=1, **keys)
            kinds[verdict_of(result.summary).kind] += 1
        print_row([name, *(str(kinds[kind]) for kind in ("found", "qualified", "explained"))])


if __name__ == "__main__":
    main(*sys.argv[1:])
