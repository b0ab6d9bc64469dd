"""The fitted probability of sets of levels, by sum-product on the junction tree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel
from nullsig._jit.intrinsics import popcount
from nullsig.models.loglinear.factors import Factor
from nullsig.models.loglinear.records import first_columns


class Tree(NamedTuple):
    """All factors, flat. Each `_at` array says where each factor's stretch starts."""

    parent: NDArray
    root: NDArray
    home: NDArray
    """For each variable, the first factor that has it."""
    variable_of: NDArray
    """For each one-hot column."""
    rows_at: NDArray
    shares: NDArray
    joint: NDArray
    strata: NDArray
    """For each row, the place of its stratum's message."""
    strata_at: NDArray
    links_at: NDArray
    links: NDArray
    """For each row of a factor's parent, the place of the factor's message."""
    variables_at: NDArray
    variables: NDArray
    masks_at: NDArray
    """For each entry of `variables`, where column 0's mask would start."""
    masks: NDArray
    """For each factor and each of its columns, the rows that have the column, as bits."""


def flatten(factors: Sequence[Factor], sizes: Sequence[int]) -> Tree:
    columns, home = first_columns(sizes), np.zeros(len(sizes), np.int64)
    root: list[int] = []
    masks, masks_at, n_words = [], [], 0
    for place, factor in reversed(list(enumerate(factors))):
        home[list(factor.variables)] = place
    for place, factor in enumerate(factors):
        root.append(place if factor.parent < 0 else root[factor.parent])
        for variable, levels in zip(factor.variables, factor.levels, strict=True):
            masks.append(_row_masks(levels, sizes[variable]))
            masks_at.append(n_words - int(columns[variable]) * masks[-1].shape[1])
            n_words += masks[-1].size
    strata_at = np.cumsum([0] + [len(f.starts) - 1 for f in factors])
    placed = list(zip(factors, strata_at, strict=False))
    return Tree(
        parent=np.array([f.parent for f in factors]),
        root=np.array(root),
        home=home,
        variable_of=np.arange(len(sizes)).repeat(sizes),
        rows_at=np.cumsum([0] + [len(f.counts) for f in factors]),
        shares=np.concatenate([f.shares for f in factors]),
        joint=np.concatenate([f.counts / f.counts.sum() for f in factors]),
        strata=np.concatenate([f.strata + at for f, at in placed]),
        strata_at=strata_at,
        links_at=np.cumsum([0] + [len(f.link) for f in factors]),
        links=np.concatenate([f.link + at for f, at in placed]),
        variables_at=np.cumsum([0] + [len(f.variables) for f in factors]),
        variables=np.concatenate([f.variables for f in factors]),
        masks_at=np.array(masks_at),
        masks=np.concatenate([mask.ravel() for mask in masks]),
    )


def _row_masks(levels: NDArray, size: int) -> NDArray[np.uint64]:
    rows = np.arange(len(levels), dtype=np.uint64)
    masks = np.zeros((size, (len(levels) + 63) // 64), np.uint64)
    np.bitwise_or.at(masks, (levels, rows // 64), np.uint64(1) << rows % 64)
    return masks


class MessageBuffers(NamedTuple):
    column: NDArray
    """For each variable, the column that the itemset asks for, or -1."""
    active: NDArray
    n_active: NDArray
    """For each root, how many factors of its tree are waiting."""
    first_child: NDArray
    next_child: NDArray
    """Lists of the children that have sent a message, ended by -1."""
    asked: NDArray
    messages: NDArray


def probabilities(tree: Tree, indptr: NDArray, items: NDArray) -> NDArray[np.float64]:
    """For each set of one-hot columns, the probability that a record has them all."""
    n_variables, n_factors = len(tree.home), len(tree.parent)
    work = MessageBuffers(
        column=np.full(n_variables, -1),
        active=np.zeros(n_factors, np.int64),
        n_active=np.zeros(n_factors, np.int64),
        first_child=np.full(n_factors, -1),
        next_child=np.full(n_factors, -1),
        asked=np.zeros(n_variables, np.int64),
        messages=np.zeros(tree.strata_at[-1]),
    )
    result = np.empty(len(indptr) - 1)
    indptr, items = np.ascontiguousarray(indptr, np.int64), np.ascontiguousarray(items, np.int32)
    if n_factors == n_variables == len(tree.variables):
        singles, shares = np.arange(len(tree.variable_of) + 1), np.empty(len(tree.variable_of))
        _fill(tree, work, singles, singles[:-1].astype(np.int32), shares)
        _multiply(shares, tree.variable_of, work.column, indptr, items, result)
    else:
        _fill(tree, work, indptr, items, result)
    return np.minimum(result, 1)


@kernel
def _fill(
    tree: Tree, work: MessageBuffers, indptr: NDArray, items: NDArray, result: NDArray
) -> None:
    for itemset in range(len(result)):
        possible = True
        for place in range(indptr[itemset], indptr[itemset + 1]):
            variable = tree.variable_of[items[place]]
            possible &= work.column[variable] < 0 or work.column[variable] == items[place]
            work.column[variable] = items[place]
            _activate(tree, work, tree.home[variable])
        result[itemset] = _collect(tree, work) * possible
        for place in range(indptr[itemset], indptr[itemset + 1]):
            work.column[tree.variable_of[items[place]]] = -1


@kernel
def _multiply(
    shares: NDArray,
    variable_of: NDArray,
    asked: NDArray,
    indptr: NDArray,
    items: NDArray,
    result: NDArray,
) -> None:
    """`_fill` where all the variables are independent, as under the default null."""
    for itemset in range(len(result)):
        result[itemset] = 1
        for item in items[indptr[itemset] : indptr[itemset + 1]]:
            earlier = asked[variable_of[item]]
            result[itemset] *= shares[item] if earlier < 0 else earlier == item
            asked[variable_of[item]] = item
        for item in items[indptr[itemset] : indptr[itemset + 1]]:
            asked[variable_of[item]] = -1


@inline
def _activate(tree: Tree, work: MessageBuffers, factor: int) -> None:
    work.n_active[tree.root[factor]] += 1 - work.active[factor]
    work.active[factor] = 1


@inline
def _collect(tree: Tree, work: MessageBuffers) -> float:
    """Pass messages up until one factor of each tree is left, and leave `work` clean.

    Factors that are never active sum to 1, and those above the last are in its marginal.
    """
    probability = 1.0
    for factor in range(len(tree.parent) - 1, -1, -1):
        if not work.active[factor]:
            continue
        work.active[factor] = 0
        work.n_active[tree.root[factor]] -= 1
        last = work.n_active[tree.root[factor]] == 0
        total = _send(tree, work, factor, tree.joint if last else tree.shares)
        work.first_child[factor] = -1
        if last:
            probability *= total
        else:
            parent = tree.parent[factor]
            _activate(tree, work, parent)
            work.next_child[factor], work.first_child[parent] = work.first_child[parent], factor
    return probability


@inline
def _send(tree: Tree, work: MessageBuffers, factor: int, weights: NDArray) -> float:
    """Sum the rows that agree with the itemset, by stratum and in all."""
    first_row = tree.rows_at[factor]
    n_rows = tree.rows_at[factor + 1] - first_row
    n_words, n_asked, total = (n_rows + 63) >> 6, 0, 0.0
    for entry in range(tree.variables_at[factor], tree.variables_at[factor + 1]):
        column = work.column[tree.variables[entry]]
        work.asked[n_asked] = tree.masks_at[entry] + column * n_words
        n_asked += column >= 0
    for stratum in range(tree.strata_at[factor], tree.strata_at[factor + 1]):
        work.messages[np.uint64(stratum)] = 0.0
    for word in range(n_words):
        bits = ~np.uint64(0) >> np.uint64(max(0, 64 * (word + 1) - n_rows))
        for place in range(n_asked):
            bits &= tree.masks[np.uint64(work.asked[place] + word)]
        while bits:
            row = 64 * word + popcount(~bits & (bits - np.uint64(1)))
            bits &= bits - np.uint64(1)
            value, child = weights[np.uint64(first_row + row)], work.first_child[factor]
            while child >= 0:
                value *= work.messages[np.uint64(tree.links[np.uint64(tree.links_at[child] + row)])]
                child = work.next_child[child]
            work.messages[np.uint64(tree.strata[np.uint64(first_row + row)])] += value
            total += value
    return total
