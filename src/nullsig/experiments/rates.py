"""The result of calibrating one test, and whether chance explains it."""

from typing import NamedTuple

from nullsig.inference.intervals import CONFIDENCE, clopper_pearson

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
