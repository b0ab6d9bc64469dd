"""Indexing by 32-bit codes, which NumPy must widen: in blocks, the copy stays in the cache."""

import numpy as np
from numpy.typing import NDArray

_BLOCK = 1 << 14


def look_up(values: NDArray, codes: NDArray) -> NDArray:
    """`values[codes]`."""
    found = np.empty(len(codes), values.dtype)
    for start in range(0, len(codes), _BLOCK):
        block = slice(start, start + _BLOCK)
        values.take(codes[block], out=found[block], mode="clip")  # "raise" would buffer
    return found


def occurring(size: int, *columns: NDArray) -> NDArray[np.bool_]:
    """Which of the codes below `size` occur in `columns`."""
    occurs = np.zeros(size, bool)
    for codes in columns:
        for start in range(0, len(codes), _BLOCK):
            occurs[codes[start : start + _BLOCK].astype(np.intp)] = True
    return occurs
