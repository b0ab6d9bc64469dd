"""The workflow as Snakemake's users meet it."""

import re
import subprocess
import sys

import pytest
import yaml

from tests.pipeline.runs import ROOT, command, result_tables, run, write_config, write_shop

pytestmark = pytest.mark.slow

PARENT = """
import nullsig

configfile: "parent.yaml"

rule everything:
    input: "lines.txt"
    default_target: True

module significance:
    snakefile: nullsig.SNAKEFILE
    config: config["nullsig"]
    PREFIX

use rule * from significance as nullsig_*

rule make_baskets:
    output: "{place}made.csv"
    wildcard_constraints: place=".*"
    shell: "cp shop.csv {output}"

rule interpreter:
    output: "python.txt"
    run: open(output[0], "w").write(__import__("sys").executable)

rule count_lines:
    input: rules.nullsig_write_report.output.pvalues
    output: "lines.txt"
    shell: "wc -l < {input:q} > {output}"
"""


def snakemake(*words, cwd):
    done = command("--cores", 2, *words, cwd=cwd, module="snakemake")
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    write_shop(folder)
    write_config(folder, save_samples=0)
    run(folder)
    return folder


@pytest.mark.parametrize(("prefix", "out"), [("", "results"), ("prefix: 'part'", "part/results")])
def test_as_a_module_on_a_file_that_the_parent_makes(finished, tmp_path, prefix, out):
    write_shop(tmp_path)
    keys = {"samples": 40, "datasets": {"shop": {"path": "made.csv", "min_count": 4}}}
    (tmp_path / "parent.yaml").write_text(yaml.safe_dump({"nullsig": keys, "datasets": ["mine"]}))
    (tmp_path / "Snakefile").write_text(PARENT.replace("PREFIX", prefix))
    snakemake(cwd=tmp_path)
    tables = result_tables(tmp_path / out)
    assert tables == result_tables(finished / "results")
    assert int((tmp_path / "lines.txt").read_text()) == tables["pvalues.tsv"].count(b"\n")
    assert "Nothing to be done" in snakemake(cwd=tmp_path).stderr

    write_shop(tmp_path, seed=2)
    snakemake("--forcerun", "make_baskets", cwd=tmp_path)
    assert result_tables(tmp_path / out) != tables
    assert "Nothing to be done" in snakemake(cwd=tmp_path).stderr


@pytest.mark.parametrize("flags", [["--report"], ["--report", "mine.html"]])
@pytest.mark.parametrize("program", ["snakemake", "nullsig"])
def test_snakemakes_own_report_leaves_nullsigs_alone(finished, program, flags):
    ours = (finished / "results/report.html").read_bytes()
    if program == "nullsig":
        run(finished, *flags)
    else:
        words = ("--snakefile", ROOT / "Snakefile", "--configfile", "config.yaml")
        snakemake(*words, *flags, cwd=finished)
    assert (finished / "results/report.html").read_bytes() == ours
    theirs = finished / (flags[1:] or ["report.html"])[0]
    page = theirs.read_text("utf-8")
    theirs.unlink()
    assert {"pvalues.tsv", "report.html", "aggregate"} <= set(re.findall(r"[\w.]+", page))


def test_until_reaches_its_rule_for_every_dataset(tmp_path):
    datasets = {name: {"example": "southern_women", "nulls": ["maxent"]} for name in "abc"}
    write_config(tmp_path, datasets=datasets)
    run(tmp_path, "--until", "prepare")
    assert len(list(tmp_path.glob("results/*/work/*/model.npz"))) == 3
    assert not list(tmp_path.glob("results/*/*.tsv"))


def test_a_flag_that_would_skip_work_is_refused(finished):
    done = command("run", "config.yaml", "--until", "sample", cwd=finished)
    assert done.returncode == 1
    assert "--until prepare" in done.stderr


def test_flags_that_weaken_snakemakes_checks_leave_no_stale_number(finished, tmp_path):
    write_shop(tmp_path)
    for seed in (2, 1):
        write_config(tmp_path, save_samples=0, seed=seed)
        run(tmp_path, "--drop-metadata", "--rerun-triggers", "mtime")
    assert result_tables(tmp_path / "results") == result_tables(finished / "results")


def test_one_file_can_be_asked_for(finished, tmp_path):
    write_shop(tmp_path)
    write_config(tmp_path, save_samples=0)
    run(tmp_path, "shop/pairs.tsv")
    assert result_tables(tmp_path / "results") == result_tables(finished / "results")


def test_a_parent_keeps_its_interpreter_and_stops_at_a_failed_dataset(tmp_path):
    (tmp_path / "my env").symlink_to(sys.prefix)
    python = str(tmp_path / "my env/bin/python")
    datasets = {"club": {"example": "karate_club"}, "bad": {"path": "empty.csv"}}
    (tmp_path / "empty.csv").touch()
    (tmp_path / "parent.yaml").write_text(yaml.safe_dump({"nullsig": {"datasets": datasets}}))
    (tmp_path / "Snakefile").write_text(PARENT.replace("PREFIX", ""))
    words = [python, "-m", "snakemake", "--cores", "2", "--force-use-threads"]
    subprocess.run([*words, "python.txt"], cwd=tmp_path, check=True)
    assert (tmp_path / "python.txt").read_text() == python
    failed = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert failed.returncode == 1
    assert "Error: bad: " in failed.stdout
    assert (tmp_path / "results/club/pvalues.tsv").exists()
    assert not (tmp_path / "lines.txt").exists()


def test_results_that_another_workflow_has_replaced_are_made_again(tmp_path):
    keys = {"samples": 40, "out": str(tmp_path / "results")}
    keys["datasets"] = {"club": {"example": "karate_club", "statistics": ["triangles"]}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(keys))
    (tmp_path / "parent.yaml").write_text(yaml.safe_dump({"nullsig": keys | {"seed": 2}}))
    (tmp_path / "Snakefile").write_text(PARENT.replace("PREFIX", ""))
    run(tmp_path)
    own = result_tables(tmp_path / "results")
    snakemake("--dry-run", cwd=tmp_path)
    assert "prepare" not in run(tmp_path, "--dry-run").stdout
    snakemake(cwd=tmp_path)
    assert result_tables(tmp_path / "results") != own
    run(tmp_path)
    assert result_tables(tmp_path / "results") == own
