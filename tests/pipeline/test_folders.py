"""Many files in one results folder: nothing is lost, and what is damaged is made again."""

import hashlib
import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.pipeline.runs import (
    ROOT,
    change_times,
    command,
    read_table,
    result_tables,
    run,
    write_config,
    write_shop,
)

QUICK = ("--samples", 39, "--statistics", "nodf", "--nulls", "swap", "--patterns", "false")


def shop_as(folder, name, seed):
    write_shop(folder, seed)
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / "shop.csv").rename(folder / name)


def observed_by_test(folder, *words):
    done = command("test", *words, *QUICK, cwd=folder)
    assert done.returncode == 0, done.stderr
    return observed(folder / "results")


def observed(out):
    return read_table(out / "pvalues.tsv").set_index("dataset").observed.to_dict()


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["survey.2023.csv", "survey.2024.csv"], ["survey.2023", "survey.2024"]),
        pytest.param(["a.old.csv", "a.new.csv"], ["a", "a.new"], marks=pytest.mark.slow),
        pytest.param(["x/a.csv", "y/a.csv"], ["a", "y-a"], marks=pytest.mark.slow),
    ],
)
def test_a_second_file_loses_nothing_of_the_first(tmp_path, files, names):
    for seed, file in enumerate(files):
        shop_as(tmp_path, file, seed)
    first = observed_by_test(tmp_path, files[0])
    kept = change_times(tmp_path / "results" / names[0])
    both = observed_by_test(tmp_path, files[1])
    assert list(both) == names[::-1]
    assert first[names[0]] == both[names[0]] != both[names[1]]
    assert change_times(tmp_path / "results" / names[0]) == kept
    page = (tmp_path / "results/report.html").read_text("utf-8")
    assert all(f"<h2>{name}</h2>" in page for name in names)

    shop_as(tmp_path, files[1], seed=7)
    edited = observed_by_test(tmp_path, *files)
    assert edited.keys() == both.keys()
    assert edited[names[1]] != both[names[1]]


def test_a_copied_folder_counts_under_its_own_name(tmp_path):
    write_shop(tmp_path)
    first = observed_by_test(tmp_path, "shop.csv")
    shutil.copytree(tmp_path / "results/shop", tmp_path / "results/kept")
    for figure in tmp_path.glob("results/kept/figures/*.png"):
        figure.unlink()
    write_shop(tmp_path, seed=2)
    both = observed_by_test(tmp_path, "shop.csv")
    assert both["kept"] == first["shop"] != both["shop"]


@pytest.mark.slow
def test_another_part_of_a_file_loses_nothing_of_the_first(tmp_path):
    write_shop(tmp_path)
    first = observed_by_test(tmp_path, "shop.csv", "--where", "`item 1` == 0")
    both = observed_by_test(tmp_path, "shop.csv", "--where", "`item 2` == 0")
    assert len(set(both.values())) == 2
    assert both["shop"] == first["shop"]


@pytest.mark.slow
def test_a_pattern_does_not_replace_another_file_of_the_same_name(tmp_path):
    for year in (2023, 2024):
        shop_as(tmp_path, f"{year}/survey.csv", year)
        write_config(tmp_path, {"path": f"{year}/*.csv"})
        done = command("run", cwd=tmp_path)
    assert done.returncode == 1
    assert "holds the results of other data, ../2023/survey.csv" in done.stderr


@pytest.mark.slow
def test_a_file_of_a_failed_dataset_is_not_handed_on(tmp_path):
    shop_as(tmp_path, "other.csv", seed=2)
    write_shop(tmp_path)
    write_config(tmp_path, datasets={name: {"path": f"{name}.csv"} for name in ("shop", "other")})
    assert (
        "shop has no loglinear.tsv"
        in command("run", "config.yaml", "shop/loglinear.tsv", cwd=tmp_path).stdout
    )
    (tmp_path / "shop.csv").write_text("")
    flags = ("-s", ROOT / "workflow/Snakefile", "--configfile", "config.yaml", "-c1", "--")
    done = command(*flags, "results/shop/pairs.tsv", cwd=tmp_path, module="snakemake")
    assert done.returncode == 1
    assert "Error: shop: " in done.stdout

    assert command("run", cwd=tmp_path).returncode == 1
    logs = change_times(tmp_path / "results/_nullsig/runs")
    run(tmp_path, "--report", "record.html")
    assert change_times(tmp_path / "results/_nullsig/runs") == logs
    assert "--touch cannot" in command("run", "config.yaml", "--touch", cwd=tmp_path).stderr


def test_a_bad_file_is_named_in_the_report_of_the_others(tmp_path):
    write_shop(tmp_path)
    (tmp_path / "<b>.csv").touch()
    done = command("test", "<b>.csv", "shop.csv", *QUICK, cwd=tmp_path)
    assert (done.returncode, done.stdout[:6]) == (1, "shop: ")
    assert "Error: _b_: " in done.stderr
    page = (tmp_path / "results/report.html").read_text("utf-8")
    assert "_b_: Failed" in page
    assert "&lt;b&gt;.csv" in page
    assert list(observed(tmp_path / "results")) == ["shop"]


@pytest.mark.slow
def test_a_pattern_and_defaults_at_the_top_share_few_jobs(tmp_path):
    for seed in range(6):
        shop_as(tmp_path, f"webs/w{seed}.csv", seed)
    keys = {"statistics": ["nodf"], "nulls": ["swap"], "patterns": False, "save_samples": 0}
    write_config(tmp_path, datasets={"webs": {"path": "webs/*.csv"}}, **keys)
    run(tmp_path, "--cores", 1)
    by_run = observed(tmp_path / "results")
    assert len(list(tmp_path.glob("results/_nullsig/runs/*/logs/sample-*"))) == 1
    shutil.rmtree(tmp_path / "results")
    assert by_run == observed_by_test(tmp_path, *sorted(tmp_path.glob("webs/*")))
    assert list(by_run) == [f"w{seed}" for seed in range(6)]


@pytest.mark.slow
def test_a_config_does_not_replace_another_files_results(tmp_path):
    shop_as(tmp_path, "old/shop.csv", seed=2)
    observed_by_test(tmp_path, "old/shop.csv")
    kept = change_times(tmp_path / "results/shop")
    write_shop(tmp_path)
    write_config(tmp_path)
    assert "holds the results of other data" in command("run", "config.yaml", cwd=tmp_path).stderr
    write_config(tmp_path, datasets={"new": {"path": "shop.csv", "statistics": ["nodf"]}})
    run(tmp_path)
    assert change_times(tmp_path / "results/shop") == kept
    assert {"report.html", "pvalues.tsv"} <= {file.name for file in kept}
    assert "does not cover: shop." in (tmp_path / "results/report.html").read_text("utf-8")


@pytest.mark.slow
def test_the_files_of_a_users_own_workflow_are_left_alone(tmp_path):
    write_shop(tmp_path)
    write_config(tmp_path, {"statistics": ["nodf"]})
    theirs = [tmp_path / ".snakemake/locks/0.input.lock", tmp_path / "_run/plan-mine.json"]
    for file in theirs:
        file.parent.mkdir(parents=True)
        file.write_text("mine")
    run(tmp_path, "--out", ".")
    assert [file.read_text() for file in theirs] == ["mine", "mine"]
    assert len(change_times(tmp_path / ".snakemake")) == 1


@pytest.mark.slow
@pytest.mark.parametrize("words", [["run", "config.yaml"], ["test", "shop.csv", *QUICK]], ids=str)
def test_a_home_that_cannot_be_written_stops_nothing(tmp_path, words):
    write_shop(tmp_path)
    write_config(tmp_path, {"statistics": ["nodf"], "nulls": ["swap"]}, patterns=False)
    (tmp_path / "file").touch()
    variables = {name: value for name, value in os.environ.items() if not name.startswith("XDG")}
    variables["HOME"] = str(tmp_path / "file/home")  # not even root can write below a file
    words = [sys.executable, "-m", "nullsig", *map(str, words)]
    done = subprocess.run(words, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert (done.returncode, done.stdout[:6]) == (0, "shop: "), done.stderr


@pytest.mark.slow
def test_whatever_file_is_damaged_is_made_again(tmp_path):
    def cut_short(file):
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])

    def flip_a_byte(file):
        content = bytearray(file.read_bytes())
        content[len(content) // 2] ^= 1
        file.write_bytes(content)

    write_shop(tmp_path)
    write_config(tmp_path, save_samples=0)
    run(tmp_path)
    out = tmp_path / "results"
    whole = result_tables(out)
    for damage, pattern in [
        (cut_short, "shop/work/*/samples/*.npz"),
        (flip_a_byte, "shop/work/*/samples/*.npz"),
        (cut_short, "shop/work/*/mixing-*.json"),
        (cut_short, "shop/work/*/data.npz"),
        (cut_short, "shop/summary.json"),
        (cut_short, "_nullsig/plan.json"),
    ]:
        for file in [*out.glob(pattern), out / "shop/itemsets.tsv"]:
            (damage if file.suffix != ".tsv" else cut_short)(file)
        run(tmp_path)
        assert result_tables(out) == whole, pattern
    cut_short(out / "pvalues.tsv")
    run(tmp_path)
    assert result_tables(out) == whole


@pytest.mark.slow
def test_a_results_folder_of_0_2_0_is_taken_over_without_loss(tmp_path):
    out = tmp_path / "results"
    old = {"report.html": "page", "pvalues.tsv": "lines", "provenance.json": "{}", ".nullsig": ""}
    old |= {f"{name}/.nullsig": "" for name in ("shop", "other")}
    old |= {f"{name}/dataset.json": json.dumps({"sha256": name}) for name in ("shop", "other")}
    old |= {"shop/work/nulls/0-40.json": "[", "shop/loglinear.tsv": "stale", "_run/tenure": "x"}
    for name, text in old.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_text(text)
    shop_as(tmp_path, "other.csv", seed=2)
    assert len(observed_by_test(tmp_path, "other.csv").keys() - {"other"}) == 1
    write_shop(tmp_path)
    write_config(tmp_path)
    assert "holds the results of other data" in command("run", cwd=tmp_path).stderr
    sha256 = hashlib.sha256((tmp_path / "shop.csv").read_bytes()).hexdigest()
    (out / "shop/dataset.json").write_text(json.dumps({"sha256": sha256}))
    run(tmp_path)
    assert (out / "pvalues-0.2.0.tsv").read_text() == "lines"
    assert (out / "other/dataset.json").read_text() == old["other/dataset.json"]
    assert (out / "shop/itemsets.tsv").exists()
    assert not (out / "shop/loglinear.tsv").exists()


@pytest.mark.slow
def test_the_papers_config_gives_its_published_counts(real_data, tmp_path):
    flags = ("--config", f"mirror={real_data}", "samples=4", "--out", "paper")
    done = command("run", ROOT / "config/paper.yaml", *flags, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    totals = read_table(tmp_path / "paper/pvalues.tsv").query("part == 'total'")
    assert totals.observed.tolist() == [4897, 4897, 229_302, 229_302]
    assert set(totals.samples) == {4}
