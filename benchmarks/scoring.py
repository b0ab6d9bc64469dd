"""What scoring adds to mining: `python benchmarks/scoring.py`."""

from harness import baskets, best_seconds, data_folder, duration, print_row  # isort: skip

from functools import partial

import numpy as np

import nullsig
from nullsig.config.budget import Budget
from nullsig.io.memory import as_dataset
from nullsig.mining.miners import MINERS
from nullsig.patterns.scores import ItemsetScorer

FILES = {
    "retail.dat": 8,
    "jmlr.dat": 5,
    "mushroom.dat": 812,
    "chess.dat": 1600,
    "BMS1.txt": 36,
    "groceries.csv": 10,
}
PAIR_ITEMS = 200
MINER = MINERS["native"]


def jobs():
    for file, min_count in FILES.items():
        yield file, baskets(file), min_count
    yield "BRCA.mut.csv.gz", nullsig.read(data_folder() / "BRCA.mut.csv.gz", transpose=True), 3


def time_sample(data, min_count, scorer):
    """Mine one swap sample without and with its best score, which is checked against all scores."""
    cells = as_dataset(next(iter(nullsig.swap_samples(data, 1, seed=1)))).cells
    job = cells, min_count, Budget()
    counts, best = MINER.count_and_best(*job, scorer)
    assert best.min() == scorer.score(MINER.collect(*job))[1].min()
    plain, scored = best_seconds(
        partial(MINER.count, *job), partial(MINER.count_and_best, *job, scorer), repeats=9
    )
    return [f"{counts.sum():,}", duration(plain), duration(scored), f"{scored / plain:.2f}"]


def time_listing(data, min_count, scorer):
    itemsets = MINER.collect(data.cells, min_count, Budget())
    (seconds,) = best_seconds(partial(scorer.score, itemsets), repeats=2)
    return f"{len(itemsets.counts):,} in {duration(seconds)}"


def time_pairs(data, scorer):
    commonest = np.argsort(-data.matrix.sum(axis=0))[:PAIR_ITEMS]
    table = data.matrix[:, commonest]
    a, b = np.triu_indices(len(commonest), 1)
    counts = (table.T @ table).toarray()[a, b]
    tails = partial(scorer.pair_tails, commonest[a], commonest[b], counts)
    return f"{len(counts):,} in {duration(*best_seconds(tails, repeats=2))}"


def main():
    on_sample = ["sample's itemsets", "count", "count and best", "ratio"]
    print_row(["data", "min_count", *on_sample, "data's scores", "pair tails"], header=True)
    for name, data, min_count in jobs():
        scorer = ItemsetScorer(nullsig.fit(data))
        listing = time_listing(data, min_count, scorer)
        sample = time_sample(data, min_count, scorer)
        print_row([name, min_count, *sample, listing, time_pairs(data, scorer)])
    print("\nThe target for the ratio is 1.5 on Retail and JMLR.")


if __name__ == "__main__":
    main()
