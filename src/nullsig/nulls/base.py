"""The base classes of null models. A subclass says how to draw a sample, and what that assumes."""

import threading
from abc import ABC, abstractmethod
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Protocol

from nullsig._jit.rng import Stream, named_stream
from nullsig._text import counted
from nullsig.config.options import SamplingOptions
from nullsig.data.cells import Cells
from nullsig.data.constraints import Constraints
from nullsig.data.dataset import Dataset
from nullsig.errors import ConfigError
from nullsig.models.cell_model import CellModel
from nullsig.registry import null_entry

if TYPE_CHECKING:
    from nullsig.models.loglinear.model import LoglinearModel

DEFAULT_ROUNDS = 49


class Null(ABC):
    """A distribution of random matrices to compare the data with."""

    exact = True
    """Whether its p-values are valid at any sample size. Only such a null gives a verdict."""
    contrast = ""
    """For the report: how its samples differ from those of other nulls."""
    condition = ""
    """What must be true of the data for a finding to mean structure, if that is often not so."""
    keeps_totals = True
    """Whether the MaxEnt model of the data is also that of each sample, and so can score them."""
    hint = ""
    """What to do for a verdict, if it is not exact and no other null is."""

    def __init__(
        self, name: str, data: Dataset, model: CellModel, options: SamplingOptions
    ) -> None:
        self.name, self.data, self.model, self.seed = name, data, model, options.seed
        self.resolved_options: dict[str, Any] = {}
        """The keys that it uses, with the values that it chose where the user gave none."""

    @abstractmethod
    def draw(self, index: int) -> Cells:
        """Sample `index`, which depends on no other sample. Several threads may call this."""

    @property
    @abstractmethod
    def assumes(self) -> str:
        """The null hypothesis as a sentence."""

    @property
    def constraints(self) -> Constraints:
        return self.data.constraints

    @property
    def keeps(self) -> str:
        """A plural noun phrase for the verdict: "more structure than the ... explain"."""
        return self.constraints.description

    @property
    def methods(self) -> str:
        """Its sentences in the methods of a paper."""
        name, assumed = self.name, self.assumes
        return f"Under the {name} null, {assumed[0].lower()}{assumed[1:]}"

    @property
    def scoring_model(self) -> "CellModel | LoglinearModel":
        """The distribution under which single patterns are scored."""
        return self.model


class Chain(Protocol):
    def run(self, stream: Stream, rounds: int) -> Cells:
        """Walk from the start. For odd `rounds`, going from x to y is as likely as from y to x."""


class ChainNull(Null):
    """Besag-Clifford sampling: run a chain from the data to a hub, and from the hub to each sample.

    A run is reversible, so under the null the data is one more such sample. That makes p-values
    valid however slowly the chain mixes, and the samples independent jobs.
    """

    moves = "moves"
    """What the chain's steps are called in the methods."""

    def __init__(
        self, name: str, data: Dataset, model: CellModel, options: SamplingOptions
    ) -> None:
        super().__init__(name, data, model, options)
        # Only an odd run reads the same backwards.
        self.rounds = (options.swap_rounds or self.default_rounds()) | 1
        self.resolved_options = {"swap_rounds": self.rounds}
        self._per_thread = threading.local()

    @abstractmethod
    def chain_from(self, start: Cells) -> Chain:
        """A chain with buffers of its own, whose runs all begin at `start`."""

    def default_rounds(self) -> int:
        """The length of a run. On data from the null it must depend on the constraints alone."""
        return DEFAULT_ROUNDS

    def draw(self, index: int) -> Cells:
        if not hasattr(self._per_thread, "chain"):
            self._per_thread.chain = self.chain_from(self._hub)
        return self._per_thread.chain.run(named_stream(self.seed, self.name, index), self.rounds)

    @property
    def methods(self) -> str:
        return f"{super().methods} {self.sampling_method}"

    @property
    def sampling_method(self) -> str:
        return (
            "We sampled it by the parallel method of Besag and Clifford (1989), "
            f"which is valid however slowly the chain mixes: {counted(self.rounds, 'round')} of "
            f"{self.moves} from the data to a hub, and as many from the hub to each sample."
        )

    @cached_property
    def _hub(self) -> Cells:
        stream = named_stream(self.seed, f"{self.name} hub")
        return self.chain_from(self.data.cells).run(stream, self.rounds)


def check_supported(name: str, data: Dataset) -> None:
    if not null_entry(name).supports(data):
        raise ConfigError(
            f"nulls: {name} needs {null_entry(name).needs}, and this data is read as: {data.kind}."
        )


def make_null(name: str, data: Dataset, model: CellModel, options: SamplingOptions) -> Null:
    return resolve_name(f"nullsig.nulls.{null_entry(name).target}")(name, data, model, options)
