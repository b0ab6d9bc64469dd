import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nullsig
from nullsig.data.cells import Kind
from nullsig.data.dataset import load_dataset, save_dataset
from nullsig.errors import NullsigError
from nullsig.io.memory import as_dataset
from nullsig.io.write_samples import write_like

LOOPED = nx.Graph([("a", "a", {"weight": 2}), ("a", "b", {"weight": 3}), ("b", "c")])
LOOPED.add_node("alone")


@pytest.mark.parametrize(
    ("value", "asked", "domain"),
    [
        (1.0, None, "binary"),
        (4.5e10, None, "integer"),
        (0.5, None, "real"),
        (7, "binary", "binary"),
        (1, "real", "real"),
    ],
)
def test_the_domain_is_the_narrowest_unless_given(value, asked, domain):
    data = as_dataset([[value, 0], [1, 1]], asked)
    assert data.domain == domain
    assert data.row_sums.tolist() == [1 if domain == "binary" else value, 2]


def test_narrow_counts_do_not_overflow():
    repeated = sparse.csr_array((np.array([200, 200], np.uint8), [0, 0], [0, 2]), shape=(1, 2))
    assert as_dataset(repeated).describe()["total"] == 400
    assert as_dataset(np.full((3, 3), 2**31 - 1, np.int32)).describe()["total"] == 9 * (2**31 - 1)


def test_a_graph_keeps_its_nodes_and_a_loop_counts_twice(tmp_path):
    save_dataset(as_dataset(LOOPED, self_loops=True), tmp_path / "data.npz")
    data = load_dataset(tmp_path / "data.npz")
    assert data.kind == Kind("integer", "undirected", True)
    assert dict(zip(data.row_labels, data.row_sums, strict=True)) == dict(
        LOOPED.degree(weight="weight")
    )
    assert (data.describe()["nonzeros"], data.describe()["total"]) == (3, 6)


def test_loops_are_not_dropped_silently():
    with pytest.warns(UserWarning, match="Dropped 1 self-loop"):
        assert as_dataset(LOOPED).nonzeros == 2


def test_unweighted_parallel_edges_collapse():
    assert as_dataset(nx.MultiDiGraph([(1, 2), (1, 2)])).kind == Kind("binary", "directed")


def test_an_adjacency_frames_columns_follow_its_rows():
    frame = pd.DataFrame([[1, 0], [0, 0]], index=["a", "b"], columns=["b", "a"])
    assert as_dataset(frame, network="directed").matrix.toarray().tolist() == [[0, 1], [0, 0]]


@pytest.mark.parametrize(
    ("data", "keys", "message"),
    [
        ([[0, 1], [0, 0]], {"network": "undirected"}, "from 0 to 1 it holds 1, and back 0"),
        ([[0, 10**14], [10**14 + 1, 0]], {"network": "undirected"}, "symmetric"),
        ([[0, 1, 1]], {"network": "directed"}, "square"),
        (pd.DataFrame(np.eye(2), list("ab"), list("xy")), {"network": "directed"}, "same nodes"),
        ([[1, 0]], {"self_loops": True}, "only a network"),
        ([[1.5]], {"domain": "integer"}, "holds 1.5. Counts must be whole"),
        ([[2.0**60]], {}, "domain: real"),
        ([[1, -0.5]], {}, "column 1 holds -0.5"),
        ([[1]], {"domain": "counts"}, "'binary', 'integer', 'real' or 'signed'"),
    ],
)
def test_a_misfit_is_named(data, keys, message):
    with pytest.raises(NullsigError, match=message):
        as_dataset(data, **keys)


@pytest.mark.parametrize("graph", [LOOPED, LOOPED.to_directed()])
def test_a_written_network_keeps_its_weights_and_isolated_nodes(tmp_path, graph):
    data = as_dataset(graph, self_loops=True)
    file = write_like(data, data.cells, tmp_path / "sample")
    again = nullsig.read(file, network=data.kind.network, self_loops=True)
    assert (again.matrix != data.matrix[:3, :3]).nnz == 0
    assert (tmp_path / "nodes.csv").read_text().split() == ["node", "a", "b", "c", "alone"]
