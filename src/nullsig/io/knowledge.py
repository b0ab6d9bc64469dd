"""The keys `attributes`, `strata`, `known` and `by`: from what a user gives to checked datasets."""

import json
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nullsig._text import counted
from nullsig.config.reading import parse_known
from nullsig.config.run import group_name
from nullsig.data.cells import Cells
from nullsig.data.dataset import CAUTION, Dataset, Group
from nullsig.data.frequencies import Variable
from nullsig.data.knowledge import Strata, rows_holding
from nullsig.errors import ConfigError, InputError
from nullsig.io.attributes import AttributeTable, as_key, find_attribute, value_of
from nullsig.io.layout import unknown_label
from nullsig.io.questions import quoted
from nullsig.io.source import load_text
from nullsig.io.spelling import label_order

MOST_GROUPS = 200
FORMATS_WITHOUT_EMPTY_COLUMNS = ("baskets", "long", "text")


def with_knowledge(
    data: Dataset, attributes: AttributeTable | None, strata: Any, known: Any
) -> Dataset:
    """What is not given stays as `data` has it."""
    if attributes:
        data = replace(data, attributes=attributes.joined(data) | data.attributes)
    if strata is not None:
        data = _with_strata(data, _levels(data, strata, "strata"))
    if known is not None:
        data = _with_known(data, known)
    if data.knowledge.known and (data.kind.weighted or data.variables):
        hint = "name them in a formula in `nulls`" if data.variables else "set `domain: binary`"
        what = "categorical records" if data.variables else "weighted data"
        raise ConfigError(f"known: this is for binary tables and networks. For {what}, {hint}.")
    return data


def split_by(data: Dataset, by: Any) -> dict[str, Dataset]:
    """A dataset for each level. A network keeps the links within each."""
    groups = _levels(data, by, "by")
    if len(groups.levels) > MOST_GROUPS:
        raise InputError(
            f"by: there are {len(groups.levels):,} levels, and the limit is {MOST_GROUPS}. To "
            "allow for them all in one test, use `strata`."
        )
    return {
        level: _part(data, np.flatnonzero(groups.of_row == at), groups.name, level)
        for at, level in enumerate(groups.levels)
    }


def _levels(data: Dataset, column: Any, key: str) -> Strata:
    name, values = _column(data, column, key)
    if lacking := [str(data.row_labels[at]) for at, value in enumerate(values) if value is None]:
        rows = counted(len(lacking), "node" if data.kind.network else "row")
        raise InputError(
            f"{key}: there is no {name or 'value'} for {rows}: {quoted(*lacking)}. Give each a "
            "level, such as `unknown`, or leave it out of the data."
        )
    words = [str(value).strip() for value in values]
    levels = list(dict.fromkeys(words))
    levels, spelled = [levels[at] for at in label_order(levels)], dict[str, str]()
    for level in levels:
        if (twin := spelled.setdefault(as_key(level).casefold(), level)) != level:
            raise InputError(
                f"{key}: {twin!r} and {level!r} could be one level or two. Spell them alike, or "
                "more differently."
            )
    place = {level: at for at, level in enumerate(levels)}
    return Strata(name, levels, np.array([place[word] for word in words], np.int32))


def _column(data: Dataset, column: Any, key: str) -> tuple[str, list[Any]]:
    """The name, if there is one, and each row's value."""
    n_rows = data.shape[0]
    if isinstance(column, str | int):
        name, variables = str(column), [variable.name for variable in data.variables]
        if found := find_attribute(name, data.attributes):
            return "" if found.isdecimal() else found, data.attributes[found]
        if found := find_attribute(name, variables):
            at = variables.index(found)
            first = sum(len(variable.levels) for variable in data.variables[:at])
            codes = data.matrix.indices.reshape(n_rows, -1)[:, at] - first
            return found, [data.variables[at].levels[code] for code in codes.tolist()]
        names = list(data.attributes)
        if name.isdecimal() and 2 <= int(name) < len(names) + 2:
            return "", data.attributes[names[int(name) - 2]]
        if not names + variables:
            raise InputError(f"{key}: there is no column {name!r}. Give a table as `attributes`.")
        raise InputError(f"{key}: {unknown_label('column', name, names + variables)}")
    if data.variables and isinstance(data.row_labels, range):
        raise InputError(
            f"{key}: records are sorted as they are read, so name one of their columns."
        )
    name = str(getattr(column, "name", None) or "")
    if hasattr(column, "keys"):  # a dict or a Series goes by label
        by_label = {as_key(label): value for label, value in column.items()}
        labels = list(map(as_key, data.row_labels))
        if not isinstance(data.row_labels, range) or by_label.keys() >= set(labels):
            return name, [value_of(by_label.get(label)) for label in labels]
    if np.ndim(column) != 1 or len(column) != n_rows:
        raise InputError(
            f"{key}: expected a column's name, or {n_rows:,} values, one for each row."
        )
    return name, list(map(value_of, column))


def _with_strata(data: Dataset, strata: Strata) -> Dataset:
    if data.variables and strata.name not in (variable.name for variable in data.variables):
        strata = strata._replace(name=strata.name or "stratum")
        data = _with_variable(data, strata)
    sizes = np.bincount(strata.of_row)
    note = (
        f"Strata of {strata.name or 'the values given'}: {quoted(*strata.levels, limit=8)}. The "
        f"smallest has {counted(int(sizes.min()), 'node' if data.kind.network else 'row')}."
    )
    return replace(
        data, knowledge=data.knowledge._replace(strata=strata), notes=[*data.notes, note]
    )


def _with_variable(records: Dataset, strata: Strata) -> Dataset:
    n_rows, n_columns = records.shape
    items = np.column_stack([records.matrix.indices.reshape(n_rows, -1), n_columns + strata.of_row])
    indptr = np.arange(0, items.size + 1, items.shape[1], dtype=np.int32)
    labels = [*records.column_labels, *(f"{strata.name}={level}" for level in strata.levels)]
    return replace(
        records,
        cells=Cells(indptr, items.astype(np.int32).ravel(), len(labels)),
        column_labels=labels,
        variables=[*records.variables, Variable(strata.name, strata.levels)],
    )


def _with_known(data: Dataset, given: Any) -> Dataset:
    source = (
        given if hasattr(given, "itemset") and hasattr(given, "columns") else parse_known(given)
    )
    from_data = not isinstance(source, list) or getattr(given, "name", None) == "itemset"
    if isinstance(source, str | PathLike):
        source = _itemsets_in(Path(source))
    elif not isinstance(source, list):
        source = [json.loads(each) if isinstance(each, str) else each for each in source.itemset]
    noun, labels = "node" if data.kind.network else "item", list(map(str, data.column_labels))
    place = {label: at for at, label in enumerate(labels)}
    by_column, known = data.matrix.tocsc(), {}
    for names in ([str(name) for name in each] for each in source):
        if absent := [name for name in names if name not in place]:
            raise InputError(f"known: {unknown_label(noun, absent[0], labels)}")
        items = sorted({place[name] for name in names})
        if len(items) < 2:
            raise InputError(f"known: each list needs two {noun}s or more, not {names}.")
        if not data.kind.network and not len(rows_holding(by_column, items)):
            raise InputError(
                f"known: no row holds all of {quoted(*names, limit=12)}. Check the list, or leave "
                "it out."
            )
        known[tuple(items)] = items
    knowledge = data.knowledge._replace(
        known=sorted(known.values()), known_from_data=from_data and bool(known)
    )
    note = f"Took {counted(len(known), 'list')} of {noun}s as known."
    return replace(data, knowledge=knowledge, notes=[*data.notes, note])


def _itemsets_in(file: Path) -> Iterable[list[Any]]:
    try:
        header, *lines = load_text(file, None, []).split("\n")
        position = header.split("\t").index("itemset")
        return [
            list(json.loads(line.split("\t")[position]))
            for line in lines
            if line.strip() and line != header
        ]
    except InputError as error:
        raise InputError(f"known: {file}: {error}") from None
    except (ValueError, IndexError, TypeError):
        raise InputError(
            f"known: {file} is not a table as nullsig writes it, with a column `itemset` of lists "
            'such as ["tea", "milk"].'
        ) from None


def _part(data: Dataset, rows: NDArray, name: str, level: str) -> Dataset:
    matrix, (strata, missing, known, from_data) = data.matrix[rows], data.knowledge
    variables = [variable for variable in data.variables if variable.name != name]
    mask = missing.to_csr()[rows] if missing else None
    columns = rows if data.kind.network else np.arange(data.shape[1])
    if data.variables:
        is_kept = [each.name != name for each in data.variables for _ in each.levels]
        columns = np.flatnonzero(is_kept)
    elif data.format in FORMATS_WITHOUT_EMPTY_COLUMNS and matrix.nnz and not data.kind.network:
        columns = np.unique(matrix.indices)
    impossible = data.impossible
    if impossible is not None:
        axis = [variable.name for variable in data.variables].index(name)
        impossible = np.moveaxis(impossible, axis, 0)[data.variables[axis].levels.index(level)]
    if not len(columns):
        raise InputError(f"by: {name!r} is the only variable.")
    if strata and name and strata.name == name:
        strata = None
    elif strata:
        used, of_row = np.unique(strata.of_row[rows], return_inverse=True)
        strata = Strata(strata.name, [strata.levels[at] for at in used], of_row.astype(np.int32))
    if mask is not None:
        mask = mask[:, columns].sorted_indices()
        missing = Cells.from_csr(mask) if mask.nnz else None
    place = {column: at for at, column in enumerate(columns.tolist())}
    kept = ([place[item] for item in items if item in place] for items in known)
    known = [
        items
        for items, whole in zip(kept, known, strict=True)
        if len(items) == len(whole) or (data.kind.network and len(items) > 1)
    ]
    note = (
        f"Kept the {counted(len(rows), 'node' if data.kind.network else 'row')} with "
        f"{name or 'the value'} {level!r}. The notes above are about all the data."
    )
    return replace(
        data,
        cells=Cells.from_csr(matrix[:, columns].sorted_indices(), data.kind.value_type),
        row_labels=[data.row_labels[row] for row in rows.tolist()],
        column_labels=[data.column_labels[column] for column in columns.tolist()],
        name=group_name(data.name, name, level),
        notes=[
            *(each.replace(CAUTION, f"{CAUTION}In all the data: ", 1) for each in data.notes),
            note,
        ],
        variables=variables,
        impossible=impossible if impossible is not None and impossible.any() else None,
        attributes={key: [each[row] for row in rows] for key, each in data.attributes.items()},
        knowledge=data.knowledge._replace(
            strata=strata, missing=missing, known=known, known_from_data=from_data and bool(known)
        ),
        group=Group(data.name, name, level),
        other_items=[str(label) for at, label in enumerate(data.column_labels) if at not in place],
    )
