"""Each null's distribution of a number, with the data's value marked."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from nullsig.inference.pvalues import Row
from nullsig.registry.statistics import ITEMSETS
from nullsig.report.figures.canvas import INK, Samples, null_colours, panels
from nullsig.report.summary import Summary, clearest_first
from nullsig.report.words import null_label, row_title

PARTS_DRAWN = 3
MOST_BINS = 30


def rows_to_draw(summary: Summary) -> list[Row]:
    """Every plain number, and the most extreme parts of the other statistics."""
    chosen = []
    for statistic in summary.statistics:
        if statistic != ITEMSETS:
            chosen += clearest_first(summary.leading_rows(statistic))[:PARTS_DRAWN]
    return chosen


def null_histograms(rows: list[Row], nulls: list[str], samples: Samples) -> Figure:
    figure, all_axes = panels(len(rows), 2.5, left=0.04)
    legend: dict[str, Any] = {}
    for axes, row in zip(all_axes, rows, strict=True):
        legend["the data"] = axes.axvline(row.observed, color=INK, linewidth=1.8, zorder=3)
        for null, colour in null_colours(nulls).items():
            if (null, row.statistic, row.part) in samples:
                values = samples[null, row.statistic, row.part]
                legend[null_label(nulls, null)] = _histogram(axes, values, colour)
        axes.set_title(row_title(row)[:44])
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
