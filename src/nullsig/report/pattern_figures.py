"""The figures of single patterns: pairs and sets of items, heavy cells, and backbones."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from nullsig._text import shortened
from nullsig.report.canvas import COLOURS, INK

LABEL_LENGTH, NODES_NAMED, NODE_LABEL_LENGTH = 26, 45, 18
TITLE_INCHES, FULL_COLOUR = 0.4, "#d55e00"


def pair_map(mapped: dict[str, Any]) -> Figure:
    names = mapped["names"]
    ratios = np.ma.masked_array(mapped["log2_ratios"], np.eye(len(names), dtype=bool))
    return _ratio_map(names, names, ratios, mapped["significant"])


def cell_map(mapped: dict[str, Any]) -> Figure:
    ratios = np.ma.masked_invalid(np.array(mapped["log2_ratios"], float))
    return _ratio_map(mapped["rows"], mapped["columns"], ratios, mapped["significant"])


def _ratio_map(rows: Sequence[str], columns: Sequence[str], ratios: NDArray, marks: Any) -> Figure:
    rows, columns = ([shortened(name, LABEL_LENGTH) for name in own] for own in (rows, columns))
    step = min(max(0.3, 2.5 / max(ratios.shape)), 5.6 / max(ratios.shape), 0.6)
    left, below = (0.25 + 0.068 * max(map(len, own)) for own in (rows, columns))
    down, across = step * len(rows), step * len(columns)
    width, height = 9, max(down, 1.8) + below + 0.1
    figure, left = Figure(figsize=(width, height)), (width - across + left - 1.1) / 2
    axes = figure.add_axes((left / width, below / height, across / width, down / height))
    limit = float(np.clip(np.ceil(np.abs(ratios).max()), 1, 3))
    cells = axes.imshow(ratios, cmap="RdBu_r", vmin=-limit, vmax=limit, interpolation="none")
    axes.plot(*np.nonzero(marks)[::-1], "o", color=INK, mec="white", markersize=4, mew=0.5)
    # Plain text is several times as fast as ticks.
    axes.set_axis_off()
    gap = 0.5 + 0.05 / step
    for place, name in enumerate(rows):
        axes.text(-gap, place, name, ha="right", va="center", fontsize=8)
    for place, name in enumerate(columns):
        axes.text(place, len(rows) - 1 + gap, name, ha="center", va="top", fontsize=8, rotation=90)
    bar_axes = figure.add_axes(
        ((left + across + 0.25) / width, below / height, 0.015, max(down, 1.8) / height)
    )
    bar = figure.colorbar(cells, bar_axes, extend="both", label="Observed over expected")
    steps = range(-int(limit), int(limit) + 1)
    bar.set_ticks(steps, labels=[f"{2**step}" if step >= 0 else f"1/{2**-step}" for step in steps])
    return figure


def oncoprints(patterns: Sequence[dict[str, Any]]) -> Figure:
    """For each pattern, its items against the rows that have any of them."""
    figure = Figure(figsize=(9, height := sum(_inches(each) + TITLE_INCHES for each in patterns)))
    longest = max(len(shortened(name, 36)) for each in patterns for name in each["names"])
    top, left = height, 0.03 + 0.0078 * longest
    for pattern in patterns:
        names, (*counts, n_without) = pattern["names"], pattern["rows"]
        top -= _inches(pattern) + TITLE_INCHES
        axes = figure.add_axes(
            (left, (top + 0.08) / height, 0.99 - left, _inches(pattern) / height)
        )
        codes, starts = np.arange(len(counts), 0, -1), np.cumsum([0, *counts])
        colours = np.where(codes == codes[0], FULL_COLOUR, COLOURS["swap"])
        for place, name in enumerate(names):
            held = np.flatnonzero(np.multiply(counts, codes >> (len(names) - 1 - place) & 1))
            bars = [(0, starts[-1]), *((starts[at], counts[at]) for at in held)]
            faces = ["#eef0f4", *colours[held]]
            axes.broken_barh(bars, (place + 0.08, 0.84), facecolors=faces, antialiased=False)
            axes.text(
                -0.01 * starts[-1],
                place + 0.5,
                shortened(name, 36),
                ha="right",
                va="center",
                size=8,
            )
        title = f"{starts[-1]:,} rows have any of these {len(names)} items, "
        title += f"{counts[0]:,} all, and {n_without:,} none."
        axes.text(0, -0.25, title, size=8.5)
        axes.set(xlim=(0, starts[-1]), ylim=(len(names), 0))
        axes.set_axis_off()
    return figure


def _inches(pattern: dict[str, Any]) -> float:
    return 0.2 * len(pattern["names"])


def backbone(drawn: dict[str, Any]) -> Figure:
    links, names, colour = np.array(drawn["links"]), drawn["names"], COLOURS["swap_fill"]
    places = node_places(len(names), drawn["links"])
    figure = Figure(figsize=(9, min(1 + 0.85 * math.sqrt(len(names)), 7.5)))
    axes = figure.add_axes((0.08, 0.06, 0.84, 0.86))
    widths = 0.6 + 3.4 * np.sqrt(np.divide(drawn["weights"], max(drawn["weights"])))
    axes.add_collection(LineCollection(list(places[links]), lw=widths, color=colour, alpha=0.45))
    if drawn["directed"]:
        starts, steps = places[links[:, 0]], places[links[:, 1]] - places[links[:, 0]]
        style: dict[str, Any] = {"angles": "xy", "units": "inches", "width": 0.02, "color": colour}
        heads = steps / np.linalg.norm(steps, axis=1, keepdims=True)
        axes.quiver(*(starts + 0.7 * steps).T, *heads.T, scale=10, pivot="mid", **style)
    axes.plot(*places.T, "o", color=INK, markersize=4)
    for node in np.argsort(-np.bincount(links.ravel()), kind="stable")[:NODES_NAMED]:
        label = shortened(names[node], NODE_LABEL_LENGTH)
        axes.annotate(label, places[node], (0, 5), textcoords="offset points", ha="center", size=8)
    axes.set_axis_off()
    return figure


def node_places(n_nodes: int, links: Sequence[Sequence[int]]) -> NDArray:
    """Nodes that no path joins stay in the picture, at the edge of the rest."""
    import networkx

    graph = networkx.empty_graph(n_nodes)
    graph.add_edges_from(links)
    steps = networkx.floyd_warshall_numpy(graph)
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() / 2 + 1
    lengths = {a: dict(enumerate(row)) for a, row in enumerate(steps)}
    return np.array(list(networkx.kamada_kawai_layout(graph, lengths).values()))
