rule sample_nulls:
    """Draw a range of every null's samples and measure each."""
    input:
        data=rules.read_dataset.output.data,
        model=rules.fit_maxent.output.model,
        observed=rules.mine_data.output.observed,
    output:
        chunk=WORK / "nulls/{start}-{stop}.json",
        evidence=WORK / "nulls/{start}-{stop}.npz",
    log:
        LOGS / "sample_nulls/{start}-{stop}.log",
    benchmark:
        BENCHMARKS / "sample_nulls/{start}-{stop}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(to_draw_chunk("nulls")),
        runtime=minutes(to_draw_chunk("nulls")),
    params:
        settings=settings("sample"),
    script:
        "../../scripts/sample_nulls.py"


rule check_mixing:
    """Follow swap chains for longer than the samples do."""
    input:
        data=rules.read_dataset.output.data,
        model=rules.fit_maxent.output.model,
        observed=rules.mine_data.output.observed,
    output:
        traces=WORK / "mixing.json",
    log:
        LOGS / "check_mixing.log",
    benchmark:
        BENCHMARKS / "check_mixing.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(by_outlook("to_check_mixing")),
        runtime=minutes(by_outlook("to_check_mixing")),
    params:
        settings=settings("sample"),
    script:
        "../../scripts/check_mixing.py"


rule save_samples:
    """Write the first samples of each null for other tools."""
    input:
        data=rules.read_dataset.output.data,
        model=rules.fit_maxent.output.model,
        observed=rules.mine_data.output.observed,
    output:
        folder=directory(DATASET / "samples"),
    log:
        LOGS / "save_samples.log",
    benchmark:
        BENCHMARKS / "save_samples.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(by_outlook("to_save")),
        runtime=minutes(by_outlook("to_save")),
    params:
        settings=settings("save"),
    script:
        "../../scripts/save_samples.py"
