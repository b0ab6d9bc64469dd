"""Whole runs, started as users start them."""

import json
import re
import shutil

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nullsig
from nullsig._files import file_sha256
from tests.oracles.records import chained_records
from tests.pipeline.runs import (
    ITEMS,
    PATTERNS,
    ROOT,
    TABLES,
    command,
    read_table,
    result_tables,
    run,
    write_config,
    write_shop,
)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder with spaces")
    write_shop(folder)
    write_config(folder)
    (folder / "printed.txt").write_text(run(folder, "--cores", 1).stdout)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    """A second project with the same data and no results."""
    shutil.copy(finished / "shop.csv", tmp_path)
    return tmp_path


def test_the_pipeline_gives_the_librarys_numbers(finished):
    data = nullsig.read(finished / "shop.csv")
    expected = nullsig.significance(data, null=["swap", "maxent"], samples=40, min_count=4)
    found = read_table(finished / "results/pvalues.tsv")
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-13)
    model = nullsig.load_model(finished / "results/shop/model.npz")
    assert (model.block_means() == nullsig.fit(data).block_means()).all()


def test_the_pipeline_gives_the_librarys_patterns(finished):
    expected = nullsig.find_patterns(nullsig.read(finished / "shop.csv"), samples=40, min_count=4)
    for name in PATTERNS:
        found = read_table(finished / f"results/shop/{name}.tsv")
        assert len(found) or name == "rules"  # 40 samples leave a rule no room under alpha
        for column in found.columns.intersection(
            ["itemset", "antecedents", "consequents", "often_with"]
        ):
            found[column] = found[column].map(json.loads)
        for column in found.columns.intersection(["item_a", "item_b"]):
            assert not found[column].str.startswith("=").any()
            found[column] = found[column].replace("'=1+1", "=1+1")
        pd.testing.assert_frame_equal(found, getattr(expected, name), check_dtype=False, rtol=1e-13)


def test_the_library_writes_the_pipelines_files(finished, tmp_path):
    keys = {"samples": 40, "min_count": 4, "save_samples": 2, "workers": 2}
    nullsig.analyse(finished / "shop.csv", **keys).write(tmp_path)
    assert result_tables(tmp_path) == result_tables(finished / "results")
    for name in ("dataset.json", "samples/swap/sample_1.csv", "figures/pairs.svg"):
        assert (tmp_path / "shop" / name).read_bytes() == (
            finished / "results/shop" / name
        ).read_bytes()


def test_saved_samples_are_the_ones_that_were_counted(finished):
    values = read_table(finished / "results/shop/null_samples.tsv")
    values = values.query("statistic == 'closed_itemsets' and part == 'total'")
    files = sorted(finished.glob("results/shop/samples/*/sample_*"))
    assert len(files) == 4
    for file in files:
        sample, index = nullsig.read(file), int(file.stem.split("_")[1])
        counted = values[(values["null"] == file.parent.name) & (values["sample"] == index)]
        assert sample.column_labels == ITEMS
        assert nullsig.count_closed(sample, min_count=4).sum() == counted.value.item()


def test_the_run_prints_its_verdict_and_records_its_input(finished):
    printed = (finished / "printed.txt").read_text()
    assert printed.startswith("shop: ")
    assert "go together" in printed.splitlines()[0]
    assert "More structure" in printed
    assert printed.endswith(f"Report: {finished / 'results/report.html'}\n")
    provenance = json.loads((finished / "results/provenance.json").read_text())
    assert provenance["input_sha256"] == {"shop": file_sha256(finished / "shop.csv")}
    assert provenance["used"]["shop"]["swap_rounds"] == 49


def test_the_report_is_self_contained_and_labels_stay_text(finished):
    page = (finished / "results/report.html").read_text("utf-8")
    assert page.count("<script") == 1
    assert "&lt;script&gt;" in page
    assert all(link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', page))
    assert page.count("<img") == len(list(finished.glob("results/shop/figures/*.png"))) == 6


@pytest.mark.slow
def test_cores_chunks_miner_and_source_change_no_table(finished, folder):
    source = {"path": None, "url": "http://127.0.0.1:9/shop.csv"}
    source["sha256"] = file_sha256(folder / "shop.csv")
    write_config(folder, source, samples_per_job=17, miner="mlxtend", mirror=".", save_samples=0)
    words = ("--snakefile", ROOT / "Snakefile", "--configfile", "config.yaml", "--cores", 2)
    done = command(*words, cwd=folder, module="snakemake")
    assert done.returncode == 0, done.stderr
    for table in TABLES:
        assert (folder / "results" / table).read_bytes() == (
            finished / "results" / table
        ).read_bytes()


def test_one_file_needs_no_config(finished, folder):
    flags = ("--min-count", 4, "--samples", 40, "--nulls", "swap,maxent", "--out", "my results")
    assert command("test", "shop.csv", *flags, cwd=folder).returncode == 0
    expected = (finished / "results/pvalues.tsv").read_bytes()
    assert (folder / "my results/pvalues.tsv").read_bytes() == expected


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        ({"min_cout": 3}, "Did you mean 'min_count'"),
        ({"path": "absent.csv"}, "absent.csv does not exist"),
        ({"path": "empty.csv"}, "empty"),
        ({"sha256": "0" * 64}, "its sha256 is"),
        ({"min_count": 1, "max_itemsets": 50}, "Try `min_count: "),
    ],
)
@pytest.mark.slow
def test_a_mistake_gives_a_few_lines_and_no_result(folder, dataset, message):
    (folder / "empty.csv").touch()
    write_config(folder, dataset, save_samples=0)
    done = command("run", "config.yaml", cwd=folder)
    assert done.returncode == 1
    assert message in done.stderr
    assert len(done.stderr.splitlines()) <= 5
    assert not any((folder / "results" / name).exists() for name in [*TABLES, "report.html"])


def test_a_folder_of_the_users_is_left_alone(folder):
    (folder / "shop/figures").mkdir(parents=True)
    (folder / "shop/figures/mine.pdf").touch()
    done = command("test", "shop.csv", "--out", ".", cwd=folder)
    assert "nullsig did not make it" in done.stderr
    assert (folder / "shop/figures/mine.pdf").exists()


def test_one_mirrored_file_cannot_stand_for_two_urls(folder):
    datasets = {year: {"url": f"http://127.0.0.1:9/{year}/shop.csv"} for year in ("2023", "2024")}
    write_config(folder, datasets=datasets, mirror=".")
    assert "add `sha256`" in command("run", "config.yaml", cwd=folder).stderr


@pytest.mark.slow
def test_a_weighted_network_with_the_users_own_statistic(tmp_path):
    graph = nx.les_miserables_graph().subgraph(list(nx.les_miserables_graph())[10:30])
    nx.to_pandas_edgelist(graph).to_csv(tmp_path / "{cast}.csv", index=False)
    statistics = ["triads", "triangles", "chi2", "mine.py:heaviest"]
    cast = {"path": "{cast}.csv", "network": "undirected", "statistics": statistics}
    write_config(tmp_path, datasets={"cast": cast}, solver="gradient")
    (tmp_path / "mine.py").write_text("def heaviest(m):\n    return {'=<b>': m.max()}\n")
    run(tmp_path)
    found = read_table(tmp_path / "results/pvalues.tsv")
    data = nullsig.read(tmp_path / "{cast}.csv", network="undirected")
    named = [*statistics[:3], f"{tmp_path}/mine.py:heaviest"]
    expected = nullsig.significance(data, named, None, samples=40, solver="gradient")
    np.testing.assert_allclose(found.p_adjusted, expected.p_adjusted)
    assert "'=<b>" in set(found.part)
    assert "<b>" not in (tmp_path / "results/report.html").read_text("utf-8")
    figures = {file.stem for file in tmp_path.glob("results/cast/figures/*.svg")}
    assert figures >= {"triads", "histograms", "degrees", "mixing_weights", "mixing_presence"}
    assert (tmp_path / "results/cast/samples/swap_presence/sample_1.csv").exists()

    (tmp_path / "mine.py").write_text("def heaviest(m):\n    return m.maximal()\n")
    failed = command("run", "config.yaml", cwd=tmp_path).stderr
    assert "mine.py, line 2: AttributeError" in failed
    assert "an earlier run's" in failed

    (tmp_path / "mine.py").write_text("def heaviest(m):\n    return -1\n")
    write_config(tmp_path, datasets={"cast": cast}, solver="gradient", save_samples=0)
    run(tmp_path)
    assert read_table(tmp_path / "results/pvalues.tsv").observed.min() == -1
    assert not (tmp_path / "results/cast/samples").exists()


@pytest.mark.slow
def test_categorical_records_with_models_as_tests_and_as_nulls(tmp_path):
    records = chained_records().rename(columns={"c": "<i>c"})
    records.to_csv(tmp_path / "survey.csv", index=False)
    chain, cycle = "a*b + b*`<i>c`", "a*b + b*`<i>c` + a*`<i>c`"
    keys = {"path": "survey.csv", "format": "categorical", "min_count": 5, "select": "bic"}
    keys |= {"models": ["independence", chain, cycle], "nulls": [cycle, chain]}
    write_config(tmp_path, datasets={"survey": keys}, samples_per_job=25)
    assert "The model independence is rejected" in run(tmp_path).stdout
    table = read_table(tmp_path / "results/survey/loglinear.tsv")
    assert table["class"].tolist() == [
        "independence",
        "decomposable",
        "hierarchical",
        "decomposable",
    ]
    assert table.exact.tolist() == [True, True, False, False]
    assert table.p_value[3] == ""
    for line in table[:3].itertuples():
        model = nullsig.fit_loglinear(records, line.model)
        assert (line.deviance, line.df) == (pytest.approx(model.deviance), model.df)
        assert float(line.p_value) == pytest.approx(model.test(samples=40).p_value)
    pvalues = read_table(tmp_path / "results/pvalues.tsv")
    assert set(pvalues[pvalues.verdict != ""]["null"]) == {chain}
    expected = nullsig.find_patterns(records, null=chain, samples=40, min_count=5).itemsets
    np.testing.assert_allclose(
        read_table(tmp_path / "results/survey/itemsets.tsv").log10_p, expected.log10_p
    )
    page = (tmp_path / "results/report.html").read_text("utf-8")
    assert "<strong>a</strong> is independent of" in page
    assert "<i>" not in page


@pytest.mark.slow
def test_the_network_experiment_is_a_target_and_a_section(folder):
    write_config(
        folder, {"nulls": ["maxent"]}, network_scaling={"sizes": [10, 5000]}, save_samples=0
    )
    run(folder, "network_scaling")
    fits = read_table(folder / "results/network_scaling/fits.tsv")
    assert (len(fits), fits.residual.max() <= 1e-9) == (8, True)
    assert not (folder / "results/pvalues.tsv").exists()
    run(folder)
    assert "Chung and Lu" in (folder / "results/report.html").read_text("utf-8")


@pytest.mark.slow
def test_the_demo_finds_the_planted_pattern_and_nothing_in_noise(tmp_path):
    done = command(
        "--snakefile", ROOT / "Snakefile", "--cores", 2, cwd=tmp_path, module="snakemake"
    )
    assert done.returncode == 0, done.stderr
    assert all(
        f"{name}: " in done.stdout
        for name in ("southern_women", "karate_club", "car_engines", "car_types")
    )
    assert re.search("planted_baskets: .* go together", done.stdout)
    assert "random_baskets: Nothing found" in done.stdout
    best = read_table(tmp_path / "results/planted_baskets/tiles.tsv").itemset[0]
    assert json.loads(best) == ["item10", "item16", "item22", "item28", "item34"]
    assert not (tmp_path / "results/karate_club/itemsets.tsv").exists()
