"""A dataset's verdict in plain words."""

import math
import textwrap
from itertools import groupby
from typing import Any, NamedTuple

from nullsig._text import counted, listed, shortened
from nullsig.analysis.pvalues import HIGHER, LOWER, NOT_SIGNIFICANT, Row, smallest_p
from nullsig.analysis.summary import Comparison, Summary, clearest_first
from nullsig.data.dataset import CAUTION
from nullsig.registry import ITEMSETS, TOTAL, draws_weights, statistic_entry
from nullsig.report.association_words import association_sentences, dependencies
from nullsig.report.wording import (
    matrix_word,
    mean_and_sd,
    number,
    p_text,
    part_title,
    rough,
    row_title,
    share_interval,
)

PARTS_NAMED = 3
CLEAR_Z = 6
SEPARATE_PARTS = (
    "No non-zero cell joins the data’s {} parts. Their exact totals keep them apart in most "
    "samples too, so that split may not have been tested. `domain: binary` tests it."
)


class Verdict(NamedTuple):
    kind: str
    """`found`, `qualified`, `explained` or `undecided`."""
    headline: str
    details: list[str]


def verdict_of(summary: Summary) -> Verdict:
    varying = [
        name
        for name in summary.statistics
        if not all(row.is_constant for row in summary.leading_rows(name))
    ]
    details = [_finding(summary, statistic) for statistic in varying]
    associations = (
        list(association_sentences(summary.associations, summary.settings["samples"]))
        if summary.associations
        else []
    )
    if obstacle := _obstacle(summary):
        return Verdict(
            "undecided",
            f"No verdict: {obstacle[0]}.",
            [obstacle[1], *details, *associations, *_model_findings(summary)],
        )
    best = min(summary.deciding_rows, key=lambda row: (not _is_plain(summary, row), row.p_adjusted))
    # A finding speaks for its own null. "Nothing found" speaks for them all.
    tested = [each for each in summary.comparisons if each.decides]
    totals = _kept(
        [each for each in tested if best.verdict == NOT_SIGNIFICANT or best in each.rows]
    )
    p = p_text(best.p_adjusted, best.samples, equals="= ")
    flagged, remarks = (
        _flagged_patterns(summary),
        [*_cautions(summary, best), *_model_findings(summary)],
    )
    if summary.grants_no_association and (flagged or _is_plain(summary, best)):
        if beyond := [
            f"{listed(each['names'])} ({counted(each['count'], 'record')})"
            for each in summary.leading_tiles
        ]:
            associations.append(
                f"Commoner than their pairs explain: {'; '.join(beyond[:PARTS_NAMED])}."
            )
        return Verdict("found", _dependence(summary, best, p), [*associations, *remarks])
    details += remarks
    if flagged:
        details += [f"Significant on their own: {flagged}.", *_leading_patterns(summary)]
    details += associations
    if _is_plain(summary, best):
        return Verdict("found", f"More structure than the {totals} explain (p {p}).", details)
    if (n_parts := summary.fit["separate_parts"]) > 1 and any(
        each.null == "swap_fill" for each in tested
    ):
        details.append(SEPARATE_PARTS.format(n_parts))
        if best.verdict == NOT_SIGNIFICANT:
            headline = f"The data falls into {n_parts} separate parts. Within them, nothing was"
            return Verdict("qualified", f"{headline} found beyond the {totals} (p {p}).", details)
    if best.verdict != NOT_SIGNIFICANT:
        finding, advice = _qualified(summary, best, totals)
        return Verdict("qualified", f"{finding} (p {p}).", [*details, advice])
    if flagged:
        some = f"{_cell_noun(summary)}s" if summary.cells and summary.cells["n"] else "patterns"
        headline = f"The {totals} explain the overall figures (p {p}), but some {some} stand out."
        return Verdict("found" if some == "patterns" else "qualified", headline, details)
    return Verdict("explained", f"Nothing found beyond the {totals} (p {p}).", details)


def _dependence(summary: Summary, best: Row, p: str) -> str:
    """The headline for records. The p-value is that of the statistics, not of the pairs named."""
    assert summary.associations
    kept = _kept([each for each in summary.comparisons if each.decides])
    strata = kept[kept.index(" within each ") :] if " within each " in kept else ""
    zeros = ", even allowing for the structural zeros" if "structural" in kept else ""
    overall = f"The variables are not independent{strata}{zeros} (p {p})."
    if not _is_plain(summary, best):
        overall = f"Some levels go together{strata}, though the overall test finds nothing (p {p})."
    named = dependencies(summary.associations)
    return f"{named}. {overall}" if named else overall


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


def verdict_text(summary: Summary) -> str:
    verdict = verdict_of(summary)
    lines = [f"{summary.name}: {verdict.headline}"]
    for detail in verdict.details:
        lines += textwrap.wrap(detail, 98, initial_indent="  ", subsequent_indent="    ")
    return "\n".join(lines) + "\n"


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


def _cautions(summary: Summary, best: Row) -> list[str]:
    alpha, floor = summary.settings["alpha"], smallest_p(best.samples)
    cautions = [note for note in summary.dataset["notes"] if note.startswith(CAUTION)]
    low, high = share_interval(best.p_adjusted, best.samples)
    if low < alpha < high and (
        best.p_adjusted > floor or (floor > alpha / 2 and abs(best.z) < CLEAR_Z)
    ):
        cautions.append("This is a close call that another seed could change. Raise `samples`.")
    if summary.fit["known_from_data"]:
        cautions.append("The p-values are approximate if the known list came from this same data.")
    if any(each.decides and each.mixing and not each.mixing.mixed for each in summary.comparisons):
        cautions.append(
            "The chain had not mixed. The p-value is still valid, but real structure may be "
            "missed and the null means are off. Raise `swap_rounds`."
        )
    return cautions


def _model_findings(summary: Summary) -> list[str]:
    findings, alpha = list[str](), summary.settings["alpha"]
    if not summary.models:
        return []
    for line in summary.models["lines"]:
        if line["selected"] and line["class"] == "independence":
            findings.append("Selection, which adds one pair at a time, joined no variables.")
        elif line["selected"]:
            findings.append(f"Selected, as a description: {shortened(line['model'], 200)}.")
        elif line["model"] in summary.models["constant"]:
            if line["df"] and line["model"] not in summary.nulls:
                findings.append(
                    f"The model {line['model']} cannot be tested: all samples have its deviance."
                )
        elif line["model"] not in summary.nulls:
            judged = "is rejected" if line["p_value"] <= alpha else "is not rejected"
            p = p_text(line["p_value"], line["samples"], equals="= ", tails=1)
            how = "" if line["exact"] else ", by an approximate test"
            findings.append(f"The model {line['model']} {judged} (p {p}{how}).")
    for line in summary.models["nested"]:
        judged = "fits better" if line["p_value"] <= alpha else "does not fit clearly better"
        p = p_text(line["p_value"], line["samples"], equals="= ", tails=1)
        how = "" if line["exact"] else ", by an approximate test"
        findings.append(f"The model {line['larger']} {judged} than {line['smaller']} (p {p}{how}).")
    return findings


def _flagged_patterns(summary: Summary) -> str:
    patterns = {"itemsets": summary.itemsets, **(summary.pairs or {})}
    nouns = {"itemsets": "itemset", "attracting": "attracting pair", "avoiding": "avoiding pair"}
    nouns["sets"] = "exclusive set"
    found = {noun: patterns.get(key) for key, noun in nouns.items()}
    found[f"heavy {_cell_noun(summary)}"] = summary.cells
    return ", ".join(counted(some["n"], noun) for noun, some in found.items() if some and some["n"])


def _pair_text(line: dict[str, Any]) -> str:
    rows = counted(line["count"], "row")
    return f"{listed(line['names'])} ({rows}, against {rough(line['expected'])})"


def _leading_patterns(summary: Summary) -> list[str]:
    pairs, sentences = summary.pairs or {}, []
    for key, title in (("attracting", "Go together"), ("avoiding", "Avoid each other")):
        named = list(map(_pair_text, pairs.get(key, {}).get("best", [])[:PARTS_NAMED]))
        sentences += [f"{title}: {'; '.join(named)}."] if named else []
    for line in [each for each in pairs.get("sets", {}).get("best", []) if each["significant"]][:1]:
        sentences.append(
            f"Mutually exclusive: {listed(line['names'])} ({counted(line['covered'], 'row')} with "
            f"exactly one, against {rough(line['expected'])})."
        )
    if summary.itemsets and (n_groups := summary.itemsets["similar_rows"]["n"]):
        sentences.append(
            f"{counted(n_groups, 'group')} of a few rows had many items in common. Check "
            "`similar_rows.tsv` for copies and repeated records."
        )
    return sentences


def _finding(summary: Summary, statistic: str) -> str:
    rows = summary.leading_rows(statistic)
    first = rows[0]
    flagged = clearest_first(row for row in rows if row.verdict in (HIGHER, LOWER))
    if statistic == ITEMSETS:
        return _itemset_finding(summary, rows, flagged)
    if len(rows) == 1:
        shown = f"{row_title(first)}: {_against(first)} under the {first.null} null"
        return f"{shown} ({first.verdict or 'no verdict'})."
    title = statistic_entry(statistic).title
    if not flagged:
        return f"{title}: {'no part is significant' if first.verdict else 'no verdict'}."
    named = [
        f"{part_title(row)} is {row.verdict} ({_against(row)})" for row in flagged[:PARTS_NAMED]
    ]
    more = f"; and {len(flagged) - PARTS_NAMED} more" if len(flagged) > PARTS_NAMED else ""
    return f"{title}: {'; '.join(named)}{more}."


def _against(row: Row) -> str:
    return f"{number(row.observed)}, against {mean_and_sd(row)}"


def _itemset_finding(summary: Summary, rows: list[Row], flagged: list[Row]) -> str:
    text = (
        f"The data has {counted(int(rows[0].observed), 'closed itemset')} at a minimum count of "
        f"{summary.settings['min_count']:,}, against {mean_and_sd(rows[0])} under the "
        f"{rows[0].null} null."
    )
    if rows[0].is_constant:
        text = "The number of closed itemsets cannot vary here, but their sizes can."
    clauses = []
    for verdict, word in ((HIGHER, "more"), (LOWER, "fewer")):
        parts = [row.part for row in rows if row.verdict == verdict]
        sizes = [int(part) for part in parts if part != TOTAL]
        places = ["in all"] if TOTAL in parts else []
        if sizes:
            places.append(f"of size{'s' if len(sizes) > 1 else ''} {_ranges(sizes)}")
        if places:
            clauses.append(f"{word} {' and '.join(places)}")
    if flagged:
        text += f" It has significantly {'; and '.join(clauses)}."
    if flagged and rows[0] not in flagged:
        text += f" Of size {flagged[0].part} it has {_against(flagged[0])}."
    return text


def _ranges(sizes: list[int]) -> str:
    """[1, 2, 3, 7] is `1–3, 7`."""
    runs = [
        [size for _, size in run] for _, run in groupby(enumerate(sizes), lambda e: e[1] - e[0])
    ]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
