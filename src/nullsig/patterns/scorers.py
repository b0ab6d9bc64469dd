"""The scorer for each kind of model. Each is imported on first use."""

from typing import Any

from nullsig.models.constrained.model import ConstrainedModel
from nullsig.models.maxent.model import MaxEntModel


def scorer_for(model: Any, shape: tuple[int, int]) -> Any:
    """A `Scorer`. That of a model of independent cells also has `pair_tails`."""
    if isinstance(model, MaxEntModel):
        from nullsig.patterns.narrow_scores import NarrowScorer
        from nullsig.patterns.scores import FEW_ITEMS, ItemsetScorer

        return (NarrowScorer if shape[1] < FEW_ITEMS else ItemsetScorer)(model)
    if isinstance(model, ConstrainedModel):
        from nullsig.patterns.constrained_scores import ConstrainedScorer

        return ConstrainedScorer(model)
    from nullsig.patterns.binomial import BinomialScorer

    return BinomialScorer(model, shape)
