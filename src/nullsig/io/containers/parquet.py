"""Parquet files, parsed by pyarrow."""

from typing import Any

import numpy as np

from nullsig.errors import InputError
from nullsig.io.containers.contents import Contents, check_cells
from nullsig.io.source import check_size


def is_parquet(raw: bytes) -> bool:
    return raw.startswith(b"PAR1") and b"\0" in raw[:1000] + raw[-8:]


def open_parquet(raw: bytes, notes: list[str]) -> Contents:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from nullsig.io.arrow import arrow_table

    try:
        file = pq.ParquetFile(pa.BufferReader(raw))
        sizes, schema = file.metadata, file.schema_arrow
        check_cells(sizes.num_rows, sizes.num_columns)
        check_size(sum(sizes.row_group(at).total_byte_size for at in range(sizes.num_row_groups)))
        _refuse_nested(schema)
        # As dictionaries, long texts that repeat are never written out for every row.
        file = pq.ParquetFile(pa.BufferReader(raw), read_dictionary=schema.names)
        columns = file.read(use_threads=False).columns
        # pandas stores its index last, where CSV has it first.
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        order = sorted(range(len(columns)), key=lambda at: schema.names[at] not in index)
        names = ["" if name.startswith("__index_level_") else name for name in schema.names]
        lines = np.arange(sizes.num_rows + 1)
        table = arrow_table([columns[at] for at in order], lines, [names[at] for at in order])
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"the Parquet file is damaged ({error}). Save it again.") from None
    notes.append("Read the file as Parquet. Its line 1 is the first row below the names.")
    return Contents(table, len(lines) - table.n_rows)


def _refuse_nested(schema: Any) -> None:
    for column in schema:
        if column.type.num_fields:
            raise InputError(
                f"column {column.name!r} holds lists or the like. Save one value to a cell: "
                "DataFrame.explode turns lists of items into a long table."
            )
