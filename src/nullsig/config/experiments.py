"""The keys of the experiments, which need no dataset."""

from typing import Annotated

from pydantic import AfterValidator, Field

from nullsig.config.analysis import Whole, check_names
from nullsig.config.base import CommaList, Options

CASE_NAMES = [
    *(
        f"{domain}_{shape}"
        for domain in ("binary", "integer", "real")
        for shape in ("table", "undirected", "undirected_loops", "directed", "directed_loops")
    ),
    *("sparse_table", "poisson_table"),
    *("records_independent", "records_chain", "records_cycle"),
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
