"""The null models by name."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from nullsig.config.analysis import SamplingOptions
    from nullsig.dataset.cells import Cells
    from nullsig.dataset.dataset import Dataset
    from nullsig.nulls.maxent.model import MaxEntModel


class Entry(NamedTuple):
    target: str
    suits: Callable[["Dataset"], bool] = lambda data: True
    needs: str = ""
    """What `suits` asks for, in words."""
    by_default: bool = False
    """Whether it is among the default nulls, in this order, for the data that it suits."""


NULLS = {
    "shuffle": Entry(
        "shuffle:ShuffleNull",
        lambda data: data.domain == "integer" and not data.kind.network,
        "a table of counts",
        by_default=True,
    ),
    "swap": Entry("swap.null:SwapNull", by_default=True),
    "maxent": Entry("maxent.null:MaxEntNull", by_default=True),
}
LOGLINEAR = Entry(
    "loglinear.null:LoglinearNull", lambda data: bool(data.variables), "categorical records"
)
NAMED_MODELS = ("independence", "saturated")


class Null(Protocol):
    exact: bool
    """Whether its p-values are valid at any sample size. Only such a null gives a verdict."""
    assumes: str
    settled: dict[str, Any]
    """The keys that it used, with the values that it chose where the user gave none."""

    def __init__(self, data: "Dataset", model: "MaxEntModel", options: "SamplingOptions"): ...

    def draw(self, index: int) -> "Cells":
        """Sample `index`, which depends on no other sample."""


def is_formula(name: str) -> bool:
    return name in NAMED_MODELS or any(sign in name for sign in "*+:^")


def null_entry(name: str) -> Entry:
    return LOGLINEAR if is_formula(name) else NULLS[name]


def default_nulls(data: "Dataset") -> list[str]:
    """A record has one level of each variable, which only a log-linear null respects."""
    if data.variables:
        return ["independence"]
    return [name for name, entry in NULLS.items() if entry.by_default and entry.suits(data)]


def make_null(name: str, data: "Dataset", model: "MaxEntModel", options: "SamplingOptions") -> Null:
    make = resolve_name(f"nullsig.nulls.{null_entry(name).target}")
    return make(data, name, options.seed) if is_formula(name) else make(data, model, options)
