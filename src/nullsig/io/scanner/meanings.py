"""The kinds and values of words whose bytes leave no doubt. `interpret` judges the rest."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel
from nullsig._jit.intrinsics import high_word_of_product, leading_zeros, signed, unsigned
from nullsig._jit.text import eight_bytes
from nullsig.io.fields import MEANINGS, FieldType
from nullsig.io.scanner.lexicon import Lexicon

DOUBTFUL = 255
_TEXT, _NUMBER, _DIGITS = map(int, (FieldType.TEXT, FieldType.NUMBER, FieldType.DIGITS))
_LONGEST_MEANING = max(map(len, MEANINGS))
_ZERO, _NINE, _PLUS, _MINUS, _POINT, _COMMA, _E = b"09+-.,e"
_EACH_BYTE = 0x0101010101010101

# 10^power is `_TENS[power + _REACH]`, of 64 bits and rounded down, times `_SCALES[power + _REACH]`.
_REACH = 250
_POWERS = [(Fraction(10) ** n, math.floor(n * math.log2(10)) - 63) for n in range(-_REACH, _REACH)]
_TENS = np.array([int(power / Fraction(2) ** shift) for power, shift in _POWERS], np.uint64)
_SCALES = np.array([2.0**shift for _, shift in _POWERS])


@kernel
def interpret_clear(lexicon: Lexicon, kinds: NDArray[np.uint8], values: NDArray) -> None:
    pool, offsets, _ = lexicon
    for code in range(len(kinds)):
        start, stop = offsets[code], offsets[code + 1] - 1
        kind, values[code] = _parse(pool, start, stop)
        if kind == _TEXT and stop - start <= _LONGEST_MEANING and not _is_digit(pool[stop - 1]):
            kind = DOUBTFUL
        kinds[code] = kind if start < stop else DOUBTFUL


@inline
def _parse(pool: NDArray, start: int, stop: int) -> tuple[int, float]:
    """Follows `words.NUMBER`."""
    first, sign = _sign(pool, start)
    at, digits, n_dropped = _digits(pool, first, unsigned(0))
    kind = _DIGITS if first == start and at == stop else _NUMBER
    power, n_digits = n_dropped, at - first
    if pool[at] == _POINT or pool[at] == _COMMA:
        first = at + 1
        at, digits, n_dropped = _digits(pool, first, digits)
        power, n_digits = power - (at - first - n_dropped), n_digits + at - first
    if n_digits and pool[at] | 0x20 == _E:
        first, direction = _sign(pool, at + 1)
        at, exponent, _ = _digits(pool, first, unsigned(0))
        power, n_digits = power + direction * signed(min(exponent, unsigned(1 << 40))), at - first
    if at < stop or not n_digits:
        return _TEXT, np.nan
    value = _nearest_float(digits, power)
    return kind if value >= 0 else DOUBTFUL, sign * value


@inline
def _sign(pool: NDArray, at: int) -> tuple[int, int]:
    return at + (pool[at] == _PLUS or pool[at] == _MINUS), -1 if pool[at] == _MINUS else 1


@inline
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _NINE


@inline
def _digits(pool: NDArray, at: int, number: int) -> tuple[int, int, int]:
    """Append digits to `number` until it has 19. Gives their end, it, and how many did not fit."""
    while number < unsigned(10**11):
        eight = signed(eight_bytes(pool, at)) ^ _ZERO * _EACH_BYTE
        if (eight | eight + 6 * _EACH_BYTE) & ~(15 * _EACH_BYTE):
            break
        eight = (eight * 10 + (eight >> 8)) & 0x00FF00FF00FF00FF
        eight = (eight * 100 + (eight >> 16)) & 0x0000FFFF0000FFFF
        eight = (eight * 10_000 + (eight >> 32)) & 0xFFFFFFFF
        number, at = number * unsigned(10**8) + unsigned(eight), at + 8
    n_dropped = 0
    while _is_digit(pool[unsigned(at)]):
        if number < unsigned(10**18):
            number = number * unsigned(10) + unsigned(pool[unsigned(at)] - _ZERO)
        else:
            n_dropped += 1
        at += 1
    return at, number, n_dropped


@inline
def _nearest_float(digits: int, power: int) -> float:
    """`digits * 10^power` correctly rounded, or -1 if 64 bits cannot tell which way it rounds."""
    if not digits or (power == 0 and digits < unsigned(10**18)):
        return float(signed(digits))
    if not -_REACH <= power < _REACH:
        return -1.0
    shift = leading_zeros(digits)
    low = signed(high_word_of_product(digits << shift, _TENS[power + _REACH]) >> 1)
    # The cut power and product each lose under half a unit, and dropped digits under eight.
    high = low + (10 if digits >= unsigned(10**18) else 2)
    if float(low) != float(high):
        return -1.0
    return float(low) * _SCALES[power + _REACH] * (2.0**65 / float(unsigned(1) << shift))
