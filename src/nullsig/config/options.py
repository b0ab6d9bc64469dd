"""The keys of an analysis, and the validation that all groups of keys share."""

import difflib
import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import Decimal
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from nullsig.config.budget import Budget
from nullsig.errors import ConfigError
from nullsig.registry import NAMED_MODELS, NULLS, STATISTICS, is_formula

Function = TypeVar("Function", bound=Callable[..., Any])


def _split_commas(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return [value] if type(value) is int else value


CommaList = Annotated[list[str], BeforeValidator(_split_commas)]


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is not known, and suggest the nearest name that is."""
    names = sorted(known)
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1)
    hint = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."
    return f"unknown {kind} '{name}'. {hint}"


class Options(BaseModel):
    """A group of keys. The docstring under a field is its help, in the flags and the manual."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, keys: Any) -> Any:
        if isinstance(keys, Mapping):
            for key in keys:
                if key not in cls.model_fields:
                    raise ValueError(unknown("key", key, cls.model_fields))
        return keys

    @classmethod
    def parse(cls, keys: Any, source: str = "") -> Self:
        """Validate `keys`, or raise a ConfigError with a line for each mistake in `source`."""
        try:
            return cls.model_validate(keys)
        except ValidationError as error:
            lines = [_describe(mistake, source) for mistake in error.errors()]
            raise ConfigError("\n".join(dict.fromkeys(lines))) from None


def checked_keywords(function: Function) -> Function:
    """Make a misspelt keyword a ConfigError that suggests the right one, as a misspelt key is."""
    known = inspect.signature(function).parameters

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        if misspelt := keywords.keys() - known:
            raise ConfigError(unknown("key", min(misspelt), known))
        return function(*arguments, **keywords)

    return cast(Function, checked)


def _describe(mistake: Mapping[str, Any], source: str) -> str:
    if mistake["type"] == "value_error":
        problem = str(mistake["ctx"]["error"])
    elif mistake["type"] == "missing":
        problem = "this key is required."
    elif mistake["type"] in ("model_type", "dict_type"):
        problem = f"expected lines of `key: value`, not {mistake['input']!r}."
    else:
        problem = f"{mistake['msg']}, not {mistake['input']!r}."
    place = ".".join(str(part) for part in mistake["loc"] if part != "[key]")
    return ": ".join(part for part in (source, place, problem) if part)


DEFAULT_BUDGET = Budget()


def _not_a_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}.")
    return value


Whole = Annotated[int, BeforeValidator(_not_a_truth_value)]


def own_statistic(name: str) -> tuple[Path, str] | None:
    """The file and the function that `file.py:function` names."""
    file, _, function = name.rpartition(":")
    return (Path(file), function) if file.endswith(".py") and function.isidentifier() else None


def check_names(kind: str, names: list[str], known: Collection[str]) -> list[str]:
    if not names:
        raise ValueError(f"name at least one of: {', '.join(known)}.")
    for name in names:
        if name not in known:
            raise ValueError(unknown(kind, name, known))
    return list(dict.fromkeys(names))


def _check_statistics(names: list[str]) -> list[str]:
    own = {name for name in names if own_statistic(name)}
    for name in set(names) - own:
        if ":" in name or name.endswith(".py"):
            raise ValueError(f"write your own statistic as file.py:function, not '{name}'.")
    if len({Path(name).name for name in own}) < len(own):
        raise ValueError("two of your statistics have the same file name and function. Rename one.")
    return check_names("statistic", names, [*STATISTICS, *own])


def _quoted(names: Collection[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _check_nulls(names: list[str]) -> list[str]:
    return check_names("null", names, {*NULLS, *NAMED_MODELS, *filter(is_formula, names)})


Nulls = Annotated[CommaList, AfterValidator(_check_nulls)]
Statistics = Annotated[CommaList, AfterValidator(_check_statistics)]


class BudgetOptions(Options):
    max_itemsets: Whole = Field(DEFAULT_BUDGET.max_itemsets, ge=1, le=2**62)
    """Stop if the data or any one sample has more closed itemsets than this."""

    max_seconds: float = Field(DEFAULT_BUDGET.max_seconds, gt=0, allow_inf_nan=False)
    """Stop if mining the data or any one sample takes longer than this."""

    max_memory_mb: Whole = Field(DEFAULT_BUDGET.max_memory_mb, ge=1)
    """Stop if mining the data or any one sample needs more memory than this."""


class MinerOptions(BudgetOptions):
    miner: Literal["native", "mlxtend"] = "native"
    """`mlxtend` is the slow reference. Both give the same tables."""


class MiningOptions(MinerOptions):
    min_count: Whole | None = Field(None, ge=1)
    """The fewest rows that an itemset must be in. By default it is chosen from the totals, and
    raised if the data has millions of itemsets."""

    min_support: Decimal | None = Field(None, gt=0)
    """The same as a share of all rows, rounded up: 0.28 of 25 rows is 7."""

    @field_validator("min_count", mode="before")
    @classmethod
    def _count_is_no_share(cls, count: Any) -> Any:
        if str(count).startswith("0.") or (isinstance(count, float) and 0 < count < 1):
            raise ValueError(f"{count} is a share of rows. Give it as min_support.")
        return count

    @field_validator("min_support")
    @classmethod
    def _share_is_no_count(cls, share: Decimal | None) -> Decimal | None:
        if share is not None and share > 1:
            raise ValueError(f"{share} is above 1. Give a number of rows as min_count.")
        return share

    @model_validator(mode="after")
    def _one_threshold(self) -> Self:
        if self.min_count is not None and self.min_support is not None:
            raise ValueError("give min_count or min_support, not both.")
        return self


class SamplingOptions(Options):
    seed: Whole = Field(1, ge=0)
    """The same seed gives the same samples, on any number of cores."""

    swap_rounds: Whole | None = Field(None, ge=1, le=10**9)
    """Rounds of swaps for each sample, made odd. By default pilot runs choose it."""


class InferenceOptions(SamplingOptions):
    samples: Whole = Field(999, ge=1, le=10_000_000)
    """Randomised datasets for each null. The smallest two-sided p-value is 2 / (samples + 1)."""

    comparison_samples: Whole = Field(99, ge=1, le=10_000_000)
    """The same for the nulls that are only shown beside the verdict's. At most `samples`."""

    alpha: float = Field(0.05, gt=0, lt=1)
    """The accepted chance of any false finding in a dataset."""


class FitOptions(Options):
    solver: Literal["newton", "gradient"] = "newton"
    """How to fit the MaxEnt model. `gradient` is the slower method of De Bie's paper."""


def parse_item_lists(given: Any, key: str) -> list[list[str]]:
    """From lists of labels, one such list, or text such as `tea,milk;jam,bread`."""
    if isinstance(given, str):
        return [[name.strip() for name in each.split(",")] for each in given.split(";") if each]
    lists = list(given) if isinstance(given, Iterable) else [given]
    is_list = [isinstance(each, Iterable) and not isinstance(each, str) for each in lists]
    if any(is_list) != all(is_list) and lists:
        raise ConfigError(f"{key}: give lists of items, such as [[tea, milk], [jam, bread]].")
    return [list(map(str, each)) for each in (lists if all(is_list) else [lists])]


MOST_PAIR_ITEMS = 1000


class PatternOptions(Options):
    patterns: bool = True
    """Whether to say which itemsets and pairs of a binary table, or which cells of weighted data,
    are significant."""

    control: Literal["fwer", "fdr"] = "fwer"
    """What `alpha` limits among significant pairs, sets or cells: the chance of any false finding
    (`fwer`), or the expected share of false ones (`fdr`)."""

    pair_items: int | list[str] = 200
    """Pairs and exclusive sets are looked for among this many of the commonest items, or among a
    list of items."""

    sets: list[list[str]] | None = None
    """Sets of items to test for exclusivity as given: lists, or text such as `A,B,C;D,E,F`."""

    all_itemsets: bool = False
    """Write every closed itemset, and not only the significant ones and the next 20,000."""

    @field_validator("pair_items", mode="plain", json_schema_input_type=int | str | list[str])
    @classmethod
    def _number_or_items(cls, given: Any) -> int | list[str]:
        is_number = not isinstance(given, Iterable) or re.fullmatch(r"[\d\s.+-]*", str(given))
        items = [] if is_number else list(dict.fromkeys(map(str, _split_commas(given))))
        size = str(given).strip() if is_number else str(len(items))
        if not (size.isdecimal() and 2 <= int(size) <= MOST_PAIR_ITEMS):
            raise ValueError(
                f"give a number or a list of 2 to {MOST_PAIR_ITEMS:,} items, not {size}."
            )
        return items or int(size)

    @field_validator("sets", mode="before")
    @classmethod
    def _lists_of_items(cls, given: Any) -> Any:
        return None if given is None else parse_item_lists(given, "sets")

    @property
    def judged_by(self) -> str:
        """The column that `control` compares with alpha."""
        return "p_adjusted" if self.control == "fwer" else "q_value"


class ModelOptions(Options):
    models: CommaList | None = None
    """Log-linear models to fit and test on categorical records, such as `A*B + B*C`."""

    tests: CommaList | None = None
    """Statements to test on categorical records, such as `death ~ treatment | age + sex`."""

    select: Literal["bic", "aic"] | None = None
    """Also select a decomposable model stepwise. Without `models`, the default is `bic`."""


class OutputOptions(Options):
    save_samples: Whole = Field(0, ge=0)
    """Also write this many of each null's first samples, with their labels."""


class AnalysisOptions(
    OutputOptions, ModelOptions, PatternOptions, FitOptions, InferenceOptions, MiningOptions
):
    nulls: Nulls | None = Field(
        None,
        description=f"Any of {_quoted(NULLS)}, `independence` and log-linear formulas. The default "
        "suits the data. The first exact one that you name gives every verdict.",
    )
    statistics: Statistics | None = Field(
        None,
        description=f"Any of {_quoted(STATISTICS)}, and `file.py:function`. The default suits "
        "the data.",
    )
