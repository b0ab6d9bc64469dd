"""The entry point for reading a file."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from zipfile import is_zipfile

from nullsig._text import counted
from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.document import Document, open_document
from nullsig.io.documents import holds_documents, read_documents
from nullsig.io.graph import is_graph
from nullsig.io.layout import unknown_label
from nullsig.io.questions import Question, choice, quoted
from nullsig.io.reading import Reading
from nullsig.registry import FALLBACK_FORMAT, FORMATS

_IMPLIED_BY = {
    "text_column": "text",
    "row_column": "long",
    "item_labels": "long",
    "absent": "matrix",
    "incomplete": "categorical",
}


FEW_DOCUMENTS = 10


def read_file(path: Path, options: ReadOptions) -> Reading:
    """Read a file into a canonical CSR array with its labels.

    Raises InputError, naming the file, if it is faulty or has more than one sensible reading.
    `options.transpose` and `options.domain` are left for the caller to apply.
    """
    notes: list[str] = []
    try:
        if holds_documents(path):
            reading = _read_documents(path, options, notes)
            _ask_if_few_documents(path, reading, options)
        else:
            reading = _read_document(path, options, notes)
        if options.ignore_items:
            reading = _without_items(reading, options.ignore_items, options.transpose)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    notes += [*reading.notes, *_label_notes(reading)]
    return replace(reading, notes=notes, has_missing=bool(options.missing))


def has_column(path: Path, options: ReadOptions) -> bool:
    """Whether the file's header has the columns of `strata` and `by`."""
    try:
        document = open_document(path, options, [])
        return not is_graph(document) and bool(document.layout)
    except InputError:
        return False


def _read_document(path: Path, options: ReadOptions, notes: list[str]) -> Reading:
    """The columns that group the rows are no items, unless they are variables of records."""
    ignored = [*(options.ignore_columns or []), *options.grouping_columns] or None
    document = open_document(path, options.model_copy(update={"ignore_columns": ignored}), notes)
    name = _choose_format(document)
    _refuse_unheeded(options, FORMATS[name].keys, f"the format {name!r}")
    if name in ("categorical", "crosstab") and options.grouping_columns:
        document = replace(open_document(path, options, []), notes=notes)
    return _load(FORMATS[name].read)(document)


def _ask_if_few_documents(path: Path, reading: Reading, options: ReadOptions) -> None:
    """A table of words zipped with a note or two would pass for a tiny collection."""
    if options.format is None and reading.matrix.shape[0] < FEW_DOCUMENTS and is_zipfile(path):
        raise Question(
            "this zip holds a few texts. If one is a table, unpack it and name it. Otherwise use:",
            [choice("format", "text", "if each is a document")],
        ).error()


def _read_documents(path: Path, options: ReadOptions, notes: list[str]) -> Reading:
    if options.format not in (None, "text"):
        raise InputError(
            f"this is a folder, a zip of several files or a PubMed export, not {options.format}. "
            "Give the path of one table, or leave out `format` to read documents."
        )
    _refuse_unheeded(options, set(), "a collection of documents")
    if options.format is None:
        notes.append("Inferred the format: text.")
    return read_documents(path, options.encoding)


def _choose_format(document: Document) -> str:
    name: str | None = document.options.format
    if name is None:
        name = _infer_format(document)
        document.notes.append(f"Inferred the format: {name}.")
    elif is_graph(document):
        if name not in ("graph", "matrix"):  # Matrix Market can hold a matrix
            raise InputError(f"this is a graph file, not {name}. Leave out `format`.")
        name = "graph"
    return name


def _infer_format(document: Document) -> str:
    for key, name in _IMPLIED_BY.items():
        if getattr(document.options, key) is not None and not is_graph(document):
            return name
    if document.contents and document.contents.is_matrix:
        return "matrix"
    if document.sets:
        return "baskets"
    possible = {
        name: each
        for name, each in FORMATS.items()
        if not (name == "baskets" and document.options.missing)  # baskets have no cells to mark
    }
    detected = (
        name for name, each in possible.items() if each.detect and _load(each.detect)(document)
    )
    return next(detected, FALLBACK_FORMAT)


def _load(target: str) -> Callable[[Document], Any]:
    return resolve_name(f"nullsig.io.{target}")


def _refuse_unheeded(options: ReadOptions, heeded: Collection[str], subject: str) -> None:
    unheeded = set().union(*(each.keys for each in FORMATS.values())) - set(heeded)
    for key in sorted(unheeded):
        if key in ("strata", "by") and (column := getattr(options, key)):
            raise InputError(
                f"{key}: in {subject} the column {column!r} has to be one of `attributes`, a file "
                "with a line for each row or node."
            )
        if getattr(options, key) is not None:
            raise InputError(f"{key} does not apply to {subject}. Leave it out, or state `format`.")


def _without_items(reading: Reading, items: list[str], transpose: bool) -> Reading:
    """Items are columns, or named rows if the file is to be transposed. Nodes are both."""
    unwanted = set(items)
    rows, columns, matrix = reading.row_labels, reading.column_labels, reading.matrix
    on_rows = transpose and unwanted.issubset(rows or [])
    on_columns = not on_rows
    if reading.network and matrix.shape[0] == matrix.shape[1]:
        rows, columns, on_rows, on_columns = rows or columns, columns or rows, True, True
    if on_rows:
        kept, rows = _kept(rows, unwanted)
        matrix = matrix[kept]
        attributes = {name: [each[at] for at in kept] for name, each in reading.attributes.items()}
        reading = replace(reading, attributes=attributes)
    if on_columns:
        kept, columns = _kept(columns, unwanted)
        matrix = matrix[:, kept].sorted_indices()
    noun = "node" if reading.network else "item"
    notes = [*reading.notes, f"Left out {counted(len(unwanted), noun)}: {quoted(*items)}."]
    return replace(reading, matrix=matrix, row_labels=rows, column_labels=columns, notes=notes)


def _kept(labels: Sequence[str] | None, unwanted: set[str]) -> tuple[list[int], list[str]]:
    if labels is None:
        raise InputError("the items have no names to ignore. Use ignore_columns with positions.")
    if absent := unwanted.difference(labels):
        raise InputError(unknown_label("item", min(absent), list(labels)))
    kept = [at for at, label in enumerate(labels) if label not in unwanted]
    if not kept:
        raise InputError("ignore_items leaves no item. Name fewer.")
    return kept, [labels[at] for at in kept]


def _label_notes(reading: Reading) -> list[str]:
    if reading.row_labels is reading.column_labels:  # a list of nodes has no repeats
        return []
    labels = reading.row_labels or ()
    if len(set(labels)) == len(labels):
        return []
    repeated = [label for label, times in Counter(labels).items() if times > 1]
    return [f"Kept apart rows that share a label: {quoted(*repeated)}."]
