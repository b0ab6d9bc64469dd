"""From the samples of every null to the rows of `pvalues.tsv`."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from nullsig.errors import StatisticError
from nullsig.inference.pool import Measurement, Pool, pool_measurements
from nullsig.inference.pvalues import Row, compare


class Family(NamedTuple):
    """One null's samples of one view of the data."""

    null: str
    view: str
    exact: bool
    assumes: str
    settled: dict[str, Any]
    samples: Iterable[Measurement]

    def pool(self, observed: Measurement) -> Pool:
        samples = iter(self.samples)
        first = next(samples)
        own = {statistic: observed[statistic] for statistic in first}
        pool = pool_measurements(chain([own, first], samples))
        if not pool.keys:
            raise StatisticError(f"{', '.join(own)} gave no number, on the data or on any sample.")
        return pool


def family_rows(
    dataset: str, families: Sequence[Family], pools: Sequence[Pool], alpha: float
) -> list[list[Row]]:
    """The rows of each family. In each view, the first exact null gives the verdict."""
    undecided = {family.view for family in families}
    n_views, rows = len(undecided), []
    for family, pool in zip(families, pools, strict=True):
        decides = family.exact and family.view in undecided
        if decides:
            undecided.remove(family.view)
        rows.append(
            compare(
                pool,
                dataset=dataset,
                null=family.null,
                exact=family.exact,
                alpha=alpha if decides else None,
                n_pools=n_views,
            )
        )
    return rows


def null_settings(families: Sequence[Family]) -> dict[str, Any]:
    """What the nulls chose. Beside the weights' choices, those for presence get a prefix."""
    weighted = any(family.view == "weights" for family in families)
    return {
        f"presence_{key}" if weighted and family.view == "presence" else key: value
        for family in families
        for key, value in family.settled.items()
    }
