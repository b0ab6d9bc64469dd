"""The keys that say how to read a file."""

from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import field_validator, model_validator

from nullsig.config.options import CommaList, Options, parse_item_lists
from nullsig.registry import FORMATS

if TYPE_CHECKING:
    FormatName = str
else:
    FormatName = Literal[tuple(sorted(FORMATS))]

SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}


class KindOptions(Options):
    domain: Literal["binary", "integer", "real", "signed"] | None = None
    """By default the narrowest that holds the values. `binary` reads weights as presence, and
    only `signed` allows negative values."""

    network: Literal["directed", "undirected"] | None = None
    """Read the data as a network. By default it is one only if its file says so."""

    self_loops: bool | None = None
    """Whether a node may link to itself, in the data and the samples. By default it may not."""


def parse_known(given: Any) -> Any:
    """The path of a table of itemsets, or lists of labels as text."""
    if isinstance(given, PathLike) or (isinstance(given, str) and given.lower().endswith(".tsv")):
        return fspath(given)
    return parse_item_lists(given, "known")


class KnowledgeOptions(Options):
    attributes: str | None = None
    """A file with a line for each row or node, its label first. Lines to spare are ignored."""

    strata: str | None = None
    """A column of the data or of `attributes`. Samples keep the totals within each of its levels,
    or in a network the links within and between them."""

    missing: list[str] | None = None
    """The words that mark a cell as not observed or impossible, such as `NA`. `''` is the blank.
    Such cells are 0 in the data and in every sample. In a frequency table they are structural
    zeros, and `unlisted` stands for the cells that have no line."""

    known: list[list[str]] | str | None = None
    """Itemsets that samples keep, or in a network groups of nodes whose links stay: lists, text
    such as `tea,milk;jam,bread`, or the path of a `tiles.tsv`."""

    by: str | None = None
    """A column as for `strata`. Each of its levels becomes a dataset of its own."""

    @property
    def grouping_columns(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.strata, self.by))))

    @field_validator("attributes", mode="before")
    @classmethod
    def _path_as_text(cls, path: Any) -> Any:
        return fspath(path) if isinstance(path, PathLike) else path

    @field_validator("missing", mode="before")
    @classmethod
    def _list_of_words(cls, words: Any) -> Any:
        is_one = isinstance(words, str | int | float) and not isinstance(words, bool)
        return [word.strip(" '\"") for word in str(words).split(",")] if is_one else words

    @field_validator("known", mode="before")
    @classmethod
    def _lists_or_path(cls, known: Any) -> Any:
        return None if known is None else parse_known(known)


class ReadOptions(KnowledgeOptions, KindOptions):
    format: FormatName | None = None
    """The file's layout. By default it is inferred, where only one reading is sensible."""

    transpose: bool = False
    """Swap rows and columns. Items are columns. In a directed network, reverse the arcs."""

    sheet: str | None = None
    """The sheet of a workbook: its name, or its position from 1. By default the only one in use."""

    separator: str | None = None
    """One or more characters, or `comma`, `semicolon`, `tab` or `space` (any run of blanks)."""

    item_separator: str | None = None
    """What splits one cell into several items, given as for `separator`; or `none`."""

    item_suffix: str | None = None
    """The mark before a weight or time that follows each item, such as `:` in `tea:2`; or `none`.
    The number is dropped."""

    header: bool | None = None
    """Whether the first row names the columns. By default it is inferred."""

    encoding: str | None = None
    """The text's encoding, if it is not UTF-8, UTF-16 or Windows-1252."""

    label_column: str | None = None
    """The column that names the rows: its name, its position from 1, or `none`. In a graph file,
    the attribute that names the nodes."""

    row_column: str | None = None
    """The column of a long table that names the rows: its name, or its position from 1. Several,
    such as `member,date`, name a row together."""

    item_column: str | None = None
    """The column of a long table that names the items. Give it together with `row_column`."""

    item_labels: str | None = None
    """The column of a long table with a display name for each item's code, or a file with a name
    on each line."""

    text_column: str | None = None
    """The column that holds a document on each line, to be read as stemmed words."""

    source_column: str | None = None
    """The column of an edge list where links start: its name, or its position from 1."""

    target_column: str | None = None
    """The column of an edge list where links end. Give it together with `source_column`."""

    value_column: str | None = None
    """The column of a long table or an edge list, or the attribute in a graph file, with the
    values; or `none`."""

    count_column: str | None = None
    """The column of a categorical frequency table with the counts: its name, its position from 1,
    or `none`. By default a last column named `Freq`, `count` or `n`."""

    incomplete: Literal["drop", "level"] | None = None
    """What becomes of categorical records with a missing value: leave them out, or give them the
    level `missing`. By default nullsig asks."""

    columns: CommaList | None = None
    """Read only these columns of the file, given by name or by position from 1."""

    ignore_columns: CommaList | None = None
    """Leave out these columns of the file, given by name or by position from 1."""

    ignore_rows: CommaList | None = None
    """Leave out the rows with these labels."""

    keep: CommaList | None = None
    """Rows, columns or words that nullsig asked about, and that are data."""

    ignore_items: CommaList | None = None
    """Leave out these items. Every row stays."""

    where: str | None = None
    """Keep only the lines that pass comparisons such as `Quantity > 0 and Shop in (a, b)`."""

    absent: str | None = None
    """The word that means "not present" in a matrix, or that pads baskets. `''` is the blank. With
    `domain: binary`, every other word means present."""

    @property
    def named_columns(self) -> list[str]:
        """Every column that a key other than `where` calls by its name or position."""
        keys = [
            key
            for key in ReadOptions.model_fields
            if key.endswith("_column") and key != "row_column"
        ]
        names = [
            *(self.columns or []),
            *(self.ignore_columns or []),
            *(self.row_column or "").split(","),
        ]
        names += [
            *(getattr(self, key) for key in keys),
            "" if self.labels_file else self.item_labels or "",
        ]
        return list(filter(None, names))

    @property
    def labels_file(self) -> Path | None:
        is_file = self.item_labels and "." in self.item_labels and Path(self.item_labels).is_file()
        return Path(self.item_labels or "") if is_file else None

    @field_validator("row_column", "item_labels", mode="before")
    @classmethod
    def _as_text(cls, given: Any) -> Any:
        if isinstance(given, list | tuple):
            return ",".join(map(str, given))
        return fspath(given) if isinstance(given, PathLike) else given

    @field_validator("absent", mode="before")
    @classmethod
    def _not_logical(cls, absent: object) -> object:
        if isinstance(absent, bool):
            raise ValueError("YAML reads a bare no, off or false as a logical. Quote the word.")
        return absent

    @model_validator(mode="after")
    def _has_both_columns(self) -> Self:
        self._check_column_pairs()
        return self

    def _check_column_pairs(self) -> None:
        if bool(self.source_column) != bool(self.target_column):
            raise ValueError("give source_column and target_column together.")
        if bool(self.row_column) != bool(self.item_column):
            raise ValueError("give row_column and item_column together.")

    @field_validator("separator", "item_separator")
    @classmethod
    def _separating_characters(cls, separator: str | None) -> str | None:
        if separator is None:
            return None
        character = SEPARATOR_NAMES.get(separator.lower(), separator)
        if character != "none" and (
            not character or (character.isalpha() and character[1:]) or {*character} & {*'"\r\n'}
        ):
            raise ValueError(
                f"{separator!r} cannot separate fields. "
                "Give the characters, or comma, semicolon, tab or space."
            )
        return character

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        if encoding is not None:
            try:
                "a".encode(encoding)
            except LookupError:
                raise ValueError(
                    f"unknown encoding '{encoding}'. Give a name such as utf-8, latin-1 or cp1250."
                ) from None
        return encoding
