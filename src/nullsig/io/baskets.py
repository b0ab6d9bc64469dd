"""Baskets: each line lists the items of one row."""

import re
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from nullsig._text import counted
from nullsig.errors import InputError
from nullsig.io.absent import spells
from nullsig.io.attributes import own_attributes
from nullsig.io.document import Document
from nullsig.io.fields import FieldType
from nullsig.io.inference import with_labels
from nullsig.io.inference.heuristics import has_sequence_marks
from nullsig.io.inference.rules import check_reading
from nullsig.io.items import named_by, refuse_split_sets, with_items_split
from nullsig.io.layout import Layout
from nullsig.io.reading import Reading
from nullsig.io.spelling import label_order, note_near_twins
from nullsig.io.table import BLANK, Table


def read_baskets(document: Document) -> Reading:
    options, notes = document.options, document.notes
    layout = with_labels(document.layout, "baskets", options, notes)
    layout = _without_remarks(layout, notes)
    if not options.item_separator:
        refuse_split_sets(layout.body)
    check_reading("baskets", layout, options, notes)
    if options.network and layout.label is None:
        raise InputError("baskets are a network only if each names its node. Give label_column.")
    table = _without_non_items(with_items_split(layout.data, options, notes), notes)
    if options.absent is not None:
        fields = np.flatnonzero(spells(table, options.absent)[table.codes])
        table = table.without_fields(fields)
        notes.append(
            f"Dropped {options.absent!r}, which is no item, {counted(len(fields), 'time')}."
        )
    items = np.flatnonzero(table.counts)
    if not len(items):
        raise InputError("no row has an item. Check the separator and the columns chosen.")
    labels = _item_labels(table, items, layout.comments, notes)
    order = label_order(labels)
    column_of = np.zeros(len(table.words), np.int32)
    column_of[items[order]] = np.arange(len(items))
    ones = np.ones(len(table.codes), np.int64)
    matrix = csr_array(
        (ones, column_of.take(table.codes), table.indptr.astype(np.int32)),
        shape=(table.n_rows, len(items)),
    )
    matrix.sum_duplicates()
    if repeats := len(table.codes) - matrix.nnz:
        matrix.data[:] = 1
        notes.append(f"Merged {counted(repeats, 'repeat')} of an item within a row.")
    if table.count(FieldType.TEXT):
        note_near_twins(labels, "items", notes)
    labels, own = [labels[at] for at in order], own_attributes(layout, options)
    return Reading("baskets", matrix, layout.row_labels, labels, attributes=own)


def _without_remarks(layout: Layout, notes: list[str]) -> Layout:
    """Among numbered items, SPMF skips any line that starts with #, % or @."""
    body = layout.body
    if not body.holds("#%@") or body.count(FieldType.DIGITS) < len(body.codes) / 2:
        return layout
    is_remark = np.array([word[:1] in ("#", "%", "@") for word in body.words])[body.column(0)]
    others = body.only_rows(~is_remark)
    if not is_remark.any() or others.count(FieldType.TEXT):
        return layout
    notes.append(f"Skipped {counted(int(is_remark.sum()), 'remark')} between the baskets.")
    return replace(layout, body=others)


def _without_non_items(table: Table, notes: list[str]) -> Table:
    if has_sequence_marks(table):
        is_mark = np.isin(table.values, (-1, -2))
        table = table.without_fields(np.flatnonzero(is_mark[table.codes]))
        notes.append("Dropped SPMF's marks -1 and -2, so each sequence is one row of items.")
    return table.without_fields(np.flatnonzero(table.codes == BLANK))


def _item_labels(
    table: Table, items: np.ndarray, comments: list[str], notes: list[str]
) -> list[str]:
    labels = table.spell(items)
    if "\n" in "".join(labels):
        code = next(code for code in items if "\n" in table.words[code])
        raise InputError(
            f"line {table.line_of(int(np.argmax(table.codes == code)))} opens a quote that runs "
            "on to later lines. Close it, or remove the line break from the item."
        )
    declared = (re.match(r"@ITEM=(\d+)=(.+)", comment) for comment in comments)
    names = {match[1]: match[2].strip() for match in declared if match}
    return named_by(labels, names, "the @ITEM lines", notes) if names else labels
