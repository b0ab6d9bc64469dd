"""The config of a whole run."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from nullsig.config.analysis import (
    AnalysisOptions,
    FitOptions,
    InferenceOptions,
    MinerOptions,
    ModelOptions,
    PatternOptions,
    Whole,
    own_statistic,
)
from nullsig.config.base import Options
from nullsig.config.experiments import CalibrationOptions, ScalingOptions
from nullsig.config.reading import ReadOptions

NAME_CHARACTERS = r"\w .,()+-"
KEYS_INSTEAD_OF_DEMO = {"datasets", "calibration"}
RESERVED_NAMES = ("_run", "network_scaling", "provenance.json", "pvalues.tsv", "report.html")


def _check_name(name: str) -> str:
    if not re.fullmatch(rf"\w[{NAME_CHARACTERS}]{{0,99}}(?<![ .])", name):
        raise ValueError(
            "a dataset's name becomes a folder. Begin with a letter or digit, and use up to 100 "
            "letters, digits, inner spaces and the marks _ . , ( ) + -"
        )
    if name.lower() in RESERVED_NAMES:
        raise ValueError("the results folder needs this name for itself. Choose another.")
    return name


class PubmedOptions(Options):
    query: str
    """What to search for, as on PubMed's site."""

    until: date
    """The last day of publication, as 2008-12-31."""

    since: date | None = None
    """The first day of publication."""

    email: str | None = None
    """Where NCBI can reach you about your requests."""

    @field_validator("since", "until", mode="before")
    @classmethod
    def _whole_date(cls, day: Any) -> Any:
        if day is not None and not re.fullmatch(r"[12]\d{3}-\d\d-\d\d", str(day)):
            raise ValueError(f"expected a day such as 2008-12-31, not {day}.")
        return day

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        if not self.query.strip():
            raise ValueError("`query` is empty. Give the words to search for.")
        if self.since and self.since > self.until:
            raise ValueError("`since` is after `until`. Swap them.")
        return self


class SourceOptions(Options):
    path: str | None = None
    """A local file or folder of documents. A relative path starts at the config file's folder."""

    url: str | None = None
    """An http or https address to download."""

    pubmed: PubmedOptions | None = None
    """A PubMed search whose abstracts to fetch. Its keys are `query` and `until`, and optionally
    `since` and `email`."""

    example: (
        Literal[
            "southern_women",
            "planted_baskets",
            "random_baskets",
            "karate_club",
            "car_engines",
            "car_types",
        ]
        | None
    ) = None
    """A dataset that needs no file."""

    sha256: str | None = None
    """The file's hash. A file with any other is refused."""

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url is not None and not re.match(r"https?://[^/]", url):
            raise ValueError("expected an http or https address. Give a local file as `path`.")
        return url

    @field_validator("sha256")
    @classmethod
    def _hex_digest(cls, digest: str | None) -> str | None:
        if digest is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", digest):
            raise ValueError("expected 64 hexadecimal digits, as `sha256sum FILE` prints.")
        return digest and digest.lower()

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        sources = (self.path, self.url, self.pubmed, self.example)
        if sum(source is not None for source in sources) != 1:
            raise ValueError("give exactly one of `path`, `url`, `pubmed` and `example`.")
        return self


class JobOptions(Options):
    save_samples: Whole = Field(0, ge=0)
    """Also write this many of each null's first samples, with their labels."""

    samples_per_job: Whole | None = Field(None, ge=1)
    """How many samples of each null one job draws. By default it follows from what a sample costs.
    It changes no result."""


class SharedOptions(JobOptions, PatternOptions, FitOptions, MinerOptions, InferenceOptions):
    """Keys that the top of a config sets for all datasets, and that a dataset may override."""


class DatasetConfig(JobOptions, ModelOptions, AnalysisOptions, ReadOptions, SourceOptions):
    """One dataset: where it is, how to read it and what to test."""


class Config(SharedOptions):
    """A run of nullsig."""

    datasets: dict[Annotated[str, AfterValidator(_check_name)], DatasetConfig] = Field({})
    """The datasets by name. Each gets a folder of that name in the results."""

    network_scaling: ScalingOptions | None = None
    """Also time the MaxEnt fit on power-law degrees, as in Section 4.2 of De Bie's paper. Its keys
    are `sizes` and `exponent`."""

    calibration: CalibrationOptions | None = None
    """Also measure each test's false-positive rate and power on generated data. Its keys are
    `trials`, `power_trials`, `samples` and `cases`."""

    mirror: str | None = None
    """A folder whose file of a url's name is used instead of a download."""

    out: str = "results"
    """The results folder. A relative path starts where the command is run."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_dataset_keys(cls, keys: Any) -> Any:
        for key in keys if isinstance(keys, dict) else ():
            if key in DatasetConfig.model_fields and key not in cls.model_fields:
                raise ValueError(f"the key '{key}' belongs under a dataset, not at the top.")
        return keys

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not (self.datasets or self.network_scaling or self.calibration):
            raise ValueError("datasets: name at least one. `nullsig init` writes an example.")
        if self.calibration and "calibration" in map(str.lower, self.datasets):
            raise ValueError("datasets: `calibration` needs that name for its own folder.")
        return self

    @field_validator("datasets")
    @classmethod
    def _distinct_folders(cls, datasets: dict[str, Any]) -> dict[str, Any]:
        seen: dict[str, str] = {}
        for name in datasets:
            if seen.setdefault(name.casefold(), name) != name:
                raise ValueError(
                    f"'{seen[name.casefold()]}' and '{name}' would share a folder on some systems."
                )
        return datasets

    def anchored(self, folder: Path) -> dict[str, Any]:
        """The keys that were given, as plain data whose paths hold from any working folder."""
        keys = self.model_dump(mode="json", exclude_unset=True)
        keys.setdefault("datasets", {})
        keys["out"] = str(Path(self.out).expanduser().resolve())

        def anchor(path: Path | str) -> str:
            return str(folder.resolve() / Path(path).expanduser())

        if self.mirror is not None:
            keys["mirror"] = anchor(self.mirror)
        for dataset in keys["datasets"].values():
            if dataset.get("path") is not None:
                dataset["path"] = anchor(dataset["path"])
            if names := dataset.get("statistics"):
                dataset["statistics"] = [anchor(n) if own_statistic(n) else n for n in names]
        return keys

    def resolved(self) -> dict[str, Any]:
        """Plain data in which each dataset has a value for every key."""
        keys = self.model_dump(mode="json")
        for name, dataset in self.datasets.items():
            inherited = SharedOptions.model_fields.keys() - dataset.model_fields_set
            keys["datasets"][name] |= {key: keys[key] for key in inherited}
        return keys
