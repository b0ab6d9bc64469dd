"""`associations.tsv`: the statements that the user tests, and a description of every pair."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc, kl_div

from nullsig._text import shortened
from nullsig.associations import DIRECT, REMOVED, REVERSED, UNCLEAR, UNESTIMABLE, UNEVEN
from nullsig.associations.effects import (
    LEAST_EXPECTED,
    common_statistic,
    compared_levels,
    mantel_haenszel,
    woolf_test,
)
from nullsig.associations.exact import QuasiIndependence, exact_test
from nullsig.associations.strata import Statement, StratifiedTable
from nullsig.config.options import AnalysisOptions
from nullsig.data.frequencies import Frequencies
from nullsig.models.loglinear.structure import Graph
from nullsig.statistics.accumulator import Findings

COLUMNS = [
    *("a", "b", "given", "crude_odds_ratio", "odds_ratio", "low", "high", "p_value", "exact"),
    *("kind", "p_adjusted", "a_level", "b_level", "crude_strength", "strength", "crude_p"),
    *("p_homogeneity", "records", "finding"),
]
TEST, DESCRIPTION = "test", "description"
LINES_SHOWN, PAIRS_IN_HEADLINE, MOSAICS, LEVELS_DRAWN = 200, 3, 2, 12
MOST_LEFT = 0.75
Line = dict[str, Any]


def association_findings(
    table: Frequencies, tests: Sequence[Statement], graph: Graph, options: AnalysisOptions
) -> Findings:
    """Each pair is described given the neighbours of both in `graph`."""
    table = table.without_unused_levels()
    tested = [_line(table, statement, options, is_test=True) for statement in tests]
    described = [_line(table, each, options, is_test=False) for each in _pairs(table, graph)]
    for family in (tested, described):
        for line in family:
            a, b, _ = line["statement"]
            line["p_adjusted"] = min(len(family) * line["p_value"], 1.0)
            line["is_uneven"] = len(family) * line["p_homogeneity"] <= options.alpha
            line["finding"] = _finding(line, options.alpha, len(family), b[0] in graph[a[0]])
    described.sort(key=_rank)
    direct = [line for line in described if line["finding"] in (DIRECT, REVERSED)]
    asked = [(set(a + b), given) for a, b, given in (line["statement"] for line in tested)]
    untested = [
        line
        for line in described
        if ({*line["statement"].a, *line["statement"].b}, line["statement"].given) not in asked
    ]
    drawn = {line["statement"]: line for line in [*direct, *tested, *described]}
    excerpt = {
        "tests": list(map(_for_report, tested)),
        "pairs": list(map(_for_report, untested[:LINES_SHOWN])),
        "n_pairs": len(described),
        "n_direct": sum(line["finding"] in (DIRECT, REVERSED) for line in untested),
        "leading": [[line["a"], line["b"]] for line in direct[:PAIRS_IN_HEADLINE]],
        "mosaics": [_mosaic(table, line) for line in [*drawn.values()][:MOSAICS]],
    }
    frame = pd.DataFrame([*tested, *described], columns=COLUMNS)
    return Findings({"associations": lambda: [frame]}, excerpt)


def _pairs(table: Frequencies, graph: Graph) -> Iterator[Statement]:
    """What goes with the strata is granted, and so no finding."""
    varied = [
        at for at, size in enumerate(table.sizes) if size > 1 and table.names[at] != table.strata
    ]
    for a, b in combinations(varied, 2):
        yield Statement((a,), (b,), tuple(sorted((graph[a] | graph[b]) - {a, b})))


def _line(
    table: Frequencies, statement: Statement, options: AnalysisOptions, *, is_test: bool
) -> Line:
    statement, names = statement.within(table), table.names
    adjusted = StratifiedTable(table, statement)
    crude = StratifiedTable(table, statement._replace(given=())) if statement.given else adjusted
    line: Line = dict.fromkeys(COLUMNS, math.nan) | {
        "statement": statement,
        "a": " + ".join(names[at] for at in statement.a),
        "b": " + ".join(names[at] for at in statement.b),
        "given": [names[at] for at in statement.given],
        "exact": is_test,
        "kind": TEST if is_test else DESCRIPTION,
        "a_level": None,
        "b_level": None,
    }
    line["strength"], line["highest_strength"], line["p_value"] = _strength(adjusted)
    line["crude_strength"], _, line["crude_p"] = _strength(crude)
    line["records"], line["common_p"] = int(adjusted.sizes.sum()), line["p_value"]
    line["share"] = line["records"] / adjusted.n_records
    if is_test:
        line["p_value"] = exact_test(adjusted, options.samples, options.seed).p_value
    sides = [table.variables[at] for at in statement.a + statement.b]
    if [len(each.levels) for each in sides] == [2, 2] and len(crude.sizes):
        line |= _odds_ratios(adjusted, crude)
    return line


def _strength(table: StratifiedTable) -> tuple[float, float, float]:
    """Cramér's V of the common association, a rough upper limit to it, and its p-value."""
    if not len(table.sizes):
        return math.nan, math.nan, math.nan
    if table.table.impossible is None:
        pooled: Any = table
        statistic, df = common_statistic(table)
    else:
        pooled = quasi = QuasiIndependence(table.table, table.statement)
        free = (quasi.expected > 0).astype(int)
        df = min(free.sum() - free.any(0).sum() - free.any(1).sum() + 1, quasi.model.df)
        statistic = quasi.pearson(quasi.records)
    if df < 1:
        return math.nan, math.nan, math.nan
    p_value = chdtrc(df, statistic * _damping(pooled.observed, pooled.expected))
    levels = min(np.count_nonzero(table.observed.any(axis=axis)) for axis in (0, 1))
    most = math.sqrt(table.sizes.sum() * (levels - 1))
    excess = math.sqrt(max(statistic - df, 0))  # chance alone makes a χ² of df
    return min(excess / most, 1), (excess + 2 * df**0.25) / most, float(p_value)


def _damping(observed: NDArray, expected: NDArray) -> float:
    """One record in a rare cell makes a huge χ². The deviance is not misled so."""
    observed, expected = observed[expected > 0], expected[expected > 0]
    pearson = np.sum((observed - expected) ** 2 / expected)
    if expected.min() >= LEAST_EXPECTED or not pearson:
        return 1.0
    return float(np.clip(2 * kl_div(observed, expected).sum() / pearson, 0, 1))


def _odds_ratios(adjusted: StratifiedTable, crude: StratifiedTable) -> Line:
    table, ((a,), (b,), given) = adjusted.table, adjusted.statement
    first, second = compared_levels(table.variables[a], table.variables[b])
    of_a, of_b = table.variables[a].levels, table.variables[b].levels
    line: Line = {"a_level": of_a[first], "b_level": of_b[second], "b_reference": of_b[1 - second]}
    line["crude_odds_ratio"] = mantel_haenszel(crude).estimate
    if len(adjusted.sizes):
        line["odds_ratio"], line["low"], line["high"], _ = mantel_haenszel(adjusted)
    if len(adjusted.sizes) and (uneven := woolf_test(adjusted)):
        levels = table.levels[:, adjusted.lines[np.argmax(adjusted.strata == uneven.stratum)]]
        where = [f"{table.names[at]} = {table.variables[at].levels[levels[at]]}" for at in given]
        line |= {"p_homogeneity": uneven.p_value, "most_unlike": [where, uneven.odds_ratio]}
    return line


def _finding(line: Line, alpha: float, n_lines: int, is_edge: bool) -> str:
    is_crude = n_lines * line["crude_p"] <= alpha
    if math.isnan(line["strength"]):
        return UNESTIMABLE
    if line["p_adjusted"] <= alpha:
        is_opposed = (line["crude_odds_ratio"] > 1 > line["high"]) or (
            line["crude_odds_ratio"] < 1 < line["low"]
        )
        return REVERSED if is_crude and is_opposed else DIRECT
    if is_edge and line["kind"] == DESCRIPTION and line["given"]:
        return UNEVEN if line["is_uneven"] else UNCLEAR
    # Losing significance is not enough: adjusting also costs precision.
    excludes_crude = not line["low"] <= line["crude_odds_ratio"] <= line["high"]
    if (
        is_crude
        and excludes_crude
        and line["highest_strength"] < line["crude_strength"] * MOST_LEFT
    ):
        return REMOVED
    return UNEVEN if line["is_uneven"] else UNCLEAR if is_crude else ""


def _rank(line: Line) -> tuple[int, float]:
    order = {REVERSED: 0, DIRECT: 0, UNEVEN: 1, REMOVED: 2, UNCLEAR: 3}.get(line["finding"], 4)
    evidence = line["crude_strength"] if order else line["strength"] * math.sqrt(line["share"])
    return order, -np.nan_to_num(evidence)


def _for_report(line: Line) -> Line:
    return {key: value for key, value in line.items() if key != "statement"}


def _mosaic(table: Frequencies, line: Line) -> dict[str, Any]:
    """The first variables of both sides, in their commonest levels."""
    a, b, given = line["statement"]
    statement = Statement(a[:1], b[:1], given)
    own = StratifiedTable(table, statement)
    shape = table.sizes[a[0]], table.sizes[b[0]]
    counts, residuals = np.zeros((2, *shape))
    np.add.at(counts, (table.levels[a[0]], table.levels[b[0]]), table.counts)
    if len(own.sizes):
        pooled = own if table.impossible is None else QuasiIndependence(table, statement)
        excess, spread = pooled.observed - pooled.expected, np.maximum(pooled.expected, 1e-9)
        residuals[: len(excess), : excess.shape[1]] = excess / np.sqrt(spread)
    rows, columns = (
        np.sort(np.argsort(-counts.sum(axis), kind="stable")[:LEVELS_DRAWN]) for axis in (1, 0)
    )
    return {
        "names": [table.names[a[0]], table.names[b[0]]],
        "given": line["given"],
        "rows": [shortened(table.variables[a[0]].levels[at], 22) for at in rows],
        "columns": [shortened(table.variables[b[0]].levels[at], 22) for at in columns],
        "counts": counts[np.ix_(rows, columns)].tolist(),
        "residuals": residuals[np.ix_(rows, columns)].tolist(),
    }
