"""The figures of one dataset."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from numpy.typing import NDArray

from nullsig._text import shortened
from nullsig.analysis.pvalues import HIGHER, LOWER, Row
from nullsig.analysis.summary import Comparison, Summary, clearest_first
from nullsig.registry import ITEMSETS, TOTAL, is_formula
from nullsig.report.association_figures import forest_plot, mosaic_plots, ratios_to_draw
from nullsig.report.canvas import COLOURS, GREY, INK, THOUSANDS, Samples, null_colours, panels
from nullsig.report.pattern_figures import backbone, cell_map, node_places, oncoprints, pair_map
from nullsig.report.triads import UNCONNECTED, triad_name
from nullsig.report.wording import null_label, row_title


def dataset_figures(summary: Summary, samples: Samples) -> Iterator[tuple[str, Figure]]:
    if summary.pairs and summary.pairs["n_pairs"]:
        yield "pairs", pair_map(summary.pairs["map"])
    if summary.itemsets and summary.itemsets["drawn"]:
        yield "tiles", oncoprints(summary.itemsets["drawn"])
    if summary.pairs and summary.pairs.get("sets", {}).get("drawn"):
        yield "sets", oncoprints(summary.pairs["sets"]["drawn"])
    if summary.cells and "map" in summary.cells:
        yield "cells", cell_map(summary.cells["map"])
    if summary.cells and "drawn" in summary.cells:
        yield "backbone", backbone(summary.cells["drawn"])
    if ITEMSETS in summary.statistics:
        yield ITEMSETS, itemsets_by_size(summary, samples)
    if "triads" in summary.statistics:
        yield "triads", triad_profile(summary.leading_rows("triads"), summary.kind.undirected)
    if rows := rows_to_draw(summary):
        yield "histograms", null_histograms(rows, summary.nulls, samples)
    if summary.kind.network:
        yield "degrees", degree_check(summary)
    if (found := summary.associations) and (ratios := ratios_to_draw(found)):
        yield "forest", forest_plot(ratios)
    if found and found["mosaics"]:
        yield "mosaic", mosaic_plots(found["mosaics"])
    if summary.models:
        yield "graph", independence_graph(summary.models["shown"])
    if not all(map(is_formula, summary.nulls)):
        yield "fit", convergence(summary)
    for comparison in summary.comparisons:
        if comparison.mixing:
            yield summary.mixing_figure(comparison), mixing(comparison)


def itemsets_by_size(summary: Summary, samples: Samples) -> Figure:
    figure, (axes,) = panels(1, 4.2)
    sized = [row for row in summary.rows if row.statistic == ITEMSETS and row.part != TOTAL]
    observed = {int(row.part): row.observed for row in sized}
    nulls, highest = (
        list(dict.fromkeys(row.null for row in sized)),
        max(observed.values(), default=0),
    )
    for place, null in enumerate(nulls):
        colour = null_colours(summary.nulls)[null]
        parts, width = [row.part for row in sized if row.null == null], 0.72 / len(nulls)
        values = np.array([samples[null, ITEMSETS, part] for part in parts])
        shift = (place - (len(nulls) - 1) / 2) * width
        _boxes(
            axes,
            np.array(parts, int) + shift,
            values,
            width,
            colour,
            null_label(summary.nulls, null),
        )
        highest = max(highest, values.max())
    sizes = range(1, max(observed, default=1) + 1)
    counts = [observed.get(size, 0) for size in sizes]
    axes.plot(sizes, counts, "o-", color=INK, markersize=4, linewidth=1.2, label="the data")
    # Logarithmic from 1 up, with a place for 0.
    axes.set_yscale("symlog", linthresh=1, linscale=0.45)
    axes.set(ylim=(-0.2, max(highest, 4) * 2.5), xlim=(0.4, sizes[-1] + 0.6))
    axes.set_xlabel(
        f"Items in the itemset, at a minimum count of {summary.settings['min_count']:,}"
    )
    axes.set_ylabel("Closed itemsets (log scale)")
    axes.xaxis.set_major_locator(MaxNLocator(14, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(THOUSANDS)
    axes.yaxis.set_minor_locator(NullLocator())
    axes.grid(axis="y", alpha=0.25)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, borderaxespad=0)
    return figure


def _boxes(
    axes: Axes, positions: np.ndarray, values: np.ndarray, width: float, colour: str, label: str
) -> None:
    """Boxes span the middle half of the samples, and whiskers all of them."""
    least, low, median, high, most = np.percentile(values, [0, 25, 50, 75, 100], axis=1)
    half = 0.45 * width
    axes.vlines(positions, least, most, colour, linewidth=1)
    face = to_rgba(colour, 0.35)
    x = np.add.outer(positions, [-half, half, half, -half])
    corners = np.stack([x, np.transpose([low, low, high, high])], axis=2)
    axes.add_collection(
        PolyCollection(list(corners), facecolor=face, edgecolor=colour, label=label)
    )
    axes.hlines(median, positions - half, positions + half, colour, linewidth=1.8)


PARTS_DRAWN = 3
MOST_BINS = 30


def rows_to_draw(summary: Summary) -> list[Row]:
    """Every plain number, and the most extreme parts of the other statistics."""
    chosen = []
    for statistic in summary.statistics:
        if statistic != ITEMSETS:
            chosen += clearest_first(summary.leading_rows(statistic))[:PARTS_DRAWN]
    return [row for row in chosen if not row.is_constant]


def null_histograms(rows: list[Row], nulls: list[str], samples: Samples) -> Figure:
    figure, all_axes = panels(len(rows), 2.5, left=0.04)
    legend: dict[str, Any] = {}
    for axes, row in zip(all_axes, rows, strict=True):
        legend["the data"] = axes.axvline(row.observed, color=INK, linewidth=1.8, zorder=3)
        for null, colour in null_colours(nulls).items():
            if (null, row.statistic, row.part) in samples:
                values = samples[null, row.statistic, row.part]
                legend[null_label(nulls, null)] = _histogram(axes, values, colour)
        axes.set_title(shortened(row_title(row), 38))
        axes.set(yticks=[], ylim=(0, 1.05))
        axes.spines["left"].set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(8 if len(rows) == 1 else 4))
        axes.xaxis.set_major_formatter(lambda x, _: f"{x:.5g}" if abs(x) >= 1e8 else f"{x:,.8g}")
    figure.legend(legend.values(), legend, loc="lower center", ncols=len(legend), borderaxespad=0)
    return figure


def _histogram(axes: Axes, values: NDArray, colour: str) -> object:
    """Each null is scaled to its own peak, since their widths can differ a hundredfold."""
    low, high = values.min(), values.max()
    if (values == np.round(values)).all() and high - low < 1e6 and abs(high) < 1e14:
        step = np.ceil((high - low + 1) / MOST_BINS)
        edges = low - 0.5 + step * np.arange(np.ceil((high - low + 1) / step) + 1)
    else:
        edges = np.linspace(low, high, MOST_BINS + 1)
    heights = np.histogram(values, edges)[0]
    style = {"facecolor": f"{colour}55", "edgecolor": colour, "linewidth": 1}
    axes.use_sticky_edges = False
    return axes.stairs(heights / heights.max(), edges, fill=True, **style)  # type: ignore[arg-type]


def triad_profile(rows: list[Row], undirected: bool) -> Figure:
    rows = [row for row in rows if row.part not in UNCONNECTED and not row.is_constant]
    figure = Figure(figsize=(9, height := 0.9 + 0.26 * max(len(rows), 1)))
    axes = figure.add_axes((0.33, 0.55 / height, 0.64, 1 - 0.65 / height))
    scores = np.array([row.z for row in rows])
    limit = 1.15 * max(np.abs(scores[np.isfinite(scores)]).max(initial=0), 3)
    colours = [COLOURS["swap"] if row.verdict in (HIGHER, LOWER) else GREY for row in rows]
    axes.barh(
        [triad_name(row.part, undirected) for row in rows],
        scores.clip(-limit, limit),
        color=colours,
    )
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.invert_yaxis()
    axes.set_xlabel("Effect size z")
    return figure


def degree_check(summary: Summary) -> Figure:
    sides = summary.fit["degrees"]
    figure, all_axes = panels(len(sides), 3.2)
    for axes, (title, points) in zip(all_axes, sides.items(), strict=True):
        observed, expected, sd = np.reshape(points, (-1, 3)).T
        if len(observed):
            axes.plot(observed, observed, color=GREY, linewidth=1)
            lowest = np.maximum(expected - sd, observed / 10)
            axes.vlines(observed, lowest, expected + sd, COLOURS["maxent"], alpha=0.45, linewidth=1)
            axes.loglog(observed, expected, "o", color=COLOURS["maxent"], markersize=3.5)
        axes.set(xlabel="Observed", ylabel="Expected under MaxEnt", title=title)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(THOUSANDS if observed.max(initial=0) < 1e6 else "{x:.0e}")
            axis.set_minor_formatter("")
    return figure


SOLVER_COLOURS = {"newton": COLOURS["maxent"], "gradient": GREY}


def convergence(summary: Summary) -> Figure:
    figure, (gradient_axes, dual_axes) = panels(2, 2.8)
    for solver, run in summary.fit["solvers"].items():
        objective, squared_gradient, _ = np.array(run["trace"]).T
        style = {"color": SOLVER_COLOURS[solver], "marker": "o", "markersize": 3.5, "label": solver}
        # An exact 0 has no place on a log scale.
        gradient_axes.semilogy(np.where(squared_gradient > 0, squared_gradient, 1e-30), **style)
        dual_axes.plot(objective, **style)
    gradient_axes.yaxis.set_major_formatter("{x:.0e}")
    gradient_axes.yaxis.set_major_locator(LogLocator(numticks=5))
    gradient_axes.yaxis.set_minor_locator(NullLocator())
    gradient_axes.set_title("Squared norm of the gradient")
    dual_axes.yaxis.set_major_formatter("{x:,.8g}")
    dual_axes.yaxis.set_major_locator(MaxNLocator(4))
    dual_axes.set_title("Lagrange dual")
    dual_axes.legend(loc="upper right")
    for axes in (gradient_axes, dual_axes):
        axes.set_xlabel("Iteration")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    return figure


def mixing(chain: Comparison) -> Figure:
    assert chain.mixing
    assert chain.rounds
    figure, (moved_axes, value_axes) = panels(2, 2.8)
    row, points, colour = (
        chain.row(chain.mixing.key),
        chain.checkpoints,
        null_colours([chain.null])[chain.null],
    )
    rounds = [point.rounds for point in points]
    style: dict[str, Any] = {"color": colour, "ms": 4, "alpha": 0.7}
    moved_axes.plot(rounds, [100 * point.moved for point in points], "o", **style)
    moved_axes.set_title("Share of the data that has moved (%)")
    spread = 2 * row.null_sd
    value_axes.axhspan(row.null_mean - spread, row.null_mean + spread, color=colour, alpha=0.15)
    value_axes.plot(
        rounds, [p.values[row.statistic].get(row.part, 0) for p in points], "o", **style
    )
    value_axes.yaxis.set_major_formatter("{x:,.7g}")
    value_axes.set_title(row_title(row)[:44])
    for axes in (moved_axes, value_axes):
        axes.axvline(chain.rounds, color=INK, linestyle="--", linewidth=1)
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        axes.set(xlabel="Rounds from the data", xlim=(-0.3, 1.3 * max(rounds)))
        axes.xaxis.set_major_formatter(THOUSANDS)
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_locator(MaxNLocator(4))
    return figure


NODE_LABEL_LENGTH = 20


def independence_graph(shown: dict[str, Any]) -> Figure:
    names = shown["variables"]
    edges = [[names.index(name) for name in edge] for edge in shown["edges"]]
    places = node_places(len(names), edges)
    figure = Figure(figsize=(9, min(1.45 * math.sqrt(len(names)), 8)))
    axes = figure.add_axes((0.1, 0.05, 0.8, 0.9))
    for edge in edges:
        axes.plot(*places[edge].T, color=GREY, linewidth=1.4)
    box = {"boxstyle": "round,pad=0.35", "facecolor": "#edf6fc", "edgecolor": COLOURS["swap"]}
    for name, (x, y) in zip(names, places, strict=True):
        axes.text(x, y, shortened(name, NODE_LABEL_LENGTH), ha="center", va="center", bbox=box)
    axes.plot(*places.T, linestyle="none")  # text sets no limits
    axes.set_aspect(0.6, adjustable="datalim")
    axes.set_axis_off()
    return figure
