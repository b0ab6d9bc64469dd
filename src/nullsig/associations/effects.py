"""The size of an association that is common to the strata, by Mantel and Haenszel's methods."""

import math
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from nullsig.associations.strata import StratifiedTable
from nullsig.data.frequencies import Variable
from nullsig.models.loglinear.information import Z_95

MOST_COVARIANCE_WORK = 200_000_000
LEAST_EXPECTED = 5
_NEGATION = re.compile(
    r"(no|not|never|without)\b.*|non.+|neg(ative)?|false|absent|control|placebo|rejected|"
    r"failed|un(exposed|treated|vaccinated)",
    re.IGNORECASE,
)


class Effect(NamedTuple):
    estimate: float
    low: float
    high: float
    p_value: float


def compared_levels(a: Variable, b: Variable) -> tuple[int, int]:
    """Of each two-level variable, the level whose odds are given, against the other.

    That is the second, but where the order is only alphabetical, a word for "no" is the reference.
    """
    is_alphabetical = all(each.levels == sorted(each.levels) for each in (a, b))
    negations = ([bool(_NEGATION.fullmatch(level)) for level in each.levels] for each in (a, b))
    first, second = (int(not (is_alphabetical and are == [False, True])) for are in negations)
    return first, second


def oriented_cells(table: StratifiedTable) -> NDArray[np.float64]:
    """The 2 × 2 tables, with the compared levels in cell (1, 1)."""
    (a,), (b,), _ = table.statement
    first, second = compared_levels(table.table.variables[a], table.table.variables[b])
    return table.cells.reshape(-1, 2, 2)[:, :: 2 * first - 1, :: 2 * second - 1]


def mantel_haenszel(table: StratifiedTable) -> Effect:
    """The interval is Robins, Breslow and Greenland's. At 0 or infinity it is Sato's."""
    (n00, n01), (n10, n11) = oriented_cells(table).transpose(1, 2, 0)
    n = table.sizes
    alike, unlike, p, q = n00 * n11 / n, n01 * n10 / n, (n00 + n11) / n, (n01 + n10) / n
    r, s, p_value = alike.sum(), unlike.sum(), common_p_value(table)
    if r and s:
        variance = p @ alike / r**2 + (p @ unlike + q @ alike) / (r * s) + q @ unlike / s**2
        reach = math.exp(Z_95 * math.sqrt(variance / 2))
        return Effect(float(r / s), float(r / s / reach), float(r / s * reach), p_value)
    bound = float((r + s) ** 2 / (Z_95**2 * ((q + 1 / n) @ alike + (p + 1 / n) @ unlike)))
    return Effect(math.inf, bound, math.inf, p_value) if r else Effect(0.0, 0.0, 1 / bound, p_value)


def common_statistic(table: StratifiedTable) -> tuple[float, int]:
    """Cochran, Mantel and Haenszel's χ² of general association, and its degrees of freedom.

    For very many levels it is a lower bound that needs no covariance matrix.
    """
    rows, columns = (np.flatnonzero(table.observed.any(axis=axis)) for axis in (1, 0))
    excess = (table.observed - table.expected)[np.ix_(rows, columns)]
    df = (len(rows) - 1) * (len(columns) - 1)
    if df**2 * (len(table.sizes) + 10 * df) > MOST_COVARIANCE_WORK:
        spread = table.spread[np.ix_(rows, columns)]
        return float(np.sum(excess[spread > 0] ** 2 / spread[spread > 0])), df
    first, second = (
        _multinomial_covariances(margin[:, levels[:-1]].toarray() / table.sizes[:, None])
        for margin, levels in zip(table.margins, (rows, columns), strict=True)
    )
    first *= (table.sizes**2 / (table.sizes - 1))[:, None, None]
    covariance = np.tensordot(first, second, (0, 0)).transpose(0, 2, 1, 3).reshape(df, df)
    values, vectors = np.linalg.eigh(covariance)
    is_free = values > 1e-12 * values[-1]
    along = (excess[:-1, :-1].ravel() @ vectors)[is_free]
    return float(along**2 @ (1 / values[is_free])), int(is_free.sum())


def _multinomial_covariances(shares: NDArray) -> NDArray:
    return shares[:, :, None] * (np.eye(shares.shape[1]) - shares[:, None, :])


def common_p_value(table: StratifiedTable) -> float:
    statistic, df = common_statistic(table)
    return float(chdtrc(df, statistic))


class Heterogeneity(NamedTuple):
    p_value: float
    stratum: int
    """The one that differs most from the others."""
    odds_ratio: float


def woolf_test(table: StratifiedTable) -> Heterogeneity | None:
    """Whether the odds ratios differ, among the strata large enough to have one of their own."""
    cells = oriented_cells(table)
    least = cells.sum(axis=1).min(axis=1) * cells.sum(axis=2).min(axis=1) / table.sizes
    large = np.flatnonzero(least >= LEAST_EXPECTED)
    if len(large) < 2:
        return None
    cells = cells[large] + 0.5 * (cells[large] == 0).any(axis=(1, 2), keepdims=True)
    logs, weights = np.log(cells).reshape(-1, 4) @ [1, -1, -1, 1], 1 / (1 / cells).sum(axis=(1, 2))
    parts = weights * (logs - np.average(logs, weights=weights)) ** 2
    p_value, most = float(chdtrc(len(large) - 1, parts.sum())), parts.argmax()
    return Heterogeneity(p_value, int(large[most]), math.exp(logs[most]))
