"""The depth-first search for closed itemsets.

Each frame is a closed itemset with the items that are frequent in its rows, commonest first. The
child for item k takes the items before k as open, to extend it with, and those after k as rivals.
An open item in all the child's rows joins its itemset. A rival in all of them means that another
branch finds that itemset and all below it, so each is found once and none needs to be remembered.

Frames hold their rows as lists while those are sparse, and below that as bitsets or single words.
A frame of lists may also hold each row as bits, from which its small children are opened faster.
Kernels cast indices to `uint64` to spare Numba its test for negative ones.
"""

from numpy import int32, uint64
from numpy.typing import NDArray

from nullsig._jit import kernel
from nullsig.mining.bitsets import search_bitsets
from nullsig.mining.lists import is_ruled_out, load_projection, load_table, rows_at_cursor
from nullsig.mining.projection import open_few_rows, open_projection
from nullsig.mining.row_bits import FEW_ROWS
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
        elif frame.row_bits and rows_at_cursor(lists, frame)[1] <= FEW_ROWS:
            open_few_rows(state, frames, lists, scratch, slots, found)
        else:
            if frame.form == TABLE:
                n_rows = len(indptr) - 1
                n_cells = load_table(indptr, indices, scratch.items, scratch.starts_row)
            else:
                n_rows, n_cells = load_projection(lists, frame, scratch)
            open_projection(state, frames, lists, scratch, slots, found, n_rows, n_cells)
            for cell in range(uint64(n_cells + 1)):
                scratch.starts_row[cell] = 0
