import re

import networkx as nx
import numpy as np
import pytest
from scipy.stats import binomtest

import nullsig
from nullsig.analysis.mixing import Agreement, Mixing
from nullsig.analysis.pvalues import compare
from nullsig.analysis.summary import Comparison, Summary
from nullsig.registry import STATISTICS
from nullsig.report.references import references_in
from nullsig.report.triads import TRIADS
from nullsig.report.verdict import verdict_text
from nullsig.report.wording import p_interval, p_text, rough
from tests.analysis.test_pvalues import table_of

TOTALS = "row and column totals"


def summary_of(observed, samples=99, alpha=0.05, mean=20, null="swap", mixing=None, free=9):
    rng = np.random.default_rng(1)
    counts = [observed, *rng.poisson(mean, (samples, len(observed))).tolist()]
    sizes = [{str(size): n for size, n in enumerate(each, 1) if n} for each in counts]
    pool = table_of([{"closed_itemsets": {"total": sum(s.values())} | s} for s in sizes])
    rows = compare(pool, dataset="d", null="swap", exact=True, alpha=alpha)
    dataset = {"domain": "binary", "network": None, "self_loops": False, "notes": []}
    dataset |= {"format": "baskets"}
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
        (summary_of([90, 90, 20, 90, 0]), "explain (p ≤ 0.02; |z| ="),
        (
            summary_of([90, 90, 20, 90, 0]),
            "more in all and of sizes 1–2, 4. There are fewer of size 5,",
        ),
        (summary_of([25, 0]), "d: Items keep to the same partners: 0 distinct groups of 2 items"),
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


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.0351, "0.035"),
        (50.3, "50"),
        (99.7, "100"),
        (3848, "3,848"),
        (58_930, "58,900"),
        (-2_345_678, "−2.35 million"),
        (999_999, "1 million"),
    ],
)
def test_numbers_are_rounded_for_reading(value, text):
    assert rough(value) == text


@pytest.mark.parametrize("code", TRIADS)
def test_a_triad_is_drawn_with_the_arcs_that_networkx_gives_its_code(code):
    graph = nx.DiGraph(list(map(tuple, TRIADS[code][1].split())))
    graph.add_nodes_from("abc")
    assert nx.triad_type(graph) == code


def test_every_citation_in_the_source_has_its_reference():
    texts = [entry.meaning for entry in STATISTICS.values() if re.search(r"\d{4}\)", entry.meaning)]
    assert [len(references_in(text)) for text in texts] == [1] * len(texts) != []


@pytest.mark.parametrize(
    ("file", "keys", "opening"),
    [
        (
            "BRCA.mut.csv.gz",
            {"transpose": True, "statistics": "c_score", "pair_items": 20},
            "TP53 and CDH1 are mutually exclusive: together in 8 rows, against 50 expected.",
        ),
        (
            "coliInterNoAutoRegVec.txt",
            {"network": "directed", "transpose": True},
            "Feed-forward loops: 40, against 8 expected.",
        ),
    ],
)
def test_real_data_opens_with_what_is_known_of_it(real_data, file, keys, opening):
    verdict = nullsig.analyse(real_data / file, samples=199, nulls="swap", **keys).verdict
    assert verdict.splitlines()[0].endswith(opening)
    assert ("Caution: Giant rows" in verdict) == file.startswith("BRCA")


def test_copied_rows_are_named_as_a_possible_cause():
    table = np.random.default_rng(1).random((100, 30)) < 0.3
    copied = np.vstack([table, table[:20], table[:20]])
    verdict = " ".join(nullsig.analyse(copied, samples=59, min_count=3).verdict.split())
    assert "40 rows are exact copies of another, against 0 in a random sample" in verdict
    table[:40, :4] = True
    verdict = nullsig.analyse(table, samples=59, min_count=3).verdict
    assert "More structure" in verdict
    assert "copies of another" not in verdict


def test_heavy_tails_alone_are_called_no_pattern():
    table = np.random.default_rng(1).pareto(1.2, (40, 8))
    verdict = " ".join(nullsig.analyse(table, samples=59).verdict.split())
    assert "but some cells stand out" in verdict
    assert "even where they form no pattern" in verdict


@pytest.mark.parametrize(("p", "leads"), [(0.002, True), (0.04, False)])
def test_a_pair_alone_leads_only_if_it_is_clear(p, leads):
    line = {"names": ["tea", "jam"], "count": 30, "expected": 15.0, "p_adjusted": p}
    summary = summary_of([20, 20])._replace(
        excerpts={"pairs": {"attracting": {"n": 1, "best": [line]}}}
    )
    summary.settings["control"] = "fwer"
    text = verdict_text(summary)
    assert text.startswith("d: tea and jam go together") == leads
    assert ("weak evidence" in text) != leads
