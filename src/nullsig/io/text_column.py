"""Documents that stand in a column of a table."""

from dataclasses import replace

from nullsig.io.attributes import own_attributes
from nullsig.io.document import Document
from nullsig.io.documents import words_reading
from nullsig.io.inference import chosen_lines, left_out
from nullsig.io.questions import AS_TEXT, Question, header_question
from nullsig.io.reading import Reading


def read_text_column(document: Document) -> Reading:
    options, notes = document.options, document.notes
    if options.text_column is None:
        raise Question(
            "this is one file, not a folder, a zip of documents or a PubMed export. Use:",
            [AS_TEXT],
        ).error()
    layout = document.layout
    position = layout.find(options.text_column)
    if options.header is None and layout.names is None:
        body = layout.body
        raise header_question(body.lines[0], body.spell(body.row(0)), "a document").error()
    layout.refuse_shifted_lines()
    layout = chosen_lines(layout, options, notes)
    if unused := set(layout.kept) - {position}:
        notes.append(left_out(layout, unused))
    reading = words_reading(layout.body.spell(layout.body.column(position)), layout.row_labels)
    return replace(reading, attributes=own_attributes(layout, options))
