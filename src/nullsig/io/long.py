"""A long table: each line names a row and an item, and may give their cell a value."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from nullsig._text import counted
from nullsig.io.attributes import own_attributes
from nullsig.io.document import Document
from nullsig.io.inference.long_columns import find_long_columns
from nullsig.io.layout import Layout
from nullsig.io.links import Links
from nullsig.io.pairs import name_codes, number_names, read_values
from nullsig.io.questions import choice
from nullsig.io.reading import Reading
from nullsig.io.table import BLANK
from nullsig.io.where import apply_where

_PRESENCE = choice("value_column", "none", "to read every line as present, without values")


def read_long(document: Document) -> Reading:
    options, notes, layout = document.options, document.notes, document.layout
    layout.refuse_shifted_lines()
    at = find_long_columns(layout, options, notes)
    layout = apply_where(layout, options.where, notes)
    row_codes = name_codes(layout, at.row, "a row")
    item_codes = name_codes(layout, at.item, "an item")
    values = read_values(layout, at.value, options, _PRESENCE, notes)
    rows, row_of = number_names(layout.body, [row_codes], "row", notes)
    items, item_of = number_names(layout.body, [item_codes], "item", notes)
    ends = row_of[row_codes], item_of[item_codes]
    cells = Links(*ends, values, rows, items)
    zeros = 0 if values is None else int(np.count_nonzero(values == 0))
    if zeros:
        notes.append(f"Read {counted(zeros, 'line')} of value 0 as absent.")
    if repeats := len(row_codes) - zeros - cells.arcs.nnz:
        how = "each counts once" if values is None else "the values add up"
        notes.append(f"Merged {counted(repeats, 'repeat')} of an item within a row: {how}.")
    if at.labels is not None:
        items = _display_names(layout, at.labels, cells.targets, items, notes)
    own = own_attributes(layout, options, cells.sources, rows)
    return Reading("long", cells.arcs, rows, items, attributes=own)


def _display_names(
    layout: Layout, position: int, item_of_line: NDArray, codes: list[str], notes: list[str]
) -> list[str]:
    """The codes alone say which lines are one item, so a name never merges or splits any."""
    words, column = layout.body.words, layout.body.column(position)
    pairs = (item_of_line.astype(np.int64) * len(words) + column)[column != BLANK]
    pairs, times = np.unique(pairs, return_counts=True)
    items, names = np.divmod(pairs, len(words))
    spelled = (" ".join(name.split()) for name in layout.body.spell(names))
    commonest: dict[int, str] = {}
    for _, name, item in sorted(zip((-times).tolist(), spelled, items.tolist(), strict=True)):
        commonest.setdefault(item, name)
    labels = [commonest.get(item, code) for item, code in enumerate(codes)]
    uses = Counter(labels)
    notes.append(f"Named the items from {layout.describe(position)}.")
    for count, remark in (
        (int(np.sum(np.bincount(items) > 1)), "Took the commonest of several names for {}."),
        (len(codes) - len(commonest), "Kept the code of {} with no name."),
        (sum(uses[label] > 1 for label in labels), "Added the code to {} with a shared name."),
    ):
        if count:
            notes.append(remark.format(counted(count, "item")))
    return [
        f"{label} ({code})" if uses[label] > 1 else label
        for label, code in zip(labels, codes, strict=True)
    ]
