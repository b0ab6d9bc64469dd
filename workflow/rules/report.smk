rule write_report:
    """Gather all datasets in one page and one table, and name those that failed."""
    input:
        rules.plan_jobs.output,
        aggregated,
        experiments,
    output:
        report=report(
            update(OUT / "report.html"),
            caption="../report/report.rst",
            labels={"file": "report.html"},
        ),
        pvalues=report(
            update(OUT / "pvalues.tsv"),
            caption="../report/pvalues.rst",
            labels={"file": "pvalues.tsv"},
        ),
        provenance=report(
            update(OUT / "provenance.json"),
            caption="../report/provenance.rst",
            labels={"file": "provenance.json"},
        ),
        verdicts=RUN / "verdicts.txt",
        failures=RUN / "failures.txt",
    log:
        RUN / "logs/write_report.log",
    benchmark:
        RUN / "benchmarks/write_report.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=mem_mb(needs_little),
        runtime=runtime(needs_little),
    params:
        job=JOB,
        # A parent workflow must not go on with a table that lacks a dataset.
        if_failed="all_or_nothing" if IS_MODULE else "",
    shell:
        "{params.job} write_report {params.if_failed} 2>{log:q}"


rule dataset_file:
    """Let a user or another workflow ask for one of a dataset's files, such as NAME/pairs.tsv."""
    input:
        rules.write_report.output.verdicts,
    output:
        update(OUT / "{name}/{file}"),
    log:
        RUN / "logs/{name}/{file}.log",
    wildcard_constraints:
        name="|".join(map(re.escape, plan.names)),
        file="|".join(map(re.escape, DATASET_FILES)),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=JOB,
    shell:
        "{params.job} dataset_file {wildcards.name:q} {wildcards.file:q} 2>{log:q}"
