rule aggregate_pvalues:
    """Rank the data among its samples."""
    input:
        unpack(optional_steps),
        tables=optional_tables,
        chunks=chunk_files("nulls", ".json"),
        description=rules.read_dataset.output.description,
        fit=rules.fit_maxent.output.record,
        observed=rules.mine_data.output.observed,
    output:
        null_samples=DATASET / "null_samples.tsv",
        pooled=WORK / "values.npy",
        summary=WORK / "summary.json",
    log:
        LOGS / "aggregate_pvalues.log",
    benchmark:
        BENCHMARKS / "aggregate_pvalues.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(by_outlook("to_aggregate")),
        runtime=minutes(by_outlook("to_aggregate")),
    params:
        settings=settings("aggregate"),
    script:
        "../../scripts/aggregate_pvalues.py"


rule draw_figures:
    """Save one dataset's figures."""
    input:
        summary=rules.aggregate_pvalues.output.summary,
        pooled=rules.aggregate_pvalues.output.pooled,
    output:
        folder=report(
            directory(DATASET / "figures"),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="{name}",
            labels={"figure": "{figure}"},
        ),
    log:
        LOGS / "draw_figures.log",
    benchmark:
        BENCHMARKS / "draw_figures.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(by_outlook("to_aggregate")),
        runtime=minutes(by_outlook("to_aggregate")),
    params:
        settings=settings("draw"),
    script:
        "../../scripts/draw_figures.py"


rule write_report:
    """Gather all datasets in one page and one table."""
    input:
        unpack(experiment_results),
        summaries=expand(rules.aggregate_pvalues.output.summary, name=plan.datasets),
        figures=expand(rules.draw_figures.output.folder, name=plan.datasets),
    output:
        report=report(
            OUT / "report.html",
            caption="../report/report.rst",
            category="All datasets",
            labels={"file": "report.html"},
        ),
        pvalues=report(
            OUT / "pvalues.tsv",
            caption="../report/pvalues.rst",
            category="All datasets",
            labels={"file": "pvalues.tsv"},
        ),
        provenance=report(
            OUT / "provenance.json",
            caption="../report/provenance.rst",
            category="All datasets",
            labels={"file": "provenance.json"},
        ),
        verdicts=OUT / "_run/verdicts.txt",
    log:
        OUT / "_run/write_report.log",
    benchmark:
        OUT / "_run/write_report.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(to_read_inputs),
        runtime=minutes(to_read_inputs),
    params:
        settings=lambda wildcards: plan.report_settings(),
    script:
        "../../scripts/write_report.py"
