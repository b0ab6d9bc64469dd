"""A dataset's verdict: what was found, what that was tested against, and what to bear in mind."""

import math
import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from nullsig._text import counted, listed, shortened
from nullsig.analysis.pvalues import HIGHER, LOWER, NOT_SIGNIFICANT, Row, smallest_p
from nullsig.analysis.summary import Comparison, Summary, clearest_first
from nullsig.data.dataset import CAUTION, SWAPPED
from nullsig.registry import ITEMSETS, TOTAL, draws_weights, statistic_entry
from nullsig.report.association_words import association_sentences, dependencies, model_sentences
from nullsig.report.findings import PARTS_NAMED, findings_of
from nullsig.report.wording import (
    matrix_word,
    mean_and_sd,
    number,
    p_text,
    part_title,
    row_title,
    share_interval,
    z_text,
)

CLEAR_Z = 6
FEWER = "There are fewer {}, as happens when items keep to the same partners."
SEPARATE_PARTS = (
    "No non-zero cell joins the data’s {} parts. Their exact totals keep them apart in most "
    "samples too, so that split may not have been tested. `domain: binary` tests it."
)
POOLED_GROUPS = "Rows from unlike groups can give this too. `strata` looks beyond known groups."
UNSEEN_CAUSE = "Pooled groups, repeated records or an unrecorded common cause can give this too."
OUTLIERS = "Weights with a long tail have some heavy {} even where they form no pattern."
SEVERAL_CHANCES = (
    "This is weak evidence. Itemsets, pairs and sets are tested separately, and each of them "
    "sometimes flags a pattern in random data."
)
CLEAR_SHARE_OF_ALPHA = 0.25


class Verdict(NamedTuple):
    kind: str
    """`found`, `qualified`, `explained` or `undecided`."""
    sentences: list[str]
    """The findings, the strongest first, or else the test. The first is the headline."""
    warnings: list[str]
    details: list[str]
    test: str = ""
    """What was granted, with p and z, if findings come before it."""
    best: Row | None = None
    """The line of the p-values that the test quotes."""


def verdict_of(summary: Summary) -> Verdict:
    warnings, details = list(_warnings_about_data(summary)), list(_details(summary))
    pairs = list(association_sentences(summary))
    if obstacle := _obstacle(summary):
        return Verdict(
            "undecided", [f"No verdict: {obstacle[0]}.", obstacle[1], *pairs], warnings, details
        )
    plain = [row for row in summary.deciding_rows if _is_plain(summary, row)]
    best = min(
        plain or summary.deciding_rows,
        key=lambda row: (row.p_adjusted, row.statistic == ITEMSETS, -abs(row.z)),
    )
    warnings += _warnings_about_test(summary, best)
    if plain or _flagged_patterns(summary):
        warnings += _other_causes(summary)
    # A finding speaks for its own null. "Nothing found" speaks for them all.
    tested = [each for each in summary.comparisons if each.decides]
    totals = _kept(
        [each for each in tested if best.verdict == NOT_SIGNIFICANT or best in each.rows]
    )
    size = f"p {p_text(best.p_adjusted, best.samples, equals='= ')}"
    if best.verdict != NOT_SIGNIFICANT and best.null_sd:
        # Structure can raise or lower the count of itemsets, so its sign says little.
        title = statistic_entry(best.statistic).title
        is_count = best.statistic == ITEMSETS
        size += f"; |z| = {z_text(abs(best.z))}" if is_count else f"; {title}: z = {z_text(best.z)}"
    if summary.grants_no_association and (plain or _flagged_patterns(summary)):
        test = _dependence(summary, bool(plain), size)
        named, details = dependencies(summary), [*details, UNSEEN_CAUSE]
        return Verdict(
            "found", [named or test, *pairs], warnings, details, test if named else "", best
        )
    findings = [*findings_of(summary, plain), *pairs]
    if plain:
        test = f"More structure than the {totals} explain ({size})."
        if not (summary.kind.network or "within each" in totals):
            details.append(POOLED_GROUPS)
        return Verdict("found", findings, warnings, details, test, best)
    n_parts = summary.fit["separate_parts"] * any(each.null == "swap_fill" for each in tested)
    warnings += [SEPARATE_PARTS.format(n_parts)] * (n_parts > 1)
    kind, test = "explained", f"Nothing found beyond the {totals} ({size})."
    if best.verdict != NOT_SIGNIFICANT:
        finding, advice = _qualified(summary, best, totals)
        kind, test, warnings = "qualified", f"{finding} ({size}).", [advice, *warnings]
    elif n_parts > 1:
        kind, test = "qualified", f"The data falls into {n_parts} separate parts. Within them, "
        test += f"nothing was found beyond the {totals} ({size})."
    elif _flagged_patterns(summary):
        some = f"{_cell_noun(summary)}s" if summary.cells and summary.cells["n"] else "patterns"
        kind, test = (
            "qualified",
            f"The {totals} explain the overall figures ({size}), but some {some} stand out.",
        )
        if some != "patterns":
            warnings.append(OUTLIERS.format(some))
        elif _least_pattern_p(summary) > summary.settings["alpha"] * CLEAR_SHARE_OF_ALPHA:
            warnings.append(SEVERAL_CHANCES)
        elif findings:
            return Verdict("found", findings, warnings, details, test, best)
    return Verdict(kind, [test, *findings], warnings, details, best=best)


def verdict_text(summary: Summary) -> str:
    verdict = verdict_of(summary)
    headline, *others = verdict.sentences
    lines = [f"{summary.name}: {headline}"]
    for sentence in [
        *others,
        verdict.test,
        *(CAUTION + each for each in verdict.warnings),
        *verdict.details,
    ]:
        lines += textwrap.wrap(sentence, 98, initial_indent="  ", subsequent_indent="    ")
    return "\n".join(lines) + "\n"


def _dependence(summary: Summary, is_plain: bool, size: str) -> str:
    """The test for records. Its p-value is that of the statistics, not of the pairs named."""
    kept = _kept([each for each in summary.comparisons if each.decides])
    strata = kept[kept.index(" within each ") :] if " within each " in kept else ""
    if not is_plain:
        return f"Some levels go together{strata}, though the overall test finds nothing ({size})."
    zeros = ", even allowing for the structural zeros" if "structural" in kept else ""
    return f"The variables are not independent{strata}{zeros} ({size})."


def _condition(summary: Summary, row: Row) -> str:
    return next(each for each in summary.comparisons if row in each.rows).words["condition"]


def _is_plain(summary: Summary, row: Row) -> bool:
    """Whether it is a finding that data with no pattern at all would not often give."""
    if row.verdict not in (HIGHER, LOWER) or _condition(summary, row):
        return False
    if statistic_entry(row.statistic).cross_checks is None or not draws_weights(
        row.null, summary.kind
    ):
        return True
    check = summary.cross_check(row.statistic)
    return bool(check and check["is_higher"] and row.verdict == HIGHER)


def _qualified(summary: Summary, row: Row, totals: str) -> tuple[str, str]:
    """The headline of a finding that is not plain, and what a reader should know about it."""
    finding = f"{row_title(row)} is {row.verdict} than the {totals} explain"
    if not _condition(summary, row):
        advice = "Weights that are more even or uneven than the null’s move it without any pattern."
        if (check := summary.cross_check(row.statistic)) and row.verdict == HIGHER:
            advice = (
                f"It is not clearly above samples that keep the {check['keeps']} in a random "
                f"order, which have {mean_and_sd(Row(*check['row']))}."
            )
        return f"{finding}, but the spread of the weights alone can cause that", advice
    if (row.statistic, row.verdict) == ("chi2", HIGHER):
        finding = "Rows and columns are associated"
    return f"{finding}, if {_condition(summary, row)}", (
        "That holds for a cross table of separate people or cases, whose cells `nulls: shuffle` "
        "tests. Counts that come in clumps, such as abundances, visits or reads, give this result "
        "even where they form no pattern."
    )


def _cell_noun(summary: Summary) -> str:
    return "link" if summary.kind.network else "cell"


def _kept(comparisons: list[Comparison]) -> str:
    """`swap_fill` keeps all that the other nulls of a default run do."""
    widest = [
        each for each in comparisons if each.null == "swap_fill" and each.variant != "presence"
    ]
    return listed(sorted({each.words["keeps"] for each in widest or comparisons}))


def _obstacle(summary: Summary) -> tuple[str, str] | None:
    """Why no test could have found anything, and what to change."""
    rows, alpha = summary.deciding_rows, summary.settings["alpha"]
    if not summary.fit["free_cells"]:
        matrix, totals = matrix_word(summary.kind), summary.fit["keeps"]
        hint = (
            "" if summary.fit["only_totals"] else " Grant less in `strata`, `missing` or `known`."
        )
        return (
            f"the {totals} fix every cell",
            f"No other {matrix} has them. Nothing can be tested.{hint}",
        )
    if not rows:
        hints = [each.words["hint"] for each in summary.comparisons if each.words["hint"]]
        return "no null is exact", hints[0] if hints else "Add `swap` to `nulls`."
    if smallest_p(rows[0].samples) > alpha and all(row.p_adjusted > alpha for row in rows):
        return "too few samples", (
            f"With {counted(rows[0].samples, 'sample')} no p-value can reach alpha = {alpha:g}. "
            f"Set `samples` to {math.ceil(2 / alpha) - 1} or more."
        )
    if all(row.is_constant for row in rows) and not _flagged_patterns(summary):
        lowerable = (
            ITEMSETS in summary.statistics
            and (summary.settings["min_count"] or 1) > 1
            and not summary.models
        )
        hint = "Lower `min_count`." if lowerable else "Try other `statistics`."
        if not summary.fit["only_totals"]:
            hint += f" Or grant less: the {summary.fit['keeps']} may leave nothing free."
        if summary.fit["separate_parts"] > 1:
            hint = SEPARATE_PARTS.format(summary.fit["separate_parts"])
        elif "covariation" in summary.statistics and summary.dataset["columns"] < 3:
            hint = "Covariation needs three columns or more. Try `statistics: chi2`."
        return "nothing varies", f"Every sample has exactly the data's values. {hint}"
    return None


def _warnings_about_data(summary: Summary) -> Iterator[str]:
    data = summary.dataset
    yield from (note.removeprefix(CAUTION) for note in data["notes"] if note.startswith(CAUTION))
    if not _are_numbers(data):
        yield from _side_compared(summary)
    if summary.itemsets and (n_groups := summary.itemsets["similar_rows"]["n"]):
        yield (
            f"{counted(n_groups, 'group')} of a few rows had many items in common. They may be "
            "just alike, or copies of one record: `similar_rows.tsv` lists them."
        )


def _are_numbers(data: dict[str, Any]) -> bool:
    """Rows that are only numbered are seldom the side that a user wants compared."""
    return "".join(data.get("first_rows") or "0").isdecimal()


def _side_compared(summary: Summary) -> Iterator[str]:
    data = summary.dataset
    if data["format"] != "matrix" or summary.kind.network or SWAPPED in data["notes"]:
        return
    if data["first_rows"] and data["first_columns"] and summary.fit["file"]:
        column, row = (shortened(data[side][0], 30) for side in ("first_columns", "first_rows"))
        yield (
            f"The columns, such as {column}, were compared with each other. To compare the rows, "
            f"such as {row}, set `transpose`."
        )


def _other_causes(summary: Summary) -> Iterator[str]:
    if copies := summary.fit.get("copied_rows"):
        yield (
            f"{copies[0]:,} rows are exact copies of another, against {copies[1]:,} in a random "
            "sample. If the same case was entered more than once, that alone can cause the finding."
        )


def _warnings_about_test(summary: Summary, best: Row) -> Iterator[str]:
    alpha, floor = summary.settings["alpha"], smallest_p(best.samples)
    low, high = share_interval(best.p_adjusted, best.samples)
    if low < alpha < high and (
        best.p_adjusted > floor or (floor > alpha / 2 and abs(best.z) < CLEAR_Z)
    ):
        yield "This is a close call that another seed could change. Raise `samples`."
    if summary.fit["known_from_data"]:
        yield "The p-values are approximate if the known list came from this same data."
    if any(each.decides and each.mixing and not each.mixing.mixed for each in summary.comparisons):
        yield (
            "The chain had not mixed. The p-value is still valid, but real structure may be "
            "missed and the null means are off. Raise `swap_rounds`."
        )


def _details(summary: Summary) -> Iterator[str]:
    """Against independence, the counts for records only restate their associations."""
    yield from model_sentences(summary)
    if summary.grants_no_association:
        return
    if _are_numbers(summary.dataset):
        yield from _side_compared(summary)
    if flagged := _flagged_patterns(summary):
        yield f"Significant in all: {flagged}."
    for statistic in sorted(summary.statistics, key=ITEMSETS.__eq__):
        rows = summary.leading_rows(statistic)
        if not all(row.is_constant for row in rows):
            yield _itemset_counts(summary, rows) if statistic == ITEMSETS else _values(rows)


def _flagged_patterns(summary: Summary) -> str:
    patterns = {"itemsets": summary.itemsets, **(summary.pairs or {})}
    nouns = {"itemsets": "itemset", "attracting": "attracting pair", "avoiding": "avoiding pair"}
    nouns["sets"] = "exclusive set"
    found = {noun: patterns.get(key) for key, noun in nouns.items()}
    found[f"heavy {_cell_noun(summary)}"] = summary.cells
    return ", ".join(counted(some["n"], noun) for noun, some in found.items() if some and some["n"])


def _least_pattern_p(summary: Summary) -> float:
    pairs = summary.pairs or {}
    tables = [summary.itemsets, *(pairs.get(key) for key in ("attracting", "avoiding", "sets"))]
    key = "q_value" if summary.settings["control"] == "fdr" else "p_adjusted"
    lines = [line for table in tables if table for line in table["best"]]
    return float(min((line.get(key, line["p_adjusted"]) for line in lines), default=1))


def _values(rows: list[Row]) -> str:
    first, title = rows[0], statistic_entry(rows[0].statistic).title
    if len(rows) == 1:
        judged = first.verdict or "no verdict"
        return f"{row_title(first)}: {_against(first)} in the samples ({judged})."
    if not (flagged := clearest_first(row for row in rows if row.verdict in (HIGHER, LOWER))):
        return f"{title}: {'no part is significant' if first.verdict else 'no verdict'}."
    named = [f"{part_title(row)}: {_against(row)}" for row in flagged[:PARTS_NAMED]]
    more = f"; and {len(flagged) - PARTS_NAMED} more" if len(flagged) > PARTS_NAMED else ""
    return f"{title}: {'; '.join(named)}{more}."


def _against(row: Row) -> str:
    return f"{number(row.observed)}, against {mean_and_sd(row)}"


def _itemset_counts(summary: Summary, rows: list[Row]) -> str:
    total = (
        number(rows[0].observed) if rows[0].is_constant else f"{_against(rows[0])} in the samples"
    )
    least = summary.settings["min_count"]
    text = f"Distinct groups of items in {least:,} rows or more (closed itemsets): {total}."
    for verdict, words in ((HIGHER, "There are more {}."), (LOWER, FEWER)):
        parts = [row.part for row in rows if row.verdict == verdict]
        sizes, places = (
            [int(part) for part in parts if part != TOTAL],
            ["in all"] * (TOTAL in parts),
        )
        places += [f"of size{'s' * (len(sizes) > 1)} {_ranges(sizes)}"] * bool(sizes)
        text += f" {words.format(' and '.join(places))}" * bool(places)
    return text


def _ranges(sizes: list[int]) -> str:
    """[1, 2, 3, 7] is `1–3, 7`."""
    runs = [
        [size for _, size in run] for _, run in groupby(enumerate(sizes), lambda e: e[1] - e[0])
    ]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
