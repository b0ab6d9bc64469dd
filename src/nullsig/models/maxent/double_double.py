"""Multipliers in twice the precision of a float.

The multiplier of a star's centre can be positive and cancel its neighbours' to many digits, and a
cell's mean is about the inverse of what is left. So each multiplier is the unrounded sum of two
floats. They are the parts of a complex number, which NumPy indexes, compares and saves as one.
"""

import numpy as np
from numpy.typing import NDArray

DoubleDouble = NDArray[np.complex128]


def shifted(values: DoubleDouble, change: NDArray | float) -> DoubleDouble:
    """Add floats, and keep what the addition rounds away (Knuth's two-sum)."""
    high = values.real + change
    taken = high - values.real
    low = (values.real - (high - taken)) + (change - taken) + values.imag
    result = np.empty(high.shape, np.complex128)
    result.real = high + low
    result.imag = low - (result.real - high)
    return result


def midpoint(left: DoubleDouble, right: DoubleDouble) -> DoubleDouble:
    return shifted(shifted(left, right.real), right.imag) / 2


def rounded_sum(left: DoubleDouble, right: DoubleDouble) -> NDArray[np.float64]:
    """Where the leading parts nearly cancel, their sum is exact."""
    total = left + right
    return total.real + total.imag
