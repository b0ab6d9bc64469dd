import numpy as np
import pytest

from nullsig.io.indexing import look_up, occurring


@pytest.mark.parametrize("n_codes", [0, 1, 1 << 14, 50_001])
def test_blocks_give_what_plain_indexing_does(n_codes):
    rng = np.random.default_rng(n_codes)
    values = rng.random(100_000)
    first, second = rng.integers(0, len(values), (2, n_codes), np.int32)
    assert np.array_equal(look_up(values, first), values[first])
    found = np.flatnonzero(occurring(len(values), first, second))
    assert np.array_equal(found, np.union1d(first, second))
