"""The jobs that name a table's significant patterns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nullsig.patterns.evidence import Collector
from nullsig.patterns.findings import itemset_findings
from nullsig.patterns.pairs import pair_table
from nullsig.pipeline.chunk import load_evidence
from nullsig.pipeline.files import write_json
from nullsig.pipeline.sampling import open_study
from nullsig.report.patterns import shown_itemsets, shown_pairs
from nullsig.report.tables import write_frames


def find_pairs(
    keys: dict[str, Any], *, evidence: Sequence[str], pairs: str, shown: str, **inputs: str
) -> None:
    collector = _collector(keys, inputs)
    table = pair_table(collector, lambda: load_evidence(evidence, keys["samples"]))
    write_frames(Path(pairs), [table])
    n_items = collector.view.data.shape[1]
    write_json(shown, shown_pairs(table, n_items, keys["alpha"]) | {"null": collector.null})


def find_itemsets(
    keys: dict[str, Any],
    *,
    evidence: Sequence[str],
    itemsets: str,
    tiles: str,
    rules: str,
    shown: str,
    **inputs: str,
) -> None:
    best = np.concatenate([part.best_scores for part in load_evidence(evidence, keys["samples"])])
    found = itemset_findings(_collector(keys, inputs), best, keys["alpha"])
    write_frames(Path(itemsets), found.ranked.tables())
    write_frames(Path(tiles), [found.tiles])
    write_frames(Path(rules), [found.rules])
    write_json(shown, shown_itemsets(found, keys["alpha"]))


def _collector(keys: dict[str, Any], inputs: dict[str, str]) -> Collector:
    collector = Collector.of(open_study(keys, **inputs))
    assert collector
    return collector
