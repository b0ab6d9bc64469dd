import numpy as np
import pytest
from scipy.stats import binom

import nullsig
from nullsig.errors import BudgetError, ConfigError
from nullsig.io.memory import as_dataset
from nullsig.models.cell_model import pilot_sample
from tests.oracles.tables import all_tables


def test_p_converges_to_the_share_of_all_tables():
    table = [[1, 1, 0, 0, 0], [1, 1, 0, 0, 0], [0, 0, 1, 1, 1], [1, 0, 1, 1, 0]]
    totals = np.array([nullsig.count_closed(t, min_count=2).sum() for t in all_tables(table)])
    row = nullsig.significance(table, samples=4000, min_count=2).iloc[0]
    share = np.mean(totals <= row.observed)
    assert 0.02 < share < 0.5
    assert row.p_less == pytest.approx(share, abs=3.5 * np.sqrt(share * (1 - share) / 4000))


@pytest.mark.parametrize("rounds", [1, 49])
def test_false_findings_are_within_alpha_however_short_the_chain(rounds):
    rng, runs = np.random.default_rng(rounds), 150
    # Given its margins, a table with such odds is uniform.
    t = np.add.outer(np.linspace(-1.5, 1.5, 40), np.linspace(-2, 0.5, 10))
    found = 0
    for seed in range(runs):
        keys = {"samples": 39, "alpha": 0.2, "min_count": 3, "swap_rounds": rounds, "seed": seed}
        rows = nullsig.significance(rng.logistic(size=t.shape) < t, **keys)
        found += (rows.verdict != "not significant").any()
    assert 0 < found <= binom.ppf(0.995, runs, 0.2)


def planted():
    table = np.random.default_rng(1).random((300, 25)) < 0.15
    table[:30, :5] = True
    return table


def test_only_the_first_exact_null_gives_a_verdict():
    rows = nullsig.significance(planted(), null=["maxent", "swap"], samples=99, min_count=8)
    by_null = rows.groupby("null")
    assert set(by_null.get_group("maxent").verdict) == {""}
    assert by_null.exact.all().to_dict() == {"maxent": False, "swap": True}
    assert by_null.get_group("swap").set_index("part").verdict["5"] == "higher"


def test_the_samples_are_those_of_swap_samples():
    samples = nullsig.swap_samples(planted(), 20, seed=4)
    totals = [nullsig.count_closed(sample, min_count=8).sum() for sample in samples]
    rows = nullsig.significance(planted(), samples=20, seed=4, min_count=8)
    assert rows.null_mean[0] == np.mean(totals)


def test_choices_depend_on_the_margins_alone():
    table = np.random.default_rng(1).random((300, 40)) < 0.45
    shuffled = next(nullsig.swap_samples(table, 1))
    first = nullsig.significance(table, samples=1, seed=1)
    assert first.attrs == nullsig.significance(shuffled, samples=1, seed=2).attrs
    pilot, chosen = pilot_sample(nullsig.fit(table)).to_csr(), first.attrs["min_count"]
    at_chosen, below = (
        nullsig.count_closed(pilot, min_count=n).sum() for n in (chosen, chosen - 1)
    )
    assert at_chosen <= 100_000 < below


def test_a_sample_over_budget_stops_the_test_and_suggests_a_count_that_works():
    # Two kinds of row make two closed itemsets. Their shuffles make very many.
    table = np.kron(np.eye(2), np.ones((100, 15)))
    assert nullsig.count_closed(table, min_count=2, max_itemsets=5000).sum() == 2
    with pytest.raises(BudgetError, match=r"swap sample 0.*max_itemsets") as error:
        nullsig.significance(table, min_count=2, max_itemsets=5000)
    suggested = int(str(error.value).split("--min-count ")[1].split(")")[0])
    keys = {"min_count": suggested, "max_itemsets": 5000, "samples": 50}
    assert nullsig.significance(table, null="swap,maxent", **keys).null_mean[0] > 500


def test_unknown_names_suggest_the_nearest():
    with pytest.raises(ConfigError, match="Did you mean 'closed_itemsets'"):
        nullsig.significance(planted(), "closed_itemset")


def mixing_of(data, **keys):
    result = nullsig.analyse(data, nulls="swap", samples=100, patterns=False, **keys)
    return result.summary.comparisons[0].mixing


def test_the_diagnostic_tells_a_short_chain_from_a_mixed_one():
    assert mixing_of(as_dataset(planted()), min_count=8).mixed
    assert not mixing_of(as_dataset(planted()), min_count=8, swap_rounds=3).mixed


def test_bms1_mixes_at_the_default_rounds(real_data):
    data = nullsig.read(real_data / "BMS1.txt")
    mixing = mixing_of(data, min_count=36, statistics="closed_itemsets")
    assert mixing.mixed
    assert mixing.statistic.after_run == pytest.approx(7200, abs=3.5 * 580 / np.sqrt(100))
    assert not mixing_of(data, min_count=36, statistics="closed_itemsets", swap_rounds=3).mixed


@pytest.mark.parametrize(
    ("file", "min_count", "samples", "expected"),
    [
        ("mushroom.dat", 812, 60, {"swap": (14_702, 62), "maxent": (18_061, 374)}),
        ("retail.dat", 8, 20, {"swap": (236_142, 1151), "maxent": (268_430, 1643)}),
    ],
)
def test_null_totals_equal_an_independent_trials(real_data, file, min_count, samples, expected):
    data = nullsig.read(real_data / file)
    rows = nullsig.significance(
        data, "closed_itemsets", list(expected), samples=samples, min_count=min_count
    )
    for row in rows[rows.part == "total"].itertuples():
        mean, sd = expected[row.null]
        assert row.null_mean == pytest.approx(mean, abs=sd)
        assert 0.6 * sd < row.null_sd < 1.6 * sd


@pytest.mark.parametrize("twice", [{"nulls": "maxent"}, {"statistics": "c_score"}])
def test_an_argument_and_its_config_key_cannot_both_be_given(twice):
    with pytest.raises(nullsig.NullsigError, match="not both"):
        nullsig.significance(np.eye(3), "nodf", null="swap", **twice)
