"""What each job of a run depends on."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from nullsig.config.analysis import (
    BudgetOptions,
    MiningOptions,
    PatternOptions,
    SamplingOptions,
    own_statistic,
)
from nullsig.config.load import read_config_file
from nullsig.config.reading import ReadOptions
from nullsig.config.run import KEYS_INSTEAD_OF_DEMO, Config, SourceOptions
from nullsig.errors import ConfigError
from nullsig.fingerprint import dependency_versions, file_sha256, library_hash
from nullsig.readers.download import mirrored_file, url_file_name
from nullsig.registry.statistics import ITEMSETS
from nullsig.shipped import DEMO_CONFIG
from nullsig.workflow.digest import digest, stamp
from nullsig.workflow.folder import refuse_foreign_files
from nullsig.workflow.outlook import Outlook

EXPERIMENTS = ("network_scaling", "calibration")
# A budget only decides whether a job finishes, so changing one must rerun nothing.
_MEASURING = [
    *(MiningOptions.model_fields.keys() - BudgetOptions.model_fields),
    *PatternOptions.model_fields,
    "statistics",
    "nulls",
]
STEP_KEYS: dict[str, Iterable[str]] = {
    "read": [*SourceOptions.model_fields, *ReadOptions.model_fields],
    "fit": ["solver"],
    "sample": [*_MEASURING, *SamplingOptions.model_fields],
    "save": [*_MEASURING, *SamplingOptions.model_fields, "save_samples"],
    "aggregate": ["alpha", "samples", "seed", "solver"],
    "find": [*_MEASURING, *SamplingOptions.model_fields, "alpha", "samples"],
    "sample_models": ["models", "seed"],
    "fit_models": ["models", "select", "seed", "samples"],
    "draw": [],
}


class Plan:
    """Answers from plain data, so that cluster jobs check no config and hash no file."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.stored, self.config = stored, stored["config"]
        self.out = Path(self.config["out"])
        self.datasets: dict[str, dict[str, Any]] = self.config["datasets"]
        self.folders = [*self.datasets, *filter(self.config.get, EXPERIMENTS)]
        self.outlooks = {
            name: Outlook(self.out / name, keys) for name, keys in self.datasets.items()
        }

    @property
    def common(self) -> dict[str, Any]:
        """What every result depends on."""
        return {key: self.stored[key] for key in ("library", "versions", "tenure")}

    def settings(self, step: str, name: str) -> dict[str, Any]:
        """All that can change the results of `step`. A change in it reruns the step."""
        keys = {key: self.datasets[name][key] for key in sorted(STEP_KEYS[step])}
        files = {file: self.stored["digests"][file] for file in _files_named(keys)}
        # Another workflow's rule may have written the data since the run began.
        if (path := keys.get("path")) and stamp(Path(path)) != self.stored["stamps"][path]:
            files[path] = digest(Path(path))
        return {"keys": keys, "files": files} | self.common

    def experiment_settings(self, experiment: str, without: str = "") -> dict[str, Any]:
        keys = {key: value for key, value in self.config[experiment].items() if key != without}
        return {"keys": keys | {"seed": self.config["seed"]}} | self.common

    def report_settings(self) -> dict[str, Any]:
        return {"keys": self.config} | self.common

    def may_mine(self, name: str) -> bool:
        """As far as the config shows. Default statistics depend on what the file holds."""
        dataset = self.datasets[name]
        if dataset["statistics"]:
            return ITEMSETS in dataset["statistics"]
        return not dataset["network"] and dataset["domain"] in (None, "binary")


def draw_up(keys: Mapping[str, Any], files: Sequence[Path | str], base: Path, out: Path) -> Plan:
    """Check the `keys` that came from config `files`. With neither, plan the demo.

    Relative paths start beside the file that names the datasets, or else at `base`.
    """
    paths = [Path(file) for file in files]
    if not paths and not keys.keys() & KEYS_INSTEAD_OF_DEMO:
        keys, paths = read_config_file(DEMO_CONFIG) | dict(keys), [DEMO_CONFIG]
    home = next((path for path in paths[::-1] if "datasets" in read_config_file(path)), None)
    given = Config.parse(keys, str(home or (paths[-1] if paths else "config")))
    config = Config.parse(given.anchored(home.parent if home else base)).resolved()
    datasets, mirror = config["datasets"], config["mirror"]
    _check_mirror(datasets, mirror)
    named = {file for keys in datasets.values() for file in _files_named(keys)}
    plan = Plan(
        {
            "config": config | {"out": str(out)},
            "library": library_hash(),
            "versions": dependency_versions(),
            "stamps": {file: stamp(Path(file)) for file in named},
            "digests": {file: digest(Path(file)) for file in named},
            "downloads": {
                name: _download_name(keys, mirror) for name, keys in datasets.items() if keys["url"]
            },
            "budgets": {
                name: {key: keys[key] for key in BudgetOptions.model_fields}
                for name, keys in datasets.items()
            },
        }
    )
    refuse_foreign_files(out, plan.folders)
    return plan


def _files_named(keys: Mapping[str, Any]) -> list[str]:
    files = [str(own[0]) for own in map(own_statistic, keys.get("statistics") or []) if own]
    return [*files, keys["path"]] if keys.get("path") else files


def _check_mirror(datasets: Mapping[str, Any], mirror: str | None) -> None:
    """The mirror goes by file name. Only a hash tells two urls of one name apart."""
    urls = {dataset["url"] for dataset in datasets.values()} - {None}
    for name, dataset in datasets.items():
        url = dataset["url"]
        if url and not dataset["sha256"] and (file := mirrored_file(url, mirror)):
            for other in urls - {url}:
                if url_file_name(other) == file.name:
                    raise ConfigError(
                        f"datasets.{name}: {file} could be {url} or {other}. Give the file as "
                        "`path`, or add `sha256`."
                    )


def _download_name(dataset: Mapping[str, Any], mirror: str | None) -> str:
    """A path that changes with the file, so that a mistyped hash deletes no good download."""
    url, sha256 = dataset["url"], dataset["sha256"]
    if sha256 is None and (mirrored := mirrored_file(url, mirror)):
        sha256 = file_sha256(mirrored)
    folder = (sha256 or hashlib.sha256(url.encode()).hexdigest())[:16]
    return f"{folder}/{re.sub(r'[^A-Za-z0-9._-]', '_', url_file_name(url))}"
