import re
import shlex
import sys
import threading

from nullsig._files import read_json, write_text
from nullsig._snakemake import manifest
from nullsig._snakemake.flags import STARTS_AFRESH
from nullsig._snakemake.launch import follow
from nullsig._snakemake.plan import TOKEN_VARIABLE
from nullsig._snakemake.snakefile import (
    base_folder,
    capacity_words,
    is_module,
    mem_mb,
    open_plan,
    rule_path,
    runtime,
)
from nullsig.report.results_folder import DATASET_FILES

plan, IS_OWN_PLAN = open_plan(workflow, config)

IS_MODULE, BASE = is_module(workflow), base_folder(workflow)
OUT = rule_path(plan.out, BASE)
RUN = OUT / plan.folder.relative_to(plan.out)
ENVIRONMENT = "../envs/nullsig.yaml"
JOB = shlex.join([sys.executable, "-m", "nullsig._snakemake", str(plan.out)])


envvars:
    TOKEN_VARIABLE,


wildcard_constraints:
    job=r"\d+",


onstart:
    if workflow.dag_settings.forceall or STARTS_AFRESH & workflow.dag_settings.forcerun:
        write_text(plan.folder / "forced", "")
    if IS_OWN_PLAN:
        threading.Thread(target=follow, args=[plan, threading.Event()], daemon=True).start()


def start_of_plan(wildcards):
    """It is newer than any earlier plan's report, so that report is made again."""
    return [RUN / "started"] if (plan.folder / "started").exists() else []


def inputs_to_prepare(wildcards):
    """A local file is an input only where a parent workflow may have to make it."""
    names = plan.batches[int(wildcards.job)]
    downloads = [plan.downloads.index(name) for name in names if name in plan.downloads]
    keys = ("path", "attributes", "known") if IS_MODULE else ()
    paths = [plan.sources[name][key] for name in names for key in keys]
    return expand(rules.download.output, job=downloads) + [
        rule_path(path, BASE) for path in paths if isinstance(path, str)
    ]


def tasks(step, job):
    return manifest.tasks_of(read_json(plan.folder / "manifest.json"), step, job)


def planned_jobs(step):
    checkpoints.plan_jobs.get()
    return range(len(read_json(plan.folder / "manifest.json")[step]))


def samples_to_aggregate(wildcards):
    jobs = planned_jobs("sample")
    names = {task.name for task in tasks("aggregate", wildcards.job)}
    planned = read_json(plan.folder / "manifest.json")
    needed = [
        job
        for job in jobs
        if any(task.name in names for task in manifest.tasks_of(planned, "sample", job))
    ]
    return expand(rules.sample.output, job=needed)


def aggregated(wildcards):
    return expand(rules.aggregate.output, job=planned_jobs("aggregate"))


def experiments(wildcards):
    return [RUN / "done" / name for name in plan.names if name not in plan.datasets]


def needs_little(wildcards):
    return manifest.Needs()


def needs_to_prepare(wildcards):
    return manifest.to_prepare(map(plan.input_file, plan.batches[int(wildcards.job)]))


def needs_to_sample(wildcards):
    return manifest.needs_of(tasks("sample", wildcards.job))


def needs_to_aggregate(wildcards):
    return manifest.needs_of(tasks("aggregate", wildcards.job))


def needs_to_fit_networks(wildcards):
    return manifest.to_fit_networks(plan.config["network_scaling"])


def needs_to_calibrate(wildcards):
    return manifest.to_calibrate_case(plan.config["calibration"])
