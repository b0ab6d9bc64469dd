"""The keys that say what to measure, and against what."""

from collections.abc import Collection
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from nullsig.config.base import CommaList, Options, unknown
from nullsig.config.budget import Budget
from nullsig.registry.nulls import NAMED_MODELS, NULLS, is_formula
from nullsig.registry.statistics import STATISTICS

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
    """The fewest rows that an itemset must be in. By default it is chosen from the margins."""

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
    """Rounds of swaps for each sample, made odd. By default it is chosen from the margins."""


class InferenceOptions(SamplingOptions):
    samples: Whole = Field(999, ge=1, le=10_000_000)
    """Randomised datasets for each null. The smallest possible p-value is 2 / (samples + 1)."""

    alpha: float = Field(0.05, gt=0, lt=1)
    """The accepted chance of any false finding in a dataset."""


class FitOptions(Options):
    solver: Literal["newton", "gradient"] = "newton"
    """How to fit the MaxEnt model. `gradient` is the slower method of De Bie's paper."""


class PatternOptions(Options):
    patterns: bool = True
    """Whether to say which itemsets and pairs of a binary table are significant."""

    pair_items: Whole = Field(200, ge=2, le=1000)
    """All pairs among this many of the commonest items are tested."""


class AnalysisOptions(PatternOptions, FitOptions, InferenceOptions, MiningOptions):
    nulls: Nulls | None = Field(
        None,
        description=f"Any of {_quoted(NULLS)}, `independence` and log-linear formulas. The default "
        "suits the data. The first exact one gives the verdict.",
    )
    statistics: Statistics | None = Field(
        None,
        description=f"Any of {_quoted(STATISTICS)}, and `file.py:function`. The default suits "
        "the data.",
    )


class ModelOptions(Options):
    models: CommaList | None = None
    """Log-linear models to fit and test on categorical records, such as `A*B + B*C`."""

    select: Literal["bic", "aic"] | None = None
    """Also select a decomposable model stepwise. Without `models`, the default is `bic`."""
