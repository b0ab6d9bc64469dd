checkpoint time_models:
    """Fit each log-linear model, and time one sample."""
    input:
        data=rules.read_dataset.output.data,
    output:
        cost=WORK / "cost_of_models.json",
    log:
        LOGS / "time_models.log",
    benchmark:
        BENCHMARKS / "time_models.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(by_outlook("to_hold")),
        runtime=minutes(by_outlook("to_hold")),
    params:
        settings=settings("sample_models"),
    script:
        "../../scripts/time_models.py"


rule sample_models:
    """Draw a range of samples from each log-linear model, and keep their deviances."""
    input:
        data=rules.read_dataset.output.data,
        cost=rules.time_models.output.cost,
    output:
        deviances=WORK / "models/{start}-{stop}.json",
    log:
        LOGS / "sample_models/{start}-{stop}.log",
    benchmark:
        BENCHMARKS / "sample_models/{start}-{stop}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(to_draw_chunk("models")),
        runtime=minutes(to_draw_chunk("models")),
    params:
        settings=settings("sample_models"),
    script:
        "../../scripts/sample_models.py"


rule fit_models:
    """Test the log-linear models of categorical records, and select one."""
    input:
        deviances=chunk_files("models", ".json"),
        data=rules.read_dataset.output.data,
        cost=rules.time_models.output.cost,
    output:
        table=DATASET / "loglinear.tsv",
        models=WORK / "models.json",
    log:
        LOGS / "fit_models.log",
    benchmark:
        BENCHMARKS / "fit_models.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(by_outlook("to_hold")),
        runtime=minutes(by_outlook("to_hold")),
    params:
        settings=settings("fit_models"),
    script:
        "../../scripts/fit_models.py"
