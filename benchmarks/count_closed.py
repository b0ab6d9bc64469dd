"""Counting closed itemsets beside pyfim: `python benchmarks/count_closed.py`."""

from harness import as_lists, baskets, best_seconds, data_folder, duration, print_row  # isort: skip

from functools import partial
from statistics import geometric_mean

import fim
import numpy as np
from scipy import sparse

import nullsig
from nullsig.config.budget import Budget
from nullsig.io.memory import as_dataset
from nullsig.mining.miners import MINERS

FILES = {
    "mushroom.dat": 812,
    "retail.dat": 8,
    "chess.dat": 1600,
    "BMS1.txt": 36,
    "jmlr.dat": 5,
    "connect.dat.gz": 50_000,
}
INVOICES = {"row_column": "InvoiceNo", "item_column": "StockCode", "where": "Quantity > 0"}
OTHER_FILES = {
    "online-retail-year.csv.gz": (INVOICES, 150),
    "Inspec.zip": ({}, 5),
    "AML.m2": ({}, 2),
    "tcga_laml.maf.gz": ({}, 1),
    "email-Eu-core.txt": ({"network": "directed"}, 8),
}
REPEATS = 3


def sparse_baskets(n_rows=100_000, length=10, n_items=1000):
    rng = np.random.default_rng(1)
    items = np.concatenate([rng.choice(n_items, length, replace=False) for _ in range(n_rows)])
    indptr = np.arange(n_rows + 1) * length
    return as_dataset(sparse.csr_array((np.ones_like(items), items, indptr)))


def zipf_baskets(n_rows, n_items, mean_length, exponent):
    """As in a click stream, most rows are short and a few items are in many."""
    rng = np.random.default_rng(1)
    lengths, weights = (
        rng.geometric(1 / mean_length, n_rows),
        (np.arange(n_items) + 5.0) ** -exponent,
    )
    items = rng.choice(n_items, lengths.sum(), p=weights / weights.sum())
    cells = np.ones(len(items)), (np.repeat(np.arange(n_rows), lengths), items)
    return as_dataset(sparse.csr_array(cells) > 0)


def tuned_on():
    for file, min_count in FILES.items():
        yield file, baskets(file), min_count
    yield "retail.dat", baskets("retail.dat"), 5
    yield "sparse baskets", sparse_baskets(), 10
    yield "300,000 visits", zipf_baskets(300_000, 20_000, 6, 1), 30
    yield "100,000 visits", zipf_baskets(100_000, 5000, 10, 0.7), 10


def not_tuned_on():
    for file, (keys, min_count) in OTHER_FILES.items():
        data = nullsig.read(data_folder() / file, **keys)
        yield file, as_dataset(data.matrix > 0), min_count
    yield "800,000 visits", zipf_baskets(800_000, 40_000, 8, 1.2), 400
    yield "50,000 long baskets", sparse_baskets(50_000, 25, 2000), 12


def check(counts, spectrum, cells):
    """Compare by size. pyfim leaves out the set of items that are in every row."""
    theirs = np.zeros(cells.n_columns + 1, np.int64)
    for (size, _), number in spectrum.items():
        theirs[size] += number
    if n_full := np.count_nonzero(np.bincount(cells.indices) == cells.n_rows):
        theirs[n_full] += 1
    np.testing.assert_array_equal(counts, np.trim_zeros(theirs, "b"))


def compare(name, table, matrix, min_count):
    cells, rows = as_dataset(matrix).cells, as_lists(matrix)
    ours = partial(MINERS["native"].count, cells, min_count, Budget())
    peers = {
        peer.__name__: partial(peer, rows, target="c", supp=-min_count, report="#")
        for peer in (fim.eclat, fim.fpgrowth)
    }
    counts = ours()
    check(counts, peers["fpgrowth"](), cells)
    own, *others = best_seconds(ours, *peers.values(), repeats=REPEATS)
    other, peer = min(zip(others, peers, strict=True))
    times = [duration(own), f"{duration(other)} ({peer})", f"{other / own:.1f}"]
    print_row([name, min_count, table, f"{counts.sum():,}", *times])
    return other / own


def main(jobs):
    print_row(["data", "min_count", "table", "itemsets", "nullsig", "pyfim", "ratio"], header=True)
    on_data, on_samples = [], []
    for name, data, min_count in jobs:
        samples = {
            "swap": next(iter(nullsig.swap_samples(data, 1, seed=1))),
            "maxent": nullsig.fit(data).sample(np.random.default_rng(1)),
        }
        on_data.append(compare(name, "itself", data.matrix, min_count))
        on_samples += [compare(name, null, sample, min_count) for null, sample in samples.items()]
    print(f"\nNull samples: geometric mean {geometric_mean(on_samples):.1f}", end=", ")
    print(f"least {min(on_samples):.1f}. The data: least {min(on_data):.1f}.\n")


if __name__ == "__main__":
    main(tuned_on())
    main(not_tuned_on())
