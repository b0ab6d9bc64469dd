"""Labels of items and nodes: an order that ignores the order of the lines, and near twins."""

import unicodedata
from collections import Counter
from functools import partial
from itertools import repeat

from nullsig.io.questions import quoted


def label_order(labels: list[str]) -> list[int]:
    order = sorted(range(len(labels)), key=labels.__getitem__)
    if all(label.removeprefix("-").isdecimal() and len(label) < 100 for label in labels):
        order.sort(key=list(map(int, labels)).__getitem__)  # stable, so 007 precedes 7
    return order


def note_near_twins(labels: list[str], noun: str, notes: list[str]) -> None:
    """The labels must be distinct."""
    text = "".join(labels)
    is_one_case = text.isascii() and text in (text.lower(), text.upper())
    if is_one_case and "." not in text and "'" not in text:
        return
    composed = map(partial(unicodedata.normalize, "NFKC"), labels)
    plain = list(map(str.strip, map(str.casefold, composed), repeat(".'")))
    if len(set(plain)) == len(plain):
        return
    spellings = Counter(plain)
    twins = sorted(pair for pair in zip(plain, labels, strict=True) if spellings[pair[0]] > 1)
    examples = quoted(*(label for _, label in twins))
    notes.append(f"Kept apart {noun} that differ only in letter case or a mark: {examples}.")
