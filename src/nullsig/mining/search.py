"""The depth-first search for closed itemsets.

Each frame is a closed itemset with the items that are frequent in its rows, commonest first. The
child for item k takes the items before k as open, to extend it with, and those after k as rivals.
An open item in all the child's rows joins its itemset. A rival in all of them means that another
branch finds that itemset and all below it, so each is found once and none needs to be remembered.

Frames hold their rows as lists while those are sparse, and below that as bitsets or single words.
Kernels cast indices to `uint64` to spare Numba its test for negative ones.
"""

from numpy import int32, uint64
from numpy.typing import NDArray

from nullsig._jit import kernel
from nullsig.mining.bitsets import search_bitsets
from nullsig.mining.lists import is_ruled_out, load_projection, load_table
from nullsig.mining.projection import open_projection
from nullsig.mining.single_word import search_words
from nullsig.mining.workspace import BITSETS, LISTS, TABLE, WORDS, Workspace


@kernel
def resume(indptr: NDArray[int32], indices: NDArray[int32], work: Workspace) -> None:
    """Go on with the search until it ends or its fuel does. All its state is in `work`."""
    _, frames, lists, scratch, slots, found = work
    state = work.state[0]
    while state.depth >= 0 and state.fuel > 0:
        frame = frames[uint64(state.depth)]
        if frame.form == WORDS:
            search_words(state, frames, slots, found)
        elif frame.form == BITSETS:
            search_bitsets(state, frames, slots, found)
        elif frame.cursor == frame.n_open:
            state.depth -= 1
        elif frame.form == LISTS and is_ruled_out(lists, frame):
            frame.cursor += 1
        else:
            if frame.form == TABLE:
                n_rows = len(indptr) - 1
                n_cells = load_table(indptr, indices, scratch.items, scratch.rows)
            else:
                n_rows, n_cells = load_projection(lists, frame, scratch)
            open_projection(state, frames, lists, scratch, slots, found, n_rows, n_cells)
