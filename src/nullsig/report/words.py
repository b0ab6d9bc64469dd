"""The names of things, as they suit each kind of data."""

from collections.abc import Collection, Sequence

from nullsig.dataset.kind import Kind
from nullsig.inference.pvalues import Row
from nullsig.registry.nulls import is_formula
from nullsig.registry.statistics import ITEMSETS, TOTAL, entry_of


def totals_word(kind: Kind, views: Collection[str] = ("weights",)) -> str:
    """What is kept. A network's weights keep each node's total weight, and not its degree."""
    if not kind.network:
        return "row and column totals"
    if not kind.weighted or "weights" not in views:
        return "degrees"
    return (
        "degrees and total weights of the nodes"
        if "presence" in views
        else "total weights of the nodes"
    )


def matrix_word(kind: Kind) -> str:
    return "network" if kind.network else "table"


def row_title(row: Row) -> str:
    title = entry_of(row.statistic).title
    if row.part == TOTAL:
        return title
    return f"{title}, {'size ' * (row.statistic == ITEMSETS)}{row.part}"


def granted(null: str, kind: Kind, views: Collection[str] = ()) -> str:
    """What a null takes for granted, in the plural."""
    if null == "independence":
        return "frequencies of single levels"
    return f"terms of {null}" if is_formula(null) else totals_word(kind, views)


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def shortened(label: object, length: int = 60) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in str(label))
    return text if len(text) <= length else text[: length - 1] + "…"


def null_label(nulls: Sequence[str], null: str) -> str:
    """Short enough for a legend. A long formula is cut, and numbered to stay apart from others."""
    return f"{null} null" if len(null) <= 26 else f"{nulls.index(null) + 1}: {shortened(null, 26)}"
