import csv
import shlex

import pytest

import nullsig
from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.formats import read_file


def stated_readings(folder):
    with (folder / "readings.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert rows
    return rows


def keys_of(flags):
    parts = [shlex.split(part) for part in flags.split("--")[1:]]
    return {key.replace("-", "_"): values[0] if values else True for key, *values in parts}


def test_files_read_as_stated(real_data):
    for row in stated_readings(real_data):
        found = nullsig.read(real_data / row["file"], **keys_of(row["flags"])).describe()
        for key in ("format", "domain", "rows", "columns", "nonzeros"):
            assert str(found[key]) == row[key], (row["file"], key)
        assert found["total"] == pytest.approx(float(row["total"]), rel=1e-13), row["file"]
        direction = row["note"].replace(";", " ").partition(" ")[0]
        assert found["network"] == (direction if direction.endswith("directed") else None)


def test_returns_in_a_long_table(real_data):
    path = real_data / "online-retail-2010-12-01.csv"
    keys = {"row_column": "InvoiceNo", "item_column": "StockCode"}
    data = nullsig.read(path, **keys)
    assert (*data.shape, data.nonzeros) == (143, 1351, 3009)
    with pytest.raises(InputError, match=r"27 bad cells.\n  --where 'Quantity > 0'"):
        nullsig.read(path, value_column="Quantity", **keys)
    data = nullsig.read(path, value_column="Quantity", where="Quantity > 0", **keys)
    assert (data.domain, data.matrix.sum()) == ("integer", 27007)
    assert "Merged 99 repeats" in " ".join(data.notes)


@pytest.mark.parametrize(
    ("name", "keys", "note"),
    [
        ("lsat6.csv", {}, "Kept 3 empty rows."),
        ("wild/Cosmetics.xlsx", {"sheet": "Sheet1"}, "Kept 56 empty rows."),
        ("wild/supermarket.arff", {"ignore_columns": "total"}, "Kept 94 empty columns."),
        ("BMS1.txt", {}, "Giant rows"),
    ],
)
def test_what_is_kept_is_reported(real_data, name, keys, note):
    assert note in " ".join(nullsig.read(real_data / name, **keys).notes)


@pytest.mark.parametrize(
    ("name", "keys", "n_loops", "n_links"),
    [("ca-GrQc.txt", {}, 12, 14496), ("email-Eu-core.txt", {"network": "directed"}, 642, 25571)],
)
def test_self_loops_are_reported_or_kept(real_data, name, keys, n_loops, n_links):
    assert f"Dropped {n_loops} self-loops" in " ".join(nullsig.read(real_data / name, **keys).notes)
    found = nullsig.read(real_data / name, self_loops=True, **keys).describe()
    assert found["nonzeros"] == found["total"] == n_links


def test_repeated_arcs_are_reported(real_data):
    assert "Merged 14 repeats" in " ".join(nullsig.read(real_data / "celegansneural.gml").notes)


def test_two_formats_of_one_network_agree(real_data):
    gml, graphml = (nullsig.read(real_data / f"lesmis.{suffix}") for suffix in ("gml", "graphml"))
    assert "Myriel" in gml.row_labels
    assert gml.row_labels == graphml.row_labels
    assert (gml.matrix != graphml.matrix).nnz == 0


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("wild/groceries_count_column.csv", "--ignore-columns 'Item(s)'"),
        (
            "wild/prdm9_presence_absence.csv",
            "--ignore-columns Major.clade,Domain.architecture,organism_name",
        ),
        ("wild/Cosmetics.xlsx", "--sheet Sheet1"),
        ("wild/supermarket.arff", "--ignore-columns total"),
        ("online-retail-2010-12-01.csv", "--row-column NAME --item-column NAME"),
        ("WDN_1992.txt", "--format matrix"),
        ("WDN_1992.txt", "--network directed"),
        ("email-Eu-core.txt", "--network directed"),
        ("coliInterNoAutoRegVec.txt", "--network directed"),
    ],
)
def test_a_question_names_the_needed_flag(real_data, name, flag):
    with pytest.raises(InputError) as caught:
        read_file(real_data / name, ReadOptions())
    assert flag in str(caught.value)


def test_cells_beyond_32_bits_are_exact(real_data):
    matrix = read_file(real_data / "WDN_1992.txt", ReadOptions(format="matrix")).matrix
    assert (matrix.nnz, matrix.sum()) == (5891, 1840713215304)


@pytest.mark.parametrize(
    ("name", "label"),
    [("wild/transacoes_latin1.txt", "Algodão"), ("wild/spmf_item_headers.txt", "apple")],
)
def test_item_labels(real_data, name, label):
    assert label in read_file(real_data / name, ReadOptions()).column_labels
