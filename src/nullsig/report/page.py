"""The report: one page that makes no request."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from nullsig.experiments.rates import STRENGTHS
from nullsig.readers.questions import counted
from nullsig.registry.nulls import is_formula
from nullsig.registry.statistics import entry_of
from nullsig.report.calibration import calibration_verdict
from nullsig.report.description import description_lines, shape_text
from nullsig.report.numbers import mean_and_sd, number, p_interval, p_text, rough, z_text
from nullsig.report.summary import Summary, clearest_first
from nullsig.report.verdict import verdict_of
from nullsig.report.words import granted, listed, matrix_word, row_title, totals_word

FILTERS = (
    *(counted, mean_and_sd, number, p_interval, p_text, rough, z_text),
    *(description_lines, granted, listed, matrix_word, row_title, shape_text, totals_word),
    *(calibration_verdict, clearest_first, entry_of, verdict_of),
)


def render_page(
    summaries: Sequence[Summary],
    scaling: Mapping[str, Any] | None,
    calibration: Sequence[Mapping[str, Any]] | None,
    figure_folders: Mapping[str, Path],
    versions: Mapping[str, str],
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("nullsig.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {each.__name__: each for each in (*FILTERS, with_code)}
    environment.tests["formula"] = is_formula
    figures = {
        name: {file.stem: _data_address(file) for file in folder.glob("*.svg")}
        for name, folder in figure_folders.items()
    }
    page = environment.get_template("report.html.jinja")
    script = files("nullsig.report").joinpath("templates/report.js").read_text("utf-8")
    # The page may run this one script and no other, whatever a label holds.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return page.render(
        summaries=summaries,
        scaling=scaling,
        calibration=calibration,
        strengths=STRENGTHS,
        figures=figures,
        versions=versions,
        script=Markup(script),
        digest=digest,
    )


def with_code(sentence: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(sentence)))


def _data_address(svg: Path) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.read_bytes()).decode()
