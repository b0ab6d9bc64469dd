"""Are the patterns in a table more than its row and column totals explain?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nullsig._package import SNAKEFILE as SNAKEFILE
    from nullsig.analysis.api import analyse as analyse
    from nullsig.analysis.api import find_patterns as find_patterns
    from nullsig.analysis.api import significance as significance
    from nullsig.analysis.groups import GroupResults as GroupResults
    from nullsig.analysis.result import Result as Result
    from nullsig.associations.api import independence_test as independence_test
    from nullsig.associations.api import odds_ratio as odds_ratio
    from nullsig.data.dataset import Dataset as Dataset
    from nullsig.errors import NullsigError as NullsigError
    from nullsig.io.api import read as read
    from nullsig.mining.api import closed_itemsets as closed_itemsets
    from nullsig.mining.api import count_closed as count_closed
    from nullsig.models.constrained.model import ConstrainedModel as ConstrainedModel
    from nullsig.models.loglinear.model import fit_loglinear as fit_loglinear
    from nullsig.models.loglinear.model import select_loglinear as select_loglinear
    from nullsig.models.maxent.fit import fit as fit
    from nullsig.models.maxent.fit import fit_degrees as fit_degrees
    from nullsig.models.maxent.fit import fit_margins as fit_margins
    from nullsig.models.maxent.model import MaxEntModel as MaxEntModel
    from nullsig.models.maxent.model import load_model as load_model
    from nullsig.models.two_totals.fill import FillModel as FillModel
    from nullsig.models.two_totals.normal import NormalModel as NormalModel
    from nullsig.nulls.api import swap_samples as swap_samples
    from nullsig.patterns.api import score_itemset as score_itemset
    from nullsig.patterns.api import score_tile as score_tile

__version__ = "0.3.0"

# Names load on first use, so that commands and short jobs do not wait for Numba or pandas.
_MODULE_OF = {
    "Dataset": "data.dataset",
    "ConstrainedModel": "models.constrained.model",
    "FillModel": "models.two_totals.fill",
    "GroupResults": "analysis.groups",
    "MaxEntModel": "models.maxent.model",
    "NormalModel": "models.two_totals.normal",
    "NullsigError": "errors",
    "Result": "analysis.result",
    "SNAKEFILE": "_package",
    "analyse": "analysis.api",
    "closed_itemsets": "mining.api",
    "count_closed": "mining.api",
    "find_patterns": "analysis.api",
    "fit": "models.maxent.fit",
    "fit_degrees": "models.maxent.fit",
    "fit_loglinear": "models.loglinear.model",
    "fit_margins": "models.maxent.fit",
    "independence_test": "associations.api",
    "load_model": "models.maxent.model",
    "odds_ratio": "associations.api",
    "read": "io.api",
    "score_itemset": "patterns.api",
    "score_tile": "patterns.api",
    "select_loglinear": "models.loglinear.model",
    "significance": "analysis.api",
    "swap_samples": "nulls.api",
}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'nullsig' has no attribute '{name}'")
    return getattr(import_module(f"nullsig.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
