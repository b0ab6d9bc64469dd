"""The part of a table's patterns that the page shows, as plain data of a bounded size."""

from typing import TYPE_CHECKING, Any

import numpy as np

from nullsig.report.words import shortened

if TYPE_CHECKING:
    import pandas as pd

    from nullsig.patterns.findings import ItemsetFindings

ITEMSETS_SHOWN = 300
PAIRS_SHOWN = 8
MAPPED_ITEMS = 30
ITEMS_NAMED = 25


def shown_pairs(pairs: "pd.DataFrame", n_items: int, alpha: float) -> dict[str, Any]:
    flagged = pairs[pairs.p_adjusted <= alpha]
    attracts = flagged["count"] > flagged.expected
    directions = {"attracting": flagged[attracts], "avoiding": flagged[~attracts]}
    n_paired = len({*pairs.item_a, *pairs.item_b})
    shown: dict[str, Any] = {
        "n_pairs": len(pairs),
        "n_paired": n_paired,
        "n_left_out": n_items - max(n_paired, 1),
        "map": _pair_map(pairs, list(directions.values()), alpha),
    }
    for name, some in directions.items():
        best = some.head(PAIRS_SHOWN).to_dict("records")
        lines = [_line([pair["item_a"], pair["item_b"]], pair) for pair in best]
        shown[name] = {"n": len(some), "best": lines}
    return shown


def shown_itemsets(found: "ItemsetFindings", alpha: float) -> dict[str, Any]:
    tested = np.flatnonzero(found.ranked.sizes > 1)
    return {
        "n_tested": len(tested),
        "n": found.ranked.n_significant(alpha),
        "best": _itemset_lines(found.ranked.table(tested[:ITEMSETS_SHOWN])),
        "tiles": _itemset_lines(found.tiles),
        "n_candidates": found.tiles.attrs["candidates"],
        "n_rules": len(found.rules),
        "n_rule_itemsets": found.rules.attrs["itemsets"],
    }


def _itemset_lines(table: "pd.DataFrame") -> list[dict[str, Any]]:
    return [_line(line.pop("itemset"), line) for line in table.to_dict("records")]


def _line(items: list[Any], numbers: dict[Any, Any]) -> dict[str, Any]:
    names = [shortened(item) for item in items[:ITEMS_NAMED]]
    kept = {key: value for key, value in numbers.items() if not key.startswith("item_")}
    return kept | {"names": names, "unnamed": len(items) - len(names)}


def _pair_map(pairs: "pd.DataFrame", flagged: list["pd.DataFrame"], alpha: float) -> dict[str, Any]:
    """The items of the clearest pairs, from both directions in turn, with like items adjacent."""
    turns = sorted(
        (rank, line) for some in flagged for rank, line in enumerate(some.index[: MAPPED_ITEMS**2])
    )
    lines = [*(line for _, line in turns), *pairs.index[: MAPPED_ITEMS**2]]
    items = list(dict.fromkeys(pairs.loc[lines, ["item_a", "item_b"]].to_numpy().ravel()))
    place = {item: at for at, item in enumerate(items[:MAPPED_ITEMS])}
    ratios, marks = np.zeros((2, len(place), len(place)))
    for pair in pairs[pairs.item_a.isin(place) & pairs.item_b.isin(place)].to_dict("records"):
        a, b = place[pair["item_a"]], place[pair["item_b"]]
        ratios[a, b] = ratios[b, a] = np.log2((pair["count"] + 1) / (pair["expected"] + 1))
        marks[a, b] = marks[b, a] = pair["p_adjusted"] <= alpha
    order = np.argsort(np.linalg.eigh(ratios)[1][:, -1]) if place else np.array([], int)
    return {
        "names": [shortened(items[at]) for at in order],
        "log2_ratios": ratios[np.ix_(order, order)].tolist(),
        "significant": marks[np.ix_(order, order)].tolist(),
    }
