"""The look that all figures share, and their files."""

import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

Samples = Mapping[tuple[str, str, str], NDArray]
"""The null samples' values, by null, statistic and part."""

COLOURS = {"swap": "#0072b2", "maxent": "#e69f00", "shuffle": "#009e73", "swap_fill": "#5b4bb5"}
FORMULA_COLOURS = ["#cc79a7", "#56b4e9", "#d55e00", "#7f7f2a"]
INK, GREY = "#1c2330", "#a9b1bd"
THOUSANDS = "{x:,.10g}"
STYLE: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # a fixed place spares measuring every tick label
    "font.size": 9.5,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the browser has the glyphs for any label
    "svg.hashsalt": "nullsig",  # the same figure gives the same bytes
    "text.hinting": "no_hinting",  # hints are a fifth of the drawing, and invisible at this size
    "text.parse_math": False,
}
FORMATS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": dict.fromkeys(["Creator", "Date", "Format", "Type"])},
    "png": {"dpi": 150, "pil_kwargs": {"compress_level": 1}},
}


def null_colours(nulls: Iterable[str]) -> dict[str, str]:
    spare = cycle(FORMULA_COLOURS)
    return {null: COLOURS.get(null) or next(spare) for null in nulls}


def save_figures(
    figures: Iterable[tuple[str, Figure]], folder: Path, formats: Sequence[str] = tuple(FORMATS)
) -> None:
    """`figures` must be lazy, so that each is drawn in the shared style."""
    folder.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for name, figure in figures:
            for suffix in formats:
                figure.savefig(folder / f"{name}.{suffix}", **FORMATS[suffix])


def panels(count: int, row_height: float, left: float = 0.11) -> tuple[Figure, list[Axes]]:
    """Up to three in a row. The margins are fixed, since a layout engine draws everything twice."""
    n_columns = 2 if count == 4 else min(count, 3)
    n_rows = math.ceil(count / n_columns)
    height = n_rows * row_height
    figure = Figure(figsize=(9, height))
    grid = figure.add_gridspec(
        n_rows,
        n_columns,
        left=left,
        right=0.97,
        bottom=0.55 / height,
        top=1 - 0.32 / height,
        wspace=2.8 * left,
        hspace=0.45,
    )
    all_axes = [figure.add_subplot(grid[place]) for place in range(count)]
    for axes in all_axes:
        width, height = axes.get_position().size * figure.get_size_inches()
        axes.xaxis.set_label_coords(0.5, -0.3 / height)
        axes.yaxis.set_label_coords(-0.75 / width, 0.5)
    return figure, all_axes
