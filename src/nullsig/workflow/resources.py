"""What each job asks of a cluster's scheduler at its first attempt."""

import math
from pathlib import Path
from typing import Any, NamedTuple

from nullsig.experiments.rates import STRENGTHS
from nullsig.nulls.size import MAX_SAMPLE_CELLS
from nullsig.pipeline.cost import Cost
from nullsig.workflow.chunks import MOST_KEPT_BYTES

BASE_MB = 1000
"""Python, the compiler, and the Snakemake processes around a cluster job."""
BASE_MINUTES = 10
MEMORY_MARGIN, TIME_MARGIN = 1.5, 3
"""Samples vary, and so do a cluster's nodes."""
PACKED_SUFFIXES, UNPACKED_PER_PACKED = (".gz", ".bz2", ".xz", ".zip", ".xlsx", ".parquet"), 8
BYTES_PER_FILE_BYTE, FILE_BYTES_PER_SECOND = 40, 2e6
BYTES_PER_CELL, CELLS_PER_SECOND = 200, 5e3
"""Until one sample has been timed, allow for many rounds of swaps."""
BYTES_PER_DENSE_CELL = 60
BYTES_PER_ITEMSET, ITEMSETS_PER_SECOND = 300, 5e4
KEPT_BYTES_PER_SECOND = 2e7
BYTES_PER_VALUE, VALUES_PER_SECOND = 300, 3e4
"""For each value of the data and each sample. Samples have more parts, and nulls are several."""
BYTES_PER_NODE, NODES_PER_SECOND = 1500, 1e4
HELD_BYTES_WRITTEN_PER_SECOND = 5e7
CALIBRATION_SAMPLES_PER_SECOND = 500


class Needs(NamedTuple):
    """Beyond what any job needs."""

    bytes: float = 0
    seconds: float = 0

    def memory_mb(self, attempt: int) -> int:
        return math.ceil(BASE_MB + self.bytes / 1e6) * attempt

    def minutes(self, attempt: int) -> int:
        return math.ceil(BASE_MINUTES + TIME_MARGIN * self.seconds / 60) * attempt


def to_read(*paths: Path | str) -> Needs:
    files = (file for path in map(Path, paths) for file in (path, *path.rglob("*")))
    size = sum(
        file.stat().st_size * (UNPACKED_PER_PACKED if file.suffix.lower() in PACKED_SUFFIXES else 1)
        for file in files
        if file.is_file()
    )
    return Needs(BYTES_PER_FILE_BYTE * size, size / FILE_BYTES_PER_SECOND)


def to_hold(description: dict[str, Any]) -> Needs:
    """For a matrix as `dataset.json` describes it, and for a sample, in which weights spread."""
    cells, every_cell = description["nonzeros"], description["rows"] * description["columns"]
    spread = {"binary": 0, "integer": min(description["total"], every_cell), "real": every_cell}
    dense = min(spread[description["domain"]], MAX_SAMPLE_CELLS)
    return Needs(BYTES_PER_CELL * cells + BYTES_PER_DENSE_CELL * dense, cells / CELLS_PER_SECOND)


def to_sample(cost: Cost, samples: int) -> Needs:
    # The kept arrays are copied once before they are saved.
    size = MEMORY_MARGIN * cost.memory_mb * 1e6 + 2 * samples * cost.kept_bytes
    return Needs(size, samples * cost.seconds)


def to_list(cost: Cost, itemsets: float) -> Needs:
    mining = to_sample(cost, 1)
    return Needs(
        mining.bytes + BYTES_PER_ITEMSET * itemsets, mining.seconds + itemsets / ITEMSETS_PER_SECOND
    )


def to_rank(cost: Cost, samples: int) -> Needs:
    """For a job that goes through what all samples left, a chunk at a time."""
    kept = samples * cost.kept_bytes
    size = to_sample(cost, 1).bytes + 2 * min(kept, MOST_KEPT_BYTES)
    return Needs(size, kept / KEPT_BYTES_PER_SECOND)


def to_write(cost: Cost, holding: Needs, samples: int) -> Needs:
    seconds = cost.seconds + holding.bytes / HELD_BYTES_WRITTEN_PER_SECOND
    return Needs(to_sample(cost, 1).bytes + holding.bytes, samples * seconds)


def to_pool(values: int) -> Needs:
    return Needs(BYTES_PER_VALUE * values, values / VALUES_PER_SECOND)


def to_fit_network(nodes: int) -> Needs:
    return Needs(BYTES_PER_NODE * nodes, nodes / NODES_PER_SECOND)


def to_calibrate(keys: dict[str, Any]) -> Needs:
    datasets = keys["trials"] + len(STRENGTHS) * keys["power_trials"]
    return Needs(0, datasets * keys["samples"] / CALIBRATION_SAMPLES_PER_SECOND)
