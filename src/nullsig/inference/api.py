"""The whole test in one call."""

import warnings
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import pandas as pd

from nullsig.config.analysis import AnalysisOptions
from nullsig.dataset.convert import as_dataset
from nullsig.errors import ConfigError
from nullsig.inference.families import family_rows, null_settings
from nullsig.inference.study import Study
from nullsig.nulls.maxent.fit import fit

Named = str | Callable[..., Any]


def significance(
    data: Any,
    statistic: Named | Sequence[Named] | None = None,
    null: str | Sequence[str] | None = "auto",
    *,
    domain: str | None = None,
    network: str | None = None,
    self_loops: bool | None = None,
    **keys: Any,
) -> pd.DataFrame:
    """Test whether statistics of `data` are more than its row and column totals explain.

    A statistic is a built-in name, `file.py:function`, or a function from a SciPy sparse array to
    a number or a dict of numbers. The null is `swap` unless given, or for categorical records
    `independence`. None, for `statistic` or `null`, takes the pipeline's defaults
    for the kind of data. Other keywords are config keys, such as `samples=999` and `seed=1`.

    Returns the rows of `pvalues.tsv`, equal to the pipeline's for the same seed. The DataFrame's
    `attrs` hold the `min_count` and `swap_rounds` that were used.

    >>> nullsig.significance(networkx.karate_club_graph(), "triangles", samples=999)
    """
    names, functions = _names_and_functions(statistic)
    dataset = as_dataset(data, domain, network, self_loops)
    if null != "auto" and "nulls" in keys:
        raise ConfigError("Give `null` or `nulls`, not both.")
    if statistic is not None and "statistics" in keys:
        raise ConfigError("Give `statistic` or `statistics`, not both.")
    if null == "auto":
        null = "independence" if dataset.variables else "swap"
    options = AnalysisOptions.parse({"statistics": names, "nulls": null} | keys)
    warn_if_too_few(options, tails=2)
    study = Study(dataset, fit(dataset, solver=options.solver), options, functions)
    observed = study.observe()
    families = study.sample(range(options.samples))
    pools = [family.pool(observed) for family in families]
    table = pd.DataFrame(list(chain(*family_rows(dataset.name, families, pools, options.alpha))))
    table.attrs = study.settled | null_settings(families)
    return table


def warn_if_too_few(options: AnalysisOptions, tails: int) -> None:
    if tails / (options.samples + 1) > options.alpha:
        message = f"With {options.samples} samples no p-value can reach alpha = {options.alpha:g}."
        warnings.warn(message, stacklevel=3)


def _names_and_functions(given: Any) -> tuple[Any, dict[str, Callable[..., Any]]]:
    listed = [given] if callable(given) else given
    if not isinstance(listed, list | tuple) or not any(map(callable, listed)):
        return given, {}
    names = [each for each in listed if not callable(each)]
    functions = {
        f"{getattr(each, '__name__', 'function')}()": each for each in filter(callable, listed)
    }
    if len(names) + len(functions) < len(listed):
        raise ConfigError("Two statistics are functions of one name. Define each with `def`.")
    return names or None, functions
