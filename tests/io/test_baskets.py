import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st


def baskets(reading):
    assert reading.format == "baskets"
    assert reading.matrix.has_canonical_format
    assert reading.matrix.dtype == np.int64
    assert (reading.matrix.data == 1).all()
    return [{reading.column_labels[at] for at in row} for row in reading.matrix.tolil().rows]


def shopping(rows=40):
    rng = np.random.default_rng(1)
    items = ["whole milk", "bread", "eggs", "jam", "tea", "rice"]
    return [rng.choice(items, rng.integers(1, 5), replace=False).tolist() for _ in range(rows)]


def as_text(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


WORDS = ["NA", "null", "007", "7", "1e5", "a b", "x,y", 'say "hi"', "é", "TRUE", "10" * 12]


@given(
    rows=st.lists(st.lists(st.sampled_from(WORDS), min_size=1), min_size=1, max_size=9),
    separator=st.sampled_from(",;\t "),
)
def test_round_trip(read, rows, separator):
    rows += rows  # so that no first row can be told from the others
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    reading = read(
        file.getvalue(),
        format="baskets",
        separator=separator,
        item_separator="none",
        item_suffix="none",
        keep="NA",
    )
    assert baskets(reading) == [set(row) for row in rows]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("10 9\n9\n100 10 2", ["2", "9", "10", "100"]),
        ("7 007\n7\n0 7 00", ["0", "00", "007", "7"]),
        ("1 99999999\n1", ["1", "99999999"]),
        ("1 123456789012345678901\n1", ["1", "123456789012345678901"]),
        ("1, 3, 4\n3, 4\n1", ["1", "3", "4"]),
        ("b 10\n9 b a\nb", ["10", "9", "a", "b"]),
    ],
)
def test_labels_stay_as_typed_and_in_order(read, text, labels):
    assert read(text).column_labels == labels


@pytest.mark.parametrize(
    "text",
    [
        "a b c",
        "1 2 3",
        "1 2 3\n2 3 4\n3 4 5\n4 5 6\n5 6 7",
        "x y\na b\na b c\nb c\na",
        "apple milk\nbeer milk eggs\ncola eggs\ndip milk eggs\nham milk",
        "milk 2 eggs\n1 2\n3 4 5",
        "item1 item2\nitem3 item4\nitem5 item3",
        "#travel #food\n#food\n#travel",
    ],
)
def test_a_stated_format_keeps_all_of_a_tiny_file(read, text):
    expected = [set(line.split()) for line in text.splitlines()]
    assert baskets(read(text, format="baskets")) == expected


@pytest.mark.parametrize("header", ["V1,V2,V3,V4", "0,1,2,3", "My shop\n\nA,B,C,D", "items"])
def test_headers_are_not_baskets(read, header):
    assert baskets(read(f"{header}\n{as_text(shopping())}")) == list(map(set, shopping()))


@pytest.mark.parametrize(("rows", "label"), [(3, "T{}"), (3, "{}"), (40, "{:x}z")])
def test_a_first_field_that_never_recurs_is_the_label(read, rows, label):
    labels = [label.format(number + 10) for number in range(rows)]
    reading = read(as_text([name, *row] for name, row in zip(labels, shopping(rows), strict=True)))
    assert reading.row_labels == labels
    assert baskets(reading) == list(map(set, shopping(rows)))


def test_a_label_alone_is_an_empty_row_but_an_empty_line_is_not(read):
    reading = read("T1,a,b\n\nT2\nT3,b\n")
    assert baskets(reading) == [{"a", "b"}, set(), {"b"}]
    assert "Skipped 1 empty line" in " ".join(reading.notes)


def test_repeats_and_near_twins_are_reported(read):
    reading = read("a,b,a,a\nb\nB,a")
    assert baskets(reading) == [{"a", "b"}, {"b"}, {"B", "a"}]
    assert "Merged 2 repeats" in " ".join(reading.notes)
    assert "'B', 'b'" in " ".join(reading.notes)


def test_spmf(read):
    reading = read("@ITEM=1=tea\n@ITEM=2=jam\n1 -1 2 1 -1 -2\n2 -1 -2\n")
    assert baskets(reading) == [{"tea", "jam"}, {"jam"}]


def test_a_column_of_sizes_is_never_an_item_unasked(read, refusal):
    text = as_text([len(row), *row] for row in shopping())
    assert "--ignore-columns 1 (ignore_columns: 1)" in refusal(text)
    for keys in ({"ignore_columns": "1"}, {"format": "baskets"}):
        assert baskets(read(text, **keys)) == list(map(set, shopping()))
    assert "4" in read(text, label_column="none").column_labels


def test_a_possible_title_is_asked_about(read, refusal):
    text = "Sales report\n" + as_text(shopping())
    assert "--header true" in refusal(text)
    assert read(text, header=True).matrix.shape == (40, 6)
    assert read(text, header=False).matrix.shape == (41, 7)
    assert "'Sales report'" in read(text, format="baskets").notes[-1]


def test_a_separator_that_first_appears_late(read):
    assert read("a\nb\n" * 200 + "a,b\n", format="baskets").column_labels == ["a", "b"]


def test_ignored_items_leave_their_rows(read, refusal):
    assert baskets(read("bag,tea\nbag\ntea", ignore_items="bag")) == [{"tea"}, set(), {"tea"}]
    assert "Did you mean 'bag'" in refusal("bag,tea\nbag\ntea", ignore_items="bags")
