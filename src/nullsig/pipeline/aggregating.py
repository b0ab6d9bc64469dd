"""The job that turns one dataset's chunks into p-values."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nullsig.inference.families import Family, family_rows, null_settings
from nullsig.inference.mixing import Checkpoint, assess_mixing
from nullsig.inference.pool import Pool
from nullsig.pipeline.chunk import load_families
from nullsig.pipeline.files import TABLES_OF_STEP, read_json, write_json
from nullsig.report.summary import Comparison, Summary
from nullsig.report.tables import write_tsv


def aggregate_pvalues(
    name: str,
    keys: dict[str, Any],
    saving: bool,
    *,
    description: str,
    fit: str,
    observed: str,
    chunks: Sequence[str],
    tables: Sequence[str],
    mixing: str = "",
    pairs: str = "",
    itemsets: str = "",
    models: str = "",
    null_samples: str,
    pooled: str,
    summary: str,
) -> None:
    data, families = read_json(observed), load_families(chunks, keys["samples"])
    pools = [family.pool(data["values"]) for family in families]
    all_rows = family_rows(name, families, pools, keys["alpha"])
    comparisons = []
    for family, pool, rows in zip(families, pools, all_rows, strict=True):
        rounds, points, mixed = family.settled.get("swap_rounds"), [], None
        if rounds:
            points = [Checkpoint(*point) for point in read_json(mixing)[family.view]]
            mixed = assess_mixing(points, rounds, pool)
        comparisons.append(
            Comparison(family.null, family.view, family.assumes, rows, rounds, points, mixed)
        )
    settings = keys | data["settled"] | null_settings(families)
    header = ["null", "sample", "statistic", "part", "value"]
    write_tsv(null_samples, header, _long_form(families, pools))
    np.save(pooled, np.vstack([pool.values[:, 1:] for pool in pools]))
    patterns = {"itemsets": read_json(itemsets) if itemsets else None}
    found = Summary(
        name,
        read_json(description),
        settings,
        read_json(fit),
        comparisons,
        read_json(pairs) | patterns if pairs else None,
        read_json(models) if models else None,
    )
    write_json(summary, found._asdict())
    # An earlier config's tables would not be the ones behind these p-values.
    for table in set().union(*TABLES_OF_STEP.values()) - {Path(t).name for t in tables}:
        Path(null_samples).with_name(table).unlink(missing_ok=True)
    if not saving:
        shutil.rmtree(Path(null_samples).with_name("samples"), ignore_errors=True)


def _long_form(families: Sequence[Family], pools: Sequence[Pool]) -> Iterator[tuple]:
    for family, pool in zip(families, pools, strict=True):
        for sample, values in enumerate(pool.values.T[1:]):
            for key, value in zip(pool.keys, values.tolist(), strict=True):
                yield family.null, sample, *key, value
