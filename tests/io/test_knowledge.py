"""Reading what the user knows: attributes, strata, missing cells, known patterns and groups."""

import networkx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nullsig
from nullsig.cli import commands
from nullsig.errors import NullsigError
from nullsig.io.memory import as_datasets

CELLS = [[1, 0, 1], [0, 1, 1], [1, 1, 0], [0, 0, 1]]
MATRIX = "id,a,b,c\nr1,1,0,1\nr2,0,1,1\nr3,1,1,0\nr4,0,0,1\n"
WITH_SITE = "id,a,Site,b,c\nr1,1,N,0,1\nr2,0,S,1,1\nr3,1,N,1,0\nr4,0,S,0,1\n"
LONG = "row,item,site\nr1,a,N\nr1,c,N\nr2,b,S\nr2,c,S\nr3,a,N\nr3,b,N\nr4,c,S\n"
LONG_KEYS = {"row_column": "row", "item_column": "item"}
RECORDS = "x,y,site\n" + "p,u,N\nq,v,N\np,v,S\nq,u,S\nq,u,N\n" * 4


@pytest.fixture
def saved(tmp_path):
    def save(text, name="data.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


def strata_of(data):
    return [data.knowledge.strata.levels[at] for at in data.knowledge.strata.of_row]


def missing_of(data):
    return np.argwhere(data.knowledge.missing.to_csr().toarray()).tolist()


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (WITH_SITE, {"strata": "site"}),
        (WITH_SITE.replace(",", ";"), {"strata": 3}),
        (LONG, LONG_KEYS | {"strata": "site"}),
        ("N,a,c\nS,b,c\nN,a,b\nS,c\n", {"strata": 1, "format": "baskets", "header": False}),
    ],
)
def test_strata_are_a_column_of_the_data_and_no_item(saved, text, keys):
    data = nullsig.read(saved(text), **keys)
    assert (data.matrix.toarray().tolist(), strata_of(data)) == (CELLS, list("NSNS"))


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("id,age,site\nr4,1,S\nspare,2,\nr1,3,N\nr2,4,S\nr3,5,N\nr3,5,N\n", "site"),
        ("Sites of 2024\n\nID;Age;SITE\nr1;1;N\n\nr2;2; S\nr3;3;N\nr4;4;S\n", "site"),
        ('"age" "site"\n"r1" 1 "N"\n"r2" 2 "S"\n"r3" 3 "N"\n"r4" 4 "S"\n', "site"),
        ("Table S1,\nid,site\nr1,N\nr2,S\nr3,N\nr4,S\n", "site"),
        ('"","id","site"\n"1","r2","S"\n"2","r1","N"\n"3","r3","N"\n"4","r4","S"\n', "site"),
        ("r1 N\nr2 S\nr3 N\nr4 S\n", 2),
        ("id\tsite\nr1\tN\nr2\tS\nr3\tN\nr4\tS\n", 2),
    ],
)
def test_attributes_are_joined_by_label_however_they_are_saved(saved, text, column):
    data = nullsig.read(saved(MATRIX), attributes=saved(text, "rows.txt"), strata=column)
    assert strata_of(data) == list("NSNS")


def test_data_in_memory_takes_values_series_frames_and_node_attributes():
    frame = pd.DataFrame(CELLS, ["r1", "r2", "r3", "r4"], list("abc"))
    sites = pd.Series(list("SNSN"), ["r4", "r3", "r2", "r1"], name="site")
    graph = networkx.path_graph(4)
    networkx.set_node_attributes(graph, dict(enumerate("NSNS")), "site")
    for data, keys in [
        (CELLS, {"strata": list("NSNS")}),
        (frame, {"strata": sites}),
        (frame.assign(site=sites), {"strata": "site"}),
        (frame, {"attributes": sites.to_frame(), "strata": "site"}),
        (frame, {"attributes": sites.reset_index(), "strata": "site"}),
        (graph, {"strata": "site"}),
    ]:
        assert strata_of(as_datasets(data, keys)) == list("NSNS")


def test_numbered_rows_are_joined_by_their_own_numbers(saved):
    frame = pd.DataFrame(CELLS, [1, 2, 3, 4])
    for attributes in (
        pd.DataFrame({"id": [1, 2, 3, 4, np.nan], "site": list("NSNSS")}),
        pd.DataFrame({"rank": [4, 1, 3, 2], "site": list("NSNS")}, frame.index),
        saved('"","id","site"\n"1",4,"S"\n"2",1,"N"\n"3",2,"S"\n"4",3,"N"\n'),
    ):
        data = as_datasets(frame, {"attributes": attributes, "strata": "site"})
        assert strata_of(data) == list("NSNS")
    assert strata_of(as_datasets(CELLS, {"strata": pd.Series(list("NSNS"))[::-1]})) == list("NSNS")
    assert missing_of(as_datasets(frame, {"missing": (frame == 0)[::-1]}))[0] == [0, 1]


def test_the_datas_own_column_comes_before_that_of_the_attributes(saved):
    text, other = WITH_SITE.replace("N", "1").replace("S,", "2,"), "id,site\nr1,7\nr2,7\n"
    data = nullsig.read(saved(text), attributes=saved(other, "rows.csv"), strata="site")
    assert (data.matrix.toarray().tolist(), strata_of(data)) == (CELLS, list("1212"))


def test_inspect_shows_each_group_and_joins_repeated_flags(saved):
    flags = ["inspect", str(saved(WITH_SITE)), "--known", "a,b", "--known", "a,c", "--by", "site"]
    printed = CliRunner().invoke(commands, flags).output
    assert "data.site-S (matrix): a binary table of 2 rows" in printed
    assert "Took 2 lists of items as known" in printed


def test_a_graph_file_has_its_nodes_attributes(tmp_path):
    graph = networkx.Graph([("d", "a"), ("a", "b"), ("b", "c")])
    networkx.set_node_attributes(graph, dict(zip("abcd", "NSNS", strict=True)), "site")
    networkx.write_graphml(graph, tmp_path / "net.graphml")
    assert strata_of(nullsig.read(tmp_path / "net.graphml", strata="site")) == list("NSNS")


@pytest.mark.parametrize(
    ("word", "key"),
    [("NA", "na"), ("not profiled", ["NA", "Not Profiled"]), ("", ""), ("-1", -1), ("9", "9")],
)
def test_missing_cells_are_zeros_that_stay(saved, word, key):
    text = f"id,a,b,c\nr1,1,{word},1\nr2,0,1,1\nr3,1,1,{word}\nr4,{word},0,1\n"
    data = nullsig.read(saved(text), missing=key)
    assert (data.matrix.toarray().tolist(), data.domain) == (CELLS, "binary")
    assert missing_of(data) == [[0, 1], [2, 2], [3, 0]]
    turned = nullsig.read(saved(text), missing=key, transpose=True, ignore_items="r1")
    assert missing_of(turned) == [[0, 2], [2, 1]]


def test_missing_cells_in_lists_and_arrays(saved):
    text = "from,to,weight\na,b,2\nb,c,NA\nc,d,1\n"
    data = nullsig.read(saved(text), network="undirected", missing="NA")
    assert (missing_of(data), data.row_sums.tolist()) == ([[1, 2], [2, 1]], [2, 2, 1, 1])
    assert "1 missing cell" in data.constraints.description
    keys = {"row_column": 1, "item_column": 2, "value_column": 3, "missing": "NA"}
    assert missing_of(nullsig.read(saved(text), **keys)) == [[1, 1]]
    with pytest.raises(NullsigError, match="'b' and 'c' have a value on one line"):
        nullsig.read(saved(text + "b,c,3\n"), **keys)
    array = np.array([[1, np.nan], [0, 1]])
    for marks in ("NA", np.isnan(array)):
        assert missing_of(as_datasets(array, {"missing": marks})) == [[0, 1]]
    assert np.isnan(array[0, 1])


def test_known_itemsets_come_as_lists_text_or_tiles(saved):
    tiles = saved('itemset\tsize\n["c", "a"]\t2\n["a", "b"]\t2\n', "tiles.tsv")
    for known in ("a,b; c,a", [["a", "b"], ("a", "c"), ["b", "a"]], tiles, str(tiles)):
        knowledge = nullsig.read(saved(MATRIX), known=known).knowledge
        assert knowledge.known == [[0, 1], [0, 2]]
        assert knowledge.known_from_data == ("tiles" in str(known))


@pytest.mark.parametrize(("text", "keys"), [(WITH_SITE, {}), (LONG, LONG_KEYS)])
def test_a_group_is_what_where_would_read(saved, text, keys):
    groups = nullsig.read(saved(text), by="site", **keys)
    assert [each.name for each in groups.values()] == ["data.site-N", "data.site-S"]
    for level, data in groups.items():
        alone = nullsig.read(saved(text), where=f"site == '{level}'", ignore_columns="site", **keys)
        assert (data.row_labels, data.column_labels) == (alone.row_labels, alone.column_labels)
        assert (data.matrix != alone.matrix).nnz == 0


def test_records_get_their_strata_in_every_term(saved):
    data = nullsig.read(saved(RECORDS), format="categorical", strata="site")
    assert nullsig.fit_loglinear(data, "independence").formula == "x*site + y*site"
    groups = nullsig.read(saved(RECORDS), format="categorical", by="site")
    assert [(len(each.variables), each.shape[0]) for each in groups.values()] == [(2, 12), (2, 8)]


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (WITH_SITE.replace("0,S,1", "0,NA,1"), {"strata": "site"}, "no site for 1 row: 'r2'"),
        (MATRIX, {"attributes": "id,site\nr1,N\nr2,S\n", "by": "site"}, "2 rows: 'r3', 'r4'"),
        (MATRIX, {"attributes": "id,site\nx,N\ny,S\n"}, "none of the data's labels"),
        (MATRIX, {"attributes": "id,site\nr1,N\nr1,S\n"}, "'r1' has two lines"),
        (MATRIX, {"attributes": "id,site\nr1,N\n", "strata": "sit"}, "Did you mean 'site'"),
        (LONG + "r4,a,N\n", LONG_KEYS | {"strata": "site"}, "row 'r4' has more than one value"),
        (WITH_SITE, {"strata": "site", "transpose": True}, "has to be one of `attributes`"),
        ("a,b\nb,c\n", {"network": "directed", "format": "edges", "by": 1}, "one of `attributes`"),
        (WITH_SITE.replace("0,S,1", "0,s,1"), {"strata": "site"}, "could be one level or two"),
        (MATRIX, {"known": "a,bb"}, "unknown item 'bb'. Did you mean 'b'"),
        (MATRIX, {"known": "a,b,c"}, "no row holds all of 'a', 'b', 'c'"),
        (MATRIX, {"known": "a"}, "two items or more"),
        (MATRIX, {"known": "absent.tsv"}, "known: absent.tsv"),
    ],
)
def test_a_mistake_is_named(saved, text, keys, message):
    if "attributes" in keys:
        keys = keys | {"attributes": saved(keys["attributes"], "rows.csv")}
    with pytest.raises(NullsigError, match=message):
        nullsig.read(saved(text), **keys)
