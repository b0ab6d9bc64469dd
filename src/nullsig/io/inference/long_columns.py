"""Which columns of a long table hold the rows, the items, their values and their names."""

from typing import NamedTuple

from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.inference import left_out
from nullsig.io.inference.edge_columns import check_header
from nullsig.io.inference.header import named_columns
from nullsig.io.inference.heuristics import WEIGHT_NAME
from nullsig.io.layout import Layout
from nullsig.io.questions import AS_LONG, AS_NETWORK, Question, choice, quoted


class LongColumns(NamedTuple):
    row: int
    item: int
    value: int | None
    labels: int | None


def find_long_columns(layout: Layout, options: ReadOptions, notes: list[str]) -> LongColumns:
    if options.network:
        raise InputError(
            "a long table is not a network. Leave out `network`, or name the nodes with "
            "source_column and target_column."
        )
    value, labels = map(layout.find_optional, (options.value_column, options.item_labels))
    free = [at for at in layout.kept if at not in (value, labels)]
    if options.row_column and options.item_column:
        row, item = layout.find(options.row_column), layout.find(options.item_column)
    elif options.format and len(free) == 2:
        row, item = free
        notes.append(
            f"Took {layout.describe(row)} as the rows and {layout.describe(item)} as items."
        )
    else:
        names = quoted(*map(layout.name, free), limit=12)
        problem = f"it is not clear which of the columns {names} hold the rows and the items."
        if options.format or options.item_labels:
            raise Question(problem, [AS_LONG]).error()
        problem = f"value_column suits a long table or an edge list, and {problem}"
        raise Question(problem, [AS_LONG, *AS_NETWORK]).error()
    if len({row, item, value}) < 3:
        raise InputError("the rows, the items and the values each need a column of their own.")
    if options.header is None:
        check_header(layout, (row, item), bool(named_columns(options)), "a cell")
    if unused := set(free) - {row, item}:
        notes.append(left_out(layout, unused))
    for name in map(layout.name, sorted(unused) if options.value_column is None else ()):
        if WEIGHT_NAME.fullmatch(name):
            notes.append(f"Read presence only. Use {choice('value_column', name, 'for values')}.")
    return LongColumns(row, item, value, labels)
