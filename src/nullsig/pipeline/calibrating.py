"""The jobs that measure false-positive rates and power."""

from collections.abc import Sequence
from typing import Any

from nullsig.config.experiments import CalibrationOptions
from nullsig.experiments.rates import STRENGTHS, Rates
from nullsig.pipeline.files import read_json, write_json
from nullsig.report.tables import write_tsv

COLUMNS = [
    *("data", "null", "measured", "exact", "trials", "rate", "rate_low", "rate_high", "too_high"),
    *(f"power_{strength}" for strength in STRENGTHS),
]


def calibrate_case(case: str, keys: dict[str, Any], *, rates: str) -> None:
    from nullsig.experiments.calibration import calibrate

    keys = dict(keys)
    seed = keys.pop("seed")
    write_json(rates, calibrate(case, CalibrationOptions.parse(keys), seed))


def gather_calibration(*, cases: Sequence[str], table: str, shown: str) -> None:
    found = [Rates(*stored) for case in cases for stored in read_json(case)]
    lines = [
        [*rates[:5], rates.rate, *rates.interval, rates.is_too_high(len(found)), *rates.power]
        for rates in found
    ]
    write_tsv(table, COLUMNS, lines)
    write_json(shown, [dict(zip(COLUMNS, line, strict=True)) for line in lines])
