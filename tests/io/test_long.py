import pytest

from nullsig.errors import ConfigError

SALES = """\
order,code,name,qty,day,land
o1,7,tea,2,2010-12-01 08:26,UK
o1,007,jam,1,2010-12-01 23:00,UK
o2,7,Tea!,3,2010-12-02 00:00,New Zealand
o1,7,tea,4,2010-12-02 09:00,uk
o3,NA,jam,-1,2010-12-03 10:00,France
"""
KEYS = {"row_column": "order", "item_column": "code"}


def test_repeats_collapse_or_add_up(links):
    assert links(SALES, **KEYS) == dict.fromkeys(
        [("o1", "7"), ("o1", "007"), ("o2", "7"), ("o3", "NA")], 1
    )
    counts = links(SALES, **KEYS, value_column="qty", where="qty > 0")
    assert counts == {("o1", "7"): 6, ("o1", "007"): 1, ("o2", "7"): 3}


def test_a_value_of_zero_keeps_its_row_and_item(read):
    reading = read("u,i,n\na,x,0\nb,y,2\n", row_column="u", item_column="i", value_column="n")
    assert reading.matrix.toarray().tolist() == [[0, 0], [0, 2]]


def test_columns_by_position_keep_the_first_line(links):
    assert len(links("1 10\n1 12\n2 10\n", format="long")) == 3
    assert links("x,a\nx,b\ny,a\n", row_column=2, item_column=1).keys() == {
        ("a", "x"),
        ("b", "x"),
        ("a", "y"),
    }


def test_display_names_never_merge_or_split_items(read):
    reading = read(SALES, **KEYS, item_labels="name")
    assert reading.column_labels == ["jam (007)", "tea", "jam (NA)"]
    assert (reading.matrix != read(SALES, **KEYS).matrix).nnz == 0


FAULTS = [
    (SALES, {**KEYS, "value_column": "qty"}, "line 6, column 'qty': '-1' is negative"),
    (SALES, {**KEYS, "value_column": "land"}, "line 2, column 'land': 'UK' is not a number"),
    (SALES.replace("o2,7", "o2,"), KEYS, "line 4, column 'code' should name an item"),
    (SALES.replace("Tea!", "tea, green"), KEYS, "line 4 has 7 fields, not 6"),
    (SALES + "Total\n", KEYS, "line 7 has 1 field, not 6"),
    (SALES + SALES, KEYS, "line 7 repeats the header"),
    (SALES, {"format": "long"}, "--row-column NAME"),
    (SALES, {**KEYS, "network": "directed"}, "not a network"),
    (SALES, {**KEYS, "item_column": "order"}, "a column of their own"),
    ("who,what\na,x\na,y\nb,x\n", {"format": "long"}, "--header true"),
]


@pytest.mark.parametrize(("text", "keys", "message"), FAULTS)
def test_faults(refusal, text, keys, message):
    assert message in refusal(text, **keys)


def test_both_columns_are_needed(read):
    with pytest.raises(ConfigError, match="together"):
        read(SALES, row_column="order")


@pytest.mark.parametrize(
    ("where", "total"),
    [
        ("qty>2", 7),
        ("QTY >= 2 AND qty < 4", 5),
        ("qty == 2.0", 2),
        ("code == 7", 10),
        ("code == '7'", 9),
        ("land = 'New Zealand'", 3),
        ("land != UK and `land` != France", 3),
        ("day <= 2010-12-01", 3),
        ("day > '2010-12-01 08:26' and code != NA and code < 8", 8),
    ],
)
def test_where(links, where, total):
    assert sum(links(SALES, **KEYS, value_column="qty", where=where).values()) == total


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("(qty > 0 or qty < 0)", "not a comparison"),
        ("qty > 0 and", "not a comparison"),
        ("0 < qty < 3", "not a comparison"),
        ("__import__('os').getcwd() == 1", "not a comparison"),
        ("qty > 99", "no line is left"),
        ("code > 1", "line 6, column 'code': 'NA' cannot be compared"),
        ("land > France", "needs a number or a date"),
        ("name < code", "Two columns"),
        ("qtty > 0", "Did you mean 'qty'"),
    ],
)
def test_faulty_where(refusal, where, message):
    assert message in refusal(SALES, **KEYS, where=where)


def test_where_in_other_formats(read, links):
    matrix = "k,a,b\n1,1,0\n2,0,1\n3,1,1\n4,0,1\n5,0,0\n"
    assert read(matrix, format="matrix", where="a == 1").row_labels == ["1", "3"]
    edges = "source,target,weight\na,b,1\nb,c,5\n"
    assert links(edges, network="directed", where="weight > 1") == {("b", "c"): 5}
    table = "sex,age,n\nf,old,2\nm,old,3\nf,young,4\nm,young,5\n"
    assert read(table, where="age == old").matrix.shape == (5, 3)
    baskets = "id,item 1,item 2\nt1,a,b\nt2,b\nt3,c\n"
    assert read(baskets, format="baskets", where="id != t3").column_labels == ["a", "b"]


def test_a_column_of_texts(read):
    table = 'id,year,abstract\na,1999,"Mining, the miners"\nb,2001,mined graphs\nc,2002,graph\n'
    reading = read(table, text_column="Abstract", label_column="id", where="year > 2000")
    assert (reading.format, reading.row_labels) == ("text", ["b", "c"])
    assert reading.matrix.toarray().tolist() == [[1, 1], [1, 0]]
    assert "graph" not in read(table, text_column="abstract", ignore_items="graph").column_labels


@pytest.mark.parametrize("text", ["mined graphs", "mined, the graphs", '"mined, the graphs"'])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_texts_that_are_the_only_column(read, text, end):
    reading = read(end.join(["Abstract", text, "a graph", ""]), text_column="abstract")
    assert reading.matrix.toarray().tolist() == [[1, 1], [1, 0]]
