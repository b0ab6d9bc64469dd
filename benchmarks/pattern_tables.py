"""What naming the patterns adds to a run: `python benchmarks/pattern_tables.py`."""

from harness import baskets, best_seconds, data_folder, duration, print_row  # isort: skip

import numpy as np

import nullsig
from nullsig.analysis.steps import Analysis, in_memory
from nullsig.config.options import AnalysisOptions
from nullsig.patterns.itemsets import RankedItemsets
from nullsig.patterns.rules import rule_table
from nullsig.patterns.tiles import short_list

SAMPLES = 39


def compare(data, min_count, with_lists=False):
    keys = {"nulls": ["swap"], "statistics": ["closed_itemsets"], "samples": SAMPLES}
    analysis = Analysis(data, AnalysisOptions(min_count=min_count, **keys))
    (samples,), source = analysis.null_samples, in_memory([analysis.sample(range(SAMPLES))])
    pairs, itemsets = samples.others
    plain, scored, compared = best_seconds(
        lambda: itemsets.miner.count(samples.null.draw(0)),
        lambda: samples.draw(range(1)),
        lambda: analysis.finish(source, samples, pairs),
        repeats=3,
    )
    scored += compared / SAMPLES
    job = f"a sample with scores, pairs and sets, {data.name}"
    print_row([job, duration(scored), duration(plain), f"{scored / plain:.2f}", 1.5])
    if with_lists:
        best = np.concatenate([batch.values for batch in source(samples.key_of(itemsets))])
        found, scorer = itemsets.miner.collect(data.cells), itemsets.scorer
        ranked = RankedItemsets(found, scorer, best, data.column_labels)
        (seconds,) = best_seconds(
            lambda: (
                short_list(ranked, 0.05, scorer, data, analysis.model),
                rule_table(ranked, 0.05, data),
            ),
            repeats=2,
        )
        job = f"the short list and the rules, {data.name}"
        print_row([job, duration(seconds), duration(plain), f"{seconds / plain:.1f}", 30])


if __name__ == "__main__":
    print_row(["job", "time", "a sample, only counted", "ratio", "at most"], header=True)
    compare(baskets("retail.dat"), 8, with_lists=True)
    compare(baskets("jmlr.dat"), 5)
    compare(nullsig.read(data_folder() / "BRCA.mut.csv.gz", transpose=True), 5)
