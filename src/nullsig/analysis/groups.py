"""The results of `by`, with the groups' leading patterns side by side."""

from collections.abc import Mapping
from itertools import chain, zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nullsig.analysis.result import Result
from nullsig.analysis.summary import Summary
from nullsig.data.dataset import Dataset
from nullsig.data.knowledge import rows_holding
from nullsig.mining.itemsets import Itemsets
from nullsig.models.maxent.fit import fit_dataset
from nullsig.patterns.scorers import scorer_for
from nullsig.registry import TOTAL, statistic_entry

MOST_PATTERNS = 24
MOST_ITEMS = 8
"""A longer itemset is a few bulk rows, and says nothing about other groups."""
COLUMNS = ["group", "statistic", "itemset", "observed", "expected", "ratio", "leads"]


class GroupResults(dict[str, Result]):
    """What `analyse` found with `by`: a `Result` for each level.

    Attributes
    ----------
    pvalues : DataFrame
        Those of all the groups.
    groups : DataFrame
        The lines of `groups.tsv`: each group's leading patterns, as observed and expected in all.
    """

    @property
    def pvalues(self) -> pd.DataFrame:
        return pd.concat([each.pvalues for each in self.values()], ignore_index=True)

    @property
    def groups(self) -> pd.DataFrame:
        return side_by_side({level: (each.data, each.summary) for level, each in self.items()})

    @property
    def verdict(self) -> str:
        return "".join(each.verdict for each in self.values())

    def write(self, folder: str | PathLike[str] = "results") -> Path:
        """As `Result.write`, with a folder for each group. Return the one with `groups.tsv`."""
        from nullsig.report.dataset_files import add_groups_to_folder

        return add_groups_to_folder(self, Path(folder).expanduser().resolve())

    def __repr__(self) -> str:
        return self.verdict.rstrip()


def side_by_side(groups: Mapping[str, tuple[Dataset, Summary]]) -> pd.DataFrame:
    """A line for each group and each overall figure or leading pattern.

    `leads` says whether that group's own test found it.
    """
    leading = {level: _leading(summary) for level, (_, summary) in groups.items()}
    in_turn = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*leading.values()))))
    patterns, lines = list(in_turn)[:MOST_PATTERNS], list[list[Any]]()
    for level, (data, summary) in groups.items():
        for statistic in summary.statistics:
            for row in summary.leading_rows(statistic):
                if row.part == TOTAL:
                    found, title = (
                        row.verdict in ("higher", "lower"),
                        statistic_entry(statistic).title,
                    )
                    lines.append([level, title, None, row.observed, row.null_mean, found])
        for items, counts in zip(patterns, _counts(data, summary, patterns), strict=True):
            lines.append([level, "", list(items), *counts, items in leading[level]])
    table = pd.DataFrame(lines, columns=[name for name in COLUMNS if name != "ratio"])
    return table.assign(ratio=table.observed / table.expected.where(table.expected > 0))[COLUMNS]


def _leading(summary: Summary) -> list[tuple[str, ...]]:
    """The short list, and the clearest pairs in both directions, in turn."""
    tiles = (summary.itemsets or {}).get("tiles", [])
    lists = [[line for line in tiles if line["size"] <= MOST_ITEMS]]
    lists += [summary.pairs[way]["best"] for way in ("attracting", "avoiding") if summary.pairs]
    lines = filter(None, chain.from_iterable(zip_longest(*lists)))
    return list(dict.fromkeys(tuple(sorted(line["labels"])) for line in lines))


def _counts(data: Dataset, summary: Summary, patterns: list[tuple[str, ...]]) -> np.ndarray:
    """Observed and expected. An itemset with an item that the group lacks has 0 of both."""
    counts = np.zeros((len(patterns), 2))
    if not patterns:
        return counts
    data = data.presence()
    place = {str(label): column for column, label in enumerate(data.column_labels)}
    present = [at for at, items in enumerate(patterns) if all(item in place for item in items)]
    columns = [sorted(place[item] for item in patterns[at]) for at in present]
    by_column = data.matrix.tocsc()
    observed = np.array([len(rows_holding(by_column, items)) for items in columns], np.int64)
    if data.variables and summary.pairs:
        from nullsig.models.loglinear.model import fit_loglinear

        model: Any = fit_loglinear(data, summary.pairs["null"])
    else:
        model = fit_dataset(data)
    if present:
        sizes = np.array(list(map(len, columns)))
        itemsets = Itemsets.from_sizes(sizes, np.concatenate(columns), np.maximum(observed, 1))
        expected = scorer_for(model, data.shape).score(itemsets)[0]
        counts[present] = np.column_stack([observed, expected])
    return counts
