"""Columns that describe the rows: those of an `attributes` table, or of the data's own file."""

import re
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nullsig.config.reading import ReadOptions
from nullsig.data.dataset import Dataset
from nullsig.errors import ConfigError, InputError
from nullsig.io.document import open_document
from nullsig.io.inference.header import split_header
from nullsig.io.layout import Layout
from nullsig.io.questions import quoted

Attributes = dict[str, list[Any]]
"""For each column's name, a value or None for each row."""
NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "<na>", "nat"}
TOP_LINES = 10


def value_of(cell: Any) -> Any:
    if cell is None or str(cell).strip().casefold() in NO_VALUE:
        return None
    return cell.item() if isinstance(cell, np.generic) else cell


def as_key(label: Any) -> str:
    """A column of whole numbers turns to floats as soon as one is blank."""
    return re.sub(r"^(-?\d+)\.0$", r"\1", str(label).strip())


def find_attribute(name: str, names: Iterable[str]) -> str | None:
    """The column with this name, or else with it in another letter case."""
    found = [each for each in names if each.casefold() == name.strip().casefold()]
    return name if name in found else next(iter(found), None)


def own_attributes(
    layout: Layout,
    options: ReadOptions,
    row_of_line: NDArray | None = None,
    labels: Sequence[str] = (),
) -> Attributes:
    """The columns that `strata` and `by` name. A long table has many lines for each row."""
    attributes = {}
    for name in options.grouping_columns:
        position = layout.find(name)
        codes = of_line = layout.body.column(position)
        if row_of_line is not None:
            codes = np.zeros(len(labels), np.int32)
            codes[row_of_line] = of_line
            if len(odd := np.flatnonzero(codes[row_of_line] != of_line)):
                line, row = odd[0], row_of_line[odd[0]]
                both = quoted(*layout.body.spell(np.array([of_line[line], codes[row]])))
                raise InputError(
                    f"{layout.place(line, position)}: the row {labels[row]!r} has more than one "
                    f"value there: {both}. Give all its lines the same."
                )
        attributes[name] = list(map(value_of, layout.body.spell(codes)))
    return attributes


class AttributeTable:
    """A file or a DataFrame with a line for each row or node."""

    def __init__(self, source: Any, wanted: Iterable[Any] = ()) -> None:
        """The names of the `wanted` columns help to tell the header from titles."""
        self._wanted = [name for name in wanted if isinstance(name, str)]
        self.source, self.title = source, "attributes"
        if isinstance(source, str | PathLike):
            self.title = f"attributes: {source}"
            try:
                self._table = open_document(Path(source), ReadOptions(), []).opened().split[0]
            except InputError as error:
                problem = str(error).partition("\n")[0]  # the keys that it offers are the data's
                raise InputError(f"{self.title}: {problem} It must hold one plain table.") from None
        elif hasattr(source, "to_frame"):
            self.source = source.to_frame()
        elif not hasattr(source, "columns"):
            raise ConfigError(f"attributes: expected a path or a DataFrame, not {source!r:.60}.")

    @property
    def likely_names(self) -> list[str]:
        """Only the data's labels show which line is the header, so these may be too many."""
        if hasattr(self.source, "columns"):
            return list(map(str, self.source.columns))
        table = self._table.rows(0, TOP_LINES)
        return [*table.spell(table.codes), *map(str, range(2, table.width + 1))]

    def joined(self, data: Dataset) -> Attributes:
        """Each column's value for each row. A DataFrame may go by the positions of an array's."""
        labels, is_frame = data.row_labels, hasattr(self.source, "columns")
        if isinstance(labels, range) and (data.variables or not is_frame):
            raise InputError(
                f"{self.title}: its lines are joined by label, and the data's rows have none. "
                "Name their column as label_column."
            )
        wanted = list(map(as_key, labels))
        known = set(wanted)
        own_labels, columns = self._of_frame(known) if is_frame else self._of_file(known)
        line_of: dict[str, int] = {}
        for line, label in enumerate(own_labels):
            first = line_of.setdefault(label, line)
            if first != line and label in known:
                for name, values in columns.items():
                    if value_of(values[first]) != value_of(values[line]):
                        raise InputError(
                            f"{self.title}: {label!r} has two lines, which differ in {name!r}. "
                            "Keep one."
                        )
        if known.isdisjoint(line_of):
            raise InputError(
                f"{self.title}: its first column has none of the data's labels. It has "
                f"{quoted(*own_labels[:3])}, and the data's rows are {quoted(*wanted[:3])}. If "
                "those are items, set `transpose`."
            )
        lines = [line_of.get(label) for label in wanted]
        return {
            name: [None if line is None else value_of(values[line]) for line in lines]
            for name, values in columns.items()
        }

    def _of_frame(self, known: set[str]) -> tuple[list[str], Attributes]:
        frame = self.source
        columns = {str(name): series.tolist() for name, series in frame.items()}
        index = list(map(as_key, frame.index))
        only_counts = frame.index.name is None and index == list(map(str, range(len(index))))
        return _by_best_labels(index, columns, known, only_counts or known.isdisjoint(index))

    def _of_file(self, known: set[str]) -> tuple[list[str], Attributes]:
        table = self._table
        named = [name for name in self._wanted if find_attribute(name, self.likely_names)]
        has_header = as_key(table.words[table.row(0)[0]]) not in known
        options = ReadOptions(header=has_header, columns=named or None)
        body, names = split_header(table, options, [])
        Layout(body, names, [], table.rows(0, table.n_rows - body.n_rows)).refuse_shifted_lines()
        only_counts = bool(names and not names[0])
        names = names or [""] * body.width
        columns = {
            names[at] or str(at + 1): body.spell(body.column(at)) for at in range(1, len(names))
        }
        first = list(map(as_key, body.spell(body.column(0))))
        return _by_best_labels(first, columns, known, only_counts and _counts_lines(first))


def _by_best_labels(
    first: list[str], columns: Attributes, known: set[str], may_be_spare: bool
) -> tuple[list[str], Attributes]:
    """Row numbers in front give way to a next column that names most of the data's rows."""
    if may_be_spare and len(columns) > 1:
        name, *others = columns
        labels = list(map(as_key, columns[name]))
        found = [label for label in labels if label in known]
        is_distinct = len(found) < 2 * len(set(found))
        if is_distinct and (2 * len(found) > len(known) or known.isdisjoint(first)):
            return labels, {other: columns[other] for other in others}
    return first, columns


def _counts_lines(labels: list[str]) -> bool:
    return any(labels == list(map(str, range(start, len(labels) + start))) for start in (0, 1))
