import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nullsig
from nullsig.errors import InputError
from nullsig.io.memory import as_dataset
from nullsig.io.write_samples import write_like

TABLE = np.array([[1, 0, 1], [0, 0, 0], [1, 1, 0]])
FRAME = pd.DataFrame(TABLE, ["r, 1", "r2", "r3"], ["007", "NA", 'say "é"'])


@pytest.mark.parametrize(
    "data",
    [
        TABLE.tolist(),
        TABLE.astype(bool),
        TABLE.astype(np.float16),
        sparse.coo_array(TABLE),
        sparse.csc_matrix(TABLE),
        FRAME,
        FRAME.astype("boolean"),
        FRAME.astype(pd.SparseDtype(int, 0)),
    ],
)
def test_every_kind_of_table_gives_the_same_matrix(data):
    assert (as_dataset(data).matrix.toarray() == TABLE).all()


def test_stored_zeros_and_disorder_are_mended_on_a_copy():
    given = sparse.csr_array(([1, 0, 1], [2, 1, 0], [0, 3]), shape=(1, 3))
    assert as_dataset(given).cells.indices.tolist() == [0, 2]
    assert given.indices.tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (FRAME.replace(0, np.nan), "row 'r, 1', column 'NA' holds nan"),
        ([[0, 1], [0, -1]], "row 1, column 1 holds -1"),
        (FRAME.assign(name="x"), "Column 'name'"),
        ([[1, 1], [0, 1, 1], [0.5]], "unequal length"),
        (np.array([["a", "b"]]), "array of numbers"),
        ([[row, row + 2] for row in range(6)], "baskets of item codes, or the rows"),
        (np.zeros((0, 3)), "0 rows"),
        ("retail.dat", "nullsig.read"),
    ],
)
def test_bad_data_is_named(data, message):
    with pytest.raises(InputError, match=message):
        nullsig.fit(data)


@pytest.mark.parametrize(
    ("text", "format"),
    [
        (FRAME.to_csv(), "matrix"),
        ("a,b,c\n1,0,1\n0,1,0\n", "matrix"),
        ("1 20 300\n20\n1 300\n", "baskets"),
        ('whole milk,"a, b"\ntea\ntea,whole milk\n', "baskets"),
    ],
)
def test_a_written_sample_reads_back_with_its_labels(tmp_path, text, format):
    (tmp_path / "data.txt").write_text(text, encoding="utf-8")
    data = nullsig.read(tmp_path / "data.txt", format=format)
    again = nullsig.read(write_like(data, data.cells, tmp_path / "sample"), format=format)
    assert (again.row_labels, again.column_labels) == (data.row_labels, data.column_labels)
    assert (again.matrix != data.matrix).nnz == 0
