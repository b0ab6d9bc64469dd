"""The report, one page that makes no request, and the files that gather all datasets with it."""

import base64
import hashlib
import math
import platform
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from nullsig import __version__
from nullsig._files import write_json, write_text
from nullsig._package import dependency_versions, library_hash
from nullsig._text import counted, listed
from nullsig.analysis.pvalues import Row
from nullsig.analysis.summary import Summary, clearest_first
from nullsig.config.run import EXPERIMENTS, DatasetConfig
from nullsig.experiments.rates import STRENGTHS, calibration_verdict
from nullsig.io.write_tables import write_tsv
from nullsig.registry import NAMED_MODELS, NULLS, STATISTICS, statistic_entry
from nullsig.report import wording
from nullsig.report.groups import groups_to_show
from nullsig.report.references import references_in
from nullsig.report.results_folder import PAGE, PROVENANCE, PVALUES, ResultsFolder
from nullsig.report.triads import triad_name, triad_path
from nullsig.report.verdict import verdict_of, verdict_text

TEMPLATES = Path(__file__).with_name("templates")
FILTERS = (
    wording.rounded_apart,
    *(wording.mean_and_sd, wording.number, wording.p_interval, wording.p_text, wording.rough),
    *(wording.description_lines, wording.matrix_word, wording.row_title, wording.shape_text),
    *(wording.ratio_text, wording.z_text, counted, listed, calibration_verdict, clearest_first),
    *(statistic_entry, verdict_of, references_in, triad_name, triad_path),
)
FIGURE_BYTES, TABLE_LINES = 2_500_000, 5_000
"""For the whole page, shared among its datasets."""
DRAWN_LAST = ("histograms", "closed_itemsets", "graph", "degrees", "mixing", "fit")
CODE_WORDS = {*DatasetConfig.model_fields, *NULLS, *STATISTICS, *NAMED_MODELS}


def write_shared_files(
    results: ResultsFolder,
    names: Sequence[str],
    failures: Mapping[str, str],
    config: Mapping[str, Any],
    *,
    with_others: bool,
) -> str:
    """Gather these datasets and experiments at the top of the folder, and return their verdicts.

    The folder's other datasets are included too, or else only named.
    """
    others = [name for name in results.names() if name not in (*names, *failures)]
    wanted = [*names, *others] if with_others else names
    found = {name: results.record_to_show(name) for name in wanted}
    records = {name: record for name, record in found.items() if record}
    if damaged := [name for name in names if name not in records]:
        raise OSError(f"{results.path / damaged[0]} changed during the run. Run it again.")
    folders = {name: results.path / name for name in records}
    experiments = {
        name: records.pop(name)["summary"]
        for name in EXPERIMENTS
        if config.get(name) and name in names
    }
    summaries = [Summary.from_json(records[name]["summary"]).renamed(name) for name in records]
    write_tsv(results.path / PVALUES, Row._fields, (row for each in summaries for row in each.rows))
    datasets = {name: record["keys"] for name, record in records.items()}
    provenance = {
        "seed": config["seed"],
        "config": {**config, "datasets": {**datasets, **config.get("datasets", {})}},
        "used": {each.name: each.settings for each in summaries},
        "input_sha256": {each.name: each.dataset["sha256"] for each in summaries},
        "failed": failures,
        "versions": _versions(),
        "library_hash": library_hash(),
    }
    write_json(results.path / PROVENANCE, provenance, indent=2)
    groups = groups_to_show(results, records)
    left_out = [name for name in others if name not in records]
    write_text(
        results.path / PAGE,
        render_page(summaries, folders, experiments, failures, left_out, groups),
    )
    verdicts = [verdict_text(each) for each in summaries if each.name in names]
    if rates := experiments.get("calibration"):
        verdicts.append(f"calibration: {calibration_verdict(rates)}\n")
    if with_others and left_out:
        verdicts.append(
            f"Left out of the report, as damaged or of another release: {listed(left_out)}.\n"
        )
    return "".join(verdicts)


def render_page(
    summaries: Sequence[Summary],
    folders: Mapping[str, Path],
    experiments: Mapping[str, Any] | None = None,
    failures: Mapping[str, str] | None = None,
    left_out: Sequence[str] = (),
    groups: Sequence[Mapping[str, Any]] = (),
) -> str:
    """`folders` hold the figures of each dataset and experiment."""
    figures = {
        name: _figures(folder, FIGURE_BYTES // len(folders)) for name, folder in folders.items()
    }
    script = (TEMPLATES / "report.js").read_text("utf-8")
    # The page may run this one script and no other, whatever a label holds.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return _template("report").render(
        summaries=summaries,
        scaling=(experiments or {}).get("network_scaling"),
        calibration=(experiments or {}).get("calibration"),
        failures=failures or {},
        left_out=left_out,
        all_groups=groups,
        strengths=STRENGTHS,
        figures=figures,
        most_lines=max(TABLE_LINES // max(len(summaries), 1) ** 2, 15),
        effect_place=_effect_place,
        versions=_versions(),
        script=Markup(script),
        digest=digest,
    )


def render_verdict(summary: Summary) -> str:
    """The box at the top of the report, for a notebook."""
    return _template("verdict").render(summary=summary, is_named=True)


def load_templates() -> None:
    """Do ahead of time what the first page would wait for."""
    _versions()
    for template in TEMPLATES.glob("*.jinja"):
        _environment().get_template(template.name)


def with_code(sentence: str) -> Markup:
    """Only nullsig's own keys and files become code, so a label's backticks stay as they are."""

    def marked(found: re.Match[str]) -> str:
        is_own = found[2] in CODE_WORDS or found[2].endswith(".tsv")
        return f"<code>{found[1]}</code>" if is_own else found[0]

    return Markup(re.sub(r"`(([\w.]+)(?:: [^`]+)?)`", marked, str(escape(sentence))))


def _effect_place(z: float, largest: float) -> float:
    """In per cent of the plot's width. The scale is linear near 0 and logarithmic far from it."""
    return 50 + 48 * max(min(math.asinh(z / 2) / math.asinh(largest / 2), 1), -1)


def _template(name: str) -> jinja2.Template:
    return _environment().get_template(f"{name}.html.jinja")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {each.__name__: each for each in (*FILTERS, with_code)}
    return environment


@cache
def _versions() -> dict[str, str]:
    own = {"python": platform.python_version(), "nullsig": __version__}
    return own | {"snakemake": version("snakemake")} | dependency_versions()


def _figures(folder: Path, room: int) -> dict[str, str]:
    """As data addresses. Those that do not fit are left to the dataset's own page."""

    def importance(file: Path) -> list[bool]:
        return [file.stem.startswith(name) for name in reversed(DRAWN_LAST)]

    figures = {}
    for file in sorted(sorted(folder.glob("figures/*.svg")), key=importance):
        svg = re.sub(r"(?<=>)\s+(?=<)", "", file.read_text("utf-8"))
        address = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
        if len(address) <= room:
            figures[file.stem], room = address, room - len(address)
    return figures
