"""The forest plot and the mosaic plots of categorical records."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import LogLocator, NullLocator

from nullsig._text import shortened
from nullsig.report.association_words import Line, given_text
from nullsig.report.canvas import COLOURS, GREY, INK

RATIOS_DRAWN = 15
SHADES = {
    "over 4": "#2166ac",
    "2 to 4": "#92c5de",
    "−2 to 2": "#e9ebee",
    "−4 to −2": "#f4a582",
    "under −4": "#b2182b",
}


def ratios_to_draw(found: dict[str, Any]) -> list[Line]:
    lines = [*found["tests"], *found["pairs"]]
    return [line for line in lines if 0 < line["odds_ratio"] < math.inf][:RATIOS_DRAWN]


def forest_plot(lines: list[Line]) -> Figure:
    height = 1.15 + 0.42 * len(lines)
    figure = Figure(figsize=(9, height))
    axes = figure.add_axes((0.42, 0.55 / height, 0.55, 1 - 0.95 / height))
    crude, ratio, low, high = (
        np.array([line[key] for line in lines])
        for key in ("crude_odds_ratio", "odds_ratio", "low", "high")
    )
    places = np.arange(len(lines))
    axes.axvline(1, color=GREY, linewidth=1)
    axes.hlines(places, low, high, COLOURS["swap"], linewidth=2)
    axes.plot(ratio, places, "s", color=COLOURS["swap"], label="adjusted, with its 95% interval")
    axes.plot(crude, places, "o", color=INK, markerfacecolor="none", label="crude")
    labels = [
        " with ".join(shortened(f"{line[side]} = {line[f'{side}_level']}", 25) for side in "ab")
        + (
            shortened(f" given {given_text(line['given'])}", 56).replace(" ", "\n", 1)
            if line["given"]
            else ""
        )
        for line in lines
    ]
    axes.set_yticks(places, labels)
    axes.set(xscale="log", ylim=(len(lines) - 0.5, -0.5), xlabel="Odds ratio (log scale)")
    is_wide = high.max() / low.min() > 100
    axes.xaxis.set_major_locator(
        LogLocator(subs=(1,) if is_wide else (1, 1.5, 2, 3, 5, 7), numticks=12)
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_locator(NullLocator())
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    return figure


def mosaic_plots(mosaics: list[dict[str, Any]]) -> Figure:
    height = 3.3 * len(mosaics) + 0.4
    figure = Figure(figsize=(9, height))
    for at, mosaic in enumerate(mosaics):
        bottom = (height - 3.3 * (at + 1) + 0.8) / height
        _mosaic(figure.add_axes((0.2, bottom, 0.77, 2.15 / height)), mosaic)
    shades = [Patch(facecolor=colour, label=label) for label, colour in SHADES.items()]
    figure.legend(handles=shades, loc="lower center", ncols=len(shades), title="Pearson residual")
    return figure


def _mosaic(axes: Axes, mosaic: dict[str, Any]) -> None:
    """A strip for each column, as wide as its count, and cut by the shares of the rows."""
    counts, colours, gap = np.array(mosaic["counts"]), list(SHADES.values()), 0.008
    widths, heights = (
        counts.sum(axis=0) / max(counts.sum(), 1),
        counts / np.maximum(counts.sum(axis=0), 1),
    )
    lefts = widths.cumsum() - widths + gap * np.arange(len(widths))
    tops = heights.cumsum(axis=0) - heights + 2 * gap * np.arange(len(heights))[:, None]
    shades = np.digitize(mosaic["residuals"], [4, 2, -2, -4])
    for row, column in np.argwhere(counts):
        box = (lefts[column], tops[row, column]), widths[column], heights[row, column]
        axes.add_patch(
            Rectangle(*box, facecolor=colours[shades[row, column]], edgecolor=GREY, linewidth=0.5)
        )
    # Rows are labelled where they lie on average, since the first strip may lack some.
    middles, is_tall, is_wide = (
        (tops + heights / 2) @ widths,
        heights @ widths > 0.04,
        widths > 0.015,
    )
    is_crowded = any(
        len(name) > 80 * width for name, width in zip(mosaic["columns"], widths, strict=True)
    )
    slant: dict[str, Any] = {"rotation": 20, "ha": "right"} if is_crowded else {}
    axes.set_xticks((lefts + widths / 2)[is_wide], np.array(mosaic["columns"])[is_wide], **slant)
    axes.set_yticks(middles[is_tall], np.array(mosaic["rows"])[is_tall])
    axes.set(xlim=(0, 1 + gap * len(widths)), ylim=(1 + 2 * gap * len(heights), 0), frame_on=False)
    axes.tick_params(length=0)
    given = f", shaded given {given_text(mosaic['given'])}" if mosaic["given"] else ""
    axes.set_title(shortened(" by ".join(mosaic["names"]) + given, 100))
