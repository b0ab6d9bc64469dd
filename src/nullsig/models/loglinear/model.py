"""Fit, select, sample and test log-linear models."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nullsig._jit.rng import named_stream
from nullsig.data.dataset import Dataset, Variable
from nullsig.errors import ConfigError, InputError
from nullsig.io.api import as_records
from nullsig.models.loglinear.factors import sample_records
from nullsig.models.loglinear.fitted import FittedModel, check_count
from nullsig.models.loglinear.formula import Names, find_statement, parse_formula, write_formula
from nullsig.models.loglinear.records import Records, Term
from nullsig.models.loglinear.structure import maximal, select_terms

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

    def sample(self, seed: int, index: int) -> Records:
        """Sample `index`, which depends only on the seed, the formula and the fitted margins."""
        stream = named_stream(seed, f"loglinear/{self.formula}", index)
        rng = np.random.Generator(np.random.SFC64(stream))
        return sample_records(self._factors, self._table, rng, exact=self.exact)

    def null_deviances(self, seed: int, indices: range) -> NDArray[np.float64]:
        return np.array([self._sample_deviance(self.sample(seed, index)) for index in indices])

    def p_value(self, null_deviances: ArrayLike) -> float:
        return self._upper_tail(self.deviance, null_deviances)

    def _sample_deviance(self, sample: Records) -> float:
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


def fit_loglinear(data: Any, formula: str, *, count_column: str | None = None) -> LoglinearModel:
    """Fit a hierarchical log-linear model by maximum likelihood.

    Parameters
    ----------
    data : Dataset or DataFrame
        Categorical records, or a frequency table.
    formula : str
        Such as `A*B + B*C`, `.^2`, `independence` or `saturated`. A variable that it does not name
        gets a main effect.
    count_column : str, optional
        A DataFrame's column of frequencies, or `none`. By default a last `Freq`, `count` or `n`.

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
    table, variables = _records(data, count_column)
    terms = parse_formula(formula, [v.name for v in variables])
    return LoglinearModel(table, variables, _within_strata(terms, data))


def select_loglinear(
    data: Any, criterion: str = "bic", *, count_column: str | None = None
) -> LoglinearModel:
    """Select a decomposable log-linear model by adding and removing single edges.

    Parameters
    ----------
    data : Dataset or DataFrame
        Categorical records, or a frequency table.
    criterion : {'bic', 'aic'}
    count_column : str, optional
        A DataFrame's column of frequencies, or `none`. By default a last `Freq`, `count` or `n`.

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
    table, variables = _records(data, count_column)
    return LoglinearModel(
        table, variables, _within_strata(select_terms(table, criterion), data), selected=True
    )


def independence_test(
    data: Any,
    a: Names,
    b: Names,
    given: Names = (),
    *,
    samples: int = 999,
    seed: int = 1,
    count_column: str | None = None,
) -> DevianceTest:
    """The exact conditional test that `a` and `b` are independent at all levels of `given`.

    Parameters
    ----------
    data : Dataset or DataFrame
        Categorical records, or a frequency table.
    a, b, given : str or list of str
        Names of variables. The others are summed over.
    samples, seed
        As for `analyse`.
    count_column : str, optional
        A DataFrame's column of frequencies, or `none`. By default a last `Freq`, `count` or `n`.

    Returns
    -------
    DevianceTest
        With the fields `deviance`, `df`, `p_value`, `samples` and `exact`.

    Examples
    --------
    >>> import pandas, nullsig
    >>> table = pandas.DataFrame({"A": list("xxyy"), "B": list("uvuv"), "Freq": [30, 10, 10, 30]})
    >>> nullsig.independence_test(table, "A", "B", samples=99).p_value
    0.01
    """
    table, variables = _records(data, count_column)
    first, second, held = find_statement(a, b, given, [v.name for v in variables])
    used = sorted(first + second + held)
    terms = maximal(map(used.index, side + held) for side in (first, second))
    model = LoglinearModel(table.select(used), [variables[place] for place in used], terms)
    return model.test(samples, seed)


def _within_strata(terms: Sequence[Term], data: Any) -> Sequence[Term]:
    """Add the variable of the strata to every term. A decomposable model stays so."""
    if not (isinstance(data, Dataset) and data.knowledge.strata):
        return terms
    place = [variable.name for variable in data.variables].index(data.knowledge.strata.name)
    return maximal({*term, place} for term in terms)


def _records(data: Any, count_column: str | None) -> tuple[Records, Sequence[Variable]]:
    records = as_records(data, count_column)
    if not records.cells.n_rows:
        raise InputError("A log-linear model needs at least one record.")
    return Records.of(records), records.variables
