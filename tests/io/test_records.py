from collections import Counter

import numpy as np
import pandas as pd
import pytest

import nullsig
from nullsig.errors import InputError
from nullsig.io.memory import as_dataset, as_records
from nullsig.io.write_samples import write_like

FRAME = pd.DataFrame({"colour": ["red", "blue", "red", "red"], "size": ["s", "s", "l", "s"]})
LEVELS = ["a", "b c", "(0,5]", 'say "é"', "?", "none", "7", "x=y", "a;b"]


def assert_same(first, second):
    assert (first.variables, first.column_labels) == (second.variables, second.column_labels)
    assert first.row_labels == second.row_labels
    assert (first.matrix != second.matrix).nnz == 0


@pytest.mark.filterwarnings("ignore:No line gives")
@pytest.mark.parametrize("seed", range(15))
def test_records_survive_every_route(tmp_path, seed):
    rng = np.random.default_rng(seed)
    pools = [rng.choice(LEVELS, rng.integers(2, 5), replace=False) for _ in range(2 + seed % 4)]
    frame = pd.DataFrame({f"var {at}": rng.choice(pool, 80) for at, pool in enumerate(pools)})
    data = as_dataset(frame)
    labels = np.array(data.column_labels)
    assert Counter(tuple(labels[row > 0]) for row in data.matrix.toarray()) == Counter(
        tuple(f"{name}={level}" for name, level in row.items()) for row in frame.to_dict("records")
    )
    table = frame.value_counts().reset_index()
    for form in (table, frame.sample(frac=1, random_state=seed)):
        assert_same(as_dataset(form), data)
        assert_same(as_records(form.reset_index()), data)
        form.to_csv(tmp_path / "data.csv", index=seed % 2 == 0)
        assert_same(nullsig.read(tmp_path / "data.csv", format="categorical"), data)
    written = write_like(data, data.cells, tmp_path / "sample")
    assert_same(nullsig.read(written, format="categorical"), data)


def test_declared_categories_keep_their_order_and_codes_are_levels():
    grade = pd.Categorical(["low", "high", "low"], ["low", "mid", "high"])
    data = as_records(
        pd.DataFrame({"grade": grade, "dose": [10, 9, 9], "ill": [True, False, True]})
    )
    assert [levels for _, levels in data.variables] == [
        ["low", "mid", "high"],
        ["9", "10"],
        ["False", "True"],
    ]
    assert data.column_sums.tolist() == [2, 0, 1, 2, 1, 1, 2]
    assert as_records(data) is data


@pytest.mark.filterwarnings("ignore:No line gives")
def test_a_stated_count_column_may_stand_anywhere():
    frame = FRAME.assign(people=[1, 2, 3, 0])[["people", "colour", "size"]]
    assert as_records(frame, "people").column_sums.tolist() == [2, 4, 3, 3]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (FRAME.replace("l", None), "row 2, column 'size': the cell is missing"),
        (FRAME.replace("l", None).astype("category"), "row 2, column 'size': the cell is missing"),
        (FRAME.replace("l", "S"), "differ only in letter case"),
        (FRAME.assign(n=[1, 2, -1, 1]), "row 2, column 'n': the count '-1' is negative"),
        (FRAME.assign(n=1, z="a"), "count_column='n'"),
        (FRAME.value_counts().reset_index(level=0), "reset_index"),
        (pd.DataFrame({"x": np.linspace(0, 1, 30)}), "'x' is continuous"),
        (FRAME[:0], "0 rows"),
        (np.eye(2), "not ndarray"),
        (as_dataset(np.eye(2)), "format='categorical'"),
        ("data.csv", "nullsig.read"),
    ],
)
def test_bad_records_are_named(data, message):
    with pytest.raises(InputError, match=message):
        as_records(data)


def test_records_are_not_weighted():
    with pytest.raises(InputError, match="Leave out `domain`"):
        as_dataset(FRAME, domain="integer")


def test_a_sample_is_written_as_records_only_while_it_is_records(tmp_path):
    data = as_records(FRAME[:2].set_axis(["p", "q"]))
    cells = data.cells._replace(indices=np.array([2, 0, 1, 2], np.int32))
    lines = write_like(data, cells, tmp_path / "a").read_text().split()
    assert lines == ["id,colour,size", "p,blue,s", "q,red,s"]
    cells = data.cells._replace(indices=np.array([0, 1, 1, 2], np.int32))
    lines = write_like(data, cells, tmp_path / "b").read_text().split()
    assert lines == [",colour=blue,colour=red,size=s", "p,1,1,0", "q,0,1,1"]


CROSS = "hair\\eye,blue,brown,green,Total\ndark,20,68,5,93\nfair,94,7,16,117\nTotal,114,75,21,210\n"


@pytest.mark.parametrize("format", ["categorical", "crosstab"])
def test_a_cross_table_is_read_as_its_records(tmp_path, format):
    (tmp_path / "t.csv").write_text(CROSS)
    data = nullsig.read(tmp_path / "t.csv", format=format)
    assert data.variables == [("hair", ["dark", "fair"]), ("eye", ["blue", "brown", "green"])]
    assert data.frequencies.counts.tolist() == [20, 68, 5, 94, 7, 16]
    records = pd.DataFrame(data.frequencies.levels.T.repeat(data.frequencies.counts, axis=0))
    again = as_records(pd.crosstab(records[0].rename("hair"), records[1].rename("eye")))
    assert again.frequencies.counts.tolist() == [20, 68, 5, 94, 7, 16]


@pytest.mark.parametrize(
    "text", [",x,y\nx,NA,3\ny,4,5\n", "a,b,n\nx,x,NA\nx,y,3\ny,x,4\ny,y,5\n"], ids=["cross", "long"]
)
def test_a_missing_count_is_a_structural_zero(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    data = nullsig.read(tmp_path / "t.csv", format="categorical", missing="NA")
    assert (data.impossible.tolist(), data.shape[0]) == ([[True, False], [False, False]], 12)


def test_cells_that_a_frequency_table_leaves_out_are_named():
    with pytest.warns(UserWarning, match="No line gives 1 of the 4 cells"):
        as_records(pd.DataFrame({"a": list("xxy"), "b": list("uvu"), "n": [3, 4, 5]}))


def test_incomplete_records_are_asked_about_dropped_or_kept():
    frame = pd.DataFrame({"a": ["x", "y", None, "x", "z"], "b": ["u", "v", "u", "v", "NA"]})
    with pytest.raises(InputError, match="2 of 5 records are incomplete"):
        as_records(frame)
    assert as_records(frame, incomplete="drop").column_labels == ["a=x", "a=y", "b=u", "b=v"]
    assert as_records(frame, incomplete="level").shape == (5, 7)
