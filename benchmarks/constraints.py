"""What granting more than the totals costs: `python benchmarks/constraints.py [PART ...]`.

The parts are `samples`, `fit` and `missing`. Strata and panels are drawn at random.
"""

import contextlib
import io
import math
import sys
import warnings
from functools import partial

from harness import baskets, best_seconds, data_folder, duration, print_row

# isort: split
import numba
import numpy as np

import nullsig
from nullsig.analysis.steps import Analysis
from nullsig.config.options import AnalysisOptions
from nullsig.io.memory import as_datasets

RETAIL_COUNT, BRCA_COUNT, SUBTYPES, PANELS = 8, 5, 5, 4


def brca():
    return nullsig.read(data_folder() / "BRCA.mut.csv.gz", transpose=True)


def strata(data, n):
    return np.random.default_rng(1).integers(n, size=data.shape[0])


def panels(data):
    """Each tumour's panel lacks a tenth of the genes."""
    lacking = np.random.default_rng(2).random((PANELS, data.shape[1])) < 0.1
    return lacking[strata(data, PANELS)]


def prepared(data, min_count, **keys):
    options = AnalysisOptions(nulls=["swap"], min_count=min_count)
    return Analysis(as_datasets(data, keys), options)


def draw(analysis):
    return analysis.null_samples[0].null.draw(1)


def samples():
    print_row(["", "rounds", "a sample", "ratio", "mined and scored", "ratio", "target"], True)
    retail, tumours = baskets("retail.dat"), brca()
    found = nullsig.find_patterns(retail, min_count=RETAIL_COUNT, samples=19)
    known = list(dict.fromkeys(map(tuple, [*found.tiles.itemset, *found.itemsets.itemset[:50]])))
    cases = [
        ("Retail, 30 strata", retail, RETAIL_COUNT, {"strata": strata(retail, 30)}, 1.3),
        ("Retail, 5,000 strata", retail, RETAIL_COUNT, {"strata": strata(retail, 5000)}, 1.3),
        ("BRCA, 30 strata", tumours, BRCA_COUNT, {"strata": strata(tumours, 30)}, 1.3),
        ("Retail, 50 known", retail, RETAIL_COUNT, {"known": known[:50]}, 2),
        ("BRCA, panels", tumours, BRCA_COUNT, {"missing": panels(tumours)}, 2),
    ]
    for title, data, count, keys, target in cases:
        both = prepared(data, count, **keys), prepared(data, count)
        drawn = best_seconds(*(partial(draw, each) for each in both))
        whole = best_seconds(*(partial(each.sample, range(1, 2)) for each in both))
        times = [text for a, b in (drawn, whole) for text in (duration(a), f"{a / b:.2f}")]
        print_row([title, both[0].null_samples[0].null.rounds, *times, target])


def fit():
    import bicm

    def with_bicm():
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            for stratum in range(SUBTYPES):
                part = data.matrix[levels == stratum]
                graph = bicm.BipartiteGraph(degree_sequences=(part.sum(axis=1), part.sum(axis=0)))
                graph.solve_tool(light_mode=True)

    data = brca()
    levels = strata(data, SUBTYPES)
    own, other = best_seconds(lambda: nullsig.fit(data, strata=levels), with_bicm)
    print(f"BRCA in {SUBTYPES} strata: {duration(own)}, and bicm {other / own:.1f} times that")


@numba.njit
def switch(table, rows, columns, n_tries):
    """BiRewire's method, compiled: swap two random ones of a dense table if both targets are 0."""
    for _ in range(n_tries):
        a, b = np.random.randint(len(rows)), np.random.randint(len(rows))  # noqa: NPY002
        if table[rows[a], columns[b]] == 0 and table[rows[b], columns[a]] == 0:
            table[rows[a], columns[a]] = table[rows[b], columns[b]] = 0
            columns[a], columns[b] = columns[b], columns[a]
            table[rows[a], columns[a]] = table[rows[b], columns[b]] = 1


def missing():
    def with_switches():
        table = start.copy()
        switch(table, *np.divmod(np.flatnonzero(table == 1), table.shape[1]), n_tries)

    mask = panels(brca())
    analysis = prepared(brca(), BRCA_COUNT, missing=mask)
    start = np.where(mask, -1, analysis.data.matrix.toarray()).astype(np.int16)
    ones, empty = analysis.data.nonzeros, 1 - analysis.data.nonzeros / start.size
    # The bound of Gobbi et al. (2014), at BiRewire's default accuracy.
    n_tries = math.ceil(ones / (2 * empty) * math.log(empty * ones / 5e-5))
    own, other = best_seconds(partial(draw, analysis), with_switches)
    print(f"BRCA in panels: {duration(own)}, and compiled switches {other / own:.1f} times that")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["samples", "fit", "missing"]:
        globals()[part]()
