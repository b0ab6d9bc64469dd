"""Counting closed itemsets beside pyfim: `python benchmarks/count_closed.py`."""

from harness import as_lists, baskets, best_seconds, duration, print_row  # isort: skip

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
REPEATS = 3


def sparse_baskets(n_rows=100_000, length=10, n_items=1000):
    rng = np.random.default_rng(1)
    items = np.concatenate([rng.choice(n_items, length, replace=False) for _ in range(n_rows)])
    indptr = np.arange(n_rows + 1) * length
    return as_dataset(sparse.csr_array((np.ones_like(items), items, indptr)))


def jobs():
    for file, min_count in FILES.items():
        yield file, baskets(file), min_count
    yield "sparse baskets", sparse_baskets(), 10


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


def main():
    print_row(["data", "min_count", "table", "itemsets", "nullsig", "pyfim", "ratio"], header=True)
    on_data, on_samples = [], []
    for name, data, min_count in jobs():
        samples = {
            "swap": next(iter(nullsig.swap_samples(data, 1, seed=1))),
            "maxent": nullsig.fit(data).sample(np.random.default_rng(1)),
        }
        on_data.append(compare(name, "itself", data.matrix, min_count))
        on_samples += [compare(name, null, sample, min_count) for null, sample in samples.items()]
    print(f"\nNull samples: geometric mean {geometric_mean(on_samples):.1f} (target 4)", end=", ")
    print(f"least {min(on_samples):.1f} (target 2). The data: least {min(on_data):.1f} (target 1).")


if __name__ == "__main__":
    main()
