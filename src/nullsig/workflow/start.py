"""What the Snakefile does before it states its rules."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nullsig.config.run import Config
from nullsig.errors import NullsigError, explained
from nullsig.pipeline.files import read_json, write_json
from nullsig.workflow import claim, mends
from nullsig.workflow.chunks import Capacity, on_a_cluster, on_this_machine
from nullsig.workflow.folder import mark_as_own, records_identity, remove_stale_locks, tenure
from nullsig.workflow.plan import Plan, draw_up

MOST_SLOTS = 10_000


def open_plan(workflow: Any, keys: Mapping[str, Any]) -> Plan:
    """The run's own process draws up the plan and claims the folder. Its cluster jobs read it."""
    given = Path(str(keys.get("out", Config.model_fields["out"].default))).expanduser()
    base = base_folder(workflow)
    out = (base / given).resolve()
    mends.quote_the_interpreter()
    mends.let_until_pass_checkpoints()
    if not is_module(workflow):
        mends.keep_reports_apart(workflow, out / "report.html")
    with plain_errors(out):
        if not workflow.is_main_process:
            claim.join(claim.plan_file(out))
            return Plan(read_json(claim.plan_file(out)))
        claim.name_this_run()
        plan = draw_up(keys, [] if is_module(workflow) else workflow.configfiles, base, out)
        _move_in(plan, workflow)
        return plan


def _move_in(plan: Plan, workflow: Any) -> None:
    out, is_real = plan.out, not workflow.output_settings.dryrun
    working_folder = Path.cwd() if is_module(workflow) or workflow.overwrite_workdir else out
    if is_real:
        claim.take_over(out)
        mark_as_own(out, plan.folders)
        if working_folder == out and not is_module(workflow):
            remove_stale_locks(out)
    identity = records_identity(working_folder)
    plan.stored["tenure"] = tenure(out, identity, begin=is_real)
    # Snakemake would put a module's prefix before a relative path.
    plan.stored["records"] = str(
        identity if is_module(workflow) else identity.relative_to(working_folder)
    )
    if is_real:
        write_json(claim.plan_file(out), plan.stored)


@contextmanager
def plain_errors(out: Path) -> Iterator[None]:
    try:
        yield
    except (NullsigError, OSError) as error:
        raise SystemExit(f"Error: {explained(error, out)}") from None


def is_module(workflow: Any) -> bool:
    return not workflow.modifier.is_main_snakefile()


def base_folder(workflow: Any) -> Path:
    """Where Snakemake takes a rule's relative paths to start: under a module's prefix, if any."""
    return Path(workflow.modifier.modify_path("file", "output")).parent.resolve()


def rule_path(path: Path | str, base: Path) -> Path:
    """Snakemake matches paths as text, and a parent workflow's are most likely relative."""
    return Path(path).relative_to(base) if Path(path).is_relative_to(base) else Path(path)


def capacity(workflow: Any, name: str) -> Capacity:
    executor = workflow.executor_plugin
    if executor and executor.common_settings.non_local_exec:
        if "," in name:
            raise SystemExit(
                f"Error: datasets.{name}: Snakemake cannot pass a name with a comma to a cluster "
                "job. Rename the dataset."
            )
        return on_a_cluster(min(workflow.nodes, MOST_SLOTS))
    return on_this_machine(min(workflow.resource_settings.cores or 1, MOST_SLOTS))
