import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

CELLS = [[1, 0, 2], [0, 0, 0], [3, 1, 0], [0, 1, 1]]
CLEAN = "site,a,b,c\nw,1,0,2\nx,0,0,0\nNA,3,1,0\nz,0,1,1\n"


@given(
    cells=arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=6),
        elements=st.sampled_from([0, 0, 1, 2, 0.25, 1e-7, 3e12]),
    ),
    separator=st.sampled_from(",;\t|"),
)
def test_round_trip(read, cells, separator):
    rows = [f"r {index}" for index in range(cells.shape[0])]
    columns = [f"{index:03}" for index in range(cells.shape[1])]
    lines = [["", *columns], *([r, *map(str, c)] for r, c in zip(rows, cells, strict=True))]
    reading = read("\n".join(map(separator.join, lines)), format="matrix", keep=rows + columns)
    assert (reading.row_labels, reading.column_labels) == (rows, columns)
    assert np.array_equal(reading.matrix.toarray(), cells)
    assert reading.matrix.nnz == np.count_nonzero(cells)
    assert reading.matrix.has_canonical_format
    assert reading.matrix.dtype == (np.float64 if (cells % 1).any() else np.int64)


SAVED = {
    "clean": CLEAN,
    "titles": "Bird survey,,,\nYear,2020,,\n,,,\n" + CLEAN,
    "title and spaces": "The birds we saw there\n" + CLEAN.replace(",", "  "),
    "R": CLEAN.replace("site,a", '"a"').replace(",", " "),
    "offset": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "index": ",site,a,b,c\n0,w,1,0,2\n1,x,0,0,0\n2,NA,3,1,0\n3,z,0,1,1\n",
    "totals": ",a,b,c,Sum\nw,1,0,2,3\nx,0,0,0,0\nNA,3,1,0,4\nz,0,1,1,2\nTotal,4,2,3,9\n",
    "decimal commas": CLEAN.replace(",", ";").replace("3", "3,0"),
    "words": CLEAN.replace("w,1,0", "w,Yes,no").replace("z,0,1", "z,false,TRUE"),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_way_of_saving_does_not_matter(read, way):
    reading = read(SAVED[way])
    assert reading.matrix.toarray().tolist() == CELLS
    assert (reading.row_labels, reading.column_labels) == (["w", "x", "NA", "z"], ["a", "b", "c"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x,0,,0", "line 3 (row 'x'), column 'b': the cell is missing"),
        ("x,0,NA,0", "line 3 (row 'x'), column 'b': the cell is missing"),
        ("x,0,0", "line 3 (row 'x'), column 'c': the cell is missing"),
        ("x,-1,0,0", "column 'a': '-1' is negative"),
        ("x,0,inf,0", "column 'b': 'inf' is not a number"),
        ("x,0,1_0,0", "column 'b': '1_0' is not a number"),
        ("x,0,0,1e999", "column 'c': '1e999' is above the limit"),
        ("x,0,0,9007199254740993", "above the limit"),
        ('x,0,"1,200",0', "column 'b': the mark in '1,200'"),
        ("x,0,0,0,1", "line 3 has 5 fields where most have 4"),
        ("w,0,0,0", "line 3 repeats 'w'"),
    ],
)
@pytest.mark.parametrize("keys", [{}, {"format": "matrix"}])
def test_a_fault_is_placed(refusal, line, message, keys):
    assert message in refusal(CLEAN.replace("x,0,0,0", line), **keys)


def test_a_bad_cell_does_not_make_the_first_row_a_header(refusal):
    assert "line 1 (row 1), column 2" in refusal("1,x,1\n0,1,1\n1,1,1\n0,0,1")


def test_duplicate_column_names(read, refusal):
    text = CLEAN.replace("a,b,c", "a,b,a")
    assert "columns 2 and 4 are both named 'a'" in refusal(text)
    assert read(text, ignore_columns="4").column_labels == ["a", "b"]


@pytest.mark.parametrize(
    "keys",
    [{"columns": "a,C"}, {"ignore_columns": "b"}, {"ignore_columns": "3"}, {"ignore_items": "b"}],
)
def test_choosing_columns(read, keys):
    reading = read(CLEAN, **keys)
    assert (reading.row_labels[0], reading.column_labels) == ("w", ["a", "c"])
    assert np.array_equal(reading.matrix.toarray(), np.array(CELLS)[:, [0, 2]])


def test_items_of_a_transposed_file_are_its_rows(read):
    reading = read(CLEAN, ignore_items="w", transpose=True)
    assert reading.matrix.toarray().tolist() == CELLS[1:]


def test_labels_in_any_column(read, refusal):
    text = "a,b,site\n1,0,x\n0,1,y\n1,1,z"
    assert "--label-column site" in refusal(text)
    assert read(text, label_column="site").row_labels == ["x", "y", "z"]
    assert "Did you mean 'site'" in refusal(text, label_column="sight")


def test_numbers_as_names(read, refusal):
    text = "x,2001,2002,2003\ny,1,0,1\nz,0,1,1"
    assert "--header true" in refusal(text)
    assert read(text, header=True).column_labels == ["2001", "2002", "2003"]
    assert read(text, header=False).matrix.shape == (3, 3)
