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
    datasets = Config.parse(Config.parse(keys).anchored(tmp_path)).resolved()["datasets"]
    assert (datasets["a"]["samples"], datasets["7"]["samples"]) == (5, 999)
    assert (datasets["a"]["path"], datasets["7"]["path"]) == (str(tmp_path / "a.dat"), "/b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("datasets: {a: {path: x, min_cuont: 2}}", "datasets.a: unknown key.*'min_count'"),
        ("sample: 9\ndatasets: {a: {path: x}}", "Did you mean 'samples'"),
        ("min_count: 9\ndatasets: {a: {path: x}}", "min_count.*under a dataset"),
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
def test_a_mistake_names_the_file_the_place_and_the_mend(tmp_path, text, message):
    file = tmp_path / "my.yaml"
    file.write_text(text)
    with pytest.raises(ConfigError, match=f"my.yaml.*{message}"):
        Config.parse(read_config_file(file), str(file))
