"""Every layout, saved in every way, is the same data."""

import gzip

import numpy as np
import pytest

import nullsig
from tests.io.saving import arff, delimited, parquet, xls, xlsx

RNG = np.random.default_rng(5)
NAMES = ["NA", "null", "007", "7", "1e5", "café", "whole milk"]
PAIRS = [(a, b) for a in NAMES for b in NAMES if a != b and RNG.random() < 0.6]
SHARES = RNG.integers(0, 9, (12, 3)) / 4
LAYOUTS = {
    "long": (
        [["order", "item", "amount"], *([a, b, at / 4 + 1] for at, (a, b) in enumerate(PAIRS))],
        {"row_column": "order", "item_column": "Item", "value_column": "AMOUNT"},
    ),
    "edges": (
        [["source", "target", "weight"], *([a, b, at / 4 + 1] for at, (a, b) in enumerate(PAIRS))],
        {"network": "directed"},
    ),
    "matrix": (
        [
            ["site", "wren", "héron", "owl"],
            *([f"s{at}", *row] for at, row in enumerate(SHARES.tolist())),
        ],
        {},
    ),
    "yes and no": (
        [
            ["site", "wren", "héron", "owl"],
            *(
                [f"s{at}", *row]
                for at, row in enumerate(np.where(SHARES > 1, "yes", "no").tolist())
            ),
        ],
        {},
    ),
    "categorical": (
        [
            ["âge", "sex", "freq"],
            ["old", "f", 3],
            ["old", "m", 5],
            ["young", "f", 2],
            ["young", "m", 7],
        ],
        {},
    ),
    "baskets": (
        [["id", "item 1", "item 2"], *([f"t{at}", a, b] for at, (a, b) in enumerate(PAIRS))],
        {"format": "baskets"},
    ),
}


def other_case(rows):
    body = [[cell.title() if cell in ("yes", "no") else cell for cell in row] for row in rows[1:]]
    return delimited([map(str.upper, rows[0]), *body])


WAYS = {
    "decimal commas": lambda rows: delimited(rows, ";").replace(".", ","),
    "tabs": lambda rows: delimited(rows, "\t"),
    "bom": lambda rows: delimited(rows).encode("utf-8-sig"),
    "utf-16": lambda rows: delimited(rows).encode("utf-16"),
    "cp1252": lambda rows: delimited(rows).encode("cp1252"),
    "crlf": lambda rows: delimited(rows, end="\r\n"),
    "title": lambda rows: delimited([["Survey of May"], [], *rows]),
    "empty rows": lambda rows: delimited(rows, end="\n,,\n\n"),
    "spaces": lambda rows: delimited(rows, " , ", " \n"),
    "letter case": other_case,
    "xlsx": xlsx,
    "untidy xlsx": lambda rows: xlsx([["Survey of May"], [], *([None, *row] for row in rows)]),
    "gzipped xlsx": lambda rows: gzip.compress(xlsx(rows)),
    "xls": xls,
    "parquet": lambda rows: parquet(rows, row_group_size=3),
    "arff": arff,
}


def dataset(folder, content, keys):
    path = folder / "data"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return nullsig.read(path, **keys)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_same_data(tmp_path, layout, way):
    rows, keys = LAYOUTS[layout]
    clean, other = (dataset(tmp_path, save(rows), keys) for save in (delimited, WAYS[way]))
    assert (other.format, other.kind, other.row_labels) == (
        clean.format,
        clean.kind,
        clean.row_labels,
    )
    assert list(map(str.lower, other.column_labels)) == list(map(str.lower, clean.column_labels))
    for ours, theirs in zip(other.cells, clean.cells, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("layout", ["long", "edges", "baskets"])
def test_labels_stay_as_typed(tmp_path, layout):
    rows, keys = LAYOUTS[layout]
    assert dataset(tmp_path, delimited(rows), keys).column_labels == sorted(NAMES)
