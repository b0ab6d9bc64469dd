"""What naming the patterns adds to a run: `python benchmarks/pattern_tables.py`."""

from harness import baskets, best_seconds, duration, print_row  # isort: skip

import tempfile
from pathlib import Path

from nullsig.analysis.steps import Analysis
from nullsig.config.options import AnalysisOptions
from nullsig.io.write_tables import write_frames
from nullsig.patterns.itemsets import RankedItemsets


def compare(file, min_count, write):
    data = baskets(file)
    (samples,) = Analysis(data, AnalysisOptions(min_count=min_count, nulls=["swap"])).null_samples
    plain, scored = best_seconds(
        lambda: samples.variant.measure(samples.null.draw(0), file), lambda: samples.draw(range(1))
    )
    job = f"swap sample with scores and pairs, {data.name}"
    print_row([job, duration(scored), duration(plain), f"{scored / plain:.2f}", 1.5])
    itemsets = samples.others[-1]
    best = samples.draw(range(1))[samples.key_of(itemsets)].values

    def score_and_write():
        found = itemsets.miner.collect(data.cells)
        ranked = RankedItemsets(found, itemsets.scorer, best, data.column_labels)
        with tempfile.TemporaryDirectory() as folder:
            write_frames(Path(folder, "itemsets.tsv"), ranked.tables())

    if write:
        (seconds,) = best_seconds(score_and_write, repeats=3)
        job = f"mine, score and write all itemsets, {data.name}"
        print_row([job, duration(seconds), duration(plain), f"{seconds / plain:.1f}", 30])


if __name__ == "__main__":
    print_row(["job", "time", "a plain swap sample", "ratio", "at most"], header=True)
    compare("retail.dat", 8, write=True)
    compare("jmlr.dat", 5, write=False)
