"""What is granted is no longer found, and what is not still is."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nullsig
from tests.pipeline.runs import change_times, command, read_table, run, write_config

PAIRS_ONLY = {"statistics": "s2bar", "nulls": "swap", "samples": 199, "pair_items": 50}
EDITS_THE_DATA = """
from pathlib import Path

def ones(matrix):
    data = Path(__file__).with_name("shop.csv")
    data.write_text(data.read_text().replace("summer,0", "summer,1"))
    return matrix.sum()
"""
BUNDLES = [[0, 1, 2], [3, 4, 5], [6, 7, 8]]


def n_pairs(data, **keys):
    return int((nullsig.analyse(data, **PAIRS_ONLY, **keys).pairs.p_adjusted <= 0.05).sum())


def bundles(seed):
    rng = np.random.default_rng(seed)
    table = rng.random((1000, 40)) < 0.08
    for items, n_rows in zip(BUNDLES, (80, 60, 25), strict=True):
        table[np.ix_(rng.choice(1000, n_rows, replace=False), items)] = True
    return table


def tumours(real_data, seed):
    """Each cancer type, shuffled until it holds nothing."""
    keys = {"row_column": "Tumor_Sample_Barcode", "item_column": "Hugo_Symbol"}
    laml = nullsig.read(real_data / "tcga_laml.maf.gz", **keys)
    brca = nullsig.read(real_data / "BRCA.mut.csv.gz", transpose=True)
    return [
        (next(nullsig.swap_samples(each, 1, seed=seed)), each.column_labels)
        for each in (laml, brca)
    ]


@pytest.mark.slow
def test_pooled_cancers_have_false_pairs_only_without_strata(real_data):
    parts = tumours(real_data, seed=5)
    frames = [pd.DataFrame(matrix.toarray().astype(bool), columns=genes) for matrix, genes in parts]
    genes = frames[0].columns.union(frames[1].columns)
    pooled = sparse.csr_array(
        np.vstack([each.reindex(columns=genes, fill_value=False) for each in frames])
    )
    assert n_pairs(pooled) >= 10
    assert n_pairs(pooled, strata=["LAML"] * len(frames[0]) + ["BRCA"] * len(frames[1])) == 0


@pytest.mark.slow
def test_a_panel_makes_false_pairs_only_if_read_as_zeros(real_data):
    table = tumours(real_data, seed=6)[1][0].toarray()
    commonest = np.argsort(-table.sum(axis=0))[:50]
    unprofiled = np.zeros(table.shape, bool)
    unprofiled[::2, commonest[::2]] = unprofiled[1::2, commonest[1::2]] = True
    table[unprofiled] = 0
    assert n_pairs(table) >= 5
    assert n_pairs(table, missing=unprofiled) == 0


@pytest.mark.slow
def test_the_third_bundle_is_all_that_is_left():
    clean = 0
    for seed in range(10):
        found = nullsig.find_patterns(bundles(seed), known=BUNDLES[:2], samples=99, min_count=5)
        assert found.tiles.itemset[0] == found.itemsets.itemset[0] == BUNDLES[2]
        flagged = found.itemsets.itemset[found.itemsets.p_adjusted <= 0.05]
        clean += all(len({*items} & {*BUNDLES[2]}) >= 2 for items in flagged)
    assert clean >= 9


def test_the_verdict_and_the_methods_name_what_was_granted(tmp_path):
    table = pd.DataFrame(bundles(1)[:200].astype(int)).assign(subtype=["a", "b"] * 100)
    result = nullsig.analyse(table, strata="subtype", known=BUNDLES[:2], samples=39, min_count=5)
    assert "totals within each subtype, and 2 known itemsets" in " ".join(result.verdict.split())
    assert "approximate" not in result.verdict
    page = (result.write(tmp_path) / "report.html").read_text("utf-8")
    assert "within each subtype (2 in all) and rows for 2 known itemsets" in page


def test_constraints_that_leave_nothing_free_are_named():
    keys = {"strata": range(20), "samples": 39, "min_count": 2}
    verdict = nullsig.analyse(bundles(1)[:20], **keys).verdict
    assert "No verdict: the row and column totals within each stratum fix every cell" in verdict
    with pytest.warns(UserWarning, match="within each stratum fix every cell"):
        nullsig.significance(bundles(1)[:20], **keys)


def test_a_statistic_can_ask_for_labels_and_attributes():
    def age_of_buyers(matrix, attributes, column_labels):
        return attributes.age @ matrix[:, [column_labels.get_loc("tea")]].toarray()[:, 0]

    frame = pd.DataFrame([[1, 0], [0, 1], [1, 0]], list("xyz"), ["tea", "jam"])
    ages = pd.DataFrame({"who": list("zyx"), "age": ["1", "10", "100"]})
    rows = nullsig.significance(frame, age_of_buyers, attributes=ages, samples=39)
    assert rows.observed.tolist() == [101]


def test_departments_explain_part_of_the_triangles(real_data):
    data = nullsig.read(real_data / "email-Eu-core.txt", network="undirected")
    keys = {"attributes": real_data / "email-Eu-core-departments.txt", "strata": 2}
    plain, within = (nullsig.significance(data, "triangles", samples=39, **k) for k in ({}, keys))
    assert 1.2 * plain.null_mean[0] < within.null_mean[0] < within.observed[0]


def write_seasons(folder):
    table = pd.DataFrame(bundles(2)[:400, :12].astype(int), columns=[f"i{n}" for n in range(12)])
    table.iloc[200:, :3] = np.random.default_rng(0).integers(2, size=(200, 3))
    table.insert(0, "season", ["<winter>"] * 200 + ["summer"] * 200)
    table.to_csv(folder / "shop.csv", index=False)


@pytest.mark.slow
def test_groups_are_the_same_in_the_library_the_command_and_snakemake(tmp_path):
    write_seasons(tmp_path)
    groups = nullsig.analyse(tmp_path / "shop.csv", by="season", samples=40, min_count=4)
    groups.write(tmp_path / "library")
    flags = ("--by", "season", "--samples", 40, "--min-count", 4, "--out", "command")
    assert command("test", "shop.csv", *flags, cwd=tmp_path).returncode == 0
    write_config(tmp_path, {"by": "season"})
    run(tmp_path)
    for file in ("pvalues.tsv", "shop.by-season/groups.tsv", "shop.season-summer/itemsets.tsv"):
        assert (
            len({(tmp_path / out / file).read_text() for out in ("library", "command", "results")})
            == 1
        )
    lines = read_table(tmp_path / "results/shop.by-season/groups.tsv").set_index(
        ["itemset", "group"]
    )
    bundle = lines.loc['["i0", "i1", "i2"]']
    assert bundle.leads.to_dict() == {"<winter>": True, "summer": False}
    assert float(bundle.ratio["<winter>"]) > 3 > 1.5 > float(bundle.ratio["summer"])
    page = (tmp_path / "results/report.html").read_text("utf-8")
    assert "<th>&lt;winter&gt;</th>" in page
    before = change_times(tmp_path / "results/shop.season-summer")
    run(tmp_path)
    assert change_times(tmp_path / "results/shop.season-summer") == before


def test_a_level_that_is_gone_leaves_the_report_and_the_others_stay(tmp_path):
    keys = {"samples": 39, "statistics": "nodf", "nulls": "swap", "patterns": False}
    for levels in ("ab", "ac"):
        groups = nullsig.analyse(bundles(1)[:40], name="shop", by=list(levels) * 20, **keys)
        groups.write(tmp_path)
    nullsig.analyse(bundles(2)[:40], name="other", **keys).write(tmp_path)
    assert set(read_table(tmp_path / "pvalues.tsv").dataset) == {"shop.a", "shop.c", "other"}
    assert "<th>c</th>" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_a_file_that_changes_between_two_groups_leaves_no_stale_work(tmp_path):
    write_seasons(tmp_path)
    (tmp_path / "mine.py").write_text(EDITS_THE_DATA)
    flags = ("--by", "season", "--samples", 39, "--statistics", "mine.py:ones", "--cores", 1)
    done = command("test", "shop.csv", *flags, cwd=tmp_path)
    assert done.stderr.count("changed during the run") == 2
    assert not any(tmp_path.glob("results/*/work/*/prepared.json"))


def test_a_known_pair_has_no_maxent_p_value():
    pairs = nullsig.find_patterns(bundles(1)[:300, :9], known=[[0, 1]], samples=19).pairs
    is_known = pairs.item_a + pairs.item_b == 1
    assert (pairs.maxent_p_less.isna() == is_known).all()
    assert (pairs["count"] == pairs.expected)[is_known].all()


@pytest.mark.slow
def test_asking_what_else_there_is_keeps_the_first_answer(tmp_path):
    write_seasons(tmp_path)
    flags = ("test", "shop.csv", "--ignore-columns", "season", "--samples", 40, "--min-count", 4)
    command(*flags, cwd=tmp_path)
    tiles = (tmp_path / "results/shop/tiles.tsv").read_text()
    done = command(*flags, "--known", "results/shop/tiles.tsv", cwd=tmp_path)
    assert done.stdout.startswith("shop-known: ")
    assert "p-values are approximate" in done.stdout
    assert (tmp_path / "results/shop/tiles.tsv").read_text() == tiles
    write_config(tmp_path, {"known": "results/shop/tiles.tsv"})
    assert "Copy that file out" in command("run", cwd=tmp_path).stderr


@pytest.mark.slow
def test_a_change_in_the_attributes_is_noticed(tmp_path):
    pd.DataFrame(
        bundles(3)[:60, :9].astype(int), [f"r{n}" for n in range(60)], list("abcdefghi")
    ).to_csv(tmp_path / "shop.csv")
    write_config(tmp_path, {"attributes": "rows.csv", "strata": "site"})
    for n_sites in (2, 3):
        lines = [f"r{n},{n % n_sites}" for n in range(60)]
        (tmp_path / "rows.csv").write_text("\n".join(["id,site", *lines]))
        run(tmp_path)
        assert f"({n_sites} in all)" in (tmp_path / "results/report.html").read_text("utf-8")
