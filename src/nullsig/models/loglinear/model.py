"""Fit, select, sample and test log-linear models."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nullsig._jit.rng import named_stream
from nullsig.data.frequencies import Frequencies
from nullsig.errors import ConfigError
from nullsig.io.memory import as_records
from nullsig.models.loglinear.factors import sample_records
from nullsig.models.loglinear.fitted import FittedModel, check_count
from nullsig.models.loglinear.formula import parse_formula, write_formula
from nullsig.models.loglinear.records import Records, Term
from nullsig.models.loglinear.structure import (
    Gain,
    chordal_cliques,
    local_gain,
    maximal,
    select_terms,
    toggled,
)
from nullsig.models.loglinear.zeros_chain import run_around_zeros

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
        drawn = (self.sample(seed, index) for index in range(samples))
        return self.difference_test(
            larger,
            [self.deviance_of(each) - larger.deviance_of(each, refit=True) for each in drawn],
        )

    def difference_test(
        self, larger: "LoglinearModel", null_differences: ArrayLike
    ) -> DevianceTest:
        observed, samples = max(0.0, self.deviance - larger.deviance), np.size(null_differences)
        p_value = self._upper_tail(observed, null_differences)
        return DevianceTest(observed, self.df - larger.df, p_value, samples, self.exact)

    def lacking_in(self, larger: "LoglinearModel") -> list[Term]:
        """This model's terms that the other does not contain. There are none if they are nested."""
        others = list(map(set, larger._terms))
        return [term for term in self._terms if not any(other >= set(term) for other in others)]

    def sample(self, seed: int, index: int) -> Records:
        """Sample `index`, which depends only on the seed, the formula and the fitted margins."""
        stream = named_stream(seed, f"loglinear/{self.formula}", index)
        if self.exact and self.n_impossible:
            return run_around_zeros(self._hub(seed), self._fitter.parts, self._impossible, stream)
        rng = np.random.Generator(np.random.SFC64(stream))
        return sample_records(self._factors, self._table, rng, exact=self.exact)

    def null_deviances(self, seed: int, indices: range) -> NDArray[np.float64]:
        return np.array([self.deviance_of(self.sample(seed, index)) for index in indices])

    def p_value(self, null_deviances: ArrayLike) -> float:
        return self._upper_tail(self.deviance, null_deviances)

    def deviance_of(self, sample: Records, refit: bool = False) -> float:
        """`refit` is for another model's sample. Its own exact ones have the data's fit."""
        return (self._fitter.fit(sample) if refit or not self.exact else self._fit).deviance(sample)

    @cached_property
    def _hub(self) -> Callable[[int], Records]:
        """By seed. From here the data is one more sample, as in `ChainNull`."""

        def hub(seed: int) -> Records:
            stream = named_stream(seed, f"loglinear/{self.formula} hub")
            return run_around_zeros(self._table, self._fitter.parts, self._impossible, stream)

        return lru_cache(maxsize=1)(hub)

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
            and np.array_equal(self._impossible, larger._impossible)
        ):
            raise ConfigError("The two models must be fitted to the same data.")
        if lacking := self.lacking_in(larger):
            raise ConfigError(
                f"The models are not nested: {larger.formula} lacks the term "
                f"{write_formula(lacking[:1], self._names)}. Call smaller.compare(larger)."
            )


def fit_loglinear(
    data: Any,
    formula: str,
    *,
    count_column: str | None = None,
    incomplete: str | None = None,
    missing: Any = None,
) -> LoglinearModel:
    """Fit a hierarchical log-linear model by maximum likelihood.

    Parameters
    ----------
    data : Dataset or DataFrame
        Categorical records, a frequency table or a cross table.
    formula : str
        Such as `A*B + B*C`, `.^2`, `independence` or `saturated`. A variable that it does not name
        gets a main effect.
    count_column : str, optional
        A DataFrame's column of frequencies, or `none`. By default a last `Freq`, `count` or `n`.
    incomplete, missing : optional
        For a DataFrame, as for `read`. `NA` stands for NaN.

    Returns
    -------
    LoglinearModel

    Examples
    --------
    >>> import pandas, nullsig
    >>> table = pandas.DataFrame({"A": list("xxyy"), "B": list("uvuv"), "Freq": [30, 10, 10, 30]})
    >>> nullsig.fit_loglinear(table, "independence")
    LoglinearModel('A + B', deviance=20.9299, df=1)
    """
    table = as_records(data, count_column, incomplete=incomplete, missing=missing).frequencies
    terms = _within_strata(parse_formula(formula, table.names), table)
    return LoglinearModel(Records.expanded(table), table.variables, terms, table.impossible)


def select_loglinear(
    data: Any,
    criterion: str = "bic",
    *,
    count_column: str | None = None,
    incomplete: str | None = None,
    missing: Any = None,
) -> LoglinearModel:
    """Select a decomposable log-linear model by adding and removing single edges.

    Parameters
    ----------
    data : Dataset or DataFrame
        Categorical records, a frequency table or a cross table.
    criterion : {'bic', 'aic'}
    count_column : str, optional
        A DataFrame's column of frequencies, or `none`. By default a last `Freq`, `count` or `n`.
    incomplete, missing : optional
        For a DataFrame, as for `read`. `NA` stands for NaN.

    Returns
    -------
    LoglinearModel
        One whose criterion no single step can lower. It describes the data and cannot be tested.

    Examples
    --------
    >>> import pandas, nullsig
    >>> table = pandas.DataFrame({"A": list("xxyy"), "B": list("uvuv"), "Freq": [30, 10, 10, 30]})
    >>> nullsig.select_loglinear(table).formula
    'A*B'
    """
    if criterion not in ("aic", "bic"):
        raise ConfigError(f"The criterion must be 'bic' or 'aic', not {criterion!r}.")
    table = as_records(data, count_column, incomplete=incomplete, missing=missing).frequencies
    records = Records.expanded(table)
    terms = _within_strata(select_terms(records, _selection_gain(table, records, criterion)), table)
    return LoglinearModel(records, table.variables, terms, table.impossible, selected=True)


def _selection_gain(table: Frequencies, records: Records, criterion: str) -> Gain:
    if table.impossible is None:
        return local_gain(records, criterion)

    # Structural zeros leave no closed form, so each candidate is fitted whole.
    @cache
    def score(terms: tuple[Term, ...]) -> float:
        return getattr(FittedModel(records, table.variables, terms, table.impossible), criterion)

    return lambda graph, a, b: (
        score(chordal_cliques(graph)) - score(chordal_cliques(toggled(graph, a, b)))
    )


def _within_strata(terms: Sequence[Term], table: Frequencies) -> Sequence[Term]:
    """Add the variable of the strata to every term. A decomposable model stays so."""
    if table.strata is None:
        return terms
    return maximal({*term, table.names.index(table.strata)} for term in terms)
