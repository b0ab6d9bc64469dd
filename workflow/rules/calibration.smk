rule calibrate_case:
    """Test many datasets of one kind, drawn from its null and with a pattern planted."""
    input:
        record=records,
    output:
        rates=OUT / "calibration/work/cases/{case}.json",
    log:
        OUT / "calibration/logs/{case}.log",
    benchmark:
        OUT / "calibration/benchmarks/{case}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(to_calibrate),
        runtime=minutes(to_calibrate),
    params:
        settings=lambda wildcards: plan.experiment_settings("calibration", without="cases"),
    script:
        "../../scripts/calibrate_case.py"


rule calibration:
    """Gather the false-positive rates and the power in one table."""
    input:
        cases=expand(rules.calibrate_case.output.rates, case=plan.config["calibration"]["cases"]),
    output:
        table=OUT / "calibration/rates.tsv",
        shown=OUT / "calibration/work/rates.json",
    log:
        OUT / "calibration/logs/gather/calibration.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(little),
        runtime=minutes(little),
    params:
        settings=lambda wildcards: plan.experiment_settings("calibration"),
    script:
        "../../scripts/calibration.py"
