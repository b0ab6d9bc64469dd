"""Snakemake's flags under which a run would end well with stale numbers, or with work undone."""

from typing import Any

from nullsig.errors import ConfigError

NEEDED_TRIGGERS = {"mtime", "params", "input"}
RULES_THAT_THE_DATA_DECIDES = {
    *("check_mixing", "find_pairs", "find_itemsets"),
    *("time_models", "sample_models", "fit_models"),
}


def refuse_harmful_flags(workflow: Any) -> None:
    """Snakemake knows its flags only once it has read the Snakefile."""
    if not workflow.is_main_process:
        return
    if NEEDED_TRIGGERS - {trigger.name.lower() for trigger in workflow.rerun_triggers}:
        raise ConfigError(
            "nullsig would miss a changed setting or file. Add --rerun-triggers mtime params input."
        )
    if workflow.execution_settings and not workflow.execution_settings.keep_metadata:
        raise ConfigError("A later run would miss a changed setting. Leave out --drop-metadata.")
    named = {*workflow.dag_settings.until, *workflow.dag_settings.omit_from}
    if rules := named & RULES_THAT_THE_DATA_DECIDES:
        raise ConfigError(
            f"Only the data shows whether {min(rules)} runs, so --until and --omit-from cannot "
            "name it. Ask for a file instead, such as NAME/pairs.tsv."
        )
