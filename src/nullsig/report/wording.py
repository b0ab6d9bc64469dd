"""Numbers, names and descriptions as a reader wants them."""

import math
from collections.abc import Sequence
from decimal import ROUND_UP, Context
from typing import Any

from nullsig._text import counted, shortened
from nullsig.analysis.pvalues import Row, clopper_pearson
from nullsig.data.cells import Kind
from nullsig.registry import TOTAL, statistic_entry
from nullsig.report.triads import triad_name

LARGE_WORDS = ((1e12, "trillion"), (1e9, "billion"), (1e6, "million"), (1, ""))


def number(value: float) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    whole = abs(value) >= 1000 or float(value).is_integer()
    return (f"{value:,.0f}" if whole and abs(value) < 1e15 else f"{value:.4g}").replace("-", "−")


def rough(value: float, digits: int = 2) -> str:
    """Whole numbers keep their digits up to 9,999."""
    if not math.isfinite(value) or abs(value) >= 1e15:
        return number(value)
    size = abs(float(f"{value:.{digits + 1}g}"))
    power, word = next(each for each in LARGE_WORDS if size >= each[0] or each[0] == 1)
    if word:
        text = f"{size / power:.{digits + 1}g} {word}"
    elif size >= 10**digits or float(value).is_integer():
        text = f"{size if size >= 10_000 else abs(value):,.0f}"
    else:
        text = f"{abs(value):.{digits}g}".replace("1e+02", "100")
    return "−" * (value < 0) + text


def compared(row: Row) -> str:
    """The data against the samples' mean, in as few digits as show the gap."""
    return ", against ".join(rounded_apart(row))


def rounded_apart(row: Row) -> tuple[str, str]:
    gap = abs(row.observed - row.null_mean) / max(abs(row.observed), abs(row.null_mean), 1e-300)
    digits = min(max(2, math.ceil(0.7 - math.log10(max(gap, 1e-9)))), 9)
    is_count = float(row.observed).is_integer() and row.null_mean >= 5
    expected = round(row.null_mean) if is_count and gap > 0.3 else row.null_mean
    if digits > 3 and abs(row.observed) >= 1e6:
        return number(row.observed), number(expected)
    return rough(row.observed, digits), rough(expected, digits)


def ratio_text(ratio: float) -> str:
    return f"{ratio:.2f}" if 0.1 <= ratio < 10 else "∞" if math.isinf(ratio) else rough(ratio)


def mean_and_sd(row: Row) -> str:
    """Both to the place of the standard deviation's second digit."""
    if not 1e-7 < row.null_sd < 1e12:
        return f"{number(row.null_mean)} ± {number(row.null_sd)}"
    places = 1 - math.floor(math.log10(row.null_sd))
    mean, sd = (
        f"{round(each, places):,.{max(places, 0)}f}" for each in (row.null_mean, row.null_sd)
    )
    return f"{mean} ± {sd}".replace("-", "−")


def p_text(p: float, samples: int, equals: str = "", tails: int = 2) -> str:
    """Round up, so that no p-value looks smaller than it is. One at its floor is only a bound."""
    rounded = Context(prec=2, rounding=ROUND_UP).create_decimal(f"{p:.12g}").normalize()
    at_floor = p <= tails / (samples + 1) and p < 1
    return f"{'≤ ' if at_floor else equals}{rounded:f}"


def share_interval(p: float, samples: int) -> tuple[float, float]:
    """The Clopper-Pearson interval for the share that `(1 + hits) / (1 + samples)` estimates."""
    return clopper_pearson(round(p * (samples + 1)) - 1, samples)


def p_interval(row: Row) -> tuple[float, float]:
    """Where `p_value` would lie with endless samples."""
    if (
        row.p_greater == row.p_value != min(2 * row.p_greater, 2 * row.p_less, 1)
    ):  # only the upper tail counts
        return share_interval(row.p_value, row.samples)
    low, high = share_interval(min(row.p_greater, row.p_less), row.samples)
    return min(2 * low, 1), min(2 * high, 1)


def z_text(z: float) -> str:
    return rough(z) if abs(z) >= 100 else f"{z:z.1f}".replace("-", "−")


def matrix_word(kind: Kind) -> str:
    return "network" if kind.network else "table"


def part_title(row: Row) -> str:
    if row.statistic == "triads":
        return f"{triad_name(row.part)} ({row.part})"
    return statistic_entry(row.statistic).part_title.format(row.part)


def row_title(row: Row) -> str:
    title = statistic_entry(row.statistic).title
    return title if row.part == TOTAL else f"{title}, {part_title(row)}"


def null_label(nulls: Sequence[str], null: str) -> str:
    """Short enough for a legend. A long formula is cut, and numbered to stay apart from others."""
    return f"{null} null" if len(null) <= 26 else f"{nulls.index(null) + 1}: {shortened(null, 26)}"


def shape_text(description: dict[str, Any]) -> str:
    kind = Kind(*(description[key] for key in Kind._fields))
    if variables := description["variables"]:
        records, levels = counted(description["rows"], "record"), description["columns"]
        return f"{records} of {counted(len(variables), 'variable')}, with {levels:,} levels in all"
    if kind.network:
        size = counted(description["rows"], "node")
        filled = counted(description["nonzeros"], "edge" if kind.undirected else "arc")
    else:
        size = (
            f"{counted(description['rows'], 'row')} × {counted(description['columns'], 'column')}"
        )
        filled = counted(description["nonzeros"], "non-zero cell")
    total = (
        f" that add up to {number(description['total'])}"
        if kind.weighted and not kind.signed
        else ""
    )
    return f"{'an' if kind.domain == 'integer' else 'a'} {kind} of {size}, with {filled}{total}"


def description_lines(description: dict[str, Any]) -> list[str]:
    if variables := description["variables"]:
        named = ", ".join(f"{name!r} ({levels})" for name, levels in variables.items())
        return [f"Variables (and their levels): {named}", *description["notes"]]
    lines = []
    sides = {
        "rows": "Rows",
        "columns": "Columns (compared with each other; transpose to compare rows)",
    }
    for side, title in ({"rows": "Nodes"} if description["network"] else sides).items():
        first = description[f"first_{side}"]
        more = ", …" if description[side] > len(first) else ""
        lines.append(f"{title}: {', '.join(map(repr, first)) + more if first else 'unlabelled'}")
    return lines + description["notes"]


def description_text(name: str, description: dict[str, Any]) -> str:
    return "\n  ".join(
        [
            f"{name} ({description['format']}): {shape_text(description)}",
            *description_lines(description),
        ]
    )
