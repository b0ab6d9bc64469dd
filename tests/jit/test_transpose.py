import numba
import numpy as np
from scipy import sparse

from nullsig._jit.transpose import transpose, transpose_bits


@numba.njit
def flip(words):
    transpose_bits(words)


def as_words(square):
    return np.packbits(square, axis=1, bitorder="little").ravel().view("<u8")


def test_bits_are_transposed_as_numpy_does():
    square = np.random.default_rng(1).random((64, 64)) < 0.5
    words = as_words(square)
    flip(words)
    assert words.tolist() == as_words(square.T).tolist()


def test_columns_list_their_rows_in_rising_order():
    by_row = sparse.csr_array(np.random.default_rng(1).random((30, 50)) < 0.05)
    starts, rows = transpose(by_row.indptr, by_row.indices, 50)
    assert starts.tolist() == by_row.tocsc().indptr.tolist()
    assert rows.tolist() == by_row.tocsc().indices.tolist()
