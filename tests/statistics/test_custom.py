import numpy as np
import pytest

import nullsig
from nullsig.errors import ConfigError, StatisticError

COUNTS = np.array([[9, 0, 1], [1, 7, 0], [0, 2, 8]])


def test_a_function_gets_each_sample_with_its_weights():
    def trace(matrix):
        total = matrix.trace()
        matrix.data[:] = 0  # harmless: the array is the function's own
        return total

    row = nullsig.significance(COUNTS, trace, "swap", samples=50).iloc[0]
    assert (row.statistic, row.part, row.observed) == ("trace()", "total", 24)
    assert row.null_mean == np.mean([sample.trace() for sample in nullsig.swap_samples(COUNTS, 50)])


def test_a_files_dict_gives_a_part_for_each_key(tmp_path):
    code = "def ends(m):\n    return {'first': m[0, 0], 'all': m.sum()}\n"
    (tmp_path / "mine.py").write_text(code)
    rows = nullsig.significance(COUNTS, [f"{tmp_path}/mine.py:ends", "chi2"], "swap", samples=50)
    assert rows.statistic.tolist() == ["mine.py:ends", "mine.py:ends", "chi2"]
    assert rows.set_index("part").p_value["all"] == 1


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def f(m):\n    x = 0\n    return 1 // x", r"(?s)data.*line 3: ZeroDivisionError.*1 // x"),
        ("import numpy\ndef f(m):\n    return numpy.ones(-1)", "mine.py, line 3: ValueError"),
        ("def f(m):\n    return 1 if m[0, 0] == 9 else float('nan')", r"nan on swap sample \d+"),
        ("def f(m):\n    return m.sum(axis=0)", "expected a number or a dict of numbers"),
        ("def f(m):\n    pass", "not None"),
        ("def f(m):\n    return {}", "gave no number"),
        ("x = 1\ndef f(m)\n    return 1", "line 2: SyntaxError"),
        ("import no_such_module", "line 1: ModuleNotFoundError"),
        ("def ff(m):\n    return 1", "Did you mean 'ff'"),
    ],
)
def test_a_fault_is_reported_with_its_own_line(tmp_path, code, message):
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(StatisticError, match=message):
        nullsig.significance(COUNTS, f"{tmp_path}/mine.py:f", "swap", samples=50)


def test_a_file_needs_its_function():
    with pytest.raises(ConfigError, match=r"file\.py:function"):
        nullsig.significance(COUNTS, "mine.py")


def test_squares_of_large_counts_do_not_wrap_around():
    row = nullsig.significance(COUNTS * 10**10, lambda m: (m * m).sum(), samples=39).iloc[0]
    assert row.observed == pytest.approx((COUNTS**2).sum() * 1e20)


def test_rounding_in_real_samples_is_no_finding():
    shares = np.random.default_rng(1).dirichlet(np.ones(8), 8)
    assert nullsig.significance(shares, lambda m: m.sum(axis=1).std(), samples=99).p_value[0] == 1
