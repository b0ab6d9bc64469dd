"""What `wide.py` times: each feature's input, its config keys, and the same job in the library."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import wide_inputs as inputs
from scipy import sparse

import nullsig

SAMPLES = 39  # the fewest that can reach the default alpha
OWN_FILE = "mine.py"
OWN_SOURCE = """
def overlap(matrix):
    lengths = matrix.sum(axis=1)
    return {"longest": lengths.max(), "first_two": matrix[:, [0]].multiply(matrix[:, [1]]).sum()}
"""


def significance(data, keys):
    nullsig.significance(data, null=None, samples=SAMPLES, **keys)


def analysis(data, keys):
    nullsig.analyse(data, samples=SAMPLES, **keys)


def patterns(data, keys):
    nullsig.find_patterns(data, samples=SAMPLES, **keys)
    nullsig.significance(data, null="maxent", samples=SAMPLES, **keys)


def models(data, keys):
    for formula in keys["models"]:
        nullsig.fit_loglinear(data, formula).test(SAMPLES)
    nullsig.select_loglinear(data, keys["select"])
    nullsig.find_patterns(data, samples=SAMPLES)
    nullsig.significance(data, "deviance", samples=SAMPLES)


def saved_samples(data, keys):
    significance(data, {"statistics": keys["statistics"]})
    model, rng, n_saved = nullsig.fit(data), np.random.default_rng(1), keys["save_samples"]
    for sample in nullsig.swap_samples(data, n_saved):
        sparse.save_npz("swap.npz", sample, compressed=False)
        sparse.save_npz("maxent.npz", model.sample(rng), compressed=False)


class Feature(NamedTuple):
    write: Callable[[Path, int], None]
    large: int
    """About how many non-zero cells the large input has."""
    reading: dict
    keys: dict
    library: Callable[[nullsig.Dataset, dict], object]
    in_pipeline: bool = True


BASKETS, MATRIX, RECORDS = ({"format": name} for name in ("baskets", "matrix", "categorical"))
LONG = {"row_column": "order", "item_column": "product"}
UNDIRECTED, DIRECTED = (
    {"format": "edges", "network": direction} for direction in ("undirected", "directed")
)
SHAPE = ["triangles", "clustering", "assortativity", "triads"]
MODELS = {"models": ["A*B*C + C*D", "A*B + B*C + A*C"], "select": "bic"}


def measuring(*statistics):
    return {"statistics": list(statistics)}


PIPELINE = {
    "baskets": Feature(inputs.baskets, 10_000, BASKETS, {}, patterns),
    "species": Feature(
        inputs.species, 10_000, MATRIX, measuring("c_score", "s2bar", "nodf"), significance
    ),
    "counts": Feature(inputs.counts, 1500, MATRIX, {}, significance),
    "reals": Feature(inputs.reals, 2000, MATRIX, {}, significance),
    "undirected": Feature(inputs.network, 5000, UNDIRECTED, measuring(*SHAPE), significance),
    "directed": Feature(
        inputs.network, 5000, DIRECTED, measuring(*SHAPE, "reciprocity"), significance
    ),
    "weighted": Feature(
        inputs.weighted_network, 600, UNDIRECTED, measuring("chi2", "triangles"), significance
    ),
    "records": Feature(inputs.records, 10_000, RECORDS, MODELS, models),
    "granted": Feature(
        inputs.panels, 10_000, MATRIX | {"strata": "region", "missing": "NA"}, {}, analysis
    ),
    "by": Feature(inputs.panels, 10_000, MATRIX | {"by": "region", "missing": "NA"}, {}, analysis),
    "known": Feature(
        inputs.baskets_with_a_known_pair, 10_000, BASKETS | {"known": "tea,jam"}, {}, analysis
    ),
    "webs": Feature(inputs.counts, 1500, MATRIX, measuring("wnodf", "h2", "modularity"), analysis),
    "backbone": Feature(inputs.weighted_network, 600, UNDIRECTED, {"control": "fdr"}, analysis),
    "signed": Feature(inputs.residuals, 2000, MATRIX | {"domain": "signed"}, {}, analysis),
    "associations": Feature(
        inputs.records, 10_000, RECORDS, {"tests": ["A ~ E | C + D"]}, analysis
    ),
    "text": Feature(inputs.documents, 8000, {"text_column": "abstract"}, {}, patterns),
    "long": Feature(inputs.long_table, 10_000, LONG, {"min_support": 0.002}, patterns),
    "own": Feature(inputs.baskets, 10_000, BASKETS, measuring(f"{OWN_FILE}:overlap"), significance),
    "saved": Feature(
        inputs.baskets, 10_000, BASKETS, measuring("nodf") | {"save_samples": 5}, saved_samples
    ),
}


def commonest(data):
    return [data.column_labels[place] for place in np.argsort(data.matrix.sum(axis=0))[-3:]]


def use_model(data):
    nullsig.fit(data).save("model.npz")
    model = nullsig.load_model("model.npz")
    model.log_probability(model.sample(np.random.default_rng(1)))
    model.mean(*data.matrix.nonzero())


def fit_margins(data):
    sums = (data.matrix.sum(axis=side) for side in (1, 0))
    nullsig.fit_margins(*sums, domain="integer", network="directed")


def call(function, write=inputs.baskets, reading=BASKETS):
    """A call on data that has been read. Reading is not timed."""
    return Feature(write, 100_000, reading, {}, lambda data, _: function(data), in_pipeline=False)


LIBRARY_ONLY = {
    "count_closed": call(lambda data: nullsig.count_closed(data, min_count=5)),
    "closed_itemsets": call(lambda data: nullsig.closed_itemsets(data, min_count=10)),
    "score_itemset": call(lambda data: nullsig.score_itemset(data, commonest(data))),
    "score_tile": call(lambda data: nullsig.score_tile(data, commonest(data)[1:])),
    "swap_samples": call(lambda data: list(nullsig.swap_samples(data, 1))),
    "load_model": call(use_model),
    "fit_margins": call(fit_margins, inputs.weighted_network, DIRECTED),
    "fit_degrees": call(
        lambda data: nullsig.fit_degrees(data.matrix.sum(axis=1)), inputs.network, UNDIRECTED
    ),
    "independence_test": call(
        lambda data: nullsig.independence_test(data, "A", "E", ["C", "D"], samples=SAMPLES),
        inputs.records,
        RECORDS,
    ),
}
FEATURES = PIPELINE | LIBRARY_ONLY
