"""The verdict on a calibration."""

from collections.abc import Mapping, Sequence
from typing import Any

from nullsig.experiments.rates import ALPHA


def calibration_verdict(lines: Sequence[Mapping[str, Any]]) -> str:
    exact = [line for line in lines if line["exact"]]
    failed = [f"{line['null']} on {line['data']}" for line in exact if line["too_high"]]
    if failed:
        return f"Exact tests reject true nulls too often, which is a fault: {'; '.join(failed)}."
    if not exact:
        return "No exact test was run."
    return f"Of {len(exact)} exact tests, none has a false-positive rate clearly above {ALPHA:.0%}."
