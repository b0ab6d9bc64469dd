"""Measurements of many matrices as one table."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.registry.statistics import TOTAL

Measurement = Mapping[str, Mapping[str, float]]
"""The values of one matrix, by statistic and then by part."""


class Pool(NamedTuple):
    keys: list[tuple[str, str]]
    """Every (statistic, part) that any matrix has."""
    values: NDArray[np.float64]
    """A row for each key and a column for each matrix. An absent part is 0."""


def pool_measurements(measurements: Iterable[Measurement]) -> Pool:
    """In one pass, and at eight bytes for each value. All must have the same statistics."""
    found: defaultdict[str, defaultdict[str, array]] = defaultdict(
        lambda: defaultdict(lambda: array("d"))
    )
    size = 0
    for measurement in measurements:
        for statistic, parts in measurement.items():
            rows = found[statistic]
            for part, value in parts.items():
                row = rows[part]
                if len(row) < size:
                    row.extend([0] * (size - len(row)))
                row.append(value)
        size += 1
    keys = [(statistic, part) for statistic in found for part in _in_order(list(found[statistic]))]
    values = np.zeros((len(keys), size))
    for place, (statistic, part) in enumerate(keys):
        row = found[statistic].pop(part)
        values[place, : len(row)] = row
    return Pool(keys, values)


def _in_order(parts: list[str]) -> list[str]:
    """The total, then the others: sorted if all are sizes, and else as first seen."""
    others = [part for part in parts if part != TOTAL]
    if all(map(str.isdecimal, others)):
        others.sort(key=int)
    return [TOTAL] * (TOTAL in parts) + others
