from collections import Counter

import numpy as np
import pytest
from scipy import stats

import nullsig
from nullsig.config.run import CASE_NAMES, CalibrationOptions, Config
from nullsig.data.cells import Kind
from nullsig.errors import ConfigError
from nullsig.experiments import synthetic
from nullsig.experiments.calibration import calibrate
from nullsig.experiments.rates import Rates, calibration_verdict
from nullsig.io.memory import as_dataset
from nullsig.nulls.swap.heavy_lines import unit_corners
from nullsig.nulls.swap.rounds import choose_rounds
from nullsig.nulls.swap.switches import suits_switches
from tests.pipeline.runs import read_table, run

SLOW = ("strata", "missing", "known", "fill", "over", "large")


def options(trials, power_trials, samples=39):
    return CalibrationOptions(trials=trials, power_trials=power_trials, samples=samples)


@pytest.mark.parametrize("kind", [Kind(), Kind("integer"), Kind("binary", "undirected", True)])
def test_generated_matrices_of_equal_totals_are_equally_likely(monkeypatch, kind):
    for name, size in {"BASKETS": (3, 3), "COUNT_TABLE": (2, 2), "LINKED_NODES": 4}.items():
        monkeypatch.setattr(synthetic, name, size)

    def p_value(strength):
        rng, seen = np.random.default_rng(1), {}
        for _ in range(8000):
            cells = synthetic.draw_matrix(kind, rng, strength)
            totals = (*cells.sum(1) + kind.undirected * cells.diagonal(), *cells.sum(0))
            seen.setdefault(totals[: 4 if kind.undirected else 6], Counter())[cells.tobytes()] += 1
        groups = [[*c.values()] for c in seen.values() if len(c) > 1 and c.total() >= 8 * len(c)]
        chi2 = sum(stats.chisquare(group).statistic for group in groups)
        return stats.chi2.sf(chi2, sum(len(group) - 1 for group in groups))

    assert p_value(1) > 0.01
    assert p_value(3) < 1e-6


@pytest.mark.parametrize(("strength", "fits"), [(1, True), (2, False)])
def test_generated_records_follow_their_model(monkeypatch, strength, fits):
    monkeypatch.setattr(synthetic, "RECORDS", 20_000)
    records = synthetic.draw_records(["ab", "bc", "cd"], np.random.default_rng(1), strength)
    model = nullsig.fit_loglinear(records, "a*b + b*c + c*d")
    assert (stats.chi2.sf(model.deviance, model.df) > 0.01) == fits


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(name, marks=[pytest.mark.slow] if name.startswith(SLOW) else [])
        for name in CASE_NAMES
        if name != "sparse_table"
    ],
)
def test_a_strong_pattern_is_found_in_every_kind_of_data(case):
    assert calibrate(case, options(1, 2, samples=79), seed=1)[0].power[-1] == 1


def test_the_sparse_case_reaches_the_moves_that_only_such_data_gets():
    rng = np.random.default_rng(1)
    tables = (synthetic.draw_sparse_counts(Kind("integer"), rng, 1) for _ in range(50))
    assert sum(unit_corners(table.sum(axis=1), table.sum(axis=0)) > 0 for table in tables) > 35


@pytest.mark.parametrize("network", [None, "undirected", "directed"])
def test_the_large_cases_get_switches_and_short_runs(network):
    kind = Kind(network=network)
    data = as_dataset(synthetic.draw_large(kind, np.random.default_rng(1), 1), *kind[:2])
    assert suits_switches(data.constraints)
    assert choose_rounds(nullsig.fit(data), data.constraints) < 17


def test_the_exact_tests_hold_their_level_and_maxent_does_not():
    found = calibrate("binary_table", options(60, 1), seed=1)
    too_high = {rates.null for rates in found if rates.is_too_high(len(found))}
    assert too_high == {rates.null for rates in found if not rates.exact} == {"maxent"}


def test_a_rate_is_too_high_only_beyond_chance():
    rates = Rates("table", "swap", "chi2", True, 500, 38, [])
    assert rates.interval == pytest.approx(tuple(stats.binomtest(38, 500).proportion_ci()))
    assert (rates.is_too_high(among=1), rates.is_too_high(among=50)) == (True, False)
    line = rates._asdict() | {"too_high": True}
    assert "a fault: swap on table" in calibration_verdict([line])


def test_only_a_calibration_claims_its_folders_name():
    datasets = {"datasets": {"calibration": {"example": "karate_club"}}}
    assert Config.parse(datasets).datasets
    with pytest.raises(ConfigError, match="own folder"):
        Config.parse(datasets | {"calibration": {}})


@pytest.mark.slow
def test_the_target_writes_the_librarys_rates_and_a_page(tmp_path):
    keys = "{trials: 40, power_trials: 5, samples: 39, cases: [poisson_table]}"
    (tmp_path / "config.yaml").write_text(f"seed: 3\ncalibration: {keys}\n")
    run(tmp_path, "calibration")
    expected = calibrate("poisson_table", options(40, 5), seed=3)
    table = read_table(tmp_path / "results/calibration/rates.tsv")
    assert table.filter(regex="^rate$|power").to_numpy().tolist() == [
        [each.rate, *each.power] for each in expected
    ]
    assert run(tmp_path).stdout.startswith("calibration: ")
    assert "Table of Poisson counts" in (tmp_path / "results/report.html").read_text("utf-8")
