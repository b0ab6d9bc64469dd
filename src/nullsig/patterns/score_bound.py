"""A floor under an itemset's score, at a small share of its cost.

Each step can only make the upper tail smaller:

1. Rows of similar length form a band, and take the geometric mean of their chances (Boland, Singh
   and Cukic's order of Bernoulli sums). That mean is a product with one factor for each item.
2. The correction, a product of terms 1 - x, is at least 1 - Σx, at the band's worst values.
   The sum does not depend on the order of the items.
3. Chances are cut down to a cap, and their sum is gathered into as few rows as the cap allows.
   For a count 2 or more above the mean, uneven chances have the thinner tail (Gleser's theorem).
4. What is left is a binomial. Its tail is at least the normal one at √(2 × rate), where the rate
   is the exponent of Chernoff's bound (Zubkov and Serov's inequality).
"""

from math import inf, log, pi, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy import float64, uint64
from numpy.typing import NDArray

from nullsig._jit import inline, kernel
from nullsig._jit.intrinsics import CHUNK, signed
from nullsig._jit.simd import greater, lane, lesser, load, minus, plus, spread, times, total

FLOAT32_ROUNDING = 1e-5
"""Each factor gives up this share, which is more than 32-bit arithmetic can add to it."""
SMALLEST_CAP = 1e-30
"""Well above where 32-bit floats lose digits."""
MARGIN = 0.05
"""How far a computed score may lie below the true log10."""


class Bands(NamedTuple):
    """`CHUNK` bands of rows, longest first. Spare ones have no rows."""

    cells: NDArray[np.float32]
    """By rank: each band's geometric mean of p, then each band's largest 1 - p."""
    sizes: NDArray[np.float32]
    lengths: NDArray[np.float32]
    """The shortest row."""
    precisions: NDArray[np.float32]
    """The largest, and a little more, so that rounding leaves no room in a row that has none."""
    of_row: NDArray[np.uint8]
    """The band of the longest row, of the second longest, and so on."""


def make_bands(means: NDArray, sizes: NDArray, lengths: NDArray, precisions: NDArray) -> Bands:
    """Merge a model's groups of rows, given as the fields of its `Blocks`."""
    starts = _band_starts(lengths)
    band_sizes = np.add.reduceat(sizes, starts)
    with np.errstate(divide="ignore"):
        typical = np.exp(np.add.reduceat(np.log(means) * sizes, starts, axis=1) / band_sizes)
    misses = 1 - np.minimum.reduceat(means, starts, axis=1)
    return Bands(
        cells=_padded(np.stack([typical * (1 - FLOAT32_ROUNDING), misses], axis=1)),
        sizes=_padded(band_sizes),
        lengths=_padded(np.minimum.reduceat(lengths, starts)),
        precisions=_padded(np.maximum.reduceat(precisions, starts) * 1.01),
        of_row=np.repeat(np.arange(len(starts), dtype=np.uint8), band_sizes.astype(np.int64)),
    )


def _band_starts(lengths: NDArray) -> NDArray:
    """Cut falling lengths into at most `CHUNK` runs, each within as small a ratio as will do."""
    if len(lengths) <= CHUNK:
        return np.arange(len(lengths))
    logs, step = np.log(lengths + 0.5), 0.01
    while True:
        starts = np.unique((logs[0] - logs) // step, return_index=True)[1]
        if len(starts) <= CHUNK:
            return starts
        step *= 1.1


def _padded(by_band: NDArray) -> NDArray[np.float32]:
    padded = np.zeros((*by_band.shape[:-1], CHUNK), np.float32)
    padded[..., : by_band.shape[-1]] = by_band
    return padded


@kernel
def safe_rate(score: float) -> float:
    """No itemset whose rate is at most this has a lower score.

    It solves Birnbaum's floor under the normal tail at z = √(2 × rate). The steps fall on either
    side of the answer in turn, and the odd ones on the safe side.
    """
    rate = surprise = -(score + MARGIN) * log(10.0)
    for _ in range(3):
        rate = max(rate, 0.0)
        rate = surprise - log(sqrt(pi) * (sqrt(rate) + sqrt(rate + 2)))
    return rate


@kernel
def fill_rates(
    bands: Bands,
    rank_of_column: NDArray[np.int64],
    sizes: NDArray[np.uint32],
    items: NDArray[np.uint32],
    counts: NDArray[np.uint32],
    caps: NDArray[np.float64],
    rates: NDArray[np.float64],
) -> None:
    """Bound the rate of each itemset from above. Its columns may come in any order.

    As one loop this would wait on a long chain of results, and take twice the time.
    """
    start = 0
    for i in range(len(counts)):
        size = signed(sizes[i])
        chances = least_chances(bands, rank_of_column, items, start, size)
        # Under this cap there are still as many rows as the count needs.
        caps[i] = cap = lane(chances, bands.of_row[uint64(counts[i] - 1)])
        rates[i] = total(times(lesser(chances, spread(cap)), load(bands.sizes, 0)))
        start += size
    for i in range(len(counts)):
        rate = binomial_rate(rates[i], caps[i], float64(counts[i]))
        rates[i] = rate if sizes[i] > 1 else -inf


@inline
def least_chances(
    bands: Bands, rank_of_column: NDArray, items: NDArray, start: int, size: int
) -> Any:
    """Steps 1 and 2 for the columns `items[start:start + size]`, with a lane for each band."""
    zero, one = spread(0), spread(1)
    chances, taken, crowding = one, zero, zero
    for i in range(uint64(start), uint64(start + size)):
        at = 2 * CHUNK * rank_of_column[items[i]]
        misses = load(bands.cells, at + CHUNK)
        chances = times(chances, load(bands.cells, at))
        crowding = plus(crowding, times(misses, taken))
        taken = plus(taken, misses)
    room = minus(one, times(crowding, load(bands.precisions, 0)))
    # At least 1 where the rows are long enough, and elsewhere at most 0.
    fits = minus(load(bands.lengths, 0), spread(size - 1))
    return times(chances, greater(zero, lesser(room, fits)))


@inline
def binomial_rate(mean: float, cap: float, count: float) -> float:
    """Steps 3 and 4: at least the rate of the binomial that has this mean in the fewest rows.

    The mean is lowered to where step 3 holds. For a count of 1 it holds nowhere, but the rate is
    still above that of a Poisson count, whose tail is then the thinnest. Roots stand in for the
    logarithms, so that the loop is vectorised.
    """
    n_rows = np.floor(mean / cap * (1 + FLOAT32_ROUNDING / 10))
    mean = min(mean, max(count - 2, 0.5))
    # log x <= 4 (x^⅛ - x^-⅛) for x >= 1, and log y <= 2 (y - 1) / (y + 1) for y <= 1.
    root = sqrt(sqrt(sqrt(count / mean)))
    hits = 4 * count * (root - 1 / root)
    misses = 2 * (count - mean) * (n_rows - count) / (2 * n_rows - count - mean)
    return hits - misses if (cap >= SMALLEST_CAP) & (n_rows >= count) else inf
