"""The jobs that present the results."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from nullsig import __version__
from nullsig.inference.pvalues import Row
from nullsig.pipeline.files import read_json, write_json
from nullsig.report.calibration import calibration_verdict
from nullsig.report.summary import Summary
from nullsig.report.tables import write_tsv
from nullsig.report.verdict import verdict_text


def draw_figures(*, summary: str, pooled: str, folder: str) -> None:
    from nullsig.report.figures.canvas import save_figures
    from nullsig.report.figures.dataset import dataset_figures

    found = Summary.from_json(read_json(summary))
    keys = [(row.null, row.statistic, row.part) for row in found.rows]
    save_figures(
        dataset_figures(found, dict(zip(keys, np.load(pooled), strict=True))), Path(folder)
    )


def write_report(
    settings: dict[str, Any],
    *,
    summaries: Sequence[str],
    figures: Sequence[str],
    report: str,
    pvalues: str,
    provenance: str,
    verdicts: str,
    scaling: str = "",
    scaling_figures: str = "",
    calibration: str = "",
) -> None:
    from nullsig.report.page import render_page

    found = [Summary.from_json(read_json(summary)) for summary in summaries]
    config, versions = settings["keys"], {"python": platform.python_version()}
    versions |= {"nullsig": __version__, "snakemake": version("snakemake")} | settings["versions"]
    write_tsv(pvalues, Row._fields, (row for summary in found for row in summary.rows))
    record = {
        "seed": config["seed"],
        "config": config,
        "used": {summary.name: summary.settings for summary in found},
        "input_sha256": {summary.name: summary.dataset["sha256"] for summary in found},
        "versions": versions,
        "library_hash": settings["library"],
    }
    write_json(provenance, record, indent=2)
    folders = {summary.name: Path(folder) for summary, folder in zip(found, figures, strict=True)}
    if scaling:
        folders["network_scaling"] = Path(scaling_figures)
    fits, rates = (read_json(file) if file else None for file in (scaling, calibration))
    page = render_page(found, fits, rates, folders, versions)
    Path(report).write_text(page, encoding="utf-8")
    calibrated = f"calibration: {calibration_verdict(rates)}\n" if rates else ""
    Path(verdicts).write_text("".join(map(verdict_text, found)) + calibrated, encoding="utf-8")
