"""Figure 4 of De Bie's paper, with its markers."""

from collections.abc import Iterator, Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator

from nullsig.experiments.network_scaling import ScalingFit
from nullsig.report.canvas import COLOURS, THOUSANDS, panels

MARKERS = {
    ("binary", True): "x",
    ("binary", False): "o",
    ("integer", True): "v",
    ("integer", False): "s",
}
DOMAIN_COLOURS = {"binary": COLOURS["swap"], "integer": COLOURS["maxent"]}
PANELS = {"seconds": "Seconds", "iterations": "Newton iterations", "multipliers": "Multipliers"}


def scaling_figures(fits: Sequence[ScalingFit]) -> Iterator[tuple[str, Figure]]:
    figure, all_axes = panels(len(PANELS), 3.2, left=0.07)
    for axes, (field, title) in zip(all_axes, PANELS.items(), strict=True):
        for (domain, loops), marker in MARKERS.items():
            own = [fit for fit in fits if (fit.domain, fit.self_loops) == (domain, loops)]
            axes.semilogx(
                [fit.nodes for fit in own],
                [getattr(fit, field) for fit in own],
                marker=marker,
                fillstyle="none",
                color=DOMAIN_COLOURS[domain],
                linewidth=0.8,
                label=f"{domain}, {'self-loops' if loops else 'no loops'}",
            )
        axes.set(title=title, xlabel="Nodes")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.xaxis.set_minor_formatter("")
    seconds, iterations, multipliers = all_axes
    seconds.set_yscale("log")
    seconds.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    seconds.yaxis.set_major_formatter(THOUSANDS)
    seconds.yaxis.set_minor_formatter("")
    iterations.set_ylim(bottom=0)
    iterations.yaxis.set_major_locator(MaxNLocator(integer=True))
    multipliers.legend(loc="upper left", fontsize=8)
    yield "scaling", figure
