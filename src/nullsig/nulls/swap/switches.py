"""Switches on a large sparse binary table or network: two ones exchange their columns.

In a Curveball trade a long line changes no more than its short partner has to offer. Here each one
has a partner of its own, drawn from all the ones. Drawing a row instead would be cheaper, but the
long rows would then hand their ones on to each other through the few that the short rows hold.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from nullsig._jit import inline, kernel
from nullsig._jit.intrinsics import (
    CHUNK,
    WIDE_CHUNK,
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
from nullsig.nulls.swap.pairing import Index

ROUNDS_FOR_ALL_ROWS = 3
"""So a round costs about as much as one of trades."""
LARGE_CELLS = 10_000
MOST_REFUSED, LONGEST_ROW = 0.3, 200
"""Beyond either, for a typical one, trades mix sooner for their cost."""

PARTNERS_AHEAD = 32


def suits_switches(constraints: Constraints) -> bool:
    kind, strata = constraints.kind, constraints.strata
    if kind.weighted or constraints.fixed or (kind.network and strata):
        return False
    lengths = constraints.row_sums.astype(np.float64)
    if lengths.sum() < LARGE_CELLS or (kind.undirected and kind.self_loops):
        return False
    of_row = strata.of_row if strata else np.zeros(len(lengths), np.int8)
    ones, squares = np.bincount(of_row, lengths), np.bincount(of_row, lengths**2)
    parts, _, sums = constraints.column_sums_by_part
    column_squares = np.bincount(parts, sums.astype(np.float64) ** 2, len(ones))
    # The chance that a row already has the one that it is offered, were ones placed independently.
    are_sparse = squares * column_squares <= MOST_REFUSED * ones**3
    return bool(are_sparse.all() and squares.sum() <= LONGEST_ROW * ones.sum())


class Layout(NamedTuple):
    """Where each row's ones stand, which no switch changes. Rows come stratum by stratum."""

    indptr: Index
    row_of_place: Index
    strata: NDArray[np.int64]
    """The first row of each stratum, and then the number of rows."""
    no_diagonal: bool
    trios: Index


class SwitchBuffers(NamedTuple):
    marks: NDArray[np.bool_]
    """The columns that the row in hand has, or may not have. All false between rows."""
    order: Index
    """The places of its ones, shuffled."""
    partners: Index
    """A ring of the next partners' places, drawn early so that their rows reach the cache."""


class SwitchChain:
    """Runs that all begin at one binary table, or network without undirected self-loops."""

    def __init__(self, start: Cells, constraints: Constraints) -> None:
        kind, lengths, self.start = constraints.kind, np.diff(start.indptr), start
        self.ones, self.mirrors, self.unsorted = start.indices, None, None
        strata, trios = np.array([0, start.n_rows]), np.empty((0, 3), uint32)
        if constraints.strata:
            of_row = constraints.strata.of_row
            places = np.argsort(of_row[start.row_of_cell()], kind="stable")
            self.ones, self.unsorted = start.indices[places], np.argsort(places)
            lengths = lengths[np.argsort(of_row, kind="stable")]
            strata = np.append(0, np.bincount(of_row).cumsum())
        elif kind.undirected:
            self.ones = transpose(*start[:3])[1]
            self.mirrors = _mirrors(start.indptr, self.ones)
        elif kind.no_diagonal:
            trios = find_trios(lengths, np.bincount(start.indices, minlength=len(lengths)))
        indptr = np.append(0, lengths.cumsum()).astype(uint32)
        row_of_place = np.arange(len(lengths), dtype=uint32).repeat(lengths)
        self.layout = Layout(indptr, row_of_place, strata, kind.no_diagonal, trios)
        self.work = SwitchBuffers(
            np.zeros(start.n_columns, np.bool_),
            np.zeros(lengths.max(initial=0), uint32),
            np.zeros(PARTNERS_AHEAD, uint32),
        )

    def run(self, stream: Stream, rounds: int) -> Cells:
        ones = np.append(self.ones, np.zeros(WIDE_CHUNK, np.int32))
        mirrors = None if self.mirrors is None else self.mirrors.copy()
        _run(stream, rounds, self.layout, ones.view(uint32), mirrors, self.work)
        end = ones[:-WIDE_CHUNK] if self.unsorted is None else ones[self.unsorted]
        return self.start._replace(indices=end)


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
    layout: Layout,
    ones: Index,
    mirrors: Index | None,
    work: SwitchBuffers,
) -> None:
    turn_cycles(stream, layout.trios, layout.indptr, ones)
    for stratum in range(len(layout.strata) - 1):
        first, stop = layout.strata[stratum], layout.strata[stratum + 1]
        if layout.indptr[first] < layout.indptr[stop]:
            _visit_rows(stream, rounds, first, stop, layout, ones, mirrors, work)
    turn_cycles(stream, layout.trios, layout.indptr, ones)


@inline
def _visit_rows(
    stream: Stream,
    rounds: int,
    first: int,
    stop: int,
    layout: Layout,
    ones: Index,
    mirrors: Index | None,
    work: SwitchBuffers,
) -> None:
    """Go round these rows, from any of them and in either direction, so that the run is reversible.

    A row offers its ones in random order, so the order in which they are stored cannot matter.
    """
    (marks, order, partners), indptr, n_rows = work, layout.indptr, stop - first
    places = uint64(indptr[first]), uint64(indptr[stop] - indptr[first])
    at, step = next_below(stream, n_rows), 1 if next_coin(stream) else n_rows - 1
    state, slot = state_of(stream), uint64(0)
    for ahead in range(PARTNERS_AHEAD):
        partners[ahead], state = _draw_partner(state, places, layout, ones, mirrors)
    for _ in range(-(-rounds * n_rows // ROUNDS_FOR_ALL_ROWS)):
        at += step - n_rows * (at + step >= n_rows)
        row = uint64(first + at)
        start, length = uint64(indptr[row]), uint64(indptr[row + uint64(1)] - indptr[row])
        for i in range(length):
            word, state = draw_word(state)
            other = high_word_of_product(word, i + uint64(1))
            order[i], order[other] = order[other], start + i
            marks[ones[start + i]] = True
        if layout.no_diagonal:
            marks[row] = True
        for i in range(length):
            _switch(layout, ones, mirrors, marks, order[i], partners[slot])
            partners[slot], state = _draw_partner(state, places, layout, ones, mirrors)
            slot = (slot + uint64(1)) % uint64(PARTNERS_AHEAD)
            halfway = partners[slot ^ uint64(PARTNERS_AHEAD // 2)]
            prefetch(indptr, layout.row_of_place[halfway])
        for i in range(length):
            marks[ones[start + i]] = False
        if layout.no_diagonal:
            marks[row] = False
    keep_state(stream, state)


@inline
def _draw_partner(
    state: State, places: tuple[uint64, uint64], layout: Layout, ones: Index, mirrors: Index | None
) -> tuple[uint64, State]:
    """`places` are the first to draw from, and their number."""
    word, state = draw_word(state)
    place = places[0] + high_word_of_product(word, places[1])
    prefetch(layout.row_of_place, place)
    for offset in (-CHUNK, 0, CHUNK, 2 * CHUNK):
        prefetch(ones, signed(place) + offset - CHUNK // 2)
    if mirrors is not None:
        prefetch(mirrors, place)
    return place, state


@inline
def _switch(
    layout: Layout, ones: Index, mirrors: Index | None, marks: NDArray, here: uint32, there: uint32
) -> None:
    """Exchange the ones at these places, unless a row has the other's already."""
    given, taken, partner = ones[here], ones[there], layout.row_of_place[there]
    start, stop = signed(layout.indptr[partner]), signed(layout.indptr[partner + uint32(1)])
    was_marked, makes_loop = marks[taken], layout.no_diagonal & (given == partner)
    refused = was_marked | makes_loop | _holds(ones, start, stop - start, given)
    # No branch: a refusal cannot be predicted.
    change = (given ^ taken) * (not refused)
    ones[here], ones[there] = given ^ change, taken ^ change
    marks[given], marks[taken] = refused, was_marked | (not refused)
    if mirrors is not None and not refused:
        of_given, of_taken = mirrors[here], mirrors[there]
        ones[of_given], ones[of_taken] = partner, ones[of_given]
        mirrors[here], mirrors[of_taken] = of_taken, here
        mirrors[there], mirrors[of_given] = of_given, there


@inline
def _holds(ones: Index, start: int, length: int, one: uint32) -> bool:
    """It reads whole chunks, past the row's end."""
    while True:
        lanes = lanes_equal(ones, start, one)
        if length <= WIDE_CHUNK:
            return lowest_bit(lanes) < length
        if lanes:
            return True
        start, length = start + WIDE_CHUNK, length - WIDE_CHUNK
