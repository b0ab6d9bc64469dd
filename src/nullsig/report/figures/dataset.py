"""Which figures a dataset gets."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from nullsig.registry.nulls import is_formula
from nullsig.registry.statistics import ITEMSETS
from nullsig.report.figures.canvas import Samples
from nullsig.report.figures.diagnostics import convergence, mixing
from nullsig.report.figures.histograms import null_histograms, rows_to_draw
from nullsig.report.figures.itemsets import itemsets_by_size
from nullsig.report.figures.networks import degree_check, triad_profile
from nullsig.report.figures.pairs import pair_map
from nullsig.report.summary import Summary


def dataset_figures(summary: Summary, samples: Samples) -> Iterator[tuple[str, Figure]]:
    if summary.patterns and summary.patterns["n_pairs"]:
        yield "pairs", pair_map(summary.patterns["map"])
    if ITEMSETS in summary.statistics:
        yield ITEMSETS, itemsets_by_size(summary, samples)
    if "triads" in summary.statistics:
        yield "triads", triad_profile(summary.leading_rows("triads"))
    if rows := rows_to_draw(summary):
        yield "histograms", null_histograms(rows, summary.nulls, samples)
    if summary.kind.network:
        yield "degrees", degree_check(summary)
    if summary.models:
        from nullsig.report.figures.graph import independence_graph

        yield "graph", independence_graph(summary.models["shown"])
    if not all(map(is_formula, summary.nulls)):
        yield "fit", convergence(summary)
    for comparison in summary.comparisons:
        if comparison.mixing:
            yield f"mixing_{comparison.view}".rstrip("_"), mixing(comparison)
