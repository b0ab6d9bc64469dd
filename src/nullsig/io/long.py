"""A long table: each line names a row and an item, and may give their cell a value."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._text import counted
from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.attributes import own_attributes
from nullsig.io.document import Document
from nullsig.io.inference import left_out
from nullsig.io.inference.edge_columns import check_header
from nullsig.io.inference.header import named_columns
from nullsig.io.inference.heuristics import WEIGHT_NAME
from nullsig.io.items import with_items_split
from nullsig.io.layout import Layout, matching
from nullsig.io.links import Links
from nullsig.io.pairs import name_codes, number_names, read_values
from nullsig.io.questions import AS_LONG, AS_NETWORK, Question, choice, quoted
from nullsig.io.reading import Reading
from nullsig.io.table import BLANK
from nullsig.io.where import apply_where

_PRESENCE = choice("value_column", "none", "to read every line as present, without values")


_GENE, _TUMOUR, _VARIANT = "Hugo_Symbol", "Tumor_Sample_Barcode", "Variant_Classification"
_CHANGES_THE_PROTEIN = {
    *(
        "missense_mutation",
        "nonsense_mutation",
        "nonstop_mutation",
        "frame_shift_del",
        "frame_shift_ins",
    ),
    *("in_frame_del", "in_frame_ins", "splice_site", "translation_start_site"),
}


class LongColumns(NamedTuple):
    rows: list[int]
    item: int
    value: int | None
    labels: int | None


def _find_columns(layout: Layout, options: ReadOptions, notes: list[str]) -> LongColumns:
    if options.item_labels and options.item_separator and not options.labels_file:
        raise InputError("item_labels: a column cannot name several items in one cell.")
    if options.network:
        raise InputError(
            "a long table is not a network. Leave out `network`, or name the nodes with "
            "source_column and target_column."
        )
    value, labels = map(
        layout.find_optional,
        (options.value_column, None if options.labels_file else options.item_labels),
    )
    free = [at for at in layout.kept if at not in (value, labels)]
    if options.row_column and options.item_column:
        is_one = options.row_column in (layout.names or [])
        rows = list(
            map(layout.find, [options.row_column] if is_one else options.row_column.split(","))
        )
        item = layout.find(options.item_column)
    elif options.format and len(free) == 2:
        *rows, item = free
        notes.append(
            f"Took {layout.describe(rows[0])} as the rows and {layout.describe(item)} as items."
        )
    else:
        names = quoted(*map(layout.name, free), limit=12)
        problem = f"it is not clear which of the columns {names} hold the rows and the items."
        if options.format or options.item_labels:
            raise Question(problem, [AS_LONG]).error()
        problem = f"value_column suits a long table or an edge list, and {problem}"
        raise Question(problem, [AS_LONG, *AS_NETWORK]).error()
    if len({*rows, item, value}) < len(rows) + 2:
        raise InputError("the rows, the items and the values each need a column of their own.")
    if options.header is None:
        check_header(layout, (rows[0], item), bool(named_columns(options)), "a cell", options.where)
    if unused := set(free) - {*rows, item}:
        notes.append(left_out(layout, unused))
    for name in map(layout.name, sorted(unused) if options.value_column is None else ()):
        if WEIGHT_NAME.fullmatch(name):
            notes.append(f"Read presence only. Use {choice('value_column', name, 'for values')}.")
    return LongColumns(rows, item, value, labels)


def is_maf(document: Document) -> bool:
    top = document.split[0].rows(0, 10)
    return {_GENE.lower(), _TUMOUR.lower()} <= set(map(str.lower, top.spell(top.codes)))


def read_maf(document: Document) -> Reading:
    """Mutation Annotation Format. A `where` on the variants' class replaces the default."""
    document = document.with_keys(row_column=_TUMOUR, item_column=_GENE)
    chosen = _VARIANT.lower() in (document.options.where or "").lower()

    def is_counted(layout: Layout) -> NDArray[np.bool_]:
        body, names = layout.body, list(map(str.lower, layout.names or []))
        words = np.array(list(map(str.lower, body.words)), object)
        kept = ~np.isin(words, ["unknown", ""])[body.column(layout.find(_GENE))]
        if _VARIANT.lower() in names and not chosen:
            kept &= np.isin(words, list(_CHANGES_THE_PROTEIN))[body.column(layout.find(_VARIANT))]
            document.notes.append(
                f"Kept the {kept.sum():,} of {counted(len(kept), 'variant')} that alter a protein. "
                f"A `where` on {_VARIANT} chooses others."
            )
        if not kept.any():
            raise InputError(f"no variant changes a protein. Choose some by {_VARIANT} in `where`.")
        return kept

    return replace(read_long(document, is_counted), format="maf")


def read_long(
    document: Document, is_counted: Callable[[Layout], NDArray[np.bool_]] | None = None
) -> Reading:
    """A line that is not counted still makes its row."""
    options, notes, whole = document.options, document.notes, document.layout
    whole.refuse_shifted_lines()
    at = _find_columns(whole, options, notes)
    layout = apply_where(whole, options.where, notes)
    rows, sources = _rows(layout, at.rows, notes)
    if layout is not whole and (lost := _count_rows(whole, at.rows) - len(rows)):
        notes.append(f"`where` left no line of {counted(lost, 'row')}, so those are no rows.")
    if options.ignore_rows:
        unwanted = matching(rows, options.ignore_rows, "row")
        stays = np.array([label not in unwanted for label in rows])
        if not stays.any():
            raise InputError("ignore_rows leaves no row. Name fewer.")
        notes.append(f"Left out {counted(len(unwanted), 'row')}: {quoted(*sorted(unwanted))}.")
        layout, rows = (
            replace(layout, body=layout.body.only_rows(stays[sources])),
            list(compress(rows, stays)),
        )
        sources = (stays.cumsum() - 1)[sources[stays[sources]]]
    own = own_attributes(layout, options, sources, rows)
    if is_counted:
        kept = is_counted(layout)
        layout, sources = replace(layout, body=layout.body.only_rows(kept)), sources[kept]
    values = read_values(layout, at.value, options, _PRESENCE, notes)
    table, item_codes = layout.body, layout.body.column(at.item)
    if options.item_separator or options.item_suffix:
        table = with_items_split(
            replace(table, codes=item_codes, indptr=np.arange(table.n_rows + 1)), options, notes
        )
        item_codes, sources = table.codes, sources.repeat(table.lengths)
        values = None if values is None else values.repeat(table.lengths)
    else:
        name_codes(layout, at.item, "an item")
    items, item_of = number_names(table, [item_codes], "item", notes)
    cells = Links(sources, item_of[item_codes], values, rows, items)
    zeros = 0 if values is None else int(np.count_nonzero(values == 0))
    if zeros:
        notes.append(f"Read {counted(zeros, 'line')} of value 0 as absent.")
    if repeats := len(sources) - zeros - cells.arcs.nnz:
        how = "each counts once" if values is None else "the values add up"
        notes.append(f"Merged {counted(repeats, 'repeat')} of an item within a row: {how}.")
    if at.labels is not None:
        items = _display_names(layout, at.labels, cells.targets, items, notes)
    return Reading("long", cells.arcs, rows, items, attributes=own)


def _rows(layout: Layout, positions: list[int], notes: list[str]) -> tuple[list[str], NDArray]:
    """The rows' labels, and each line's row. Several columns name a row together."""
    labels: list[str] = []
    places: NDArray = np.zeros(0, np.int64)
    for position in positions:
        codes = name_codes(layout, position, "a row")
        names, place_of = number_names(layout.body, [codes], "row", notes)
        if not labels:
            labels, places = names, place_of[codes]
            continue
        pairs, places = np.unique(
            places.astype(np.int64) * len(names) + place_of[codes], return_inverse=True
        )
        labels = [
            f"{labels[pair // len(names)]} / {names[pair % len(names)]}" for pair in pairs.tolist()
        ]
    return labels, places


def _count_rows(layout: Layout, positions: list[int]) -> int:
    body = layout.body
    if len(positions) == 1:
        return int(body.uses(body.column(positions[0]))[BLANK + 1 :].sum())
    return len(np.unique(np.column_stack(list(map(body.column, positions))), axis=0))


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
