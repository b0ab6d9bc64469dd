"""How often each test rejects: on data from its null, and with a pattern planted."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.random import Generator

from nullsig.analysis.api import find_patterns, run_analysis, significance
from nullsig.analysis.steps import Analysis
from nullsig.associations.api import independence_test, odds_ratio
from nullsig.config.options import AnalysisOptions
from nullsig.config.run import CalibrationOptions
from nullsig.data.cells import Kind
from nullsig.data.dataset import Dataset
from nullsig.experiments.rates import ALPHA, STRENGTHS, Rates
from nullsig.experiments.synthetic import (
    SPECIES_TABLE,
    draw_constrained,
    draw_in_any_order,
    draw_large,
    draw_matrix,
    draw_records,
    draw_single_counts,
    draw_small_strata,
    draw_sparse_counts,
    draw_with_zeros,
)
from nullsig.io.memory import as_dataset, as_datasets, as_records
from nullsig.models.loglinear.model import fit_loglinear
from nullsig.registry import ITEMSETS

MIN_COUNT = 5
RECORD_TERMS = {
    "independent": [],
    "chain": ["ab", "bc", "cd"],
    "cycle": ["ab", "bc", "cd", "da"],
}


class Outcome(NamedTuple):
    null: str
    measured: str
    exact: bool
    p: float
    """The smallest adjusted p-value: the test rejects if any of its lines does."""


Tests = Callable[[Dataset, dict[str, int]], Iterator[Outcome]]


class Case(NamedTuple):
    title: str
    draw: Callable[[Generator, float], Dataset]
    tests: Tests


def calibrate(name: str, options: CalibrationOptions, seed: int) -> list[Rates]:
    """A line for each test of the case. Trial i is the same whatever the number of trials."""
    case, rejections = _case(name), []
    for strength in (1, *STRENGTHS):
        trials, counts = options.trials if strength == 1 else options.power_trials, Counter[Any]()
        for trial in range(trials):
            rng = np.random.default_rng([seed, zlib.crc32(name.encode()), strength, trial])
            keys = {"samples": options.samples, "seed": int(rng.integers(2**62))}
            for outcome in case.tests(case.draw(rng, strength), keys):
                counts[outcome[:-1]] += int(outcome.p <= ALPHA)
        rejections.append(counts)
    rates = []
    for test, false_positives in rejections[0].items():
        null, measured, exact = test
        power = [counts[test] / options.power_trials for counts in rejections[1:]]
        rates.append(
            Rates(case.title, null, measured, exact, options.trials, false_positives, power)
        )
    return rates


def _case(name: str) -> Case:
    first, *others = name.split("_")
    if first in ("strata", "missing", "known"):
        return _constrained_case(first, others[0])
    if first == "fill":
        return _fill_case(*others)
    if first in ("within", "over"):
        return _permuted_case(first, others[0])
    if name == "records_zeros":
        return Case(
            "categorical records, with structural zeros",
            _with_zeros,
            partial(_test_records, "a*b + b*c + c*d"),
        )
    if name == "records_statement":
        return Case("categorical records, in many small strata", _small_strata, _test_statement)
    if first == "records":
        terms = RECORD_TERMS[others[0]]
        formula = " + ".join(map("*".join, terms)) or "independence"
        return Case(
            f"categorical records, {others[0]}",
            lambda rng, strength: as_dataset(draw_records(terms, rng, strength)),
            partial(_test_records, formula),
        )
    if first == "poisson":
        return Case(
            "table of Poisson counts",
            lambda rng, strength: as_dataset(draw_single_counts(rng, strength), "integer"),
            _test_single_counts,
        )
    special = {"sparse": ("integer", draw_sparse_counts), "large": ("binary", draw_large)}
    domain, draw = special.get(first, (first, draw_matrix))
    kind = Kind(domain, None if others[0] == "table" else others[0], "loops" in others)
    loops = kind.self_loops if kind.network else None
    return Case(
        f"{first} {kind}" if first in special else str(kind),
        lambda rng, strength: as_dataset(draw(kind, rng, strength), domain, kind.network, loops),
        _test_matrix,
    )


def _constrained_case(key: str, form: str) -> Case:
    if form == "records":
        return Case(
            "categorical records, with strata",
            lambda rng, strength: _with(
                draw_records(["ad", "bd", "cd"], rng, strength), strata="d"
            ),
            partial(_test_records, "independence"),
        )
    domain = {"integer": "integer", "poisson": "integer", "real": "real"}.get(form, "binary")
    kind, is_poisson = Kind(domain, form if "directed" in form else None), form == "poisson"

    def draw(rng: Generator, strength: float) -> Dataset:
        plain = draw_single_counts if is_poisson else partial(draw_matrix, kind)
        cells, value = draw_constrained(key, kind, partial(plain, rng, strength), rng)
        return _with(cells, domain=domain, network=kind.network, **{key: value})

    granted = {"strata": "strata", "missing": "missing cells", "known": "a known pattern"}[key]
    title = f"{'table of Poisson counts' if is_poisson else kind}, with {granted}"
    return Case(title, draw, _test_single_counts if is_poisson else _test_swaps)


def _fill_case(domain: str, form: str, loops: str = "") -> Case:
    kind = Kind(domain, form if "directed" in form else None, bool(loops))
    granted = {"strata": " and strata", "missing": " and missing cells"}.get(form, "")

    def draw(rng: Generator, strength: float) -> Dataset:
        plain = partial(draw_with_zeros, kind, rng, strength)
        if granted:
            cells, value = draw_constrained(form, kind, plain, rng, SPECIES_TABLE)
            return _with(cells, domain=domain, **{form: value})
        return as_dataset(plain(), domain, kind.network, kind.self_loops or None)

    statistic = "weighted_clustering, modularity" if kind.network else "covariation"
    return Case(
        f"{kind}, with zeros{granted}", draw, partial(_test_weights, "swap_fill", statistic)
    )


def _permuted_case(how: str, form: str) -> Case:
    null = "over_links" if how == "over" else "within_rows" if form == "rows" else "within_columns"
    kind = Kind("signed" if form == "signed" else "real", form if "directed" in form else None)
    return Case(
        f"{kind}, with a long tail",
        lambda rng, strength: as_dataset(draw_in_any_order(null, kind, rng, strength), *kind[:2]),
        partial(_test_weights, null, "modularity" if how == "over" else "covariation"),
    )


def _with_zeros(rng: Generator, strength: float) -> Dataset:
    """Records that are kept unless they fall in an impossible cell."""
    table = (
        draw_records(RECORD_TERMS["chain"], rng, strength)
        .groupby(list("abcd"), observed=False)
        .size()
    )
    table = table.reset_index(name="Freq")
    codes = table[list("abcd")].astype(int)
    return as_records(table, missing=((codes.a + codes.b + codes.d) % 4 == 0).to_numpy())


def _small_strata(rng: Generator, strength: float) -> Dataset:
    return as_records(draw_small_strata(rng, strength))


def _test_statement(data: Dataset, keys: dict[str, Any]) -> Iterator[Outcome]:
    test = independence_test(data, "a", "b", "stratum", **keys)
    yield Outcome("a ~ b | stratum", "independence_test", True, test.p_value)
    yield Outcome(
        "a ~ b | stratum", "odds_ratio", False, odds_ratio(data, "a", "b", "stratum").p_value
    )


def _with(data: Any, **keys: Any) -> Dataset:
    return cast(Dataset, as_datasets(data, keys))


def _test_matrix(data: Dataset, keys: dict[str, int]) -> Iterator[Outcome]:
    statistics = ["chi2"] if data.kind.weighted else None if data.kind.network else [ITEMSETS]
    if data.kind == Kind():
        keys = keys | {"min_count": MIN_COUNT}
    yield from _verdicts(data, statistics, ["swap", "maxent"], keys)
    for outcome in _verdicts(data, statistics, ["swap"], keys | {"swap_rounds": 1}):
        yield outcome._replace(null="swap, one round")
    if data.kind == Kind():
        yield from _verdicts(data, ["c_score", "s2bar", "nodf"], ["swap", "maxent"], keys)
        yield from _patterns(data, "swap", keys)


def _test_swaps(data: Dataset, keys: dict[str, int]) -> Iterator[Outcome]:
    if data.kind == Kind():
        keys = keys | {"min_count": MIN_COUNT}
    if data.kind.weighted:
        yield from _test_weights("swap", "chi2", data, keys)
    else:
        yield from _verdicts(data, None if data.kind.network else [ITEMSETS], ["swap"], keys)
    if data.kind == Kind():
        yield from _patterns(data, "swap", keys)


def _test_single_counts(data: Dataset, keys: dict[str, int]) -> Iterator[Outcome]:
    return _test_weights("shuffle", "chi2", data, keys)


def _test_weights(
    null: str, statistic: str, data: Dataset, keys: dict[str, Any]
) -> Iterator[Outcome]:
    options = AnalysisOptions.parse(keys | {"nulls": [null], "statistics": statistic.split(", ")})
    result = run_analysis(Analysis(data, options, verdict=False), workers=1)
    yield Outcome(null, statistic, True, result.pvalues.p_adjusted.min())
    if result.cells is not None:
        yield Outcome(null, "any cell", True, result.cells.p_adjusted.min())
        yield Outcome(null, "any cell, by q-value", True, result.cells.q_value.min())


def _test_records(formula: str, data: Dataset, keys: dict[str, int]) -> Iterator[Outcome]:
    test = fit_loglinear(data, formula).test(keys["samples"], keys["seed"])
    yield Outcome(formula, "the model's deviance", test.exact, test.p_value)
    if test.exact:
        keys = keys | {"min_count": MIN_COUNT}
        yield from _verdicts(data, None, [formula], keys)
        yield from _patterns(data, formula, keys)


def _verdicts(
    data: Dataset, statistics: list[str] | None, nulls: list[str], keys: dict[str, Any]
) -> Iterator[Outcome]:
    found = significance(data, statistics, nulls, comparison_samples=keys["samples"], **keys)
    for null, rows in found.groupby("null", sort=False):
        measured = ", ".join(rows.statistic.unique())
        yield Outcome(null, measured, bool(rows.exact.all()), rows.p_adjusted.min())


def _patterns(data: Dataset, null: str, keys: dict[str, Any]) -> Iterator[Outcome]:
    found = find_patterns(data, null=null, **keys)
    yield Outcome(null, "any itemset", True, found.itemsets.p_adjusted.min())
    yield Outcome(null, "any pair", True, found.pairs.p_adjusted.min())
    yield Outcome(null, "any pair, by q-value", True, found.pairs.q_value.min())
    yield Outcome(null, "any rule", True, min(found.rules.p_adjusted, default=1))
    if found.sets is not None:
        yield Outcome(null, "any set", True, min(found.sets.p_adjusted, default=1))
        yield Outcome(null, "any set, by q-value", True, min(found.sets.q_value, default=1))
