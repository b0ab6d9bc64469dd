from pathlib import Path

import pytest

from nullsig.config.reference import generated_files
from nullsig.config.run import Config, read_config_file
from nullsig.errors import ConfigError

ROOT = Path(__file__).parents[2]


def test_the_schema_and_reference_page_are_current():
    for path, text in generated_files().items():
        assert (ROOT / path).read_text("utf-8") == text, "run python -m nullsig.config.reference"


@pytest.mark.parametrize("file", sorted(ROOT.glob("config/*.yaml")), ids=lambda file: file.name)
def test_shipped_configs_are_valid(file):
    config = Config.parse(read_config_file(file))
    assert config.datasets or config.calibration


def test_a_dataset_inherits_what_it_does_not_set_and_paths_start_at_the_config(tmp_path):
    keys = {"samples": 5, "datasets": {"a": {"path": "a.dat"}, 7: {"path": "/b", "samples": 999}}}
    datasets = Config.parse(keys).resolved(tmp_path)["datasets"]
    assert (datasets["a"]["samples"], datasets["7"]["samples"]) == (5, 999)
    assert (datasets["a"]["path"], datasets["7"]["path"]) == (str(tmp_path / "a.dat"), "/b")


def test_any_key_at_the_top_is_a_default_that_a_dataset_can_replace(tmp_path):
    top = {"path": "a.csv", "min_count": 5, "row_column": "bill", "nulls": "swap"}
    own = {"a": {"item_column": "code"}, "b": {"example": "karate_club", "min_support": 0.5}}
    own["b"] |= {"row_column": None}
    a, b = Config.parse(top | {"datasets": own}).resolved(tmp_path)["datasets"].values()
    assert (a["path"], a["min_count"], a["row_column"]) == (str(tmp_path / "a.csv"), 5, "bill")
    assert (b["path"], b["min_count"], b["row_column"], b["nulls"]) == (None, None, None, ["swap"])


def test_a_pattern_makes_a_dataset_of_each_file(tmp_path):
    folder = tmp_path / "[a project]"
    for file in ["x/a.csv", "y/a.csv", "x/b.csv", "x/.hidden.csv", "x/b.txt", "x/[1].txt"]:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()
    paths = {"all": "*/*.csv", "again": "x/b.c*", "plain": "x/[1].txt"}
    config = Config.parse({"datasets": {name: {"path": path} for name, path in paths.items()}})
    found = {name: keys["path"] for name, keys in config.resolved(folder)["datasets"].items()}
    files = {"x-a": "x/a.csv", "b": "x/b.csv", "y-a": "y/a.csv", "again-b": "x/b.csv"}
    assert found == {name: str(folder / file) for name, file in files.items()} | {
        "plain": str(folder / "x/[1].txt")
    }
    with pytest.raises(ConfigError, match="no file matches"):
        config.resolved(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("datasets: {a: {path: x, min_cuont: 2}}", "datasets.a: unknown key.*'min_count'"),
        ("sample: 9\ndatasets: {a: {path: x}}", "Did you mean 'samples'"),
        ("min_count: 0\ndatasets: {a: {path: x}, b: {path: y}}", "min_count: [^\n]*$"),
        ("row_column: 1\ndatasets: {a: {path: x}}", "datasets.a: give row_column and"),
        ("datasets: {a: {path: x, nulls: [swaps]}}", "datasets.a.nulls.*Did you mean 'swap'"),
        ("datasets: {a: {path: x, samples: yes}}", "expected a number"),
        ("datasets: {a: {}}", "exactly one of"),
        ("datasets: {a: x.csv}", "key: value"),
        ("datasets: {a: {url: 'file:///x'}}", "http"),
        ("datasets: {a: {path: x, sha256: abc}}", "64 hexadecimal"),
        ("datasets: {../a: {path: x}}", "becomes a folder"),
        ("datasets: {report.html: {path: x}}", "Choose another"),
        ("datasets: {a: {path: x}, A: {path: x}}", "share a folder"),
        ("datasets:\n  a: {path: x}\n  a: {path: y}", "line 3.*'a' is given twice"),
        ("datasets:\n\ta: 1", "line 2: not valid YAML"),
        ("seed: 1", "datasets: name at least one"),
        ("", "nullsig init"),
    ],
)
def test_a_mistake_names_the_file_the_place_and_the_fix(tmp_path, text, message):
    file = tmp_path / "my.yaml"
    file.write_text(text)
    with pytest.raises(ConfigError, match=f"my.yaml.*{message}"):
        Config.parse(read_config_file(file), str(file))
