"""Sampling from a fitted log-linear model, and the tests that rest on it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nullsig.errors import ConfigError
from nullsig.nulls.loglinear.fitted import FittedModel, check_count
from nullsig.nulls.loglinear.formula import write_formula
from nullsig.nulls.loglinear.sampler import sample_records
from nullsig.nulls.loglinear.table import Table
from nullsig.nulls.rng import named_stream

TIE_TOLERANCE = 1e-12
"""Relative to the sums of which a deviance is the difference, so that ties at 0 count too."""


class DevianceTest(NamedTuple):
    deviance: float
    df: int
    p_value: float
    samples: int
    exact: bool
    """False for a parametric bootstrap, which is only approximately valid."""


class LoglinearModel(FittedModel):
    """A fitted hierarchical log-linear model that can be sampled and tested."""

    def test(self, samples: int = 999, seed: int = 1) -> DevianceTest:
        """The Monte Carlo upper tail of the deviance. A small p-value speaks against the model."""
        self._check_testable(samples)
        p_value = self.p_value(self.null_deviances(seed, range(samples)))
        return DevianceTest(self.deviance, self.df, p_value, samples, self.exact)

    def compare(self, larger: "LoglinearModel", samples: int = 999, seed: int = 1) -> DevianceTest:
        """Test this model against one that contains it, by the difference of their deviances."""
        self._check_nested(larger)
        self._check_testable(samples)
        larger._check_testable(samples)
        differences = [
            self._sample_deviance(sample) - larger._fitter.fit(sample).deviance(sample)
            for sample in (self.sample(seed, index) for index in range(samples))
        ]
        observed = max(0.0, self.deviance - larger.deviance)
        p_value = self._upper_tail(observed, differences)
        return DevianceTest(observed, self.df - larger.df, p_value, samples, self.exact)

    def sample(self, seed: int, index: int) -> Table:
        """Sample `index`, which depends only on the seed, the formula and the fitted margins."""
        stream = named_stream(seed, f"loglinear/{self.formula}", index)
        rng = np.random.Generator(np.random.SFC64(stream))
        return sample_records(self._factors, self._table, rng, exact=self.exact)

    def null_deviances(self, seed: int, indices: range) -> NDArray[np.float64]:
        return np.array([self._sample_deviance(self.sample(seed, index)) for index in indices])

    def p_value(self, null_deviances: ArrayLike) -> float:
        return self._upper_tail(self.deviance, null_deviances)

    def _sample_deviance(self, sample: Table) -> float:
        # An exact sample has the data's margins, and so the data's fit.
        return (self._fit if self.exact else self._fitter.fit(sample)).deviance(sample)

    def _upper_tail(self, observed: float, samples: ArrayLike) -> float:
        slack = TIE_TOLERANCE * (self.deviance + self.n_records * np.log(self.n_records))
        hits = np.asarray(samples) >= observed - slack
        return (1 + int(hits.sum())) / (1 + hits.size)

    def _check_testable(self, samples: int) -> None:
        check_count("samples", samples)
        if self.selected:
            raise ConfigError(
                "This model was selected on the same data, so a test of it would not be valid. "
                "Fit its formula to other records, and test it there."
            )

    def _check_nested(self, larger: "LoglinearModel") -> None:
        if not isinstance(larger, LoglinearModel):
            raise ConfigError(f"compare needs a model from fit_loglinear, not {larger!r}.")
        ours, theirs = self._occupied, larger._occupied
        if list(self.variables) != list(larger.variables) or not (
            np.array_equal(ours.levels, theirs.levels)
            and np.array_equal(ours.observed, theirs.observed)
        ):
            raise ConfigError("The two models must be fitted to the same data.")
        for term in self._terms:
            if not any(set(term) <= set(other) for other in larger._terms):
                raise ConfigError(
                    f"The models are not nested: {larger.formula} lacks the term "
                    f"{write_formula([term], self._names)}. Call smaller.compare(larger)."
                )
