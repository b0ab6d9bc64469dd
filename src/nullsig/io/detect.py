"""Whether a table of no stated format has one of the built-in layouts."""

from nullsig.io.document import Document
from nullsig.io.inference.record_shape import declares_records, looks_like_records
from nullsig.io.inference.shape import looks_like_baskets, looks_like_edges


def records(file: Document) -> bool:
    is_declared = declares_records(file.split[0], file.levels, file.options)
    return is_declared or looks_like_records(*file.split, file.options)


def edges(file: Document) -> bool:
    return looks_like_edges(file.layout, file.options)


def long_table(file: Document) -> bool:
    return file.options.value_column is not None


def baskets(file: Document) -> bool:
    return looks_like_baskets(file.layout)
