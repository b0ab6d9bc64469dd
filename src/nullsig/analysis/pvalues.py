"""Monte Carlo p-values, adjusted over all the rows of one dataset and null."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from nullsig.statistics.accumulator import StatisticTable

TIE_TOLERANCE = 1e-11
ROUNDING = 1e-15
HIGHER, LOWER, NOT_SIGNIFICANT = "higher", "lower", "not significant"


class Row(NamedTuple):
    """A line of `pvalues.tsv`."""

    dataset: str
    null: str
    statistic: str
    part: str
    observed: float
    null_mean: float
    null_sd: float
    z: float
    p_greater: float
    p_less: float
    p_value: float
    p_adjusted: float
    samples: int
    exact: bool
    verdict: str

    @property
    def is_constant(self) -> bool:
        """Every sample has the data's value, so the line tests nothing."""
        return self.p_greater == self.p_less == 1


def smallest_p(samples: int) -> float:
    return min(2 / (samples + 1), 1.0)


def compare(
    table: "StatisticTable",
    *,
    dataset: str,
    null: str,
    exact: bool,
    alpha: float | None,
    n_tables: int = 1,
    upper_tail_only: Collection[str] = (),
) -> list[Row]:
    """Rank the data, the table's first column, among its samples. No `alpha` means no verdict.

    A dataset's `n_tables` come from different chains, so they share the error by Bonferroni's rule.
    The statistics that `upper_tail_only` names get a one-sided p-value.
    """
    size = table.values.shape[1]
    whole = np.all(table.values == np.round(table.values), axis=1)
    at_least, at_most = _tail_counts(table.values, whole)
    one_sided = np.array([[statistic in upper_tail_only] for statistic, _ in table.keys])
    tails = np.where(one_sided, at_least, 2 * np.minimum(at_least, at_most))
    p_values, scores = np.minimum(tails[:, 0] / size, 1), _standard_scores(table.values, whole)
    distances = np.where(one_sided, np.maximum(scores, 0), np.abs(scores))
    adjusted = np.clip(n_tables * _westfall_young(tails, distances), p_values, 1)
    rows = []
    for place, (statistic, part) in enumerate(table.keys):
        observed, samples = float(table.values[place, 0]), table.values[place, 1:]
        greater, less = float(at_least[place, 0] / size), float(at_most[place, 0] / size)
        if alpha is None:
            verdict = ""
        elif adjusted[place] > alpha:
            verdict = NOT_SIGNIFICANT
        else:
            verdict = HIGHER if greater < less or one_sided[place, 0] else LOWER
        rows.append(
            Row(
                dataset,
                null,
                statistic,
                part,
                observed,
                *_mean_sd_z(observed, samples, all_tied=greater == less == 1),
                greater,
                less,
                float(p_values[place]),
                float(adjusted[place]),
                len(samples),
                exact,
                verdict,
            )
        )
    return rows


def _tail_counts(values: NDArray, whole: NDArray) -> tuple[NDArray, NDArray]:
    """For each value, how many in its row are at least, and at most, as large. Ties count."""
    at_least, at_most = np.empty((2, *values.shape), np.int64)
    for place, row in enumerate(values):
        ordered, slack = np.sort(row), 0 if whole[place] else TIE_TOLERANCE * np.abs(row)
        at_least[place] = len(row) - np.searchsorted(ordered, row - slack, side="left")
        at_most[place] = np.searchsorted(ordered, row + slack, side="right")
    return at_least, at_most


def _standard_scores(values: NDArray, whole: NDArray) -> NDArray:
    """The 1 added for counts keeps a part that is nearly always 0 from winning."""
    spread = np.sqrt(values.var(axis=1) + whole)[:, None]
    return (values - values.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)


def _westfall_young(tails: NDArray, distances: NDArray) -> NDArray:
    """For each row, the share of the pool whose most extreme row is as extreme as the data's."""
    best_tail = tails.min(axis=0)
    best_distance = np.where(tails == best_tail, distances, -1).max(axis=0)
    tail, distance = tails[:, :1], distances[:, :1] * (1 - 1e-9)
    return np.mean((best_tail < tail) | ((best_tail == tail) & (best_distance >= distance)), axis=1)


def _mean_sd_z(observed: float, samples: NDArray, *, all_tied: bool) -> tuple[float, float, float]:
    if all_tied:
        return observed, 0.0, 0.0
    mean, sd = float(samples.mean()), float(samples.std(ddof=min(1, len(samples) - 1)))
    if sd < ROUNDING * abs(mean) and not mean.is_integer():
        sd = 0.0
    return mean, sd, (observed - mean) / sd if sd else float(np.copysign(np.inf, observed - mean))


CONFIDENCE = 0.95


def clopper_pearson(hits: int, trials: int, outside: float = 1 - CONFIDENCE) -> tuple[float, float]:
    from scipy.special import betaincinv

    misses = trials - hits
    low = betaincinv(hits, misses + 1, outside / 2) if hits else 0
    high = betaincinv(hits + 1, misses, 1 - outside / 2) if misses else 1
    return float(low), float(high)
