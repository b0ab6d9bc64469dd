"""Are the patterns in a table more than its row and column totals explain?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nullsig.dataset.dataset import Dataset as Dataset
    from nullsig.dataset.read import read as read
    from nullsig.errors import NullsigError as NullsigError
    from nullsig.inference.api import significance as significance
    from nullsig.mining.api import closed_itemsets as closed_itemsets
    from nullsig.mining.api import count_closed as count_closed
    from nullsig.nulls.loglinear.api import fit_loglinear as fit_loglinear
    from nullsig.nulls.loglinear.api import independence_test as independence_test
    from nullsig.nulls.loglinear.api import select_loglinear as select_loglinear
    from nullsig.nulls.maxent.fit import fit as fit
    from nullsig.nulls.maxent.fit import fit_degrees as fit_degrees
    from nullsig.nulls.maxent.fit import fit_margins as fit_margins
    from nullsig.nulls.maxent.model import MaxEntModel as MaxEntModel
    from nullsig.nulls.maxent.model import load_model as load_model
    from nullsig.nulls.swap.api import swap_samples as swap_samples
    from nullsig.patterns.api import find_patterns as find_patterns
    from nullsig.patterns.api import score_itemset as score_itemset
    from nullsig.patterns.api import score_tile as score_tile
    from nullsig.shipped import SNAKEFILE as SNAKEFILE

__version__ = "0.2.0"

# Names load on first use, so that commands and short jobs do not wait for Numba or pandas.
_HOMES = {
    "Dataset": "dataset.dataset",
    "MaxEntModel": "nulls.maxent.model",
    "NullsigError": "errors",
    "SNAKEFILE": "shipped",
    "closed_itemsets": "mining.api",
    "count_closed": "mining.api",
    "find_patterns": "patterns.api",
    "fit": "nulls.maxent.fit",
    "fit_degrees": "nulls.maxent.fit",
    "fit_loglinear": "nulls.loglinear.api",
    "fit_margins": "nulls.maxent.fit",
    "independence_test": "nulls.loglinear.api",
    "load_model": "nulls.maxent.model",
    "read": "dataset.read",
    "score_itemset": "patterns.api",
    "score_tile": "patterns.api",
    "select_loglinear": "nulls.loglinear.api",
    "significance": "inference.api",
    "swap_samples": "nulls.swap.api",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nullsig' has no attribute '{name}'")
    return getattr(import_module(f"nullsig.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
