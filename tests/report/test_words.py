import numpy as np
import pytest
from scipy.stats import binomtest

from nullsig.analysis.mixing import Agreement, Mixing
from nullsig.analysis.pvalues import compare
from nullsig.analysis.summary import Comparison, Summary
from nullsig.report.verdict import verdict_text
from nullsig.report.wording import p_interval, p_text
from tests.analysis.test_pvalues import table_of

TOTALS = "row and column totals"


def summary_of(observed, samples=99, alpha=0.05, mean=20, null="swap", mixing=None, free=9):
    rng = np.random.default_rng(1)
    counts = [observed, *rng.poisson(mean, (samples, len(observed))).tolist()]
    sizes = [{str(size): n for size, n in enumerate(each, 1) if n} for each in counts]
    pool = table_of([{"closed_itemsets": {"total": sum(s.values())} | s} for s in sizes])
    rows = compare(pool, dataset="d", null="swap", exact=True, alpha=alpha)
    dataset = {"domain": "binary", "network": None, "self_loops": False, "notes": []}
    comparison = Comparison(
        null, "", rows, {"keeps": TOTALS, "hint": "", "condition": ""}, 0, 49, [], mixing
    )
    settings = {"alpha": alpha, "min_count": 3}
    return Summary(
        "d",
        dataset,
        settings,
        {
            "only_totals": True,
            "separate_parts": 1,
            "known_from_data": False,
            "free_cells": free,
            "keeps": TOTALS,
        },
        [comparison],
        {},
    )


def words(summary):
    return " ".join(verdict_text(summary).split())


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        (summary_of([20, 20]), "Nothing found"),
        (summary_of([90, 90, 20, 90, 0]), "(p ≤ 0.02)"),
        (summary_of([90, 90, 20, 90, 0]), "more in all and of sizes 1–2, 4; and fewer of size 5."),
        (summary_of([39, 0]), "Of size 2 it has 0, against"),
        (summary_of([90], samples=19), "Set `samples` to 39 or more"),
        (summary_of([90], alpha=None, null="maxent"), "Add `swap`"),
        (summary_of([0], mean=0), "Lower `min_count`"),
        (summary_of([20], mixing=Mixing(*[Agreement(1, 9, 1)] * 2, ())), "Raise `swap_rounds`"),
        (summary_of([20], free=0), "No verdict: the row and column totals fix every cell"),
        (summary_of([29], alpha=0.1), "close call"),
    ],
)
def test_the_verdict_says_what_was_found_or_what_to_change(summary, expected):
    assert expected in words(summary)


@pytest.mark.parametrize(
    ("p", "text"), [(0.002, "≤ 0.002"), (0.004, "0.004"), (0.0501, "0.051"), (0.3, "0.3"), (1, "1")]
)
def test_p_is_never_shown_smaller_than_it_is(p, text):
    assert p_text(p, 999) == text


@pytest.mark.parametrize("hits", [0, 3, 20])
def test_the_interval_is_twice_scipys_exact_one(hits):
    row = summary_of([20]).rows[0]._replace(p_greater=(hits + 1) / 100, p_less=0.99)
    assert p_interval(row) == pytest.approx(2 * np.array(binomtest(hits, 99).proportion_ci()))
