"""After any change, a folder holds what a fresh run would write, and no more was redone."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nullsig
from tests.oracles.records import chained_records
from tests.pipeline.runs import (
    change_times,
    command,
    read_table,
    result_tables,
    run,
    saved_ranges,
    write_config,
    write_shop,
)

pytestmark = pytest.mark.slow

TALLY = """
def corner(matrix):
    with open(__file__ + ".calls", "a") as calls:
        calls.write(".")
    return {f"row {matrix.indptr[1]}": matrix[:9, :4].sum()}
"""


@pytest.fixture
def folder(tmp_path):
    write_shop(tmp_path)
    return tmp_path


def fresh_tables(folder):
    shutil.rmtree(folder / "fresh", ignore_errors=True)
    run(folder, "--out", "fresh")
    return result_tables(folder / "fresh")


def planned(folder):
    return set(re.findall(r"(?:rule|checkpoint) (\w+):", run(folder, "--dry-run").stdout))


def test_more_samples_cost_only_the_new_ones_and_fewer_cost_none(folder):
    (folder / "tally.py").write_text(TALLY)
    keys = {"statistics": ["closed_itemsets", "tally.py:corner"]}

    def calls_for(samples):
        (folder / "tally.py.calls").write_text("")
        write_config(folder, keys, samples=samples, save_samples=0)
        run(folder)
        return len((folder / "tally.py.calls").read_text())

    assert calls_for(100) > 200
    assert calls_for(1000) == 900  # the MaxEnt null has its 99 already
    assert result_tables(folder / "results") == fresh_tables(folder)
    assert calls_for(7) == 0
    assert result_tables(folder / "results") == fresh_tables(folder)


def test_more_samples_of_a_log_linear_model_keep_the_old_ones(tmp_path):
    chained_records().to_csv(tmp_path / "survey.csv", index=False)
    survey = {"path": "survey.csv", "statistics": ["deviance"], "patterns": False}
    write_config(tmp_path, datasets={"survey": survey}, samples=30, save_samples=0)
    run(tmp_path)
    before = saved_ranges(tmp_path / "results")
    write_config(tmp_path, datasets={"survey": survey}, samples=70, save_samples=0)
    run(tmp_path)
    after = saved_ranges(tmp_path / "results")
    assert before.items() < after.items()
    assert read_table(tmp_path / "results/survey/loglinear.tsv").samples[0] in (70, "70")


def test_no_change_leaves_a_stale_number(folder):
    def swap_in_an_older_file():
        stamp = (folder / "shop.csv").stat()
        write_shop(folder, seed=2)
        assert (folder / "shop.csv").stat().st_size == stamp.st_size
        os.utime(folder / "shop.csv", (stamp.st_atime, stamp.st_mtime - 10**6))

    changes = [
        lambda: write_config(folder, seed=2),
        lambda: write_config(folder, {"min_count": 6}, seed=2),
        swap_in_an_older_file,
        lambda: write_config(folder, {"statistics": ["nodf"]}, patterns=False),
    ]
    write_config(folder)
    run(folder)
    for change in changes:
        before = result_tables(folder / "results")
        change()
        run(folder)
        assert before != result_tables(folder / "results") == fresh_tables(folder)


def test_only_what_a_change_affects_is_rerun(folder):
    shop = {"path": "shop.csv", "min_count": 4, "nulls": ["swap"]}
    women = {"example": "southern_women", "nulls": ["maxent"]}
    write_config(folder, shop, save_samples=0)
    run(folder)
    before = change_times(folder / "results/shop")
    (folder / "shop.csv").touch()
    keys = {"save_samples": 0, "max_seconds": 99, "samples_per_job": 7}
    write_config(folder, datasets={"shop": shop, "women": women}, **keys)
    assert "women: No verdict" in run(folder).stdout
    assert change_times(folder / "results/shop") == before

    samples = saved_ranges(folder / "results")
    write_config(folder, shop, save_samples=0, alpha=0.001)
    assert "women" not in run(folder).stdout
    assert saved_ranges(folder / "results") == samples
    assert set(read_table(folder / "results/pvalues.tsv").verdict) == {"not significant"}
    for name in ("pvalues.tsv", "provenance.json"):
        assert "women" not in (folder / "results" / name).read_text("utf-8")
    assert "<h2>women" not in (folder / "results/report.html").read_text("utf-8")

    assert planned(folder) == {"all"}
    (folder / "results/shop/tiles.tsv").unlink()
    assert "write_report" in planned(folder)
    shutil.rmtree(folder / "results/_nullsig")
    run(folder)
    assert (folder / "results/shop/tiles.tsv").exists()
    assert saved_ranges(folder / "results") == samples


def test_forceall_draws_the_samples_again(folder):
    (folder / "mine.py").write_text("def f(m):\n    return int(open(__file__ + '.n').read())\n")
    write_config(folder, {"statistics": ["mine.py:f"]}, patterns=False, save_samples=0)
    for number, flags in [(1, []), (2, ["--forceall"])]:
        (folder / "mine.py.n").write_text(str(number))
        run(folder, *flags)
        assert set(read_table(folder / "results/shop/null_samples.tsv").value) == {number}


@pytest.mark.parametrize("changed", ["nullsig", "numpy"])
def test_another_version_of_a_library_reruns_everything(folder, changed):
    write_config(folder, {"statistics": ["nodf"]}, patterns=False, save_samples=0)
    run(folder)
    other = folder / "other version"
    if changed == "nullsig":
        package = shutil.copytree(Path(nullsig.__file__).parent, other / "nullsig")
        if not (package / "bundle").exists():
            (package / "bundle").symlink_to(Path(nullsig.SNAKEFILE).parents[1])
        with (package / "_jit/rng.py").open("a") as source:
            source.write("# a fixed fault\n")
    else:
        (other / "numpy-99.dist-info").mkdir(parents=True)
        (other / "numpy-99.dist-info/METADATA").write_text("Name: numpy\nVersion: 99\n")
    words = [sys.executable, "-m", "nullsig", "run", "config.yaml", "--dry-run"]
    environment = os.environ | {"PYTHONPATH": str(other)}
    shown = subprocess.check_output(words, cwd=folder, env=environment, text=True)
    assert {"prepare", "write_report"} <= set(re.findall(r"(?:rule|checkpoint) (\w+):", shown))
    assert planned(folder) == {"all"}


def test_a_statistic_that_is_edited_in_mid_run_is_not_recorded_as_the_old_one(folder):
    edit = "def one(matrix):\n    open(__file__, 'a').write('#')\n    return 1\n"
    (folder / "mine.py").write_text(edit)
    write_config(folder, {"statistics": ["mine.py:one"]})
    assert "mine.py changed during the run" in command("run", "config.yaml", cwd=folder).stderr
    assert not (folder / "results/pvalues.tsv").exists()
