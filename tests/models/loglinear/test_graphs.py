from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nullsig
from nullsig.errors import ConfigError
from nullsig.models.loglinear.formula import parse_formula, write_formula
from nullsig.models.loglinear.model import fit_loglinear, select_loglinear
from nullsig.models.loglinear.records import Records
from nullsig.models.loglinear.structure import (
    decompose,
    is_graphical,
    legal_moves,
    local_gain,
    maximal,
)
from tests.oracles.loglinear import NAMES, formula_of, frame_of, random_terms

ODD_NAMES = ["age", "Sex", "sex", "cap-shape", "a + b", "x`y", "blood type", "saturated"]


@pytest.mark.parametrize(
    ("formula", "canonical", "model_class"),
    [
        ("Saturated", "A*B*C*D", "saturated"),
        (".^9", "A*B*C*D", "saturated"),
        ("independence", "A + B + C + D", "independence"),
        ("B", "A + B + C + D", "independence"),
        ("c:b+ B*A + A", "A*B + B*C + D", "decomposable"),
        ("A*B + B*C + C*D + D*A", "A*B + A*D + B*C + C*D", "graphical"),
        ("A*B + B*C + C*A", "A*B + A*C + B*C + D", "hierarchical"),
        (".^2 + A*B*C", "A*B*C + A*D + B*D + C*D", "hierarchical"),
    ],
)
def test_formulas_and_classes(formula, canonical, model_class):
    model = fit_loglinear(frame_of(np.ones((2, 2, 2, 2), int)), formula)
    assert (model.formula, model.model_class) == (canonical, model_class)
    assert model.exact == (model_class not in ("graphical", "hierarchical"))


@pytest.mark.parametrize(
    ("formula", "same"),
    [
        ("~A*B", "A*B"),
        ("Freq ~ (A + B + C)^2", "A*B + A*C + B*C"),
        ("A*(B + C)", "A*B + A*C"),
        (".^2 - A:B", "A*C + A*D + B*C + B*D + C*D"),
        ("A*B*C - A:B:C", "A*B + A*C + B*C"),
        ("saturated - A:B", "A*C*D + B*C*D"),
        ("D*(A*B + C)^2 - C:(A + B)", "A*B*D + C*D"),
    ],
)
def test_rs_notation(formula, same):
    assert parse_formula(formula, list("ABCD")) == parse_formula(same, list("ABCD"))


def test_odd_names_survive_the_canonical_formula():
    terms = parse_formula("AGE*sex + cap-shape:`a + b` + `x``y` * blood type", ODD_NAMES)
    assert terms == ((0, 2), (1,), (3, 4), (5, 6), (7,))
    assert parse_formula(write_formula(terms, ODD_NAMES), ODD_NAMES) == terms


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("agee*sex", "Unknown variable 'agee'.* Did you mean 'age'"),
        ("SEX", "Did you mean 'Sex' or 'sex'"),
        ("", "at its end"),
        ("age +", "at its end"),
        ("age ** sex", r"at '\* sex'"),
        ("(age + sex", "at its end"),
        ("age^0", "Cannot read"),
        ("age ~ sex", "has no response"),
        (".^2 - age", "Only an interaction"),
        ("`age", "Cannot read"),
        (["age"], "A formula is text"),
    ],
)
def test_bad_formulas(formula, message):
    with pytest.raises(ConfigError, match=message):
        parse_formula(formula, ODD_NAMES)


def test_classes_and_components_of_random_models():
    rng, kinds = np.random.default_rng(1), set()
    for _ in range(1000):
        terms = maximal(random_terms(rng, 7))
        graph = nx.empty_graph(7)
        graph.add_edges_from(edge for term in terms for edge in combinations(term, 2))
        graphical = set(terms) == {tuple(sorted(clique)) for clique in nx.find_cliques(graph)}
        components, seen = decompose(terms), set()
        decomposable = all(component.saturated for component in components)
        assert is_graphical(terms) == graphical
        assert decomposable == (graphical and nx.is_chordal(graph))
        for variables, _, separator, parent in components:
            assert set(separator) == seen & set(variables) <= set(components[parent].variables)
            assert any(set(separator) <= set(term) for term in terms)
            seen |= set(variables)
        kinds.add((graphical, decomposable))
    assert len(kinds) == 3


def test_2_and_5_separate_1_from_3_among_seven_nodes():
    # The slides' text gives this statement but not the drawn edges: these are a graph that has it.
    data = frame_of(np.ones((2,) * 7, int)).set_axis([*"1234567", "Freq"], axis=1)
    model = fit_loglinear(data, "1*2 + 2*3 + 1*4 + 4*5 + 2*5 + 5*6 + 3*6 + 6*7")
    assert model.separated("1", "3", ["2", "4", "5", "6", "7"])
    assert model.separated("1", "3", ["2", "5"])
    assert model.separated(["1", "4"], ["3", "7"], ["2", "5"])
    assert not model.separated("1", "3", "2")
    assert not model.separated("1", "3", "5")
    assert model.boundary("5") == ["2", "4", "6"]
    assert nx.node_connectivity(model.graph, "1", "3") == 2
    with pytest.raises(ConfigError, match="'1' can be in only one"):
        model.separated("1", "3", ["1"])


@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_local_scores_equal_full_refits(criterion):
    rng = np.random.default_rng(2)
    data = frame_of(rng.poisson(2, (2, 3, 2, 4, 2)))
    records, graph = fit_loglinear(data, "A").sample(1, 0), nx.empty_graph(5)
    gain = local_gain(records, criterion)
    data = pd.DataFrame(records.levels.T, columns=list(NAMES[:5])).astype("category")

    def score(graph):
        return getattr(fit_loglinear(data, formula_of(nx.find_cliques(graph))), criterion)

    def toggled(edge):
        return nx.symmetric_difference(graph, nx.compose(nx.empty_graph(5), nx.Graph([edge])))

    for _ in range(15):
        neighbours = {v: set(graph[v]) for v in range(5)}
        moves = {edge: gain(neighbours, *edge) for edge in legal_moves(neighbours)}
        assert list(moves) == [e for e in combinations(range(5), 2) if nx.is_chordal(toggled(e))]
        before = score(graph)
        assert moves == pytest.approx({edge: before - score(toggled(edge)) for edge in moves})
        graph = toggled(list(moves)[rng.integers(len(moves))])


def test_selection_recovers_a_planted_graph():
    rng = np.random.default_rng(3)

    def noisy(values):
        return np.where(rng.random(5000) < 0.6, values, rng.integers(3, size=5000))

    a, f = rng.integers(3, size=(2, 5000))
    b = noisy(a)
    c = noisy(np.maximum(a, b))
    d = noisy(c)
    levels = np.column_stack([a, b, c, d, noisy(c), f])
    model = select_loglinear(pd.DataFrame(levels, columns=list("ABCDEF")).astype("category"))
    assert model.formula == "A*B*C + C*D + C*E + F"
    assert model.selected
    assert model.p_asymptotic is None
    with pytest.raises(ConfigError, match="selected on the same data"):
        model.test()


def test_selection_removes_an_edge_that_later_ones_explain():
    # A and B are the closest pair, but each only echoes the sum of C, D and E.
    c, d, e = np.indices((2, 2, 2))
    high = np.array([0.02, 0.1, 0.9, 0.98])[c + d + e]
    echo = np.stack([1 - high, high])
    counts = np.round(20_000 * echo[:, None] * echo[None]).astype(int)
    assert select_loglinear(frame_of(counts)).formula == "A*C*D*E + B*C*D*E"


def test_selection_on_real_data(real_data):
    data = nullsig.read(real_data / "rhc-small.txt", format="categorical")
    model = select_loglinear(data)
    assert model.separated("death", "swang1", "cat1")
    assert model.boundary("death") == ["ca", "age"]
    assert select_loglinear(data, "aic").boundary("death") == ["cat1", "ca", "age", "meanbp1"]


def test_selection_needs_no_full_table(real_data):
    data = nullsig.read(real_data / "agaricus-lepiota.data", format="categorical")
    model, table = select_loglinear(data), Records.expanded(data.frequencies)
    assert model.n_cells > 10**14
    assert model.bic < fit_loglinear(data, "independence").bic
    sample = model.sample(1, 0)
    for term in parse_formula(model.formula, [variable.name for variable in data.variables]):
        assert np.array_equal(sample.dense(term), table.dense(term))
