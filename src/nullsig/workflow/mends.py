"""Ways around Snakemake's habits that would harm a run."""

import shlex
import sys
from pathlib import Path
from typing import Any

from nullsig.workflow import STARTED_IN


def quote_the_interpreter() -> None:
    """Snakemake puts this path into shell commands as it stands, spaces and all."""
    if Path(sys.executable).exists():
        sys.executable = shlex.quote(sys.executable)


def keep_reports_apart(workflow: Any, own_report: Path) -> None:
    """`--report` writes `report.html` in the working folder, which is where nullsig's lies."""
    create_report = workflow.create_report

    def create_where_started(report_settings: Any, **others: Any) -> None:
        if path := getattr(report_settings, "path", None):
            path = STARTED_IN / path
            is_taken = path.resolve() == own_report
            report_settings.path = path.with_stem("snakemake_report") if is_taken else path
        create_report(report_settings=report_settings, **others)

    workflow.create_report = create_where_started
