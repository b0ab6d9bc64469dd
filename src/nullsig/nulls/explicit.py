"""Nulls that draw from a fitted model: MaxEnt and log-linear."""

from dataclasses import replace
from typing import TYPE_CHECKING

from nullsig._jit.rng import named_stream
from nullsig.config.options import SamplingOptions
from nullsig.data.cells import Cells
from nullsig.data.constraints import Constraints
from nullsig.data.dataset import Dataset
from nullsig.models.cell_model import CellModel
from nullsig.models.maxent.fit import fit_dataset
from nullsig.nulls.base import Null

if TYPE_CHECKING:
    from nullsig.models.loglinear.model import LoglinearModel


class MaxEntNull(Null):
    exact = False
    contrast = (
        "A MaxEnt sample keeps the totals only on average. That extra spread can widen a "
        "statistic’s range and shift it, even for data with nothing to find: a row that comes out "
        "too long, for one, gains more itemsets than a short one loses. So a verdict comes only "
        "from a null that keeps the totals exactly."
    )

    def draw(self, index: int) -> Cells:
        return self.model.draw(named_stream(self.seed, self.name, index))

    @property
    def assumes(self) -> str:
        return (
            f"Cells are independent, and keep the data's {self.keeps} on average. Its p-values "
            "are approximate."
        )

    @property
    def methods(self) -> str:
        return (
            f"The maximum-entropy null, which keeps the {self.keeps} on average (De Bie, 2011), "
            "served as an approximate reference."
        )


class MaxEntFillNull(MaxEntNull):
    def __init__(
        self, name: str, data: Dataset, model: CellModel, options: SamplingOptions
    ) -> None:
        super().__init__(name, data, fit_dataset(data, fill=True), options)

    @property
    def constraints(self) -> Constraints:
        return replace(self.data.constraints, fill=self.data.kind.weighted)

    @property
    def methods(self) -> str:
        return (
            f"The enhanced configuration model, which keeps the {self.keeps} on average "
            "(Mastrandrea et al., 2014), served as an approximate reference."
        )


class LoglinearNull(Null):
    """Its name is a formula. It is exact if that is decomposable, and else a bootstrap."""

    hint = "Add a decomposable model, such as `independence`, to `nulls`."
    contrast = (
        "A log-linear null keeps the marginal tables that its terms name. The more it grants, the "
        "less is left to be surprising. No other kind of null respects that a record has one level "
        "of each variable."
    )

    def __init__(
        self, name: str, data: Dataset, model: CellModel, options: SamplingOptions
    ) -> None:
        # Other kinds of data do not wait for this import.
        from nullsig.models.loglinear.model import fit_loglinear

        super().__init__(name, data, model, options)
        self.fitted = fit_loglinear(data, name)
        self.exact = self.fitted.exact

    def draw(self, index: int) -> Cells:
        return self.fitted.sample(self.seed, index).to_cells()

    @property
    def assumes(self) -> str:
        zeros = " No record falls in a structural zero." if self.fitted.n_impossible else ""
        if self.fitted.model_class == "independence":
            return f"The variables are independent, and each level keeps exactly its count.{zeros}"
        kept = "exactly" if self.exact else "only on average"
        return (
            f"The variables depend on each other only through {self.fitted.formula}, and the "
            f"table of counts of each of these terms is kept {kept}.{zeros}"
        )

    @property
    def keeps(self) -> str:
        is_simplest = self.name == "independence"
        kept = "frequencies of single levels" if is_simplest else f"terms of {self.name}"
        strata = self.data.knowledge.strata
        kept = f"structural zeros and the {kept}" if self.fitted.n_impossible else kept
        return f"{kept} within each {strata.name}" if strata else kept

    @property
    def methods(self) -> str:
        how = "from its fitted distribution, as an approximate reference"
        how = "exactly, given its marginal tables" if self.exact else how
        if self.exact and self.fitted.n_impossible:
            how += " and the structural zeros, by the method of Besag and Clifford (1989)"
        model = self.fitted.formula if self.data.knowledge.strata else self.name
        return f"The log-linear null {model} was sampled {how}."

    @property
    def scoring_model(self) -> "LoglinearModel":
        return self.fitted
