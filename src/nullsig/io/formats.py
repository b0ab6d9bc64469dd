"""The entry point for reading a file or a DataFrame."""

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
from nullsig.io.graph import is_graph, read_graph
from nullsig.io.items import named_by, names_in_file
from nullsig.io.layout import matching
from nullsig.io.networkx_graph import is_adjacency_list
from nullsig.io.questions import Question, choice, quoted
from nullsig.io.reading import Reading
from nullsig.registry import FALLBACK_FORMAT, FORMATS

_IMPLIED_BY = {
    "text_column": "text",
    "row_column": "long",
    "item_separator": "baskets",
    "item_suffix": "baskets",
    "absent": "matrix",
    "incomplete": "categorical",
}
FEW_DOCUMENTS = 10


def read_file(source: Any, options: ReadOptions) -> Reading:
    """Read a path or a DataFrame into a canonical CSR array with its labels.

    Raises InputError, naming the file, if it is faulty or has more than one sensible reading.
    `options.transpose` and `options.domain` are left for the caller to apply.
    """
    notes: list[str] = []
    try:
        if isinstance(source, Path) and holds_documents(source):
            reading = _read_documents(source, options, notes)
            _ask_if_few_documents(source, reading, options)
        else:
            reading = _read_document(source, options, notes)
        if file := options.labels_file:
            codes = list(map(str, reading.column_labels or range(reading.matrix.shape[1])))
            labels = named_by(codes, names_in_file(file, codes), f"the lines of {file.name}", notes)
            reading = replace(reading, column_labels=labels)
        if options.ignore_items:
            reading = _without_items(reading, options.ignore_items, options.transpose)
    except InputError as error:
        raise InputError(f"{title_of(source)}: {error}") from None
    except MemoryError:
        raise InputError(
            f"{title_of(source)}: there is too little memory to read it. Keep fewer rows or "
            "columns, or use a larger machine."
        ) from None
    notes += [*reading.notes, *_label_notes(reading)]
    return replace(reading, notes=notes, has_missing=bool(options.missing))


def title_of(source: Any) -> str:
    return str(source) if isinstance(source, Path) else "the DataFrame"


def has_column(source: Any, options: ReadOptions) -> bool:
    """Whether the file's header has the columns of `strata` and `by`."""
    try:
        document = open_document(source, options, [])
        return not is_graph(document) and bool(document.opened().layout)
    except InputError:
        return False


def _read_document(source: Any, options: ReadOptions, notes: list[str]) -> Reading:
    """The columns that group the rows are no items, unless they are variables of records."""
    whole = open_document(source, options, notes)
    if is_graph(whole) or options.format == "graph":
        if options.format is None:
            notes.append("Inferred the format: graph.")
        elif options.format not in ("graph", "matrix") and not is_adjacency_list(whole.text):
            raise InputError(f"this is a graph file, not {options.format}. Leave out `format`.")
        _refuse_unheeded(options, FORMATS["graph"].keys, "the format 'graph'")
        return read_graph(whole)
    whole = whole.opened()
    declared = whole.contents and whole.contents.format
    if declared and options.format in (None, "baskets") and not options.row_column:
        notes.append(f"Inferred the format: {declared}.")
        whole = whole.with_keys(format=declared)
    ignored = [*(options.ignore_columns or []), *options.grouping_columns] or None
    document = whole.with_keys(ignore_columns=ignored)
    if (name := document.options.format) is None:
        notes.append(f"Inferred the format: {(name := _infer_format(document))}.")
    heeded = {"item_labels"} if whole.contents and whole.contents.cells else FORMATS[name].keys
    _refuse_unheeded(options, heeded, f"the format {name!r}")
    if options.item_labels and name != "long" and not options.labels_file:
        raise InputError(f"item_labels: there is no file {options.item_labels}.")
    if name in ("categorical", "crosstab") and options.grouping_columns:
        document = whole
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


def _infer_format(document: Document) -> str:
    options = document.options
    for key, name in _IMPLIED_BY.items():
        if getattr(options, key) is not None:
            return name
    if options.item_labels and not Path(options.item_labels).suffix:
        return "long"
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
    unwanted = matching(list(labels), list(unwanted), "item")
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
