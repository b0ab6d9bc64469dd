"""A file on its way to a reader, which takes it as text or as columns."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.braces import split_sets
from nullsig.io.containers.arff import is_arff, open_arff
from nullsig.io.containers.contents import Contents
from nullsig.io.containers.parquet import is_parquet, open_parquet
from nullsig.io.containers.spreadsheet import is_spreadsheet, open_spreadsheet
from nullsig.io.foreign import refuse_foreign_text
from nullsig.io.inference import infer_layout
from nullsig.io.layout import Layout
from nullsig.io.missing import with_missing_as_zeros
from nullsig.io.source import decode, load_bytes
from nullsig.io.splitting import check_rows, split_text
from nullsig.io.table import Table


@dataclass(frozen=True)
class Document:
    text: str
    """Empty if the file is a container."""
    options: ReadOptions
    notes: list[str]
    """Every step adds what it inferred, dropped or merged."""
    contents: Contents | None = None

    @cached_property
    def split(self) -> tuple[Table, list[str]]:
        """Every row, and the comments above them."""
        table, comments = self._as_written()
        return with_missing_as_zeros(table, self.options.missing), comments

    def _as_written(self) -> tuple[Table, list[str]]:
        if self.contents:
            return self.contents.table, self.contents.comments
        refuse_foreign_text(self.text)
        separator = self.options.separator or ("\t" if self._is_one_column_of_text() else None)
        return split_text(self.text, separator, self.notes)

    def _is_one_column_of_text(self) -> bool:
        """Its spaces and commas separate nothing. R puts row names before a quoted first field."""
        name = self.options.text_column
        pattern = rf'\s*"?{re.escape(name or "")}"? *\n(?!"\w+"[ ,;\t]")'
        return bool(name and re.match(pattern, self.text, re.IGNORECASE))

    @cached_property
    def sets(self) -> Table | None:
        """The rows, if each is a set in braces. Such a file has no columns for a key to name."""
        keys = self.options
        if keys.named_columns or keys.where or keys.separator not in (None, ","):
            return None
        return split_sets(self.text)

    @cached_property
    def layout(self) -> Layout:
        return infer_layout(*self.split, self.options, self.notes)

    @property
    def levels(self) -> dict[int, set[str]]:
        """The declared levels of each nominal column, by position."""
        return self.contents.levels if self.contents else {}


def open_document(path: Path, options: ReadOptions, notes: list[str]) -> Document:
    """Containers are known by their content, whatever the file is called."""
    raw = load_bytes(path)
    if is_spreadsheet(raw):
        _refuse(options, "a spreadsheet", "separator", "encoding")
        contents = open_spreadsheet(raw, options.sheet, notes)
    elif is_parquet(raw):
        _refuse(options, "Parquet", "separator", "encoding", "sheet")
        contents = open_parquet(raw, notes)
    elif is_arff(text := decode(raw, options.encoding, notes)):
        _refuse(options, "ARFF", "separator", "sheet")
        contents = open_arff(text, options.format == "categorical", notes)
    else:
        _refuse(options, "a text file", "sheet")
        return Document(text, options, notes)
    table = contents.table
    check_rows(table, contents.n_empty, notes)
    if table.is_headed:
        if options.header is False:
            raise InputError("the file declares its columns' names. Leave out `header`.")
        options = options.model_copy(update={"header": True})
    return Document("", options, notes, contents)


def _refuse(options: ReadOptions, container: str, *keys: str) -> None:
    for key in keys:
        if getattr(options, key) is not None:
            raise InputError(f"{key} does not apply to {container}. Leave it out.")
