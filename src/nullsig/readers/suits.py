"""Whether a table of no stated format has one of the built-in layouts."""

from nullsig.readers.document import Document
from nullsig.readers.inference.record_shape import declares_records, suits_records
from nullsig.readers.inference.shape import suits_baskets, suits_edges


def records(file: Document) -> bool:
    is_declared = declares_records(file.split[0], file.levels, file.options)
    return is_declared or suits_records(*file.split, file.options)


def edges(file: Document) -> bool:
    return suits_edges(file.layout, file.options)


def long_table(file: Document) -> bool:
    return file.options.value_column is not None


def baskets(file: Document) -> bool:
    return suits_baskets(file.layout)
