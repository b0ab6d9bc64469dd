"""On a first run, a spare core compiles the later kernels while the miner is being compiled."""

from contextlib import AbstractContextManager

import numpy as np

from nullsig._forks import CAN_FORK, in_copies
from nullsig._jit import is_on_disk
from nullsig.analysis.api import analyse
from nullsig.data.dataset import Dataset
from nullsig.mining.itemsets import N_CLASSES
from nullsig.models.maxent.fit import fit
from nullsig.patterns.scores import ItemsetScorer, lower_best


def warming_up(data: Dataset, has_spare_core: bool) -> AbstractContextManager[object]:
    is_binary_table = not (data.kind.weighted or data.kind.network or data.variables)
    is_needed = has_spare_core and CAN_FORK and is_binary_table and not is_on_disk(lower_best)
    return in_copies([_compile] * is_needed)


def _compile() -> None:
    table, one = np.random.default_rng(0).random((20, 30)) < 0.3, np.ones(1, np.uint32)
    ItemsetScorer(fit(table)).improve(np.zeros(N_CLASSES), one, one, one)
    analyse(table, statistics="c_score", samples=39)
