"""`analyse`, its views and its `Result`."""

import inspect
import json
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nullsig
from nullsig.analysis import progress, threads
from nullsig.analysis.steps import Analysis
from nullsig.config.options import AnalysisOptions
from nullsig.config.reading import ReadOptions
from nullsig.errors import ConfigError
from nullsig.io.memory import as_dataset
from tests.oracles.records import chained_records
from tests.pipeline.runs import read_table, write_shop

RNG = np.random.default_rng(1)
DATA = {
    "baskets": RNG.random((200, 70)) < 0.1,
    "small table": RNG.random((20, 10)) < 0.4,
    "counts": RNG.poisson(1.5, (30, 20)),
    "weighted network": nx.les_miserables_graph(),
    "directed network": nx.gnm_random_graph(80, 500, seed=1, directed=True),
    "records": chained_records(),
}
TABLES = ["pvalues", "null_samples", "itemsets", "pairs", "tiles", "rules", "cells", "loglinear"]


@pytest.mark.parametrize("name", DATA)
def test_threads_and_the_split_of_samples_change_no_table(name, monkeypatch):
    alone = nullsig.analyse(DATA[name], samples=60)
    monkeypatch.setattr("nullsig.analysis.steps.SECONDS_TIMED", 0)
    monkeypatch.setattr(threads, "TASK_SECONDS", 0)
    together = nullsig.analyse(DATA[name], samples=60, workers=4)
    assert together.verdict == alone.verdict
    for table in TABLES:
        expected, found = getattr(alone, table), getattr(together, table)
        assert found is None if expected is None else found.equals(expected)


@pytest.mark.parametrize("name", ["baskets", "counts", "weighted network"])
def test_threads_can_draw_from_one_null(name):
    analysis = Analysis(as_dataset(DATA[name]), AnalysisOptions(nulls=["swap", "swap_fill"]))
    for null, *_ in analysis.null_samples:
        with ThreadPoolExecutor(4) as pool:
            drawn = list(pool.map(null.draw, range(200)))
        for index, cells in enumerate(drawn):
            assert (cells.to_csr() != null.draw(index).to_csr()).nnz == 0


@pytest.mark.parametrize("name", DATA)
def test_significance_is_a_view_with_the_same_defaults(name):
    expected = nullsig.analyse(DATA[name], samples=39).pvalues
    pd.testing.assert_frame_equal(nullsig.significance(DATA[name], null=None, samples=39), expected)
    deciding = expected[expected.verdict != ""].reset_index(drop=True)
    pd.testing.assert_frame_equal(nullsig.significance(DATA[name], samples=39), deciding)


@pytest.mark.parametrize("name", ["baskets", "records"])
def test_find_patterns_is_a_view_with_the_same_defaults(name):
    result = nullsig.analyse(DATA[name], samples=39)
    for table, found in nullsig.find_patterns(DATA[name], samples=39)._asdict().items():
        pd.testing.assert_frame_equal(found, getattr(result, table))


def test_poisson_noise_is_not_significant_by_default():
    rng = np.random.default_rng(1)
    tables = [rng.poisson(5, (12, 8)) for _ in range(20)]
    verdicts = [nullsig.significance(table, samples=99).verdict[0] for table in tables]
    assert verdicts.count("not significant") >= 17


def test_deviance_needs_records():
    with pytest.raises(ConfigError, match="deviance needs categorical records"):
        nullsig.analyse(DATA["baskets"], statistics="deviance")


@pytest.mark.parametrize("name", [name for name in nullsig.__all__ if name.islower()])
def test_a_public_call_has_the_configs_defaults_and_a_numpydoc(name):
    function = getattr(nullsig, name)
    fields = AnalysisOptions.model_fields | ReadOptions.model_fields
    for key, parameter in inspect.signature(function).parameters.items():
        assert key in function.__doc__.partition("Parameters\n")[2]
        if key in fields and name not in ("fit_margins", "fit_degrees"):
            assert parameter.default == fields[key].default
    assert ">>>" in function.__doc__


def test_analyse_and_read_take_every_key():
    assert (
        inspect.signature(nullsig.analyse).parameters.keys() >= AnalysisOptions.model_fields.keys()
    )
    assert inspect.signature(nullsig.read).parameters.keys() >= ReadOptions.model_fields.keys()


@pytest.mark.parametrize(
    ("call", "keys", "message"),
    [
        (nullsig.analyse, {"sample": 9}, "Did you mean 'samples'"),
        (nullsig.significance, {"min_cuont": 9}, "Did you mean 'min_count'"),
        (nullsig.analyse, {"transpose": True}, "for a path or a DataFrame"),
        (nullsig.analyse, {"workers": 0}, "number of threads"),
        (nullsig.analyse, {"name": "../up"}, "becomes a folder"),
    ],
)
def test_a_wrong_keyword_is_named(call, keys, message):
    with pytest.raises(ConfigError, match=message):
        call(DATA["small table"], **keys)


def test_tables_that_the_data_does_not_have_are_none():
    result = nullsig.analyse(DATA["directed network"], samples=39)
    assert [name for name in TABLES if getattr(result, name) is not None] == TABLES[:2]


def test_a_notebook_shows_the_verdict_and_labels_stay_text(tmp_path):
    write_shop(tmp_path)
    result = nullsig.analyse(tmp_path / "shop.csv", samples=99, min_count=4)
    assert repr(result).startswith("shop: ")
    assert "More structure" in repr(result)
    assert "&lt;script&gt;" in result._repr_html_()
    assert "<script" not in result._repr_html_()


def test_writing_never_replaces_the_results_of_other_data(tmp_path):
    first, second = (nullsig.analyse(DATA[name], samples=39) for name in ("counts", "small table"))
    folders = [result.write(tmp_path).name for result in (first, second, first)]
    assert folders == ["data", "data-2", "data"]
    written = read_table(tmp_path / "pvalues.tsv")
    assert written.groupby("dataset").size().tolist() == [len(first.pvalues), len(second.pvalues)]
    assert json.loads((tmp_path / "provenance.json").read_text())["used"].keys() == {*folders}


def test_a_long_run_gives_one_estimate_and_then_its_progress(monkeypatch, capsys):
    now = [0]
    monkeypatch.setattr(progress, "monotonic", lambda: now[0])
    shown = progress.Progress(600, "2 cores")
    for now[0] in range(1, 400):
        shown.update(now[0] / 400)
    first, *later = capsys.readouterr().err.splitlines()
    assert first == "Estimated time: 10 min on 2 cores."
    assert later[2] == "7% done after 30 s, about 6 min left."
    assert len(later) < 30
    progress.Progress(3, "1 core").update(0.5)
    assert not capsys.readouterr().err
