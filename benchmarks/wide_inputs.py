"""Seeded inputs for `wide.py`, of kinds that no kernel was tuned on.

Each function writes a file of about `size` non-zero cells. Rows and columns both grow with it, and
their totals are log-normal, so the hubs grow too.
"""

import numpy as np
import pandas as pd
from scipy import sparse

SEED = 2718
N_THEMES = 12
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


def themed_cells(rng, size, n_rows, n_columns, spread=(0.7, 1.5)):
    """Draw cells in proportion to their lines' weights. A third keep to their row's theme."""
    rows, columns = (
        rng.choice(n_lines, size, p=(weights := rng.lognormal(0, sigma, n_lines)) / weights.sum())
        for n_lines, sigma in zip((n_rows, n_columns), spread, strict=True)
    )
    in_theme = np.minimum(columns // N_THEMES * N_THEMES + rows % N_THEMES, n_columns - 1)
    return rows, np.where(rng.random(size) < 1 / 3, in_theme, columns)


def shopping(size):
    """Baskets of nine items on average, of which some come in kits of four."""
    rng, n_rows, n_items = np.random.default_rng(SEED), size // 9, round(3 * size**0.5)
    rows, items = themed_cells(rng, size, n_rows, n_items)
    buyers = rng.choice(n_rows, n_rows // 10)
    kits = rng.integers(n_items, size=(n_items // 20, 4))
    rows = np.concatenate([rows, buyers.repeat(4)])
    items = np.concatenate([items, rng.choice(kits, len(buyers)).ravel()])
    return sparse.csr_array((np.ones(len(rows), bool), (rows, items)))


def baskets(path, size):
    write_rows(path, shopping(size), lambda item: f"sku{item}", ",")


def baskets_with_a_known_pair(path, size):
    baskets(path, size)
    lines = path.read_text().splitlines()
    extras = np.random.default_rng(SEED).choice(["tea,jam,", "tea,", "jam,", *[""] * 7], len(lines))
    path.write_text(
        "".join(f"{extra}{line}\n" for extra, line in zip(extras, lines, strict=True) if line)
    )


def long_table(path, size):
    rows, items = shopping(size).nonzero()
    lines = pd.DataFrame({"order": rows, "product": items}).sample(frac=1, random_state=SEED)
    ("id" + lines.astype(str)).to_csv(path, index=False)


def documents(path, size):
    """A table with a document of 40 invented words on each line."""
    rng, n_rows = np.random.default_rng(SEED), size // 40
    rows, words = themed_cells(rng, size, n_rows, round(30 * size**0.5), spread=(0.3, 1.3))
    stems = ["".join(parts) for parts in rng.choice(SYLLABLES, (words.max() + 1, 3))]
    spelt = np.array(stems, object)[words] + rng.choice(np.array(["", "s", "ing"], object), size)
    pd.Series(spelt, name="abstract").groupby(rows).agg(" ".join).to_csv(path, index_label="id")


def species(path, size):
    """Sites along a gradient, and ten times as many species, each with a niche on it."""
    rng, n_sites = np.random.default_rng(SEED), round((size / 1.3) ** 0.5)
    sites, niches = rng.random((n_sites, 1)), rng.random(10 * n_sites)
    widths = rng.lognormal(-2.5, 0.8, len(niches))
    chances = 0.8 * np.exp(-(((sites - niches) / widths) ** 2))
    write_matrix(path, (rng.random(chances.shape) < chances).astype(int))


def panels(path, size):
    """Species in five regions, in each of which a tenth of them were not looked for."""
    species(path, size)
    table = pd.read_csv(path, index_col=0).astype(object)
    regions = np.arange(len(table)) % 5
    is_missing = regions[:, None] == np.arange(table.shape[1]) % 10
    table.mask(is_missing, "NA").copy().assign(region=[f"r{each}" for each in regions]).to_csv(path)


def residuals(path, size):
    rng, side = np.random.default_rng(SEED), round((size / 4) ** 0.5)
    write_matrix(path, rng.standard_t(4, (4 * side, side)).round(3))


def counts(path, size):
    """Overdispersed abundances, half of them zero."""
    rng, side = np.random.default_rng(SEED), round(size**0.5)
    means = np.outer(rng.lognormal(0, 0.6, 2 * side), rng.lognormal(0, 1.2, side))
    write_matrix(path, rng.negative_binomial(2, 2 / (2 + means)))


def reals(path, size):
    rng, side = np.random.default_rng(SEED), round((size / 4) ** 0.5)
    scales = np.outer(rng.lognormal(0, 0.5, 4 * side), rng.lognormal(0, 1, side))
    write_matrix(path, (0.001 + rng.gamma(2, scales)).round(3))


def links(size):
    """Communities with hubs, where a fifth of the links are returned."""
    rng, n_nodes = np.random.default_rng(SEED), size // 6
    fame = rng.lognormal(0, 1.4, n_nodes)
    sources, targets = rng.choice(n_nodes, (2, size), p=fame / fame.sum())
    nearby = (sources + rng.integers(1, 8, size)) % n_nodes
    targets = np.where(rng.random(size) < 0.3, nearby, targets)
    sources[: size // 5], targets[: size // 5] = targets[-(size // 5) :], sources[-(size // 5) :]
    table = pd.DataFrame({"source": sources, "target": targets})
    return table[sources != targets].drop_duplicates()


def network(path, size):
    links(size).to_csv(path, index=False)


def weighted_network(path, size):
    table = pd.DataFrame(np.sort(links(size)), columns=["source", "target"]).drop_duplicates()
    weights = np.random.default_rng(SEED).geometric(0.3, len(table))
    table.assign(weight=weights).to_csv(path, index=False)


def records(path, size):
    """Ten answers, of which each copies one of the two before it a third of the time."""
    rng, n_records = np.random.default_rng(SEED), size // 10
    answers = rng.geometric(0.5, (n_records, 10))
    for place in range(2, 10):
        copying = np.flatnonzero(rng.random(n_records) < 1 / 3)
        answers[copying, place] = answers[copying, place - rng.integers(1, 3, len(copying))]
    levels = np.array(["never", "seldom", "often"])[answers % 3]
    pd.DataFrame(levels, columns=list("ABCDEFGHIJ")).to_csv(path, index=False)


def write_rows(path, matrix, spell, separator):
    rows = np.split(matrix.indices, matrix.indptr[1:-1])
    path.write_text("".join(separator.join(map(spell, row.tolist())) + "\n" for row in rows))


def write_matrix(path, values):
    table = pd.DataFrame(values).add_prefix("taxon").add_prefix("site", axis=0)
    table.to_csv(path, index_label="site")
