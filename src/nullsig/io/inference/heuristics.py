"""The patterns that several rules look for."""

import re

import numpy as np
from numpy.typing import NDArray

from nullsig.io.fields import FieldType
from nullsig.io.table import Table

MANY_ROWS = 20
"""From this many rows, a pattern that holds on all of them is no accident."""

FEW_ROWS = 5
"""In fewer rows, any column may happen to have no repeats."""

VALUE_KINDS = (FieldType.LOGICAL, FieldType.NUMBER, FieldType.DIGITS)

ID_NAME = re.compile(
    r"(?i:(.*[ ._-])?(ids?|name)|species|#|no\.|tid|index|row[ ._]?names?|unnamed: 0"
    r"|(user|item|order|basket|sample|site|plot|customer|product|transaction|invoice)"
    r"[ ._]?(id|no|number)?)|.*[a-z](ID|Id)"
)
"""Column names that say "this identifies something"."""

INDEX_NAME = re.compile(r"|index|row[ ._]?names?|unnamed: 0", re.IGNORECASE)
COUNT_NAME = re.compile(r"freq(uency)?|counts?|n", re.IGNORECASE)
TOTAL_NAME = re.compile(r"((grand|row|col|column)[ ._]?)?(totals?|sums?|all):?", re.IGNORECASE)
WEIGHT_NAME = re.compile(r"(edge[ ._]?)?(weights?|values?|counts?)|w|n|freq(uency)?", re.IGNORECASE)
_END_NAMES = [
    re.compile(rf"[#%]?({name})[ ._]?(node)?[ ._]?(id)?", re.IGNORECASE)
    for name in ("source|from|src", "target|to|dst|tgt")
]


def named_ends(names: list[str]) -> tuple[int, int] | None:
    """The places of an edge list's source and target, if one of each is named as such."""
    sources, targets = (
        [at for at, name in enumerate(names) if end.fullmatch(name)] for end in _END_NAMES
    )
    return (sources[0], targets[0]) if len(sources) == len(targets) == 1 else None


def is_unique(codes: NDArray) -> bool:
    """No field is blank, and no two are alike."""
    return bool(codes.all()) and int(np.bincount(codes).max(initial=0)) == 1


def is_counter(values: NDArray) -> bool:
    return len(values) >= 3 and bool((np.diff(values) == 1).all())


def is_text(table: Table, codes: NDArray) -> bool:
    """Text rather than numbers with some faults."""
    kinds = table.kinds[codes]
    return bool(np.sum(kinds == FieldType.TEXT) > np.sum(kinds >= FieldType.LOGICAL))


def sample(table: Table) -> Table:
    """The first rows: enough to judge a pattern, and few enough to cost little."""
    return table.rows(0, max(MANY_ROWS, int(np.searchsorted(table.indptr[:500], 50_000))))


def rows_rise(table: Table) -> bool:
    """Each number is above the one before it, as in a sorted list of item codes."""
    values = table.values[table.codes]
    falls = np.flatnonzero(values[1:] <= values[:-1]) + 1
    return bool(np.isin(falls, table.indptr).all())


def repeating_share(table: Table) -> float:
    """The share of rows that hold some word twice, which is usual for cells and rare for items."""
    rows = (table.row(index) for index in range(table.n_rows))
    return float(np.mean([np.count_nonzero(row) > len(set(row.tolist()) - {0}) for row in rows]))


def stem(word: str) -> str:
    """What a word shares with the rest of its series: "t" for T1 and T20, "" if it has none."""
    match = re.fullmatch(r"(\D+)\d+", word)
    return match[1].casefold() if match else ""


def has_sequence_marks(table: Table) -> bool:
    """SPMF ends each itemset of a sequence with -1, and the sequence with -2."""
    if table.count(FieldType.DIGITS) == len(table.codes) or not table.lengths.all():
        return False
    return bool((table.values[table.codes[table.indptr[1:] - 1]] == -2).all())


def column_of_sizes(table: Table) -> int | None:
    """The early field that is the number of fields after it. Any before it name the row."""
    for at in range(min(table.width, 4) if table.n_rows >= 3 and table.evenness < 1 else 0):
        if all(
            (each.values[each.column(at)] == each.lengths - 1 - at).all()
            for each in (sample(table), table)
        ):
            return at
    return None
