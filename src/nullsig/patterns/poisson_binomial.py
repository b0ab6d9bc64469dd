"""Tails of the number of successes in independent trials, as logarithms.

Tilting by t multiplies every trial's odds by e^t. The tilted chances are of ordinary size however
rare the count is, so its probability splits into a plain number and a logarithm.
"""

from math import cos, erfc, exp, expm1, inf, log, log1p, nan, pi, sin, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, subroutine

LARGEST_EXPONENT = 600.0
"""It makes any chance as good as certain, and still nothing overflows."""
TOLERANCE = 1e-4


class Trials(NamedTuple):
    """Group g has `sizes[g]` trials, each with the chance `chances[g] * exp(scales[g])`.

    A scale is 0 unless the chance would underflow, and then `1 - chances[g]` rounds to 1.
    """

    sizes: NDArray[np.float64]
    chances: NDArray[np.float64]
    scales: NDArray[np.float64]
    free: NDArray[np.float64]
    """The sizes, with 0 for groups whose outcome is certain."""
    tilted: NDArray[np.float64]

    @classmethod
    def empty(cls, n_groups: int) -> "Trials":
        return cls(*np.zeros((len(cls._fields), n_groups)))


@inline
def first_of(trials: Trials, n: int) -> Trials:
    sizes, chances, scales, free, tilted = trials
    return Trials(sizes[:n], chances[:n], scales[:n], free[:n], tilted[:n])


BIN_SHIFT = 49
"""A float's bits from here up are its exponent, and its place among 8 bins of each power of 2."""
N_BINS = 1 << 14
MOST_SCALED = 1000


class Merger(NamedTuple):
    """Room for `merged`."""

    trials: Trials
    slot_of_bin: NDArray[np.int64]
    """Stale unless `bins` agrees."""
    bins: NDArray[np.int64]
    number: NDArray[np.float64]
    bits: NDArray[np.int64]
    """The same memory as `number`."""

    @classmethod
    def empty(cls) -> "Merger":
        number, (slots, bins) = np.zeros(1), np.zeros((2, N_BINS + MOST_SCALED), np.int64)
        return cls(Trials.empty(len(bins)), slots, bins, number, number.view(np.int64))


@subroutine
def merged(trials: Trials, merger: Merger) -> Trials:
    """Pool the groups whose chances, or chances to fail, are within an eighth of each other.

    The mean stays the same. Groups with a scale stay apart, and if they are many all groups do.
    """
    into, n_slots, n_scaled = merger.trials, 0, 0
    for group in range(len(trials.sizes)):
        size, chance, scale = trials.sizes[group], trials.chances[group], trials.scales[group]
        if not (size and chance):
            continue
        merger.number[0] = max(min(chance, 1 - chance), 0.0)
        own_bin = (merger.bits[0] >> BIN_SHIFT) + N_BINS // 2 * (chance > 0.5)
        if scale:
            own_bin, n_scaled = N_BINS + n_scaled, n_scaled + 1
            if n_scaled > MOST_SCALED:
                return trials
        slot = merger.slot_of_bin[own_bin]
        if slot >= n_slots or merger.bins[slot] != own_bin:
            slot, n_slots = n_slots, n_slots + 1
            merger.slot_of_bin[own_bin], merger.bins[slot] = slot, own_bin
            into.sizes[slot], into.chances[slot], into.scales[slot] = 0, 0, scale
        into.sizes[slot] += size
        into.chances[slot] += size * chance
    for slot in range(n_slots):
        into.chances[slot] /= into.sizes[slot]
    return first_of(into, n_slots)


@subroutine
def find_free(trials: Trials) -> tuple[float, float]:
    """Fill `trials.free`, and count the trials that must succeed and those that are free."""
    n_sure = n_free = 0.0
    for group in range(len(trials.sizes)):
        size, chance = trials.sizes[group], trials.chances[group]
        trials.free[group] = size if 0 < chance < 1 else 0.0
        n_sure += size if chance >= 1 else 0.0
        n_free += trials.free[group]
    return n_sure, n_free


@subroutine
def tilt_to(trials: Trials, count: float, n_free: float) -> tuple[float, float, float]:
    """Tilt the free trials until their mean is `count`, which lies strictly between 0 and all.

    Return the tilt, and the mean and variance that it reached. Newton's method runs on the mean's
    log odds, which are linear in the tilt if all chances are equal. It never leaves its bracket.
    """
    tilt, low, high = 0.0, -inf, inf
    while True:
        mean, variance = _moments(trials, tilt)
        if abs(mean - count) < TOLERANCE:
            return tilt, mean, variance
        if mean < count:
            low = tilt
        else:
            high = tilt
        rest = n_free - mean
        step = log(count * rest / (mean * (n_free - count))) * mean * rest / (n_free * variance)
        reach = 20 + abs(tilt)
        # Between groups of very different chance the mean is flat, and the step huge or NaN.
        step = abs(step) if abs(step) < reach else reach
        guess = tilt + step if mean < count else tilt - step
        tilt = guess if low < guess < high and 2 * step < high - low else (low + high) / 2
        if not low < tilt < high:
            return tilt, mean, variance


@subroutine
def log_generating(trials: Trials, tilt: float) -> float:
    """The log of the mean of e^(tilt × successes), over the free trials."""
    total, factor = 0.0, exp(min(tilt, LARGEST_EXPONENT))
    for group in range(len(trials.free)):
        if trials.free[group]:
            both = 1 - trials.chances[group] + _weight(trials, group, tilt, factor)
            excess = max(0.0, tilt + trials.scales[group] - LARGEST_EXPONENT)
            total += trials.free[group] * (log(both) + excess)
    return total


@inline
def _moments(trials: Trials, tilt: float) -> tuple[float, float]:
    """Fill `trials.tilted`, and return the mean and variance of the free trials."""
    mean = variance = 0.0
    factor = exp(min(tilt, LARGEST_EXPONENT))
    for group in range(len(trials.free)):
        if trials.free[group]:
            weight = _weight(trials, group, tilt, factor)
            trials.tilted[group] = chance = weight / (1 - trials.chances[group] + weight)
            mean += trials.free[group] * chance
            variance += trials.free[group] * chance * (1 - chance)
    return mean, variance


@inline
def _weight(trials: Trials, group: int, tilt: float, factor: float) -> float:
    """A group's chance times e^tilt. Groups without a scale share `factor`."""
    if trials.scales[group]:
        factor = exp(min(tilt + trials.scales[group], LARGEST_EXPONENT))
    return trials.chances[group] * factor


SADDLEPOINT_VARIANCE = 3.0
"""From this tilted variance up, the saddlepoint is within 0.03 of the tail's log10."""
NEGLIGIBLE = 20.0
"""Minus the log of a term that the inversion may leave out."""


@subroutine
def log_tails(trials: Trials, count: float, exact_below: float) -> tuple[float, float]:
    """The natural logs of P(X >= count) and P(X <= count), each tail to six digits or more.

    From a tilted variance of `exact_below` up, a saddlepoint may stand in for the first, and the
    second is then NaN.
    """
    n_sure, n_free = find_free(trials)
    count -= n_sure
    if count < 0:
        return 0.0, -inf
    if count > n_free:
        return -inf, 0.0
    if count == 0:
        return 0.0, _log_all_alike(trials, False)
    if count == n_free:
        return _log_all_alike(trials, True), 0.0
    tilt, mean, variance = tilt_to(trials, count, n_free)
    generating = log_generating(trials, tilt)
    log_factor, rate = generating - tilt * count, tilt * mean - generating
    # Next to the untilted mean, the saddlepoint's two terms cancel.
    if variance >= exact_below and rate > 1e-4:
        # It is the tail at `mean`, and a steep tilt magnifies the small step from there.
        return _log_saddlepoint(tilt, rate, variance) + max(tilt, 0.0) * (mean - count), nan
    at, beyond = _invert(trials, count, tilt, variance)
    far = min(0.0, log_factor + log(at + beyond))
    near = log1p(-exp(log_factor) * beyond)
    return (far, near) if tilt >= 0 else (near, far)


@inline
def _log_all_alike(trials: Trials, succeed: bool) -> float:
    total = 0.0
    for group in range(len(trials.free)):
        if trials.free[group]:
            chance, scale = trials.chances[group], trials.scales[group]
            each = log(chance) + scale if succeed else log1p(-chance * exp(scale))
            total += trials.free[group] * each
    return total


@inline
def _log_saddlepoint(tilt: float, rate: float, variance: float) -> float:
    """Lugannani and Rice's upper tail for whole numbers. Chernoff's bound is e^-rate."""
    w = sqrt(2 * rate) if tilt > 0 else -sqrt(2 * rate)
    u = -expm1(-tilt) * sqrt(variance)
    if w > 30:
        # The normal tail would soon underflow, so its series takes over.
        return log((1 / u - 1 / (w * w * w)) / sqrt(2 * pi)) - rate
    return min(0.0, log(erfc(w / sqrt(2.0)) / 2 + exp(-rate) / sqrt(2 * pi) * (1 / u - 1 / w)))


@inline
def _invert(trials: Trials, count: float, tilt: float, variance: float) -> tuple[float, float]:
    """The tilted mass at `count`, and that beyond it with each step weighted by e^-|tilt|.

    Beyond is the side that the tilt points to. Nearly all tilted mass lies within `reach` of the
    count, so a discrete Fourier transform of that window is as good as exact. Its terms are at
    most exp(-variance × (1 - cos angle)), which leaves two or three dozen at any size.
    """
    reach = int(6 * sqrt(variance)) + 8
    n_points = 2 * reach + 1
    side = 1.0 if tilt >= 0 else -1.0
    decay, last_decay = exp(-abs(tilt)), exp(-abs(tilt) * reach)
    at = 1.0
    beyond = decay * expm1(-abs(tilt) * reach) / expm1(-abs(tilt)) if tilt else float(reach)
    for point in range(1, reach + 1):
        angle = 2 * pi * point / n_points
        if variance * (1 - cos(angle)) > NEGLIGIBLE:
            break
        term = _characteristic(trials, _turn(side * angle)) * _turn(-side * angle * count)
        ratio = decay * _turn(-angle)
        series = ratio * (1 - last_decay * _turn(-angle * reach)) * (1 - ratio.conjugate())
        at += 2 * term.real
        beyond += 2 * (term * series).real / (1 - 2 * ratio.real + decay * decay)
    return at / n_points, max(0.0, beyond / n_points)


@inline
def _characteristic(trials: Trials, turn: complex) -> complex:
    """The tilted mean of `turn` to the power of the successes."""
    product = 1 + 0j
    for group in range(len(trials.free)):
        power, chance = int(trials.free[group]), trials.tilted[group]
        base = complex(1 - chance + chance * turn.real, chance * turn.imag)
        while power:
            if power & 1:
                product *= base
            base *= base
            power >>= 1
    return product


@inline
def _turn(angle: float) -> complex:
    return complex(cos(angle), sin(angle))
