"""What an analysis of categorical records leads with."""

import numpy as np
import pandas as pd
import pytest

import nullsig
from tests.oracles.loglinear import frame_of


def opening(result):
    return " ".join(result.verdict.split())


def test_berkeley_opens_with_the_department_and_the_paradox(real_data, tmp_path):
    result = nullsig.analyse(real_data / "UCBAdmissions.csv", samples=199)
    assert "as do Admit and Dept" in result.verdict.splitlines()[0]
    assert "the crude odds ratio 1.84 becomes 0.90 (0.77 to 1.06)" in opening(result)
    assert "where Dept = A it is 0.35" in opening(result)
    assert "± 0" not in result.verdict
    assert "Commoner" not in result.verdict
    assert result.associations.finding.tolist() == ["direct", "direct", "removed"]
    figures = {file.stem for file in result.write(tmp_path).glob("figures/*.svg")}
    assert {"forest", "mosaic"} <= figures


def test_a_reversal_is_named():
    counts = np.dstack([[[300, 30], [40, 1]], [[1, 40], [30, 300]]]) * 3
    result = nullsig.analyse(frame_of(counts), samples=99)
    assert "Adjusting reverses the association" in opening(result)


def test_too_little_overlap_is_not_called_a_removal():
    counts = np.zeros((3, 2, 4), int)
    counts[0, :, 0], counts[1, :, 1], counts[2, :, 2] = [450, 50], [250, 250], [50, 450]
    counts[:, :, 3] = [[2, 0], [1, 1], [0, 2]]
    result = nullsig.analyse(frame_of(counts), samples=99, tests="A ~ B | C")
    assert (result.associations.finding[0], result.associations.records[0]) == ("unclear", 6)
    assert "in the 6 records that can be compared" in opening(result)


def test_levels_lead_where_no_pair_explains_them():
    a, b = np.random.default_rng(1).integers(2, size=(2, 400))
    result = nullsig.analyse(
        pd.DataFrame({"a": a, "b": b, "c": a ^ b}).astype("category"), samples=99
    )
    assert result.tiles.beyond_pairs.all()
    assert "Commoner than their pairs explain" in result.verdict
    assert "depend on" not in result.verdict


def test_statements_and_nested_models_are_the_librarys():
    table = frame_of(np.random.default_rng(2).poisson(8, (2, 2, 3)))
    models = ["A*C + B*C", ".^2", "A*B"]
    result = nullsig.analyse(table, samples=99, tests=["A ~ B | C", "A + B ~ C"], models=models)
    first, second = result.associations[result.associations.exact].itertuples()
    assert first.p_value == nullsig.independence_test(table, "A", "B", "C", samples=99).p_value
    assert (first.odds_ratio, first.low, first.high) == nullsig.odds_ratio(table, "A", "B", "C")[:3]
    assert (second.a, second.given, np.isnan(second.odds_ratio)) == ("A + B", [], True)
    assert set(result.nested_models.smaller) == {"A*C + B*C", "A*B"}
    for line in result.nested_models.itertuples():
        smaller, larger = (nullsig.fit_loglinear(table, each) for each in line[1:3])
        assert line[3:] == smaller.compare(larger, samples=99)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("A ~ Bee | C", "Unknown variable 'Bee'"),
        ("A | C", "Cannot read"),
        ("A ~ B | A", "only one"),
    ],
)
def test_a_bad_statement_names_its_fault(statement, message):
    with pytest.raises(nullsig.NullsigError, match=message):
        nullsig.analyse(frame_of(np.ones((2, 2, 2), int)), tests=statement)


def test_a_deviance_that_cannot_vary_is_no_finding():
    cells = np.random.default_rng(3).integers(4, size=(100, 16))
    result = nullsig.analyse(pd.DataFrame(cells).astype("category"), samples=39, models="V1*V2")
    assert "± 0 " not in result.verdict
    assert "V1*V2 cannot be tested" in opening(result)
