"""What was found in a dataset, in plain words and with its size, the strongest first."""

import math
from collections.abc import Iterator
from typing import Any

from nullsig._text import counted, listed
from nullsig.analysis.pvalues import HIGHER, Row
from nullsig.analysis.summary import Summary, by_statistic, clearest_first
from nullsig.registry import ITEMSETS, TOTAL
from nullsig.report.triads import UNCONNECTED, triad_name
from nullsig.report.wording import compared, rough, rounded_apart, row_title

Line = dict[str, Any]
TOGETHER_NAMED, APART_NAMED, PARTS_NAMED, ITEMS_NAMED = 3, 2, 3, 5
STRONG = 5
EXCLUSIVE_SHARE = 0.25
"""A pair with under this share of its expected rows is called mutually exclusive."""
MEANINGS = {
    "c_score": ("The columns tend to keep apart", "The columns keep apart less than by chance"),
    "s2bar": (
        "Some pairs of columns share unusually many rows",
        "Pairs of columns share rows unusually evenly",
    ),
    "nodf": ("The table is nested", "The table is less nested than by chance"),
    "wnodf": ("The weights are nested", "The weights are less nested than by chance"),
    "covariation": ("Some columns rise and fall together, or against each other",) * 2,
    "chi2": ("Rows and columns are associated", "The weights are spread unusually evenly"),
    "h2": (
        "Rows and columns are specialised on each other",
        "Rows and columns are unusually generalised",
    ),
    "modularity": (
        "The data falls into groups",
        "The data is less divided into groups than by chance",
    ),
    "deviance": ("The variables depend on each other",) * 2,
    "triangles": (
        "Neighbours of a node tend to be linked",
        "Neighbours of a node are seldom linked",
    ),
    "clustering": ("Nodes lie in tight clusters", "Nodes lie in unusually loose clusters"),
    "weighted_clustering": ("Heavy links form triangles",) * 2,
    "assortativity": ("Nodes link to others of like degree", "Hubs link to nodes with few links"),
    "reciprocity": ("Links tend to be returned", "Links are seldom returned"),
    "rich_club": ("The hubs link to each other", "The hubs avoid each other"),
    "homophily": ("Alike nodes link to each other", "Unlike nodes link to each other"),
}
"""What a statistic says if it is high, and if it is low."""


def findings_of(summary: Summary, significant: list[Row]) -> list[str]:
    """Named patterns come first unless they are slight, and single heavy cells last."""
    lines = _leading_lines(summary)
    are_strong = bool(lines) and _evidence(lines[0]) >= STRONG
    # Counts of itemsets and the C-score only restate patterns that have names.
    restating = [ITEMSETS] * bool(lines) + ["c_score"] * are_strong
    overall = [
        sentence
        for statistic, rows in by_statistic(
            sorted(clearest_first(significant), key=lambda row: row.statistic == ITEMSETS)
        ).items()
        if statistic not in restating
        for sentence in _statistic(summary, rows)
    ]
    patterns = list(_patterns(summary, lines))
    lead = are_strong or {row.statistic for row in significant} <= {ITEMSETS, "c_score"}
    ordered = patterns + overall if lead else overall + patterns
    return [*ordered, *_similar_rows(summary, is_alone=not patterns), *_heavy_cells(summary)]


def _leading_lines(summary: Summary) -> list[Line]:
    pairs, tiles = summary.pairs or {}, summary.leading_tiles[:TOGETHER_NAMED]
    attracting, avoiding = (
        pairs.get(key, {}).get("best", []) for key in ("attracting", "avoiding")
    )
    untiled = [
        line
        for line in attracting[: 2 * TOGETHER_NAMED]
        if not any({*line["names"]} <= {*tile["names"]} for tile in tiles)
    ]
    together = sorted([*tiles, *untiled], key=_evidence, reverse=True)[:TOGETHER_NAMED]
    lines = sorted([*together, *avoiding[:APART_NAMED]], key=_evidence, reverse=True)
    return [line for line in lines if _evidence(line) >= min(_evidence(lines[0]) / 4, 2 * STRONG)]


def _patterns(summary: Summary, lines: list[Line]) -> Iterator[str]:
    unit = {"categorical": "record", "maf": "tumour"}.get(summary.dataset["format"], "row")
    for line in lines:
        share, verb = line["count"] / max(line["expected"], 1e-300), "go together:"
        if share < 1:
            verb = "avoid each other" if share > EXCLUSIVE_SHARE else "are mutually exclusive"
            verb += ": together"
        expected = "almost none" if line["expected"] < 0.1 else rough(line["expected"])
        rows = counted(line["count"], unit)
        yield f"{_names(line)} {verb} in {rows}, against {expected} expected."
    sets = (summary.pairs or {}).get("sets", {}).get("best", [])
    for line in [each for each in sets if each["significant"]][:1]:
        yield (
            f"{_names(line)} exclude each other as a set: exactly one is in "
            f"{counted(line['covered'], unit)}, against {rough(line['expected'])} expected."
        )


def _evidence(line: Line) -> float:
    """A Poisson deviance, but no more than the rows that it rests on."""
    count, expected = line["count"], max(line["expected"], 1e-300)
    deviance = count * math.log(max(count, 1) / expected) - count + expected
    return float(min(deviance, max(count, expected)))


def _names(line: Line) -> str:
    names = line["names"]
    if len(names) > ITEMS_NAMED + 1:
        names = [*names[:ITEMS_NAMED], f"{len(names) - ITEMS_NAMED} more"]
    text = listed(names)
    return f"Items {text}" if all(name.isdecimal() for name in line["names"]) else text


def _statistic(summary: Summary, rows: list[Row]) -> Iterator[str]:
    row = rows[0]
    if row.statistic == "triads":
        # The degrees tie the counts together, so a lack of one kind mostly restates an excess.
        joined = [each for each in rows if each.part not in UNCONNECTED] or rows
        for each in ([each for each in joined if each.verdict == HIGHER] or joined)[:PARTS_NAMED]:
            name = triad_name(each.part, summary.kind.undirected)
            yield f"{name[0].upper()}{name[1:]}: {compared(each)} expected."
    elif row.statistic == ITEMSETS:
        row = next((each for each in rows if each.verdict == HIGHER), row)
        size = "items" if row.part == TOTAL else f"{row.part} items"
        if row.verdict == HIGHER:
            yield f"Many groups of {size} recur: {compared(row)} expected."
        else:
            found, expected = rounded_apart(row)
            yield (
                f"Items keep to the same partners: {found} distinct groups of {size} recur, "
                f"where random data spreads over {expected}."
            )
    elif meanings := MEANINGS.get(row.statistic):
        yield f"{meanings[row.verdict != HIGHER]}. {row_title(row)}: {compared(row)} expected."
    else:
        yield f"{row_title(row)} is {row.verdict} than by chance: {compared(row)} expected."


def _similar_rows(summary: Summary, *, is_alone: bool) -> Iterator[str]:
    similar = summary.itemsets["similar_rows"]["best"] if summary.itemsets and is_alone else []
    for line in similar[:1]:
        names = listed(line["names"][:ITEMS_NAMED])
        yield f"The rows {names} have {line['shared_items']} items in common."


def _heavy_cells(summary: Summary) -> Iterator[str]:
    cells, kind = summary.cells, summary.kind
    for line in cells["best"][: min(cells["n"], APART_NAMED)] if cells else []:
        place = f"The cell of {line['row']} and {line['column']}"
        if kind.network:
            ends = "between {} and {}" if kind.undirected else "from {} to {}"
            place = f"The link {ends.format(line['row'], line['column'])}"
        observed, expected = rough(line["observed"]), rough(line["expected"])
        yield f"{place} stands out: {observed}, against {expected} expected."
