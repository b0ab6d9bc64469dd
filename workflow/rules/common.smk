from nullsig.workflow import claim, resources
from nullsig.workflow.flags import refuse_harmful_flags
from nullsig.workflow.start import (
    base_folder,
    capacity,
    is_module,
    open_plan,
    plain_errors,
    rule_path,
)

plan = open_plan(workflow, config)

# Snakemake's record of what made each file then lies with the files, whoever starts the run.
if not is_module(workflow):
    with plain_errors(plan.out):

        workdir: plan.out


IS_MODULE, BASE = is_module(workflow), base_folder(workflow)
OUT = rule_path(plan.out, BASE)
DATASET = OUT / "{name}"
WORK, LOGS, BENCHMARKS = (DATASET / folder for folder in ("work", "logs", "benchmarks"))
ENVIRONMENT = "../envs/nullsig.yaml"

# Scripts find the plan here rather than in params, where each new run would rerun them.
config = {"plan": str(claim.plan_file(plan.out))}


envvars:
    claim.RUN_VARIABLE,


wildcard_constraints:
    name="[^/]+",
    start=r"\d+",
    stop=r"\d+",


def records(wildcards):
    """An input of each rule that begins a chain of jobs."""
    with plain_errors(plan.out):
        refuse_harmful_flags(workflow)
    return plan.stored["records"]


def settings(step):
    return lambda wildcards: plan.settings(step, wildcards.name)


def memory(needs):
    return lambda wildcards, input, attempt: needs(wildcards, input).memory_mb(attempt)


def minutes(needs):
    return lambda wildcards, input, attempt: needs(wildcards, input).minutes(attempt)


def little(wildcards, input):
    return resources.Needs()


def to_read_inputs(wildcards, input):
    return resources.to_read(*input)


def to_read_source(wildcards, input):
    return resources.to_read(plan.datasets[wildcards.name]["path"] or input[0])


def to_fit_networks(wildcards, input):
    return resources.to_fit_network(max(plan.config["network_scaling"]["sizes"]))


def to_calibrate(wildcards, input):
    return resources.to_calibrate(plan.config["calibration"])


def by_outlook(needs):
    return lambda wildcards, input: getattr(plan.outlooks[wildcards.name], needs)()


def to_draw_chunk(job):
    return lambda wildcards, input: plan.outlooks[wildcards.name].to_sample(
        int(wildcards.stop) - int(wildcards.start), job
    )


def source_file(wildcards):
    dataset = plan.datasets[wildcards.name]
    if dataset["url"]:
        file = plan.stored["downloads"][wildcards.name]
        return {"source": OUT / wildcards.name / "download" / file}
    if dataset["pubmed"]:
        fetched = rules.fetch_pubmed.output
        return {"source": fetched.records, "pmids": fetched.pmids}
    # The hash among the params tracks a local file better than its date would. It is an input only
    # where a parent workflow may have to make it.
    return {"source": rule_path(dataset["path"], BASE)} if IS_MODULE and dataset["path"] else {}


def compiled_miner(wildcards):
    return ancient(OUT / "_run/compiled") if plan.may_mine(wildcards.name) else []


def chunk_files(job, suffix):
    return lambda wildcards: [
        OUT / wildcards.name / "work" / job / f"{chunk}{suffix}"
        for chunk in plan.outlooks[wildcards.name].chunks(job, capacity(workflow, wildcards.name))
    ]


def optional_steps(wildcards):
    steps = plan.outlooks[wildcards.name].steps()
    return {step: OUT / wildcards.name / "work" / f"{step}.json" for step in steps}


def optional_tables(wildcards):
    names = [wildcards.name] if wildcards else plan.datasets
    return [OUT / name / table for name in names for table in plan.outlooks[name].tables()]


def saved_samples(wildcards):
    return [OUT / name / "samples" for name, keys in plan.datasets.items() if keys["save_samples"]]


def experiment_results(wildcards):
    results = {}
    if plan.config["network_scaling"]:
        made = rules.network_scaling.output
        results |= {"scaling": made.fits, "scaling_figures": made.folder}
    if plan.config["calibration"]:
        results["calibration"] = rules.calibration.output.shown
    return results
