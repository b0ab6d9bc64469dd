"""The config of a whole run, and the file that it comes from."""

import glob
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from datetime import date
from itertools import chain, count
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, Field, field_validator, model_validator

from nullsig._files import name_of_file
from nullsig.config.options import (
    AnalysisOptions,
    CommaList,
    Options,
    Whole,
    check_names,
    own_statistic,
)
from nullsig.config.reading import ReadOptions
from nullsig.errors import ConfigError

CONSTRAINED_SHAPES = ("table", "undirected", "directed")
CASE_NAMES = [
    *(
        f"{domain}_{shape}"
        for domain in ("binary", "integer", "real")
        for shape in ("table", "undirected", "undirected_loops", "directed", "directed_loops")
    ),
    *("sparse_table", "poisson_table", "large_table", "large_undirected", "large_directed"),
    *(
        "records_independent",
        "records_chain",
        "records_cycle",
        "records_zeros",
        "records_statement",
    ),
    *(f"{key}_{shape}" for key in ("strata", "missing", "known") for shape in CONSTRAINED_SHAPES),
    *(
        f"{key}_{cells}"
        for key in ("strata", "missing")
        for cells in ("integer", "real", "poisson")
    ),
    "strata_records",
    *(
        f"fill_{domain}_{shape}"
        for domain in ("integer", "real")
        for shape in ("table", "undirected", "undirected_loops", "directed", "strata", "missing")
    ),
    *("within_columns", "within_rows", "within_signed", "over_table", "over_undirected"),
]


class ScalingOptions(Options):
    sizes: list[Annotated[Whole, Field(ge=10, le=10**7)]] = Field(
        [10**power for power in range(1, 7)], min_length=1
    )
    """The numbers of nodes."""

    exponent: float = Field(2.5, gt=2, le=10)
    """The exponent of the degrees' power law."""


def _check_cases(names: list[str]) -> list[str]:
    return check_names("case", names, CASE_NAMES)


class CalibrationOptions(Options):
    trials: Whole = Field(500, ge=1, le=10**6)
    """Datasets drawn from each null."""

    power_trials: Whole = Field(100, ge=1, le=10**6)
    """Datasets for each strength of the planted pattern."""

    samples: Whole = Field(119, ge=39, le=10**6)
    """Randomised copies in each test. One less than a multiple of 40 lets p equal 0.05."""

    cases: Annotated[CommaList, AfterValidator(_check_cases)] = CASE_NAMES
    """The kinds of data."""


NAME_CHARACTERS = r"\w .,()+-"
KEYS_INSTEAD_OF_DEMO = {"datasets", "calibration"}
RESERVED_NAMES = ("_nullsig", "network_scaling", "provenance.json", "pvalues.tsv", "report.html")
EXPERIMENTS = ("network_scaling", "calibration")
SOURCES = ("path", "url", "pubmed", "example")
ALTERNATIVES = (SOURCES, ("min_count", "min_support"))
"""A dataset that sets one key of such a group inherits none of the others."""


def check_name(name: str) -> str:
    if not re.fullmatch(rf"\w[{NAME_CHARACTERS}]{{0,99}}(?<![ .])", name):
        raise ConfigError(
            "a dataset's name becomes a folder. Begin with a letter or digit, and use up to 100 "
            "letters, digits, inner spaces and the marks _ . , ( ) + -"
        )
    if name.lower() in RESERVED_NAMES:
        raise ConfigError("the results folder needs this name for itself. Choose another.")
    return name


def free_name(wishes: Iterable[str], taken: Callable[[str], bool]) -> str:
    """The first of `wishes`, made valid, that is not taken. Else the first with a number."""
    names = [re.sub(f"[^{NAME_CHARACTERS}]", "_", wish)[:90] for wish in wishes]
    names = [re.sub(r"^\W+", "", name).rstrip(" .") or "data" for name in names]
    candidates = chain(names, (f"{names[0]}-{number}" for number in count(2)))
    return next(n for n in candidates if n.lower() not in RESERVED_NAMES and not taken(n))


def group_name(source: str, column: str, level: str | None = None) -> str:
    """For one level of `by`, or without a level for the folder that compares them all."""
    if level is None:
        return free_name([f"{source}.by-{column or 'group'}"], lambda name: False)
    level = level.replace("<", "under ").replace(">", "over ")
    return f"{source}.{column}-{level}" if column else f"{source}.{level}"


def names_for(file: Path, part: str = "") -> list[str]:
    """What to call the dataset in a file, or in a part of it, with the shortest name first."""
    name, part = name_of_file(file), part.partition("/")[0]
    if part:
        return [name, f"{name}-{part}", *(f"{name}-{part}-{number}" for number in range(2, 100))]
    return [name, file.stem, f"{file.parent.name}-{name}"]


def name_files(
    files: Iterable[Path],
    is_taken: Callable[..., bool],
    prefix: str = "",
    is_own: Callable[[str, Path], bool] = lambda name, file: False,
    part: str = "",
) -> dict[str, Path]:
    """Name a dataset after each file. Files that would share a name all get a longer one.

    A file keeps a name that `is_own` says it has, and avoids those that `is_taken` refuses it.
    """
    wishes = {file: names_for(file, part) for file in files}
    claims = Counter(wish.casefold() for own in wishes.values() for wish in set(own))
    named: dict[str, Path] = {}
    used = set(EXPERIMENTS)
    for file, own in wishes.items():
        unique = [wish for wish in own if claims[wish.casefold()] == 1] or own
        if prefix:
            unique = [unique[0], f"{prefix}-{unique[0]}"]
        kept = [wish for wish in own if is_own(wish, file)]

        def taken(name: str, file: Path = file) -> bool:
            return name.casefold() in used or is_taken(name, file)

        name = free_name([*kept, *unique], taken)
        used.add(name.casefold())
        named[name] = file
    return named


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
    """A local file or folder of documents. A relative path starts at the config file's folder. A
    pattern such as `webs/*.csv` makes a dataset of each file, named after it."""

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


class DatasetDefaults(AnalysisOptions, ReadOptions, SourceOptions):
    """The keys of a dataset, without the checks that need them all."""

    samples_per_job: Whole | None = Field(None, ge=1)
    """How many samples of each null one job draws. By default it follows from what a sample costs.
    It changes no result."""

    def _check_column_pairs(self) -> None:
        """The other key of a pair may stand under each dataset."""


class DatasetConfig(DatasetDefaults):
    """One dataset: where it is, how to read it and what to test."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        ReadOptions._check_column_pairs(self)
        if sum(getattr(self, key) is not None for key in SOURCES) != 1:
            raise ValueError("give exactly one of `path`, `url`, `pubmed` and `example`.")
        return self


class Config(DatasetDefaults):
    """A run of nullsig. A dataset's key at the top is the default for all datasets."""

    datasets: dict[Annotated[str, AfterValidator(check_name)], DatasetConfig] = Field({})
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
    def _pass_defaults_down(cls, keys: Any) -> Any:
        if not (isinstance(keys, Mapping) and isinstance(keys.get("datasets"), Mapping)):
            return keys
        defaults = {key: keys[key] for key in DatasetDefaults.model_fields if key in keys}
        if defaults:
            DatasetDefaults.parse(defaults)  # so that a mistake is named once, where it stands
        datasets = {name: _with_defaults(own, defaults) for name, own in keys["datasets"].items()}
        return {**keys, "datasets": datasets}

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

    def resolved(self, folder: Path) -> dict[str, Any]:
        """Plain data with every key of every dataset. Relative paths start at `folder`."""
        keys, folder = self.model_dump(mode="json"), folder.resolve()
        run = {
            key: keys[key]
            for key in keys
            if key == "seed" or key not in DatasetDefaults.model_fields
        }

        def absolute(path: str) -> str:
            return str(folder / Path(path).expanduser())

        datasets: dict[str, dict[str, Any]] = {}
        named_after_files: list[str] = []
        for name, dataset in keys["datasets"].items():
            if names := dataset["statistics"]:
                dataset["statistics"] = [absolute(n) if own_statistic(n) else n for n in names]
            for key in ("attributes", "known"):
                dataset[key] = (
                    absolute(dataset[key]) if isinstance(dataset[key], str) else dataset[key]
                )
            if (labels := dataset["item_labels"]) and Path(absolute(labels)).is_file():
                dataset["item_labels"] = absolute(labels)
            if files := _matching_files(name, dataset["path"], folder):
                taken = {*map(str.casefold, {*datasets, *keys["datasets"]} - {name})}
                named = name_files(
                    files, lambda wish, _, taken=taken: wish.casefold() in taken, name
                )
                datasets |= {own: dataset | {"path": str(file)} for own, file in named.items()}
                named_after_files += named
            else:
                datasets[name] = dataset | {"path": dataset["path"] and absolute(dataset["path"])}
        return run | {
            "datasets": datasets,
            "named_after_files": named_after_files,
            "mirror": self.mirror and absolute(self.mirror),
            "out": str(Path(self.out).expanduser().resolve()),
        }


def _with_defaults(own: Any, defaults: dict[str, Any]) -> Any:
    if not isinstance(own, Mapping | None):
        return own
    own = dict(own or {})
    replaced = {key for group in ALTERNATIVES if any(map(own.get, group)) for key in group}
    return {key: value for key, value in defaults.items() if key not in replaced} | own


def _matching_files(name: str, path: str | None, folder: Path) -> list[Path]:
    """The files of a pattern. The path of an existing file is no pattern, and gives none."""
    if path is None or not re.search(r"[*?[]", path) or (folder / Path(path).expanduser()).exists():
        return []
    # Unlike `Path.glob`, this takes absolute patterns and skips hidden files, as a shell does.
    matches = glob.glob(str(Path(path).expanduser()), root_dir=folder, recursive=True)  # noqa: PTH207
    files = [folder / match for match in sorted(matches) if (folder / match).is_file()]
    if not files:
        raise ConfigError(
            f"datasets.{name}.path: no file matches {path}. A relative path starts at the config "
            "file's folder."
        )
    return files


class _UniqueKeyLoader(yaml.SafeLoader):
    """Plain YAML lets a repeated key silently replace the first, which would lose a dataset."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key '{key.value}' is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_config_file(path: Path) -> dict[str, Any]:
    try:
        keys = yaml.load(path.read_bytes(), _UniqueKeyLoader)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}. `nullsig init` writes a config.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ConfigError(f"{path}{line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        keys = None
    if not isinstance(keys, dict):
        raise ConfigError(
            f"{path}: expected a config with a `datasets:` section. `nullsig init` writes one, "
            "and `nullsig test FILE` takes a data file."
        )
    return keys
