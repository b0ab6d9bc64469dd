"""A file or a DataFrame on its way to a reader, which takes it as text or as columns."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.containers.contents import Contents, check_cells
from nullsig.io.containers.parquet import is_parquet, open_parquet
from nullsig.io.containers.spreadsheet import is_spreadsheet, open_spreadsheet
from nullsig.io.dialects import HDF5, open_text, refuse
from nullsig.io.inference import infer_layout
from nullsig.io.inference.heuristics import COUNT_NAME
from nullsig.io.layout import Layout
from nullsig.io.missing import with_missing_as_zeros
from nullsig.io.source import decode, load_bytes
from nullsig.io.splitting import check_rows
from nullsig.io.table import Table
from nullsig.io.where import parse_where


@dataclass(frozen=True)
class Document:
    text: str
    """Empty for a container."""
    options: ReadOptions
    notes: list[str]
    """Every step adds what it inferred, dropped or merged."""
    contents: Contents | None = None
    """None until text is `opened`, which a graph file never is."""

    def opened(self) -> "Document":
        """With its contents, and the keys that they imply."""
        contents = self.contents or open_text(self.text, self.options, self.notes)
        check_rows(contents.table, contents.n_empty, self.notes)
        implied = {
            key: value
            for key, value in contents.implied.items()
            if getattr(self.options, key) is None
        }
        if contents.table.is_headed:
            if self.options.header is False:
                raise InputError("the file declares its columns' names. Leave out `header`.")
            implied["header"] = True
        return Document("", self.options.model_copy(update=implied), self.notes, contents)

    def with_keys(self, **keys: Any) -> "Document":
        return replace(self, options=self.options.model_copy(update=keys))

    @cached_property
    def split(self) -> tuple[Table, list[str]]:
        """Every row, and the comments above them."""
        assert self.contents
        table = with_missing_as_zeros(self.contents.table, self.options.missing)
        return table, self.contents.comments

    @cached_property
    def layout(self) -> Layout:
        layout = infer_layout(*self.split, self.options, self.notes)
        return replace(layout, levels=self.contents.levels if self.contents else {})


def open_document(source: Any, options: ReadOptions, notes: list[str]) -> Document:
    """Containers are known by their content, whatever the file is called."""
    if not isinstance(source, Path):
        _refuse(options, "a DataFrame", "separator", "encoding", "sheet")
        return Document("", options, notes, _frame_contents(source, options))
    raw = load_bytes(source)
    if raw.startswith(b"\x89HDF"):
        refuse(HDF5)
    if is_spreadsheet(raw):
        _refuse(options, "a spreadsheet", "separator", "encoding")
        return Document("", options, notes, open_spreadsheet(raw, options.sheet, notes))
    if is_parquet(raw):
        _refuse(options, "Parquet", "separator", "encoding", "sheet")
        return Document("", options, notes, open_parquet(raw, notes))
    _refuse(options, "a text file", "sheet")
    return Document(decode(raw, options.encoding, notes), options, notes)


def _frame_contents(frame: Any, options: ReadOptions) -> Contents:
    """What `to_csv` would write, with the index only if it says more than the rows' numbers."""
    import pandas as pd
    import pyarrow as pa

    from nullsig.io.arrow import arrow_table

    check_cells(*frame.shape)
    if 0 in frame.shape:
        raise InputError(f"it has {len(frame)} rows and {frame.shape[1]} columns.")
    wanted = {
        *options.named_columns,
        *options.grouping_columns,
        *(each.column for each in parse_where(options.where)),
    }
    named = [(str(name), series) for name, series in frame.items()]
    index, of_numbers = frame.index, all(each.kind in "biuf" for each in frame.dtypes)
    levels = [index.get_level_values(at).to_series() for at in range(index.nlevels)]
    is_counted = COUNT_NAME.fullmatch(named[-1][0])
    if of_numbers and not is_counted and (any(index.names) or index.dtype.kind not in "iu"):
        # Beside cells, the whole index labels the rows. A level that a key names is a column too.
        labels = pd.Series([" / ".join(map(str, each)) for each in zip(*levels, strict=True)])
        named[:0] = [
            ("", labels),
            *((str(each.name), each) for each in levels if each.name in wanted),
        ]
    elif any(index.names) or index.dtype.kind not in "iu":
        named[:0] = [(str(each.name or ""), each) for each in levels]

    def column(values: Any) -> Any:
        if hasattr(values, "sparse"):
            values = values.sparse.to_dense()
        if values.dtype == np.float16:
            values = values.astype(np.float64)
        elif values.dtype.kind not in "biuf" and not isinstance(values.dtype, pd.StringDtype):
            values = values.astype(object).map(_cell_text, na_action="ignore").astype(object)
        array = pa.array(values, from_pandas=True)
        return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])

    names = [name for name, _ in named]
    table = arrow_table([column(each) for _, each in named], np.arange(len(frame) + 1), names)
    declared = {
        at: set(map(str, each.cat.categories))
        for at, (_, each) in enumerate(named)
        if hasattr(each, "cat")
    }
    return Contents(table, len(frame) + 1 - table.n_rows, levels=declared)


def _cell_text(cell: Any) -> str:
    is_list = isinstance(cell, list | tuple | set | frozenset | np.ndarray)
    return str(list(map(str, cell)) if is_list else cell)


def _refuse(options: ReadOptions, container: str, *keys: str) -> None:
    for key in keys:
        if getattr(options, key) is not None:
            raise InputError(f"{key} does not apply to {container}. Leave it out.")
