from collections import Counter

import numba
import numpy as np
from scipy.stats import chisquare

from nullsig._jit.rng import named_stream, next_word, shuffle_front


def test_words_equal_numpys_sfc64():
    words = numba.njit(lambda stream: [next_word(stream) for _ in range(50)])
    generator = np.random.SFC64(7)
    stream = generator.state["state"]["state"].copy()
    assert words(stream) == generator.random_raw(50).tolist()


def test_each_ordered_choice_is_equally_likely():
    shuffle = numba.njit(lambda stream, items: shuffle_front(stream, items, 5, 3))
    stream, seen = named_stream(1, "test"), Counter()
    for _ in range(12_000):
        items = np.arange(6)
        shuffle(stream, items)
        assert items[5] == 5
        seen[tuple(items[:3])] += 1
    assert len(seen) == 60
    assert chisquare(list(seen.values())).pvalue > 0.001


def test_streams_differ_by_seed_purpose_and_index():
    names = [(1, "swap", 0), (2, "swap", 0), (1, "maxent", 0), (1, "swap", 1)]
    assert len({named_stream(*name).tobytes() for name in names}) == len(names)
