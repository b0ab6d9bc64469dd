import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import nullsig
from nullsig.errors import ConfigError

NAMES = ["007", "7", "NA", "null", "1e5", "source", "a b", "a,b", "x;y;z", "p|q", 'o"k', "é", "#a"]
ARCS = {("a", "b"): 2, ("b", "c"): 0.5, ("a", "c"): 3}
LINES = "a,b,2\nb,c,0.5\na,c,3\n"


def both_ways(arcs):
    return arcs | {(target, source): weight for (source, target), weight in arcs.items()}


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    arcs=st.dictionaries(
        st.tuples(*[st.sampled_from(NAMES)] * 2) | st.tuples(*[st.integers(0, 5).map(str)] * 2),
        st.integers(1, 10**12) | st.floats(1e-30, 1e30),
        min_size=1,
    ),
    network=st.sampled_from(["directed", "undirected"]),
    weighted=st.booleans(),
)
def test_a_saved_network_reads_back(links, arcs, network, weighted):
    if network == "undirected":
        arcs = {tuple(sorted(ends)): weight for ends, weight in arcs.items()}
    rows = [("source", "target", "weight"), *((*ends, weight) for ends, weight in arcs.items())]
    text = io.StringIO()
    csv.writer(text).writerows(row[: 2 + weighted] for row in rows)
    expected = arcs if weighted else dict.fromkeys(arcs, 1)
    found = links(text.getvalue(), network=network)
    assert found == (expected if network == "directed" else both_ways(expected))


SAVED = {
    "bare": LINES,
    "spaces": LINES.replace(",", "  "),
    "title": "My network\n\nFrom,To,Weight\n" + LINES,
    "other names": "gene,partner,count\n" + LINES,
    "decimal commas": "source;target;weight\n" + LINES.replace(",", ";").replace(".", ","),
    "other order": "weight,target,source\n2,b,a\n0.5,c,b\n3,c,a\n",
    "names in a comment": "# target source weight\nb a 2\nc b 0.5\nc a 3\n",
    "index": ",x,y,weight\n0,a,b,2\n1,b,c,0.5\n2,a,c,3\n",
    "other columns": "source,target,year,weight,remark\na,b,1999,2,\nb,c,2001,0.5,x\na,c,1980,3,\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_the_way_of_saving_does_not_matter(links, way):
    assert links(SAVED[way], network="directed") == ARCS


def test_stated_columns(links):
    keys = {"source_column": "u", "target_column": "1", "value_column": "KM"}
    assert links("v,km,u\nb,2,a\nc,0.5,b\nc,3,a", network="directed", **keys) == ARCS
    with pytest.raises(ConfigError, match="together"):
        links(LINES, source_column="1")


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("10 9\n2 10\n9 2", ["2", "9", "10"]),
        ("7 007\n7 10\n1 7", ["1", "007", "7", "10"]),
        ("b NA\nb 1e5\nA b", ["1e5", "A", "NA", "b"]),
        (f"{2**64 + 1} 5\n{2**64} 5\n5 6", ["5", "6", str(2**64), str(2**64 + 1)]),
    ],
)
def test_nodes_stay_as_typed_in_an_order_of_their_own(read, text, labels):
    for lines in (text.split("\n"), text.split("\n")[::-1]):
        assert read("\n".join(lines), network="directed", header=False).row_labels == labels


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("a b\nb a\na c\na c", {("a", "b"): 1, ("a", "c"): 1}, "Merged 1 repeat"),
        ("a b 2\na b 3\na a 4", {("a", "b"): 5, ("a", "a"): 4}, "the weights add up"),
        ("a b 2\nb a 2\nc c 3", {("a", "b"): 2, ("c", "c"): 3}, "Counted once 1 edge"),
        ("a b 2\nb c 0", {("a", "b"): 2}, "1 link of weight 0"),
        ("a b\nb A", {("a", "b"): 1, ("A", "b"): 1}, "letter case"),
        ("1 2\n2 1.0\n2 1", {("1", "2"): 1, ("1.0", "2"): 1}, "'1', '1.0'"),
    ],
)
def test_undirected_merges_are_reported(read, links, text, expected, note):
    assert links(text, network="undirected") == both_ways(expected)
    assert note in " ".join(read(text, network="undirected").notes)


@pytest.mark.parametrize("text", ["a b 2\nb a 3\nb c 1\nc b 1", "a b 2\nb a 2\nb c 1"])
def test_weights_in_both_directions_are_not_guessed(links, refusal, text):
    assert "'a' and 'b' are linked in both directions" in refusal(text, network="undirected")
    present = links(text, network="undirected", domain="binary")
    assert set(present) == set(both_ways({("a", "b"): 1, ("b", "c"): 1}))


@pytest.mark.parametrize(
    ("text", "keys", "network", "total"),
    [
        ("# Directed graph: x\n1\t2\n2\t1\n2\t3", {}, "directed", 3),
        ("# Directed graph: x\n1\t2\n2\t1", {}, "undirected", 2),
        ("# Directed graph: x\n1\t2\n2\t1", {"network": "directed"}, "directed", 2),
        ("# Directed graph: x\n1\t2\n2\t3", {"network": "undirected"}, "undirected", 4),
        ("# Undirected graph: x\n1\t2\n2\t3", {}, "undirected", 4),
        ("% asym positive\n% 2 2 2\n1 2 3 999999999\n2 1 3 999999999", {}, "directed", 6),
        ("% sym unweighted\n1 2 1 999999999\n1 2 1 999999998", {}, "undirected", 2),
        ("Source,Target,Type,Id,Weight\na,b,Undirected,0,4", {}, "undirected", 8),
    ],
)
def test_a_declared_direction(read, text, keys, network, total):
    reading = read(text, **keys)
    assert (reading.format, reading.network, reading.matrix.sum()) == ("edges", network, total)


def test_a_bipartite_list_is_a_table(read, refusal):
    text = "% bip unweighted\n1 1\n1 3\n2 2"
    reading = read(text)
    assert (reading.network, reading.matrix.toarray().tolist()) == (None, [[1, 0, 1], [0, 1, 0]])
    assert "Leave out `network`" in refusal(text, network="directed")


DOUBTFUL = {
    "times": ("a b 1082040961\nb c 1082155839", "--value-column 3"),
    "years": ("a b 1999\nb c 1987", "times"),
    "clock": ("".join(f"{n % 3} {n % 5} {n // 2}\n" for n in range(30)), "times"),
    "time first": ("".join(f"{20 * n + 20} {n % 3} {n % 5}\n" for n in range(30)), "--source-col"),
    "signs": ("a b 1\nb c -1", "line 2, column 3: '-1' is negative"),
    "ratings": ("% asym weighted\n1 2 5\n2 3 1", "--value-column none"),
    "named otherwise": ("source,target,layer\na,b,1\nb,c,2", "--value-column layer"),
    "two numbers": ("a b 1 5\nb c 2 4", "--value-column 4"),
    "one node": ("target,weight\na,1\nb,2", "--target-column"),
    "weight first": ("0.5 1 2\n1.5 2 3\n2 3 1\n0.1 1 3", "--source-column"),
    "labelled table": (",p,q\nx,1,0\ny,0,1\nz,1,1", "--value-column q"),
    "short header": ("source,target\na,b,3\nb,c,4", "--ignore-columns 1"),
    "relation": ("a pp b\nb pp c", "--target-column"),
    "missing weight": ("source,target,weight\na,b,1\nb,c,", "line 3, column 'weight'"),
    "thousands": ("a;b;1.200\nb;c;3", "thousands"),
    "missing node": ("source,target\na,b\n,c", "line 3, column 'source'"),
    "split name": ("a b\nNew York b\nb c", "line 2 has 3 fields"),
    "late comment": ("1 2\n# more\n2 3", "line 2"),
    "header or link": ("person,friend\na,b\nb,c", "--header true"),
    "link or header": ("a b\n1 2\n2 3\n3 4\n4 a\n1 3", "--header false"),
    "link or title": ("a b\nc d\n1 2\n2 3\n3 4\n4 a\n1 3\n1 4", "--header false"),
    "joined files": ("from,to\na,b\nfrom,to\nb,c", "line 3 repeats the header"),
    "mixed": ("Source,Target,Type\na,b,Directed\nb,c,Undirected", "mixes"),
    "contradiction": ("% sym unweighted\n1 2\n2 3", "no direction"),
    "small square": ("1 2 5\n2 3 1\n3 1 2", "--format edges"),
}


@pytest.mark.parametrize("kind", DOUBTFUL)
def test_a_doubtful_list_is_not_read(refusal, kind):
    text, message = DOUBTFUL[kind]
    assert message in refusal(text, network="directed")


def test_stated_keys_settle_doubts(links):
    keys = {"network": "directed"}
    assert links(DOUBTFUL["signs"][0], value_column="none", **keys)["b", "c"] == 1
    assert links("from to\n1 a b\n2 b a", ignore_columns=["1"], **keys) == both_ways(
        {("a", "b"): 1}
    )
    assert links(DOUBTFUL["years"][0], value_column="3", **keys)["b", "c"] == 1987
    assert links(DOUBTFUL["link or title"][0], header=False, **keys)["a", "b"] == 1
    assert links(DOUBTFUL["small square"][0], format="edges", **keys)["1", "2"] == 5


def test_a_key_of_another_format_is_not_ignored(refusal):
    assert "label_column" in refusal(LINES, network="directed", format="edges", label_column="1")
    assert "value_column" in refusal("1 0 1\n0 1 1", value_column="3")
    assert "label_column" in refusal("a b\nb", network="directed", format="baskets")


ADJACENCY = {
    "bare": "0 2 0\n0 0 1\n5 0 0",
    "named": ",a,b,c\na,0,2,0\nb,0,0,1\nc,5,0,0",
    "named corner": "from,a,b,c\na,0,2,0\nb,0,0,1\nc,5,0,0",
    "header only": "a,b,c\n0,2,0\n0,0,1\n5,0,0",
    "columns reordered": ",c,a,b\na,0,0,2\nb,1,0,0\nc,0,5,0",
}


@pytest.mark.parametrize("way", ADJACENCY)
def test_adjacency_matrices(tmp_path, way):
    (tmp_path / "net.csv").write_text(ADJACENCY[way])
    data = nullsig.read(tmp_path / "net.csv", network="directed")
    assert (data.format, data.kind.network) == ("matrix", "directed")
    assert data.matrix.toarray().tolist() == [[0, 2, 0], [0, 0, 1], [5, 0, 0]]


@pytest.mark.parametrize("text", ["a b 2\nb c 1\nc a 5", *list(ADJACENCY.values())[1:]])
def test_an_ignored_node_leaves_both_sides(links, text):
    assert links(text, network="directed", ignore_items=["b"]) == {("c", "a"): 5}
