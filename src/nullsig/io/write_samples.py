"""Write a randomised copy of a dataset in the layout that the dataset came in."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from nullsig.data.cells import Cells
from nullsig.data.dataset import Dataset

Lines = Iterator[Sequence[object]]
CELLS_AT_ONCE = 100_000


def write_like(data: Dataset, cells: Cells, stem: Path) -> Path:
    """Write `cells` with the labels of `data`, to `stem` plus the suffix that suits them."""
    path, separator = stem.with_suffix(".csv"), ","
    if data.kind.network:
        # A list of edges alone would lose the isolated nodes.
        _write(stem.with_name("nodes.csv"), [["node"], *([node] for node in data.row_labels)], ",")
        lines = _edge_lines(data, cells)
    elif _holds_records(data, cells):
        lines = _record_lines(data, cells)
    elif data.format == "baskets" and not data.kind.weighted:
        lines = _labelled(data, _basket_lines(data, cells))
        # Itemset miners expect numbered items between spaces.
        if not _named(data) and all(str(item).isdecimal() for item in data.column_labels):
            path, separator = stem.with_suffix(".dat"), " "
    else:
        lines = _matrix_lines(data, cells)
    _write(path, lines, separator)
    return path


def _write(path: Path, lines: Iterable[Sequence[object]], separator: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator="\n").writerows(lines)


def _named(data: Dataset) -> bool:
    return not isinstance(data.row_labels, range)


def _labelled(data: Dataset, lines: Lines) -> Lines:
    if not _named(data):
        return lines
    return ([label, *line] for label, line in zip(data.row_labels, lines, strict=True))


def _basket_lines(data: Dataset, cells: Cells) -> Lines:
    matrix, items = cells.to_csr(), np.fromiter(data.column_labels, object)
    return (items[matrix.indices[start:stop]].tolist() for start, stop in pairwise(matrix.indptr))


def _holds_records(data: Dataset, cells: Cells) -> bool:
    """Every row has one level of each variable, which not every null model keeps."""
    sizes = [len(variable.levels) for variable in data.variables]
    if not sizes or cells.values is not None or (np.diff(cells.indptr) != len(sizes)).any():
        return False
    variables = np.repeat(np.arange(len(sizes)), sizes)[cells.indices].reshape(-1, len(sizes))
    return bool((np.sort(variables) == np.arange(len(sizes))).all())


def _record_lines(data: Dataset, cells: Cells) -> Lines:
    levels = np.array([level for variable in data.variables for level in variable.levels], object)
    records = np.sort(cells.indices.reshape(cells.n_rows, -1))
    yield [*["id"] * _named(data), *(variable.name for variable in data.variables)]
    yield from _labelled(data, (levels[record].tolist() for record in records))


def _matrix_lines(data: Dataset, cells: Cells) -> Lines:
    matrix, step = cells.to_csr(), max(CELLS_AT_ONCE // cells.n_columns, 1)
    blocks = (matrix[row : row + step].toarray().tolist() for row in range(0, cells.n_rows, step))
    yield [*[""] * _named(data), *data.column_labels]
    yield from _labelled(data, chain.from_iterable(blocks))


def _edge_lines(data: Dataset, cells: Cells) -> Lines:
    arcs, nodes = cells.to_csr().tocoo(), np.fromiter(data.row_labels, object)
    once = arcs.row <= arcs.col if data.kind.undirected else slice(None)
    columns = {"source": nodes[arcs.row[once]], "target": nodes[arcs.col[once]]}
    if data.kind.weighted:
        columns["weight"] = arcs.data[once]
    yield list(columns)
    yield from zip(*(column.tolist() for column in columns.values()), strict=True)
