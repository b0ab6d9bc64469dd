"""Switches on a large sparse binary table or network: two rows exchange one of their ones.

In a Curveball trade a long line changes no more than its short partner has to offer. Here each one
has a partner of its own, so long and short lines mix equally fast.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig._jit.intrinsics import (
    CHUNK,
    high_word_of_product,
    lanes_equal,
    lowest_bit,
    prefetch,
    signed,
)
from nullsig._jit.rng import State, Stream, draw_word, keep_state, next_below, next_coin, state_of
from nullsig._jit.transpose import transpose
from nullsig.data.cells import Cells
from nullsig.data.constraints import Constraints
from nullsig.nulls.swap.curveball import find_trios, turn_cycles
from nullsig.nulls.swap.pairing import Index, traders

ROUNDS_FOR_ALL_ROWS = 3
"""So a round costs about as much as one of trades."""
LARGE_CELLS = 10_000
MOST_REFUSED, LONGEST_MEAN_ROW = 0.3, 128
"""Beyond either, trades mix sooner for their cost."""

PARTNERS_AHEAD, ONES_AT_ONCE = 16, 2 * CHUNK
START, LENGTH, ROW, PLACE = range(4)


def suits_switches(constraints: Constraints) -> bool:
    kind, strata = constraints.kind, constraints.strata
    if kind.weighted or constraints.fixed or (kind.network and strata):
        return False
    lengths = constraints.row_sums.astype(np.float64)
    if lengths.sum() < LARGE_CELLS or (kind.undirected and kind.self_loops):
        return False
    of_row = strata.of_row if strata else np.zeros(len(lengths), np.int8)
    n_rows, ones, squares = (
        np.bincount(of_row, each) for each in (lengths > 0, lengths, lengths**2)
    )
    parts, _, sums = constraints.column_sums_by_part
    column_squares = np.bincount(parts, sums.astype(np.float64) ** 2, len(ones))
    # The chance that a row already has the one that it is offered, were ones placed independently.
    are_sparse = squares * column_squares <= MOST_REFUSED * ones**3
    # A row with more ones than there are partners would soon be offered its own ones back.
    have_partners = squares <= n_rows * ones
    return bool((are_sparse & have_partners & (ones <= LONGEST_MEAN_ROW * n_rows)).all())


class SwitchBuffers(NamedTuple):
    marks: NDArray[np.bool_]
    """The columns that the row in hand has, or may not have. All false between rows."""
    order: Index
    """The places of its ones, shuffled."""
    partners: Index
    """A ring of the next partners, which are drawn early so that their rows reach the cache."""


class SwitchChain:
    """Runs that all begin at one binary table, or network without undirected self-loops."""

    def __init__(self, start: Cells, constraints: Constraints) -> None:
        kind, lengths, strata = constraints.kind, np.diff(start.indptr), constraints.strata
        moving = traders(lengths, by_size=False, strata=strata.of_row if strata else None)
        rows = moving.lines[: moving.n_trading]
        self.rows = np.stack([start.indptr[rows], lengths[rows], rows], axis=1).astype(uint32)
        self.strata, self.start, self.mirrors, self.trios = moving.starts, start, None, None
        if kind.undirected:
            self.start = start._replace(indices=transpose(*start[:3])[1])
            self.mirrors = _mirrors(self.start.indptr, self.start.indices)
            self.trios = np.empty((0, 3), uint32)
        elif kind.no_diagonal:
            self.trios = find_trios(lengths, np.bincount(start.indices, minlength=len(lengths)))
        self.work = SwitchBuffers(
            np.zeros(start.n_columns, np.bool_),
            np.zeros(lengths.max(initial=0), uint32),
            np.zeros((PARTNERS_AHEAD, PLACE + 1), uint32),
        )

    def run(self, stream: Stream, rounds: int) -> Cells:
        indptr, ones = self.start.indptr, np.pad(self.start.indices, (0, ONES_AT_ONCE))
        mirrors = None if self.mirrors is None else self.mirrors.copy()
        matrix = indptr.view(uint32), ones.view(uint32), mirrors
        _run(stream, rounds, self.rows, self.strata, *matrix, self.trios, self.work)
        return self.start._replace(indices=ones[:-ONES_AT_ONCE])


@kernel
def _mirrors(indptr: NDArray, indices: NDArray) -> Index:
    """Where each edge stands in the row of its other end. Each row must be in rising order."""
    mirrors, cursor = np.empty(len(indices), uint32), indptr.copy()
    for place, end in enumerate(indices):
        mirrors[place] = cursor[end]
        cursor[end] += 1
    return mirrors


@kernel
def _run(
    stream: Stream,
    rounds: int,
    rows: Index,
    strata: NDArray[np.int64],
    indptr: Index,
    ones: Index,
    mirrors: Index | None,
    trios: Index | None,
    work: SwitchBuffers,
) -> None:
    """`trios` is None where the diagonal exists. A None compiles all care for it away."""
    if trios is not None:
        turn_cycles(stream, trios, indptr, ones)
    for stratum in range(len(strata) - 1):
        own = rows[strata[stratum] : strata[stratum + 1]]
        _visit_rows(stream, rounds, own, ones, mirrors, trios, work)
    if trios is not None:
        turn_cycles(stream, trios, indptr, ones)


@subroutine
def _visit_rows(
    stream: Stream,
    rounds: int,
    rows: Index,
    ones: Index,
    mirrors: Index | None,
    trios: Index | None,
    work: SwitchBuffers,
) -> None:
    """Go round the rows, from any row and in either direction, so that the run is reversible.

    A row offers its ones in random order, so the order in which they are stored cannot matter.
    """
    (marks, order, partners), n_rows = work, len(rows)
    at, step = next_below(stream, n_rows), 1 if next_coin(stream) else n_rows - 1
    state, slot = state_of(stream), uint64(0)
    for ahead in range(PARTNERS_AHEAD):
        state = _draw_partner(state, rows, partners, uint64(ahead), ones, mirrors)
    for _ in range(-(-rounds * n_rows // ROUNDS_FOR_ALL_ROWS)):
        at += step - n_rows * (at + step >= n_rows)
        start, length, row = (
            rows[uint64(at), START],
            rows[uint64(at), LENGTH],
            rows[uint64(at), ROW],
        )
        for i in range(uint64(length)):
            word, state = draw_word(state)
            other = high_word_of_product(word, i + uint64(1))
            order[i], order[other] = order[other], start + i
            marks[ones[start + i]] = True
        if trios is not None:
            marks[row] = True
        for i in range(uint64(length)):
            _switch(ones, mirrors, marks, order[i], partners, slot, trios is not None)
            state = _draw_partner(state, rows, partners, slot, ones, mirrors)
            slot = (slot + uint64(1)) % uint64(PARTNERS_AHEAD)
        for i in range(uint64(length)):
            marks[ones[start + i]] = False
        if trios is not None:
            marks[row] = False
    keep_state(stream, state)


@inline
def _draw_partner(
    state: State, rows: Index, partners: Index, slot: uint64, ones: Index, mirrors: Index | None
) -> State:
    """A uniform row, and from the rest of the same random word a uniform place in it."""
    (word, state), n_rows = draw_word(state), uint64(len(rows))
    at = high_word_of_product(word, n_rows)
    start, length = rows[at, START], rows[at, LENGTH]
    place = start + high_word_of_product(word * n_rows, uint64(length))
    partners[slot, START], partners[slot, LENGTH] = start, length
    partners[slot, ROW], partners[slot, PLACE] = rows[at, ROW], place
    for offset in (0, CHUNK, ONES_AT_ONCE - 1):
        prefetch(ones, start + offset)
    if mirrors is not None:
        prefetch(mirrors, place)
    return state


@inline
def _switch(
    ones: Index,
    mirrors: Index | None,
    marks: NDArray[np.bool_],
    here: uint32,
    partners: Index,
    slot: uint64,
    no_diagonal: bool,
) -> None:
    """Exchange the one at `here` with the partner's, unless a row has the other's already."""
    there = partners[slot, PLACE]
    given, taken = ones[here], ones[there]
    is_held = _holds(ones, signed(partners[slot, START]), signed(partners[slot, LENGTH]), given)
    was_marked = marks[taken]
    refused = was_marked | is_held | (no_diagonal & (given == partners[slot, ROW]))
    # No branch: a refusal cannot be predicted.
    change = (given ^ taken) * (not refused)
    ones[here], ones[there] = given ^ change, taken ^ change
    marks[given], marks[taken] = refused, was_marked | (not refused)
    if mirrors is not None and not refused:
        of_given, of_taken = mirrors[here], mirrors[there]
        ones[of_given], ones[of_taken] = partners[slot, ROW], ones[of_given]
        mirrors[here], mirrors[of_taken] = of_taken, here
        mirrors[there], mirrors[of_given] = of_given, there


@inline
def _holds(ones: Index, start: int, length: int, one: uint32) -> bool:
    """It reads whole chunks, past the row's end."""
    while True:
        lanes = lanes_equal(ones, start, one) | lanes_equal(ones, start + CHUNK, one) << CHUNK
        if length <= ONES_AT_ONCE:
            return lowest_bit(lanes) < length
        if lanes:
            return True
        start, length = start + ONES_AT_ONCE, length - ONES_AT_ONCE
