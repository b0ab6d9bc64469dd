"""Labels of items and nodes: an order that ignores the order of the lines, and near twins."""

import unicodedata
from collections import Counter
from functools import partial
from itertools import repeat

import numpy as np

from nullsig.io.questions import quoted

_SHORT_LABEL = 32


def label_order(labels: list[str]) -> list[int]:
    order = _alphabetical_order(labels)
    if all(label.removeprefix("-").isdecimal() and len(label) < 100 for label in labels):
        order.sort(key=list(map(int, labels)).__getitem__)  # stable, so 007 precedes 7
    return order


def _alphabetical_order(labels: list[str]) -> list[int]:
    """Short ASCII labels take a radix sort, two letters at a time."""
    text, longest = "".join(labels), max(map(len, labels), default=0)
    if not (text.isascii() and 0 < longest <= _SHORT_LABEL) or "\0" in text:
        return sorted(range(len(labels)), key=labels.__getitem__)
    pairs = np.array(labels, f"S{longest + longest % 2}").view(">u2").reshape(len(labels), -1)
    return np.lexsort(pairs.T[::-1].astype(np.uint16, order="C")).tolist()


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
