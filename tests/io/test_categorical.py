from collections import Counter

import numpy as np
import pytest

RECORDS = [("red", "big")] * 3 + [("red", "small"), ("blue", "big")] + [("blue", "small")] * 2
LIST = "colour,size\n" + "".join(f"{colour},{size}\n" for colour, size in RECORDS)
TABLE = "colour,size,Freq\nred,big,3\nred,small,1\nblue,big,1\nblue,small,2\n"


def records_of(reading):
    levels = np.array([level for variable in reading.variables for level in variable.levels])
    return [tuple(levels[row > 0].tolist()) for row in reading.matrix.toarray()]


def drawn(*columns, header="", n=60):
    rng = np.random.default_rng(0)
    return header + "\n".join(",".join(rng.choice(c.split()) for c in columns) for _ in range(n))


def baskets(size, header="", filler=""):
    rng, items = np.random.default_rng(0), ["tea", "jam", "egg", "ham", "oil", "rye", "gin"]
    lengths = rng.integers(1, size + 1, 60) if filler else [size] * 60
    lines = (
        [*sorted(rng.choice(items, n, replace=False)), *[filler] * (size - n)] for n in lengths
    )
    return header + "\n".join(map(",".join, lines))


@pytest.mark.parametrize(
    "text",
    [
        LIST,
        TABLE,
        "Survey, spring, 2024\n\n" + LIST,
        ",,Values\n" + TABLE,
        "Survey\n" + TABLE.replace(",", " ; "),
        TABLE.replace("Freq", "n").replace("red,big,3", "red,big,1\nred,big,2.0"),
        ",colour,size\n" + "".join(f"{at},{c},{s}\n" for at, (c, s) in enumerate(RECORDS)),
        "colour size\n" + "".join(f"{at} {c} {s}\n" for at, (c, s) in enumerate(RECORDS)),
        "X,colour,size,n\n1,red,big,2\n2,red,big,1\n3,red,small,1\n4,blue,big,1\n5,blue,small,2",
    ],
)
def test_every_layout_gives_the_same_sorted_records(read, text):
    reading = read(text)
    assert reading.column_labels == ["colour=blue", "colour=red", "size=big", "size=small"]
    assert (records_of(reading), reading.row_labels) == (sorted(RECORDS), None)


def test_labelled_records_keep_their_order(read):
    text = "id,colour,size\n" + "".join(f"p{at},{c},{s}\n" for at, (c, s) in enumerate(RECORDS))
    reading = read(text)
    assert (records_of(reading), reading.row_labels[:2]) == (RECORDS, ["p0", "p1"])


def test_levels_are_sorted_and_an_empty_one_stays(read):
    reading = read("dose,cured,n\n10,?,2\n9,none,1\n-1,none,0\n", format="categorical")
    assert reading.variables == [("dose", ["-1", "9", "10"]), ("cured", ["?", "none"])]
    assert reading.matrix.sum(axis=0).tolist() == [0, 1, 2, 2, 1]


def test_unnamed_variables_are_named_by_position(read):
    reading = read(drawn("a b", "c d", "e f g"), columns="V1,3")
    assert [variable.name for variable in reading.variables] == ["V1", "V3"]
    assert reading.matrix.shape == (60, 5)


@pytest.mark.parametrize("keys", [{"columns": "size"}, {"ignore_columns": "colour"}])
def test_a_frequency_table_is_summed_over_the_rest(read, keys):
    reading = read(TABLE, **keys)
    assert Counter(records_of(reading)) == {("big",): 4, ("small",): 3}


@pytest.mark.parametrize("keys", [{}, {"columns": "colour,size"}])
def test_counts_under_another_name_are_asked_about(read, refusal, keys):
    text = TABLE.replace("Freq", "people").replace("3", "7")
    assert "--count-column people" in refusal(text, format="categorical", **keys)
    assert read(text, count_column="people", **keys).matrix.shape == (11, 4)
    assert read(text, count_column="none", **keys).matrix.shape[0] == 4


def test_a_record_of_rare_words_is_not_skipped_as_a_title_or_header(read):
    text = "maybe,maybe,maybe\n" + drawn(*["yes no"] * 3) + "\nmaybe,maybe,yes\nno,no,maybe"
    assert read(text, format="categorical").matrix.shape == (63, 9)


@pytest.mark.parametrize(
    "text",
    [
        drawn("a b", "c d e", "f g"),
        drawn(*["low mid high"] * 5, header="q1,q2,q3,q4,q5\n"),
        drawn("m f", "yes no", "yes no", header="sex,smokes,drinks\n"),
        "a,b,Freq\nyes,no,4\nno,no,3\nyes,yes,1\nno,yes,7",
    ],
)
def test_plain_records_are_inferred(read, text):
    assert read(text).format == "categorical"


@pytest.mark.parametrize(
    "text",
    [
        baskets(3),
        baskets(2, "first,second\n"),
        baskets(4, "a,b,c,d\n", filler="none"),
        baskets(4, filler="-"),
        drawn("tea jam", "egg ham", "oil rye", header="Item 1,Item 2,Item 3\n"),
        drawn(*["present absent"] * 4, header="a,b,c,d\n"),
        drawn("tea no", "jam no", "egg no", header="a,b,c\n"),
        drawn(*["yes no"] * 4, header="a,b,c,d\n") + "\nyes,no,ys,no",
        drawn("ann bob cy", "tea jam", header="customer,product\n"),
        drawn("ann bob cy di", "ann bob cy di", header="giver,taker\n"),
        drawn("a b", "c d", "1 2 3", header="x,y,z\n"),
        drawn("a b", "c d", "e f", header="x,y,z\n(m),(s),(kg)\n"),
    ],
)
def test_lines_with_another_sensible_reading_are_asked_about(refusal, text):
    assert " --" in refusal(text)


def test_yes_and_no_throughout_stay_a_matrix(read):
    text = drawn(*["yes no"] * 3, header="a,b,c\n")
    assert read(text).matrix.shape == (60, 3)
    assert read(text, format="categorical").matrix.shape == (60, 6)
    grouped = drawn("m f", "yes no", "yes no", header="sex,a,b\n")
    assert read(grouped, ignore_columns="sex").format == "matrix"


def with_column(values):
    return "sex,x\n" + "".join(f"{'mf'[at % 2]},{value}\n" for at, value in enumerate(values))


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (LIST + "red,\n", {}, "line 9, column 'size': the cell is missing"),
        (LIST + "NA,big\n", {}, "line 9, column 'colour': the cell is missing ('NA')"),
        (LIST + "red,big,old\n", {}, "line 9 has 3 fields"),
        (LIST + "Red,big\n", {}, "'red' (line 2) and 'Red' (line 9)"),
        (LIST + "red.,big\n", {}, "'red' (line 2) and 'red.' (line 9)"),
        (LIST + 'red,"big\nred,big"\n', {}, "runs over several lines"),
        (LIST.replace("size\n", "size\n,(cm)\n"), {}, "line 1 ('colour', 'size') could be"),
        (LIST + LIST, {}, "--header true"),
        (LIST + LIST, {"header": True}, "line 9 repeats the header"),
        (LIST.replace("size", "big"), {}, "--header true"),
        (LIST.replace("size", "colour"), {"header": True}, "2 columns are named 'colour'"),
        (drawn(*["0 1 2"] * 3, header="0,1,2\n"), {}, "--header true"),
        (with_column([1, 2, 2, 1, "1.0", 2]), {}, "'1' (line 2) and '1.0' (line 6)"),
        (with_column(np.arange(200) % 15 / 4), {}, "--ignore-columns x"),
        (with_column(range(100, 130)), {}, "column 'x' is continuous"),
        (TABLE.replace("3", "-3"), {}, "line 2, column 'Freq': the count '-3' is negative"),
        (TABLE.replace("3", "2.5"), {}, "'2.5' is not a plain whole number"),
        (TABLE.replace("3", "3.000"), {}, "thousands"),
        (TABLE.replace("3", ""), {}, "line 2, column 'Freq': the count '' is missing"),
        (TABLE.replace("3", "1e15"), {}, "limit on records times variables is 100,000,000"),
        (TABLE + "Sum,big,4\nSum,small,3\n", {}, "line 6, column 'colour': 'Sum' looks like a"),
        ("a,b,n\nx,y,0\nx,z,0", {}, "every count is 0"),
        (TABLE, {"ignore_columns": "colour,size"}, "no variable is left"),
        (TABLE, {"count_column": "Frq"}, "Freq"),
        (LIST, {"transpose": True}, "cannot be transposed"),
        (LIST, {"network": "directed"}, "not a network"),
        (LIST, {"domain": "integer"}, "Leave out `domain`"),
        (LIST, {"ignore_items": "size=big"}, "ignore_columns"),
    ],
)
def test_a_fault_is_named(refusal, text, keys, message):
    assert message in refusal(text, format="categorical", **keys)
