"""Ten million baskets, and ten million edges, to a report: `ten_million.py [baskets] [edges]`."""

from harness import duration, print_row, run_measured  # isort: skip

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

SIZE, PIECE, SAMPLES = 10_000_000, 500_000, 3


def zipf(rng, n_kinds, size, exponent):
    weights = np.arange(10.0, n_kinds + 10) ** -exponent
    return rng.choice(n_kinds, size, p=weights / weights.sum())


def baskets(rng):
    """Of 5 items on average, among 20,000."""
    ends = np.cumsum(1 + rng.poisson(4, PIECE)).tolist()
    items = zipf(rng, 20_000, ends[-1], 1).astype(str).tolist()
    return (" ".join(items[start:end]) for start, end in zip([0, *ends], ends, strict=False))


def edges(rng):
    """Among a million nodes."""
    return (f"{a} {b}" for a, b in zipf(rng, 1_000_000, (PIECE, 2), 0.6).tolist())


INPUTS = {
    "baskets": (baskets, ["--format", "baskets"]),
    "edges": (edges, ["--network", "undirected", "--domain", "binary"]),
}


def main(names):
    print_row([f"ten million, {SAMPLES} samples", "time", "peak memory"], header=True)
    for name in names or INPUTS:
        (lines, flags), rng = INPUTS[name], np.random.default_rng(1)
        with TemporaryDirectory() as folder:
            with Path(folder, "data.txt").open("w") as file:
                for _ in range(SIZE // PIECE):
                    file.write("\n".join(lines(rng)) + "\n")
            words = ["test", "data.txt", "--cores", 1, "--samples", SAMPLES, *flags]
            done = run_measured([sys.executable, "-m", "nullsig", *words], Path(folder))
        print_row([name, duration(done.seconds), f"{done.peak_mb:,.0f} MB"])


if __name__ == "__main__":
    main(sys.argv[1:])
