"""Numbers as a reader wants them."""

import math
from decimal import ROUND_UP, Context

from nullsig.inference.intervals import clopper_pearson
from nullsig.inference.pvalues import Row


def number(value: float) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    whole = abs(value) >= 1000 or float(value).is_integer()
    return (f"{value:,.0f}" if whole and abs(value) < 1e15 else f"{value:.4g}").replace("-", "−")


def rough(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.2g}" if value < 10 else f"{value:.1f}"


def mean_and_sd(row: Row) -> str:
    """Both to the place of the standard deviation's second digit."""
    if not 1e-7 < row.null_sd < 1e12:
        return f"{number(row.null_mean)} ± {number(row.null_sd)}"
    places = max(1 - math.floor(math.log10(row.null_sd)), 0)
    return f"{row.null_mean:,.{places}f} ± {row.null_sd:,.{places}f}".replace("-", "−")


def p_text(p: float, samples: int, equals: str = "", tails: int = 2) -> str:
    """Round up, so that no p-value looks smaller than it is. One at its floor is only a bound."""
    rounded = Context(prec=2, rounding=ROUND_UP).create_decimal(f"{p:.12g}").normalize()
    at_floor = p <= tails / (samples + 1) and p < 1
    return f"{'≤ ' if at_floor else equals}{rounded:f}"


def share_interval(p: float, samples: int) -> tuple[float, float]:
    """The Clopper-Pearson interval for the share that `(1 + hits) / (1 + samples)` estimates."""
    return clopper_pearson(round(p * (samples + 1)) - 1, samples)


def p_interval(row: Row) -> tuple[float, float]:
    """Where `p_value` would lie with endless samples."""
    low, high = share_interval(min(row.p_greater, row.p_less), row.samples)
    return min(2 * low, 1), min(2 * high, 1)


def z_text(z: float) -> str:
    return number(z) if math.isinf(z) else f"{z:z,.1f}".replace("-", "−")
