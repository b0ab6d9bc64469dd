"""Tests of pairs, on whole arrays and with no shortcut."""

import numpy as np


def naive_pair_tests(pool):
    """`pool` has a row of pair counts for the data, then one for each sample."""
    z = (pool - pool.mean(axis=0)) / np.sqrt(pool.var(axis=0) + 1)
    slack, adjusted, q_values = 1e-9, [], []
    for score in z[0]:
        tails = [np.mean((sign * z).max(axis=1) >= sign * score - slack) for sign in (1, -1)]
        adjusted.append(min(2 * min(tails), 1))
        side = z * np.sign(score)
        levels = side[0][(side[0] > slack) & (side[0] <= abs(score) + slack)]
        finds = [(side >= level - slack).sum(axis=1) for level in levels]
        q_values.append(min([1, *(2 * each.mean() / each[0] for each in finds)]))
    return {
        "expected": pool[1:].mean(axis=0),
        "p_greater": (pool >= pool[0]).mean(axis=0),
        "p_less": (pool <= pool[0]).mean(axis=0),
        "p_adjusted": adjusted,
        "q_value": q_values,
    }
