"""Curveball trades on a binary table so small that each line is one machine word."""

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel
from nullsig._jit.intrinsics import popcount
from nullsig._jit.rng import State, Stream, draw_word, keep_state, shuffle_front, state_of
from nullsig._jit.transpose import WORD_BITS, Words, transpose_bits
from nullsig.data.cells import Cells
from nullsig.nulls.swap.pairing import Index, traders


class WordChain:
    """The walk of `CurveballChain`, several times as fast."""

    def __init__(self, start: Cells) -> None:
        self.start, self.by_column = start, np.zeros(WORD_BITS, np.uint64)
        bits = np.uint64(1) << start.row_of_cell().astype(np.uint64)
        np.add.at(self.by_column, start.indices, bits)
        rows = traders(np.diff(start.indptr), start.n_columns)
        columns = traders(np.bincount(start.indices), start.n_rows)
        self.trading = rows.lines[: rows.n_trading], columns.lines[: columns.n_trading]

    def run(self, stream: Stream, rounds: int) -> Cells:
        indices = np.empty(len(self.start.indices), np.int32)
        rows, columns = self.trading
        _run(stream, rounds, rows.copy(), columns.copy(), self.by_column.copy(), indices)
        return Cells(self.start.indptr, indices, self.start.n_columns)


@kernel
def _run(
    stream: Stream, rounds: int, rows: Index, columns: Index, lines: Words, indices: NDArray
) -> None:
    for number in range(rounds // 2 * 2 + 1):
        _round(stream, rows if number % 2 else columns, lines)
        transpose_bits(lines)
    place = 0
    for row in range(WORD_BITS):
        ones = np.int64(lines[row])
        while ones:
            indices[place] = popcount(np.uint64(~ones & (ones - 1)))
            ones, place = ones & (ones - 1), place + 1


@inline
def _round(stream: Stream, order: Index, lines: Words) -> None:
    shuffle_front(stream, order, len(order), len(order))
    state = state_of(stream)
    for place in range(1, len(order), 2):
        a, b = lines[order[place - 1]], lines[order[place]]
        dealt, state = _choose(state, a ^ b, popcount(a & ~b))
        lines[order[place - 1]], lines[order[place]] = (a & b) | dealt, (a | b) ^ dealt
    keep_state(stream, state)


@inline
def _choose(state: State, pool: np.uint64, wanted: int) -> tuple[np.uint64, State]:
    """Choose `wanted` of the pool's bits uniformly, by taking or searching a random half."""
    chosen, none = np.uint64(0), np.uint64(0)
    while wanted:
        word, state = draw_word(state)
        half = pool & word
        taken = half if popcount(half) <= wanted else none
        pool = pool ^ half if popcount(half) <= wanted else half
        chosen, wanted = chosen | taken, wanted - popcount(taken)
    return chosen, state
