"""Limits on the mining of one table. The miner imports them without the config's library."""

from typing import NamedTuple


class Budget(NamedTuple):
    """What one mined table may cost. Memory covers work buffers and listed itemsets."""

    max_itemsets: int = 20_000_000
    max_seconds: float = 300.0
    max_memory_mb: int = 2000
