"""Ways around Snakemake's habits that would harm a run."""

import shlex
import sys
from functools import cache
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


@cache
def let_until_pass_checkpoints() -> None:
    """A job that `--until` names forgets its missing files at a checkpoint, and is skipped."""
    from snakemake.dag import DAG

    replace_job = DAG.replace_job

    async def replace_remembering(dag: Any, job: Any, new_job: Any, **options: Any) -> None:
        missing = set(dag.reason(job).missing_output) if dag.in_until(job) else set()
        await replace_job(dag, job, new_job, **options)
        if missing:
            dag.reason(new_job).missing_output.update(missing)

    DAG.replace_job = replace_remembering
