"""The one place that every closed itemset passes through."""

from numpy import uint64

from nullsig.intrinsics.vectors import CHUNK, copy_chunk
from nullsig.jit import inline
from nullsig.mining.workspace import Found, Record


@inline
def emit(state: Record, found: Found, size: int, count: int) -> None:
    """Keep the closed itemset `found.path[:size]`, in no order, which `count` rows hold."""
    found.by_size[uint64(size)] += 1
    state.allowance -= 1
    if state.allowance < 0:
        state.fuel = 0
    if len(found.sizes):
        # Whole chunks, past the end: a loop over single items would wait on its mispredicted end.
        done = 0
        while done < size:
            copy_chunk(found.items, state.listed_items + done, found.path, done)
            done += CHUNK
        found.sizes[uint64(state.listed_itemsets)] = size
        found.counts[uint64(state.listed_itemsets)] = count
        state.listed_items += size
        state.listed_itemsets += 1
        # Short of this, one more itemset of any size fits.
        if state.listed_items >= len(found.sizes):
            state.fuel = 0
