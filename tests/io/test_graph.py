import gzip

import networkx
import pytest
import scipy.io
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

NODES = ["007", "NA", "a & b", "z", "é"]
WRITERS = [networkx.write_gml, networkx.write_graphml, networkx.write_pajek]


@settings(
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    nodes=st.permutations(NODES),
    arcs=st.dictionaries(
        st.tuples(*[st.sampled_from(NODES)] * 2), st.sampled_from([1.0, 0.25, 7.0]), min_size=1
    ),
    directed=st.booleans(),
    write=st.sampled_from(WRITERS),
)
def test_what_networkx_writes_reads_back(read, tmp_path, nodes, arcs, directed, write):
    graph = networkx.DiGraph() if directed else networkx.Graph()
    graph.add_nodes_from(nodes)
    graph.add_weighted_edges_from((*ends, weight) for ends, weight in arcs.items())
    write(graph, tmp_path / "saved")
    reading = read(gzip.compress((tmp_path / "saved").read_bytes()))
    assert (reading.format, reading.row_labels) == ("graph", NODES)
    assert reading.network == ("directed" if directed else "undirected")
    assert (reading.matrix.toarray() == networkx.to_numpy_array(graph, NODES)).all()


def gml(*edges, labels="abc", directed=1):
    nodes = [f'node [ id {at} label "{label}" ]' for at, label in enumerate(labels)]
    edges = [f"edge [ source {edge[0]} target {edge[2]} {edge[3:]} ]" for edge in edges]
    return "\n".join([f"graph [ directed {directed}", *nodes, *edges, "]"])


def graphml(inside, top=""):
    graph = f'<graph edgedefault="undirected"><node id="a"/><node id="b"/>\n{inside}</graph>'
    return f'<?xml version="1.0"?>{top}<graphml>{graph}</graphml>'


def market(kind, body):
    return f"%%MatrixMarket matrix {kind}\n% a comment\n{body}"


ONE_ARC = {("1", "2"): 1}
EDGE = {("1", "2"): 3, ("2", "1"): 3}
READ = {
    "repeats collapse": (gml("0 1", "0 1"), {}, {("a", "b"): 1}),
    "repeats add": (gml("0 1 value 2", "0 1 value 3"), {}, {("a", "b"): 5}),
    "weight as text": (gml('0 1 weight "2" id 9 kind "x"'), {}, {("a", "b"): 2}),
    "stated weight": (gml("0 1 weight 2 km 7"), {"value_column": "km"}, {("a", "b"): 7}),
    "no weight": (gml("0 1 weight -2"), {"value_column": "none"}, {("a", "b"): 1}),
    "shared names": (gml("0 2", labels="aba"), {}, {("0", "2"): 1}),
    "stated names": (gml("1 2"), {"label_column": "id"}, ONE_ARC),
    "mirrored": (gml("0 1 weight 3", "1 0 weight 3", labels="12", directed=0), {}, EDGE),
    "parallel": (gml("0 1 weight 1", "1 0 weight 2", labels="12", directed=0), {}, EDGE),
    "direction dropped": (gml("0 1 weight 3", labels="12"), {"network": "undirected"}, EDGE),
    "empty lines": ("*Vertices 2\n\n*Arcs\n\n% remark\n1 2\n\n", {}, ONE_ARC),
    "empty *Edges": ("*Vertices 2\n*Arcs\n2 1\n*Edges\n", {}, {("2", "1"): 1}),
    "empty *Arcs": ("*Network x\n*vertices 2\n*Arcs\n*Edges\n1 2 3", {}, EDGE),
    "default weight": ("*Vertices 2\n*Arcs\n1 2\n2 1 4", {}, ONE_ARC | {("2", "1"): 4}),
    "matrix": ("*Vertices 2\n*Matrix\n0 1\n\n0 0", {}, ONE_ARC),
    "two-mode matrix": ("*Vertices 3 1\n*Matrix\n1 0", {}, ONE_ARC),
    "two-mode": ("*Vertices 3 1\n*Edges\n1 2\n3 1", {}, ONE_ARC | {("1", "3"): 1}),
    "triangle": (market("coordinate integer symmetric", "2 2 1\n2 1 3"), {}, EDGE),
    "both triangles": (market("coordinate real symmetric", "2 2 2\n2 1 3\n1 2 3"), {}, EDGE),
    "dense": (market("array real symmetric", "2 2\n0\n3\n0"), {}, EDGE),
    "exponent": (market("coordinate integer general", "1 2 1\n1 2 1e3"), {}, {("1", "2"): 1000}),
}


@pytest.mark.parametrize("case", READ)
def test_links(links, case):
    text, keys, expected = READ[case]
    assert links(text, **keys) == expected


REFUSED = {
    "two weights": (gml("0 1 weight 2 value 3"), {}, "--value-column value"),
    "other number": (gml("0 1 year 1999"), {}, "--value-column year"),
    "missing weight": (gml("0 1 weight 2", "1 2"), {}, "from 'b' to 'c' has no numeric weight"),
    "negative": (gml("0 1 weight -1"), {}, "the weight -1"),
    "misspelt": (gml("0 1 km 1"), {"value_column": "kms"}, "km"),
    "shared names": (gml("0 1", labels="aa"), {"label_column": "label"}, "repeated on 1 node"),
    "contradiction": (gml("0 1", directed=0), {"network": "directed"}, "no direction"),
    "table key": (gml("0 1"), {"header": True}, "header does not apply"),
    "two graphs": (gml("0 1") + "\n" + gml("1 2"), {}, "several graphs"),
    "cut short": (gml("0 1")[:-4], {}, "not valid GML"),
    "no graph": ("1 2\n2 3", {"format": "graph"}, "--format edges"),
    "entity": (graphml('<node id="&e;"/>', '<!DOCTYPE g [<!ENTITY e "c">]>'), {}, "entities"),
    "mixed edge": (graphml('<edge source="a" target="b" directed="true"/>'), {}, "line 2"),
    "nested": (graphml('<node id="c"><graph edgedefault="directed"/></node>'), {}, "nested"),
    "hyperedge": (graphml("<hyperedge/>"), {}, "hyperedges"),
    "arcs and edges": ("*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3", {}, "mixes"),
    "project": ("*Vertices 2\n*Arcs\n1 2\n*Partition p\n*Vertices 2\n1\n1", {}, "*Partition"),
    "two-mode network": ("*Vertices 2 1\n*Edges\n1 2", {"network": "undirected"}, "two kinds"),
    "within a mode": ("*Vertices 3 1\n*Edges\n2 3", {}, "one mode"),
    "short matrix": ("*Vertices 2\n*Matrix\n0 1\n1", {}, "4 cells"),
    "huge": ("*Vertices 2000000000\n*Edges\n1 2", {}, "limit"),
    "huge matrix": (market("coordinate pattern general", "2000000000 2 1\n1 2"), {}, "limit"),
    "huge count": (market("coordinate pattern general", "3 2 9999999999\n1 2"), {}, "shorter"),
    "decimal comma": (market("coordinate real general", "1 2 1\n1 2 3,5"), {}, "line 4"),
    "pattern with values": (market("coordinate pattern general", "1 2 1\n1 2 3"), {}, "line 4"),
    "too few": (market("coordinate pattern general", "1 2 2\n1 2"), {}, "Truncated"),
    "complex": (market("coordinate complex general", "1 2 1\n1 2 3 4"), {}, "pattern, integer"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(refusal, case):
    text, keys, message = REFUSED[case]
    assert message in refusal(text, **keys)


def test_a_square_general_matrix_is_asked_about(read, refusal, tmp_path):
    cells = [[0, 2, 0], [0, 0, 1], [5, 0, 4]]
    scipy.io.mmwrite(tmp_path / "saved.mtx", scipy.sparse.coo_array(cells))
    text = (tmp_path / "saved.mtx").read_text()
    for key, value, network in [("network", "directed", "directed"), ("format", "matrix", None)]:
        assert f"--{key} {value}" in refusal(text)
        reading = read(text, **{key: value})
        assert (reading.network, reading.matrix.toarray().tolist()) == (network, cells)
