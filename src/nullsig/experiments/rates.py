"""The result of calibrating one test, and whether chance explains it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from nullsig.analysis.pvalues import CONFIDENCE, clopper_pearson

ALPHA = 0.05
STRENGTHS = (2, 4, 8, 16)


class Rates(NamedTuple):
    data: str
    null: str
    measured: str
    exact: bool
    trials: int
    false_positives: int
    power: list[float]
    """At each of `STRENGTHS`."""

    @property
    def rate(self) -> float:
        return self.false_positives / self.trials

    @property
    def interval(self) -> tuple[float, float]:
        return clopper_pearson(self.false_positives, self.trials)

    def is_too_high(self, among: int) -> bool:
        """Beyond chance, when `among` tests are looked at. Ties may make a valid test too low."""
        low, _ = clopper_pearson(self.false_positives, self.trials, (1 - CONFIDENCE) / among)
        return low > ALPHA


def rates_table(found: Sequence[Rates]) -> list[dict[str, Any]]:
    """The lines of `rates.tsv`."""
    return [
        {
            **{key: getattr(rates, key) for key in ("data", "null", "measured", "exact", "trials")},
            "rate": rates.rate,
            **dict(zip(("rate_low", "rate_high"), rates.interval, strict=True)),
            "too_high": rates.is_too_high(len(found)),
            **{f"power_{at}": power for at, power in zip(STRENGTHS, rates.power, strict=True)},
        }
        for rates in found
    ]


def calibration_verdict(lines: Sequence[Mapping[str, Any]]) -> str:
    exact = [line for line in lines if line["exact"]]
    failed = [f"{line['null']} on {line['data']}" for line in exact if line["too_high"]]
    if failed:
        return f"Exact tests reject true nulls too often, which is a fault: {'; '.join(failed)}."
    if not exact:
        return "No exact test was run."
    return f"Of {len(exact)} exact tests, none has a false-positive rate clearly above {ALPHA:.0%}."
