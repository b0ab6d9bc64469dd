"""Sets of items that exclude each other."""

import numpy as np
import pandas as pd
import pytest

import nullsig
from nullsig.errors import ConfigError

PLANTED = ["g3", "g11", "g17", "g40"]


@pytest.fixture(scope="module")
def tumours():
    rng = np.random.default_rng(1)
    cells = pd.DataFrame(rng.random((300, 60)) < np.geomspace(0.3, 0.03, 60)).add_prefix("g")
    cells[PLANTED] = rng.integers(6, size=(300, 1)) == np.arange(4)
    return cells


def sets_of(data, **keys):
    return nullsig.find_patterns(data, samples=99, min_count=20, **keys).sets


def test_four_planted_genes_lead_once(tumours):
    sets = sets_of(tumours)
    assert (sorted(sets["items"][0]), sets.p_adjusted[0]) == (sorted(PLANTED), 0.01)
    assert sets.covered[0] == tumours[PLANTED].sum().sum()
    assert sets.p_adjusted[1] > 0.05


def test_a_named_set_is_ranked_among_the_samples_as_given(tumours):
    sets, named = sets_of(tumours, sets=[PLANTED, ["g0", "g1", "g2"]]), [[3, 11, 17, 40], [0, 1, 2]]
    drawn = np.array([each.toarray() for each in nullsig.swap_samples(tumours, 99)])
    means = [(drawn[:, :, items].sum(axis=2) == 1).sum(axis=1).mean() for items in named]
    assert sets.named.tolist()[:3] == [True, True, False]
    assert sets.expected[:2].tolist() == pytest.approx(means)
    assert sets.expected[2] == pytest.approx(means[0], rel=0.02)
    assert sets.p_adjusted[0] == 0.01 < 0.05 < sets.p_adjusted[1]


def test_a_clear_pair_with_any_third_item_is_no_set(tumours):
    cells = tumours.drop(columns=PLANTED)
    cells["g1"] = ~cells.g0 & (np.random.default_rng(2).random(300) < 0.5)
    assert sets_of(cells).p_adjusted.min() > 0.05


def test_items_of_which_every_row_has_all_but_one_are_no_set():
    rng = np.random.default_rng(3)
    cells = rng.random((600, 12)) < 0.6
    cells[:, :4] = rng.integers(4, size=(600, 1)) != np.arange(4)
    sets = nullsig.analyse(cells, statistics="c_score", samples=99).sets
    assert (sets.covered > sets.expected).all()
    assert not any(set(items) <= {0, 1, 2, 3} for items in sets["items"])


def test_items_that_only_share_one_that_they_avoid_are_no_set():
    rng = np.random.default_rng(2)
    cells = rng.random((600, 60)) < 0.08
    cells[:, 0] = rng.random(600) < 0.5
    cells[:, 1:5] = ~cells[:, :1] & (rng.random((600, 4)) < 0.5)
    assert not (sets_of(cells).p_adjusted <= 0.05).any()


@pytest.mark.parametrize("keys", [{"by": np.arange(300) % 2}, {"patterns": False}])
def test_a_named_set_is_never_ignored(tumours, keys):
    with pytest.raises(ConfigError, match="sets: "):
        nullsig.analyse(tumours, sets=[["g1", "typo", "g2"]], min_count=20, **keys)


def test_sets_that_strata_explain_are_not_flagged(tumours):
    subtype = tumours[PLANTED].to_numpy() @ np.arange(1, 5)
    assert not (sets_of(tumours, strata=subtype).p_adjusted <= 0.05).any()


def test_a_list_of_items_limits_pairs_and_sets(tumours):
    found = nullsig.find_patterns(tumours, samples=39, min_count=20, pair_items=",".join(PLANTED))
    assert {*found.pairs.item_a, *found.pairs.item_b} == set(found.sets["items"][0]) == set(PLANTED)
    with pytest.raises(ConfigError, match="Did you mean 'g11'"):
        nullsig.find_patterns(tumours, pair_items=["g3", "gg11"])


def test_aml_has_comets_subtypes_and_names_exclusive_pairs(real_data):
    result = nullsig.analyse(real_data / "AML.m2", control="fdr", nulls="swap")
    assert set(result.sets["items"][0]) == {"NPM1", "RUNX1", "PML-RARA", "TP53"}
    assert "are mutually exclusive: " in result.verdict


@pytest.mark.slow
def test_brca_has_more_exclusive_pairs_than_discover_finds(real_data):
    keys = {"transpose": True, "statistics": "c_score", "nulls": "swap", "pair_items": 83}
    pairs = nullsig.analyse(real_data / "BRCA.mut.csv.gz", **keys).pairs
    assert len(pairs.query("q_value <= 0.01 and count < expected")) > 24
