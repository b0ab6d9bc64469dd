"""Closed itemsets by size, as in Figure 3 of De Bie's paper."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nullsig.registry.statistics import ITEMSETS, TOTAL
from nullsig.report.figures.canvas import INK, THOUSANDS, Samples, null_colours, panels
from nullsig.report.summary import Summary
from nullsig.report.words import null_label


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
    axes.xaxis.set_major_locator(MaxNLocator(20, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(THOUSANDS)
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
    axes.bar(positions, high - low, 2 * half, low, color=face, edgecolor=colour, label=label)
    axes.hlines(median, positions - half, positions + half, colour, linewidth=1.8)
