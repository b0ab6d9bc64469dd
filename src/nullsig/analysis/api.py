"""`analyse`, and its views `significance` and `find_patterns`."""

import os
import warnings
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from os import PathLike
from typing import Any, NamedTuple

import pandas as pd

from nullsig.analysis.groups import GroupResults
from nullsig.analysis.result import Result
from nullsig.analysis.steps import Analysis, in_memory
from nullsig.analysis.threads import sample_in_threads
from nullsig.config.options import AnalysisOptions, checked_keywords, unknown
from nullsig.config.reading import KindOptions, KnowledgeOptions, ReadOptions
from nullsig.config.run import check_name, group_name
from nullsig.data.dataset import Dataset
from nullsig.errors import ConfigError
from nullsig.io.api import read
from nullsig.io.frame import RECORD_KEYS, is_frame
from nullsig.io.memory import as_datasets, for_each_level
from nullsig.patterns.api import binary_table
from nullsig.registry import ITEMSETS, default_nulls

Statistic = str | Callable[..., Any]


class _FourTables(NamedTuple):
    itemsets: pd.DataFrame
    pairs: pd.DataFrame
    tiles: pd.DataFrame
    rules: pd.DataFrame


class Patterns(_FourTables):
    """The tables of a `Result` that have these names. It unpacks to the first four."""

    sets: pd.DataFrame | None = None
    similar_rows: pd.DataFrame | None = None


def analyse(
    data: Any,
    *,
    name: str | None = None,
    statistics: Statistic | Sequence[Statistic] | None = None,
    nulls: str | Sequence[str] | None = None,
    samples: int = 999,
    comparison_samples: int = 99,
    alpha: float = 0.05,
    seed: int = 1,
    workers: int = 1,
    min_count: int | None = None,
    min_support: float | None = None,
    patterns: bool = True,
    control: str = "fwer",
    pair_items: int | Iterable[Hashable] = 200,
    sets: Any = None,
    all_itemsets: bool = False,
    models: str | Sequence[str] | None = None,
    tests: str | Sequence[str] | None = None,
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
    attributes: Any = None,
    strata: Any = None,
    missing: Any = None,
    known: Any = None,
    by: Any = None,
    **reading: Any,
) -> Any:
    """Test whether the patterns in `data` are more than its row and column totals explain.

    Parameters
    ----------
    data : path, Dataset, array, sparse array, DataFrame, list of baskets or NetworkX graph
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
    comparison_samples : int
        The same for the nulls that are only shown beside the verdict's. At most `samples`.
    alpha : float
        The accepted chance of any false finding.
    seed : int
        The same seed gives the same tables here, on any number of workers, and in the commands.
    workers : int
        Threads that draw samples, or -1 for all cores. They call your statistics at the same time.
    min_count, min_support : int or float, optional
        The fewest rows that an itemset must be in, as a number or as a share. By default it is
        chosen from the totals, and raised if the data has millions of itemsets.
    patterns : bool
        Whether to test the single itemsets and pairs of a binary table, or cells of weighted data.
    control : {'fwer', 'fdr'}
        What `alpha` limits among significant pairs, sets or cells: the chance of any false
        finding, or the expected share of false ones.
    pair_items : int or list
        Pairs and exclusive sets are looked for among this many of the commonest items, or these.
    sets : list of lists, optional
        Sets of items to test for exclusivity as given.
    all_itemsets : bool
        List every closed itemset, and not only the significant ones and the next 20,000.
    models : str or list of str, optional
        Log-linear models to test on categorical records, such as `A*B + B*C`.
    tests : str or list of str, optional
        Statements to test exactly on categorical records, such as `death ~ treatment | age`.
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
    domain : {'binary', 'integer', 'real', 'signed'}, optional
        By default the narrowest that holds the values. `binary` reads weights as presence, and
        only `signed` allows negative values.
    network : {'directed', 'undirected'}, optional
        Take a square matrix as a network.
    self_loops : bool, optional
        Whether a node may link to itself. By default it may not.
    attributes : path or DataFrame, optional
        A table with a line for each row or node, joined by the label in its first column or index.
    strata : str or array_like, optional
        A column of the data or of `attributes`, or a value for each row. Samples keep the totals
        within each level, or in a network the links within and between the levels.
    missing : str, list of str or boolean array, optional
        The words that mark a cell as not observed, or for data in memory a mask. `NA` stands for
        NaN there. Such cells are 0 in the data and in every sample.
    known : list of lists, path or DataFrame, optional
        Itemsets that samples keep, or a table of tiles. In a network, nodes whose links stay.
    by : str or array_like, optional
        As `strata`, but each level is analysed as a dataset of its own.
    **reading
        For a path or a DataFrame, the other keywords of `read`, such as `format` and `transpose`.

    Returns
    -------
    Result
        The tables, the verdict, and `write` for the files and the report. With `by`, a
        `GroupResults`, which is a dict with one for each level.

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
    datasets, options = _datasets(data, keys | reading), _options(keys)
    if name is not None:
        datasets = for_each_level(datasets, partial(_renamed, check_name(str(name))))
    results = for_each_level(
        datasets, lambda each: run_analysis(Analysis(each, *options), workers, True)
    )
    return results if isinstance(results, Result) else GroupResults(results)


@checked_keywords
def significance(
    data: Any,
    statistic: Statistic | Sequence[Statistic] | None = None,
    null: str | Sequence[str] | None = "auto",
    *,
    statistics: Statistic | Sequence[Statistic] | None = None,
    nulls: str | Sequence[str] | None = None,
    samples: int = 999,
    comparison_samples: int = 99,
    alpha: float = 0.05,
    seed: int = 1,
    workers: int = 1,
    min_count: int | None = None,
    min_support: float | None = None,
    patterns: bool = True,
    control: str = "fwer",
    pair_items: int | Iterable[Hashable] = 200,
    sets: Any = None,
    all_itemsets: bool = False,
    swap_rounds: int | None = None,
    solver: str = "newton",
    miner: str = "native",
    max_itemsets: int = 20_000_000,
    max_seconds: float = 300.0,
    max_memory_mb: int = 2000,
    domain: str | None = None,
    network: str | None = None,
    self_loops: bool | None = None,
    attributes: Any = None,
    strata: Any = None,
    missing: Any = None,
    known: Any = None,
    by: Any = None,
) -> pd.DataFrame:
    """The p-values of `analyse`, without the work for its other tables.

    Parameters
    ----------
    data : path, Dataset, array, sparse array, DataFrame, list of baskets or NetworkX graph
    statistic
        Another name for `statistics`.
    null : str or list of str, optional
        Another name for `nulls`. By default only the nulls that give `analyse` its verdicts are
        sampled. None adds those that it shows for comparison.
    statistics, nulls, samples, comparison_samples, alpha, seed, workers, min_count, min_support
        As for `analyse`, with the same defaults.
    swap_rounds, solver, miner, max_itemsets, max_seconds, max_memory_mb, domain, network
        As for `analyse`.
    self_loops, attributes, strata, missing, known, by
        As for `analyse`. With `by`, the column `dataset` tells the levels apart.
    patterns, control, pair_items, sets, all_itemsets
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
    datasets, options = _datasets(data, keys), _options(keys)
    scope: dict[str, Any] = {"verdict": False, "comparisons": null != "auto" or nulls is not None}
    results = for_each_level(
        datasets, lambda each: run_analysis(Analysis(each, *options, **scope), workers)
    )
    return (results if isinstance(results, Result) else GroupResults(results)).pvalues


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
    control: str = "fwer",
    pair_items: int | Iterable[Hashable] = 200,
    sets: Any = None,
    all_itemsets: bool = False,
    swap_rounds: int | None = None,
    solver: str = "newton",
    miner: str = "native",
    max_itemsets: int = 20_000_000,
    max_seconds: float = 300.0,
    max_memory_mb: int = 2000,
    domain: str | None = None,
    attributes: Any = None,
    strata: Any = None,
    missing: Any = None,
    known: Any = None,
    by: Any = None,
) -> Any:
    """The pattern tables of `analyse`, for a table read as presence.

    Parameters
    ----------
    data : path, Dataset, array, sparse array or DataFrame
    null : str, optional
        An exact null. By default `swap`, or for categorical records `independence`.
    samples, alpha, seed, workers, min_count, min_support, control, pair_items, sets, all_itemsets
        As for `analyse`, with the same defaults.
    swap_rounds, solver, miner, max_itemsets, max_seconds, max_memory_mb, domain
        As for `analyse`.
    attributes, strata, missing, known, by
        As for `analyse`.

    Returns
    -------
    Patterns
        The DataFrames `itemsets`, `pairs`, `tiles`, `rules`, `sets` and `similar_rows`. With `by`,
        a dict with those of each level.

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
    options, _ = _options(keys | {"statistics": [ITEMSETS], "nulls": null and [null]}, tails=1)

    def patterns(dataset: Dataset) -> Patterns:
        table = binary_table(dataset, domain)
        chosen = options.model_copy(update={"nulls": options.nulls or default_nulls(table)[:1]})
        analysis = Analysis(table, chosen, verdict=False)
        if not analysis.null_samples[0].others:
            raise ConfigError(f"null: patterns need `swap` or a decomposable model, not {null}.")
        result = run_analysis(analysis, workers)
        found = Patterns(result.itemsets, result.pairs, result.tiles, result.rules)
        found.sets, found.similar_rows = result.sets, result.similar_rows
        return found

    return for_each_level(_datasets(data, keys), patterns)


def _datasets(data: Any, keys: dict[str, Any]) -> Dataset | dict[str, Dataset]:
    reading = {key: keys[key] for key in ReadOptions.model_fields if key in keys}
    if isinstance(data, str | PathLike):
        return read(data, **reading)
    any_data = {*KindOptions.model_fields, *KnowledgeOptions.model_fields, *RECORD_KEYS}
    if misplaced := reading.keys() - any_data:
        if not is_frame(data):
            raise ConfigError(f"{min(misplaced)}: this key is for a path or a DataFrame.")
        return read(data, **reading)
    return as_datasets(data, reading)


def _renamed(name: str, data: Dataset) -> Dataset:
    group = data.group and data.group._replace(source=name)
    return replace(data, name=group_name(*group) if group else name, group=group)


def _options(keys: dict[str, Any], tails: int = 2) -> tuple[AnalysisOptions, dict[str, Any]]:
    """The checked keys, and the statistics that are functions."""
    workers = keys["workers"]
    if not isinstance(workers, Integral) or not (int(workers) > 0 or workers == -1):
        raise ConfigError(f"workers: give a number of threads, or -1 for all, not {workers!r}.")
    names, functions = _names_and_functions(keys["statistics"])
    own = {key: keys[key] for key in AnalysisOptions.model_fields if key in keys}
    options = AnalysisOptions.parse(own | {"statistics": names})
    if tails / (options.samples + 1) > options.alpha:
        which = "p-value" if 1 / (options.samples + 1) > options.alpha else "two-sided p-value"
        message = f"With {options.samples} samples no {which} can reach alpha = {options.alpha:g}."
        warnings.warn(message, stacklevel=4)
    return options, functions


def run_analysis(analysis: Analysis, workers: int, mixing: bool = False) -> Result:
    """With `mixing` the result is for a report, whose verdict says if nothing is free."""
    data = analysis.data
    if not (mixing or analysis.model.free_cells or data.constraints.are_only_totals):
        kept = data.constraints.description
        warnings.warn(f"{data.name}: the {kept} fix every cell. Nothing is free.", stacklevel=2)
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
