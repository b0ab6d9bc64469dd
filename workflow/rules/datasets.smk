# A job serves one large dataset or many small ones, so its output is a note that it is done. Its
# results go to each dataset's folder.


rule download:
    """Fetch a url or a PubMed search, or take a file from the mirror."""
    output:
        RUN / "done/download-{job}",
    log:
        RUN / "logs/download-{job}.log",
    benchmark:
        RUN / "benchmarks/download-{job}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=mem_mb(needs_little),
        runtime=runtime(needs_little),
    params:
        job=JOB,
    shell:
        "{params.job} download {wildcards.job} 2>{log:q}"


rule prepare:
    """Read the data, fit the MaxEnt model, mine the data, and time the first samples."""
    input:
        inputs_to_prepare,
    output:
        RUN / "done/prepare-{job}",
    log:
        RUN / "logs/prepare-{job}.log",
    benchmark:
        RUN / "benchmarks/prepare-{job}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=mem_mb(needs_to_prepare),
        runtime=runtime(needs_to_prepare),
    params:
        job=JOB,
    shell:
        "{params.job} prepare {wildcards.job} 2>{log:q}"


checkpoint plan_jobs:
    """Write the manifest, which deals the remaining work out to jobs."""
    input:
        start_of_plan,
        expand(rules.prepare.output, job=range(len(plan.batches))),
    output:
        RUN / "manifest.json",
    log:
        RUN / "logs/plan_jobs.log",
    benchmark:
        RUN / "benchmarks/plan_jobs.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=mem_mb(needs_little),
        runtime=runtime(needs_little),
        capacity=capacity_words(workflow),
    params:
        job=JOB,
    shell:
        "{params.job} plan_jobs {resources.capacity} 2>{log:q}"


rule sample:
    """Draw and measure ranges of null samples, and follow chains for the mixing check."""
    input:
        rules.plan_jobs.output,
    output:
        RUN / "done/sample-{job}",
    log:
        RUN / "logs/sample-{job}.log",
    benchmark:
        RUN / "benchmarks/sample-{job}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=mem_mb(needs_to_sample),
        runtime=runtime(needs_to_sample),
    params:
        job=JOB,
    shell:
        "{params.job} sample {wildcards.job} 2>{log:q}"


rule aggregate:
    """Rank the data among its samples, and write its tables and figures."""
    input:
        rules.plan_jobs.output,
        samples_to_aggregate,
    output:
        RUN / "done/aggregate-{job}",
    log:
        RUN / "logs/aggregate-{job}.log",
    benchmark:
        RUN / "benchmarks/aggregate-{job}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=mem_mb(needs_to_aggregate),
        runtime=runtime(needs_to_aggregate),
    params:
        job=JOB,
    shell:
        "{params.job} aggregate {wildcards.job} 2>{log:q}"
