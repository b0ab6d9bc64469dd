"""`odds_ratio` and `independence_test`."""

from typing import Any

from nullsig.associations.effects import Effect, compared_levels, mantel_haenszel
from nullsig.associations.exact import exact_test
from nullsig.associations.strata import Statement, StratifiedTable
from nullsig.data.frequencies import Frequencies
from nullsig.errors import ConfigError, FitError
from nullsig.io.memory import as_frequencies
from nullsig.models.loglinear.formula import Names, find_statement, listed_names
from nullsig.models.loglinear.model import DevianceTest


class OddsRatio(Effect):
    """`estimate`, its 95% interval from `low` to `high`, and `p_value`."""

    levels: dict[str, str]
    """Of each variable, the level that is set against the other."""

    def __repr__(self) -> str:
        numbers = ", ".join(f"{key}={value:.4g}" for key, value in self._asdict().items())
        return f"OddsRatio({numbers}, levels={self.levels})"


def odds_ratio(
    data: Any,
    a: str,
    b: str,
    given: Names = (),
    *,
    count_column: str | None = None,
    incomplete: str | None = None,
    missing: Any = None,
) -> OddsRatio:
    """Mantel and Haenszel's odds ratio of two variables, common to all levels of `given`.

    Parameters
    ----------
    data : Dataset or DataFrame
        Categorical records, a frequency table or a cross table.
    a, b : str
        Two variables with two levels each.
    given : str or list of str
        The variables to adjust for. The others are summed over.
    count_column, incomplete, missing
        As for `fit_loglinear`.

    Returns
    -------
    OddsRatio
        `estimate`, its 95% interval from `low` to `high`, and the large-sample `p_value`. Above 1,
        the two `levels` go together.

    Raises
    ------
    NullsigError
        If no stratum has both levels of both variables.

    Examples
    --------
    >>> import pandas, nullsig
    >>> table = pandas.DataFrame({"A": list("xxyy"), "B": list("uvuv"), "Freq": [30, 10, 10, 30]})
    >>> nullsig.odds_ratio(table, "A", "B")
    OddsRatio(estimate=9, low=3.271, high=24.76, p_value=8.826e-06, levels={'A': 'y', 'B': 'v'})
    """
    keys = {"count_column": count_column, "incomplete": incomplete, "missing": missing}
    counts, statement = _statement(data, a, b, given, keys)
    counts = counts.without_unused_levels()
    table = StratifiedTable(counts, statement.within(counts._replace(impossible=None)))
    if len(table.statement.a + table.statement.b) > 2:
        raise ConfigError("An odds ratio needs one variable as `a`, and one as `b`.")
    variables = [table.table.variables[side[0]] for side in table.statement[:2]]
    for name, levels in variables:
        if len(levels) != 2:
            raise ConfigError(
                f"An odds ratio needs two levels, and {name} has {len(levels)}. Merge or choose "
                "levels, or use independence_test."
            )
    if not len(table.sizes):
        raise FitError(
            f"The data cannot estimate this odds ratio: no stratum has both levels of {a} and both "
            f"of {b}. Adjust for fewer variables."
        )
    found = OddsRatio(*mantel_haenszel(table))
    compared = zip(variables, compared_levels(*variables), strict=True)
    found.levels = {name: levels[at] for (name, levels), at in compared}
    return found


def independence_test(
    data: Any,
    a: Names,
    b: Names,
    given: Names = (),
    *,
    samples: int = 999,
    seed: int = 1,
    count_column: str | None = None,
    incomplete: str | None = None,
    missing: Any = None,
) -> DevianceTest:
    """The exact conditional test that `a` and `b` are independent at all levels of `given`.

    It finds an association that the strata share, and also one that differs between them.

    Parameters
    ----------
    data : Dataset or DataFrame
        Categorical records, a frequency table or a cross table.
    a, b, given : str or list of str
        Names of variables. The others are summed over.
    samples, seed
        As for `analyse`.
    count_column, incomplete, missing
        As for `fit_loglinear`.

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
    keys = {"count_column": count_column, "incomplete": incomplete, "missing": missing}
    counts, statement = _statement(data, a, b, given, keys)
    return exact_test(StratifiedTable(counts, statement.within(counts)), samples, seed)


def _statement(
    data: Any, a: Names, b: Names, given: Names, keys: dict[str, Any]
) -> tuple[Frequencies, Statement]:
    """A gap in a column that the statement does not use costs no record."""
    sides = [listed_names(side) for side in (a, b, given)]
    table = as_frequencies(data, {str(name).casefold() for side in sides for name in side}, **keys)
    return table, Statement(*find_statement(sides[0], sides[1], sides[2], table.names))
