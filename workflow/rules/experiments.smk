if plan.config["network_scaling"]:

    rule network_scaling:
        """Time the MaxEnt fit on power-law degrees, as in Section 4.2 of De Bie's paper."""
        output:
            RUN / "done/network_scaling",
        log:
            RUN / "logs/network_scaling.log",
        benchmark:
            RUN / "benchmarks/network_scaling.tsv"
        conda:
            ENVIRONMENT
        resources:
            mem_mb=mem_mb(needs_to_fit_networks),
            runtime=runtime(needs_to_fit_networks),
        params:
            job=JOB,
        shell:
            "{params.job} network_scaling 2>{log:q}"


if plan.config["calibration"]:

    rule calibrate_case:
        """Test many datasets of one kind, drawn from its null and with a pattern planted."""
        output:
            RUN / "done/calibrate_case-{case}",
        log:
            RUN / "logs/calibrate_case-{case}.log",
        benchmark:
            RUN / "benchmarks/calibrate_case-{case}.tsv"
        conda:
            ENVIRONMENT
        resources:
            mem_mb=mem_mb(needs_to_calibrate),
            runtime=runtime(needs_to_calibrate),
        params:
            job=JOB,
        shell:
            "{params.job} calibrate_case {wildcards.case} 2>{log:q}"

    rule calibration:
        """Gather the false-positive rates and the power in one table."""
        input:
            expand(rules.calibrate_case.output, case=plan.config["calibration"]["cases"]),
        output:
            RUN / "done/calibration",
        log:
            RUN / "logs/calibration.log",
        benchmark:
            RUN / "benchmarks/calibration.tsv"
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            mem_mb=mem_mb(needs_little),
            runtime=runtime(needs_little),
        params:
            job=JOB,
        shell:
            "{params.job} calibration 2>{log:q}"
