import gzip
import io
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nullsig.io import arrow, source
from tests.io.saving import arff, parquet, xls, xlsx

BIRDS = [["site", "wren", "crow"], ["a", 1, 0], ["b", 2, 5]]
FLAGS = """% shop
@RELATION shop
@attribute 'crème, fresh' { t}
@attribute tea {t}
@attribute total {low, 'very, high'} % spend
@data
t,?,low
% a remark
?, t ,'very, high'
t,t,low
"""


def test_several_sheets_ask(read, refusal):
    book = xlsx([["notes"]], BIRDS)
    assert "--sheet Tab2" in refusal(book)
    assert read(book, sheet="tab2").matrix.sum() == read(book, sheet=3).matrix.sum() == 8
    assert "unknown sheet" in refusal(book, sheet="Birds")
    assert "empty" in refusal(xlsx())


@pytest.mark.parametrize("cell", ["#N/A", "=1+1"])
def test_cells_with_no_value_are_reported(read, cell):
    reading = read(xlsx([*BIRDS, ["c", cell, 1]]), absent="")
    assert "read as blank" in " ".join(reading.notes)


@pytest.mark.parametrize(("cell", "is_error"), [("#N/A!", True), ("#DIV/0!", True), ("", False)])
def test_errors_in_xls_are_reported(read, cell, is_error):
    reading = read(xls([["tea", "jam"], ["tea", cell, "egg"]]), format="baskets")
    assert reading.matrix.sum() == 4
    assert ("read as blank" in " ".join(reading.notes)) == is_error


def test_typed_cells_of_a_sheet(links):
    rows = [["id", "a", "b"], [101, True, False], [102, False, True]]
    assert links(xlsx(rows)) == {("101", "a"): 1, ("102", "b"): 1}


@pytest.mark.parametrize(("save", "line"), [(xlsx, 3), (xls, 3), (parquet, 2)])
@pytest.mark.parametrize(("cell", "fault"), [(None, "missing"), (-2, "negative")])
def test_bad_cells_are_placed(refusal, save, line, cell, fault):
    message = refusal(save([*BIRDS[:2], ["b", cell, 5]]))
    assert f"line {line} (row 'b'), column 'wren'" in message
    assert fault in message


def test_a_frame_keeps_its_index_and_declared_names(links):
    frame = pd.DataFrame({"2001": [1.0, 0.0], "2002": [False, True]}, index=["a", "b"])
    assert links(frame.to_parquet()) == {("a", "2001"): 1, ("b", "2002"): 1}


def test_large_ids_in_parquet_stay_apart(read):
    rows = [["u", "i"], [2**60, 17850.0], [2**60 + 1, 2.0]]
    reading = read(parquet(rows), format="long")
    assert reading.row_labels == [str(2**60), str(2**60 + 1)]
    assert reading.column_labels == ["2", "17850"]


def test_columns_of_distinct_values(links, monkeypatch):
    monkeypatch.setattr(arrow, "_SAMPLE", 2)
    rows = [["u", "i", "w"], [1, 5, 0.5], [2, 6, 2.0], [1, 5, 0.5], [3, 6, None]]
    found = links(parquet(rows), format="long", value_column="w", where="w != ''")
    assert found == {("1", "5"): 1, ("2", "6"): 2}


def test_an_empty_column_of_dates():
    table = arrow.arrow_table([pa.chunked_array([], pa.date32())], np.arange(1), ["day"])
    assert table.spell(table.codes) == ["day"]


def test_arff_flags(read, refusal):
    assert "--ignore-columns total" in refusal(FLAGS)
    reading = read(FLAGS, ignore_columns="total")
    assert reading.column_labels == ["crème, fresh", "tea"]
    assert reading.matrix.toarray().tolist() == [[1, 0], [0, 1], [1, 1]]


def test_arff_codes_are_levels(read, refusal):
    text = "@relation r\n@attribute a {1,2,3}\n@attribute b {0,1}\n@data\n1,0\n3,1\n"
    assert read(text).column_labels == ["a=1", "a=3", "b=0", "b=1"]
    assert "declared as nominal" in refusal(text.replace("{0,1}", "numeric"))


FAULTS = {
    "surplus field": (FLAGS + "t,t,low,t\n", {}, "line 11 has 4 fields"),
    "undeclared level": (FLAGS + "f,t,low\n", {}, "line 11, column 'crème, fresh': 'f'"),
    "sparse": (FLAGS + "{1 t}\n", {}, "sparse"),
    "missing number": (arff(BIRDS).replace(",2,", ",?,"), {}, "line 7 (row 'b'), column 'wren'"),
    "cut xlsx": (xlsx(BIRDS)[:-40], {}, "damaged"),
    "cut xls": (xls(BIRDS)[:600], {}, "damaged"),
    "cut parquet": (parquet(BIRDS)[:-40], {}, "damaged"),
    "lists": (parquet([["items"], [["a", "b"]]]), {}, "holds lists"),
    "no rows": (parquet(BIRDS[:1]), {}, "no rows"),
    "separator": (xlsx(BIRDS), {"separator": ","}, "separator does not apply"),
    "sheet": ("a,b\nb\n", {"sheet": "1"}, "sheet does not apply"),
    "no header": (parquet(BIRDS), {"header": False}, "declares"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_faults(refusal, fault):
    content, keys, message = FAULTS[fault]
    assert message in refusal(content, **keys)


@pytest.mark.parametrize("save", [xlsx, parquet])
def test_unpacked_size(refusal, monkeypatch, save):
    content = save([["word"], *([f"{at}" + "a" * 20_000] for at in range(20))])
    monkeypatch.setattr(source, "MAX_BYTES", 100_000)
    assert len(content) < source.MAX_BYTES
    assert "when unpacked" in refusal(content)


CAPPED = """
import resource, sys, nullsig, nullsig.io.api, nullsig.errors, pyarrow.parquet
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
for path in sys.argv[1:]:
    try:
        nullsig.read(path)
    except nullsig.errors.InputError as error:
        print(str(error).splitlines()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_limits_are_refused_under_a_memory_cap(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(source.MAX_BYTES + 1)
    (tmp_path / "packed.gz").write_bytes(gzip.compress(bytes(1 << 24)) * 65)
    (tmp_path / "line.gz").write_bytes(gzip.compress(b"1 " * (1 << 20)) * 33)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "corner.xlsx")
    packed = io.BytesIO(xlsx(BIRDS))
    with zipfile.ZipFile(packed, "a") as archive:
        archive.writestr("xl/sharedStrings2.xml", "")
        archive.getinfo("xl/sharedStrings2.xml").file_size = 1 << 31
    (tmp_path / "packed.xlsx").write_bytes(packed.getvalue())
    blanks = pa.nulls(3_000_000)
    pq.write_table(pa.table({f"c{at}": blanks for at in range(70)}), tmp_path / "cells.parquet")
    files = sorted(tmp_path.iterdir())
    run = subprocess.run([sys.executable, "-c", CAPPED, *files], capture_output=True, text=True)
    assert ["limit" in line for line in run.stdout.splitlines()] == [True] * len(files), run
