"""`analyse`, and its views `significance` and `find_patterns`."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from typing import Any, NamedTuple

import pandas as pd

from nullsig.analysis.result import Result
from nullsig.analysis.steps import Analysis, in_memory
from nullsig.analysis.threads import sample_in_threads
from nullsig.config.options import AnalysisOptions, checked_keywords, unknown
from nullsig.config.reading import KindOptions, ReadOptions
from nullsig.config.run import check_name
from nullsig.data.dataset import Dataset
from nullsig.errors import ConfigError
from nullsig.io.api import as_dataset, read
from nullsig.patterns.api import binary_table
from nullsig.registry import ITEMSETS, default_nulls

Statistic = str | Callable[..., Any]


class Patterns(NamedTuple):
    """The four tables of a `Result` that have these names. Itemsets are lists of labels."""

    itemsets: pd.DataFrame
    pairs: pd.DataFrame
    tiles: pd.DataFrame
    rules: pd.DataFrame


def analyse(
    data: Any,
    *,
    name: str | None = None,
    statistics: Statistic | Sequence[Statistic] | None = None,
    nulls: str | Sequence[str] | None = None,
    samples: int = 999,
    alpha: float = 0.05,
    seed: int = 1,
    workers: int = 1,
    min_count: int | None = None,
    min_support: float | None = None,
    patterns: bool = True,
    pair_items: int = 200,
    models: str | Sequence[str] | None = None,
    select: str | None = None,
    save_samples: int = 0,
    swap_rounds: int | None = None,
    solver: str = "newton",
    miner: str = "native",
    max_itemsets: int = 20_000_000,
    max_seconds: float = 300.0,
    max_memory_mb: int = 2000,
    domain: str | None = None,
    network: str | None = None,
    self_loops: bool | None = None,
    **reading: Any,
) -> Result:
    """Test whether the patterns in `data` are more than its row and column totals explain.

    Parameters
    ----------
    data : path, Dataset, array, sparse array, DataFrame or NetworkX graph
    name : str, optional
        The dataset's name in tables and in a results folder. By default its file's, or `data`.
    statistics : str, callable or list of them, optional
        Built-in names, `file.py:function`, or functions from a SciPy sparse array to a number or a
        dict of numbers. The default suits the kind of data.
    nulls : str or list of str, optional
        Names of null models, or log-linear formulas. The first exact one gives the verdict. The
        default suits the kind of data.
    samples : int
        Randomised datasets for each null. The smallest possible p-value is 2 / (samples + 1).
    alpha : float
        The accepted chance of any false finding.
    seed : int
        The same seed gives the same tables here, on any number of workers, and in the commands.
    workers : int
        Threads that draw samples, or -1 for all cores. They call your statistics at the same time.
    min_count, min_support : int or float, optional
        The fewest rows that an itemset must be in, as a number or as a share. By default it is
        chosen from the totals.
    patterns : bool
        Whether to test the single itemsets and pairs of a binary table.
    pair_items : int
        All pairs among this many of the commonest items are tested.
    models : str or list of str, optional
        Log-linear models to test on categorical records, such as `A*B + B*C`.
    select : {'bic', 'aic'}, optional
        Also select a decomposable model. Without `models`, the default is `bic`.
    save_samples : int
        How many of each null's first samples `Result.write` also writes.
    swap_rounds : int, optional
        Rounds of swaps for each sample. By default it is chosen from the totals.
    solver : {'newton', 'gradient'}
        How to fit the MaxEnt model.
    miner : {'native', 'mlxtend'}
        Both give the same tables. `mlxtend` is the slow reference.
    max_itemsets, max_seconds, max_memory_mb
        The budget for mining the data, and again for each sample.
    domain : {'binary', 'integer', 'real'}, optional
        By default the narrowest that holds the values. `binary` reads weights as presence.
    network : {'directed', 'undirected'}, optional
        Take a square matrix as a network.
    self_loops : bool, optional
        Whether a node may link to itself. By default it may not.
    **reading
        For a path, the other keywords of `read`, such as `format` and `transpose`.

    Returns
    -------
    Result
        The tables, the verdict, and `write` for the files and the report.

    Raises
    ------
    NullsigError
        For a mistake in the keywords or the data, or work that passes its budget.

    Examples
    --------
    >>> import numpy as np, nullsig
    >>> table = np.random.default_rng(1).random((300, 25)) < 0.1
    >>> table[:25, :4] = True  # four items that go together
    >>> result = nullsig.analyse(table, samples=99, min_count=5, workers=2)
    >>> result.tiles.itemset[0]
    [0, 1, 2, 3]
    """
    keys = dict(locals())
    if misspelt := reading.keys() - ReadOptions.model_fields:
        raise ConfigError(
            unknown(
                "key",
                min(misspelt),
                {*AnalysisOptions.model_fields, *ReadOptions.model_fields, "name", "workers"},
            )
        )
    dataset = _dataset(data, keys | reading)
    if name is not None:
        dataset = replace(dataset, name=check_name(str(name)))
    analysis = _prepare(dataset, keys)
    return _run(analysis, workers, mixing=True)


@checked_keywords
def significance(
    data: Any,
    statistic: Statistic | Sequence[Statistic] | None = None,
    null: str | Sequence[str] | None = "auto",
    *,
    statistics: Statistic | Sequence[Statistic] | None = None,
    nulls: str | Sequence[str] | None = None,
    samples: int = 999,
    alpha: float = 0.05,
    seed: int = 1,
    workers: int = 1,
    min_count: int | None = None,
    min_support: float | None = None,
    patterns: bool = True,
    pair_items: int = 200,
    swap_rounds: int | None = None,
    solver: str = "newton",
    miner: str = "native",
    max_itemsets: int = 20_000_000,
    max_seconds: float = 300.0,
    max_memory_mb: int = 2000,
    domain: str | None = None,
    network: str | None = None,
    self_loops: bool | None = None,
) -> pd.DataFrame:
    """The p-values of `analyse`, without the work for its other tables.

    Parameters
    ----------
    data : path, Dataset, array, sparse array, DataFrame or NetworkX graph
    statistic
        Another name for `statistics`.
    null : str or list of str, optional
        Another name for `nulls`. By default only the null that gives `analyse` its verdict is
        sampled. None adds those that it shows for comparison.
    statistics, nulls, samples, alpha, seed, workers, min_count, min_support, swap_rounds
        As for `analyse`, with the same defaults.
    solver, miner, max_itemsets, max_seconds, max_memory_mb, domain, network, self_loops
        As for `analyse`.
    patterns, pair_items
        Accepted so that one dict of keys serves all calls. They change no p-value.

    Returns
    -------
    DataFrame
        The lines of `pvalues.tsv`. Only those of the first exact null have a `verdict`. Its
        `attrs` hold the `min_count` and `swap_rounds` that were used.

    Examples
    --------
    >>> import networkx, nullsig
    >>> rows = nullsig.significance(networkx.karate_club_graph(), "triangles", samples=99)
    >>> rows[["statistic", "observed", "verdict"]]
       statistic  observed          verdict
    0  triangles      45.0  not significant
    """
    keys = dict(locals(), patterns=False, null=None if null == "auto" else null)
    for one, several in (("statistic", "statistics"), ("null", "nulls")):
        if keys[one] is not None and keys[several] is not None:
            raise ConfigError(f"Give `{one}` or `{several}`, not both.")
        keys[several] = keys[several] if keys[one] is None else keys[one]
    analysis = _prepare(
        _dataset(data, keys), keys, loglinear=False, comparisons=null != "auto" or nulls is not None
    )
    return _run(analysis, workers, mixing=False).pvalues


@checked_keywords
def find_patterns(
    data: Any,
    *,
    null: str | None = None,
    samples: int = 999,
    alpha: float = 0.05,
    seed: int = 1,
    workers: int = 1,
    min_count: int | None = None,
    min_support: float | None = None,
    pair_items: int = 200,
    swap_rounds: int | None = None,
    solver: str = "newton",
    miner: str = "native",
    max_itemsets: int = 20_000_000,
    max_seconds: float = 300.0,
    max_memory_mb: int = 2000,
    domain: str | None = None,
) -> Patterns:
    """The pattern tables of `analyse`, for a table read as presence.

    Parameters
    ----------
    data : path, Dataset, array, sparse array or DataFrame
    null : str, optional
        An exact null. By default `swap`, or for categorical records `independence`.
    samples, alpha, seed, workers, min_count, min_support, pair_items, swap_rounds
        As for `analyse`, with the same defaults.
    solver, miner, max_itemsets, max_seconds, max_memory_mb, domain
        As for `analyse`.

    Returns
    -------
    Patterns
        The DataFrames `itemsets`, `pairs`, `tiles` and `rules`.

    Examples
    --------
    >>> import numpy as np, nullsig
    >>> table = np.random.default_rng(1).random((300, 25)) < 0.1
    >>> table[:25, :4] = True
    >>> nullsig.find_patterns(table, samples=99, min_count=5).tiles[["itemset", "count"]].head(1)
            itemset  count
    0  [0, 1, 2, 3]     25
    """
    keys = dict(locals())
    table = binary_table(_dataset(data, keys) if isinstance(data, str | PathLike) else data, domain)
    keys |= {"statistics": [ITEMSETS], "nulls": [null or default_nulls(table)[0]]}
    analysis = _prepare(table, keys, loglinear=False, tails=1)
    if not analysis.null_samples[0].decides:
        raise ConfigError(f"null: patterns need `swap` or a decomposable model, not {null}.")
    result = _run(analysis, workers, mixing=False)
    return Patterns(result.itemsets, result.pairs, result.tiles, result.rules)


def _dataset(data: Any, keys: dict[str, Any]) -> Dataset:
    reading = {key: keys[key] for key in ReadOptions.model_fields if key in keys}
    if isinstance(data, str | PathLike):
        return read(data, **reading)
    if misplaced := reading.keys() - KindOptions.model_fields:
        raise ConfigError(f"{min(misplaced)}: this key says how to read a file. Give a path.")
    return as_dataset(data, **reading)


def _prepare(data: Dataset, keys: dict[str, Any], tails: int = 2, **scope: Any) -> Analysis:
    workers = keys["workers"]
    if not isinstance(workers, Integral) or not (int(workers) > 0 or workers == -1):
        raise ConfigError(f"workers: give a number of threads, or -1 for all, not {workers!r}.")
    names, functions = _names_and_functions(keys["statistics"])
    own = {key: keys[key] for key in AnalysisOptions.model_fields if key in keys}
    options = AnalysisOptions.parse(own | {"statistics": names})
    if tails / (options.samples + 1) > options.alpha:
        message = f"With {options.samples} samples no p-value can reach alpha = {options.alpha:g}."
        warnings.warn(message, stacklevel=4)
    return Analysis(data, options, functions, **scope)


def _run(analysis: Analysis, workers: int, *, mixing: bool) -> Result:
    workers = workers if workers > 0 else os.cpu_count() or 1
    ranges, traces = sample_in_threads(analysis, workers, mixing=mixing)
    return Result(analysis, in_memory(ranges), traces, workers)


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
