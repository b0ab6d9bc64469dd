"""What the Snakefile needs from Python: its plan, and the inputs and resources of its rules."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from nullsig._package import DEMO_CONFIG
from nullsig._snakemake.manifest import Needs
from nullsig._snakemake.plan import Plan, run_token
from nullsig.config.run import KEYS_INSTEAD_OF_DEMO, Config, read_config_file
from nullsig.errors import ConfigError, NullsigError, explain_error

MOST_SLOTS = 10_000


def open_plan(workflow: Any, keys: Mapping[str, Any]) -> tuple[Plan, bool]:
    """The plan of the command or of the main Snakemake process, or else a new one; and if new."""
    base = base_folder(workflow)
    out = (base / Path(str(keys.get("out", "results"))).expanduser()).resolve()
    try:
        plan = Plan(**keys["plan"]) if "plan" in keys else Plan.load(out)
        if plan and plan.token == run_token():
            return plan, False
        if not workflow.is_main_process:
            raise ConfigError(f"A later run has taken over {out}.")
        files = [] if is_module(workflow) else list(map(Path, workflow.configfiles))
        if not files and not keys.keys() & KEYS_INSTEAD_OF_DEMO:
            keys, files = read_config_file(DEMO_CONFIG) | dict(keys), [DEMO_CONFIG]
        # Relative paths start beside the file that names the datasets.
        homes = [file for file in files if "datasets" in read_config_file(file)] or files
        home = homes[-1].resolve() if homes else base / "Snakefile"
        config = Config.parse(keys, str(home)).resolved(home.parent) | {"out": str(out)}
        return Plan.draw_up(config, str(home), claim=not workflow.output_settings.dryrun), True
    except (NullsigError, OSError) as error:
        raise SystemExit(f"Error: {explain_error(error, out)}") from None


def is_module(workflow: Any) -> bool:
    return not workflow.modifier.is_main_snakefile()


def base_folder(workflow: Any) -> Path:
    """Where Snakemake takes a rule's relative paths to start: under a module's prefix, if any."""
    return Path(workflow.modifier.modify_path("file", "output")).parent.resolve()


def rule_path(path: Path | str, base: Path) -> Path:
    """Snakemake matches paths as text, and a parent workflow's are most likely relative."""
    path = Path(path)
    is_near = path.is_relative_to(base) or path == base.parent
    return Path(os.path.relpath(path, base)) if is_near else path


def capacity_words(workflow: Any) -> str:
    """Where jobs run, and how many at once. Snakemake sets `nodes` only for remote executors."""
    settings = workflow.resource_settings
    if settings.nodes:
        return f"cluster {min(settings.nodes, MOST_SLOTS)}"
    return f"local {min(settings.cores or 1, MOST_SLOTS)}"


def mem_mb(needs: Callable[[Any], Needs]) -> Callable[[Any, int], int]:
    return lambda wildcards, attempt: needs(wildcards).mem_mb(attempt)


def runtime(needs: Callable[[Any], Needs]) -> Callable[[Any, int], int]:
    return lambda wildcards, attempt: needs(wildcards).runtime(attempt)
