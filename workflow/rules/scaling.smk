rule network_scaling:
    """Time the MaxEnt fit on power-law degrees, as in Section 4.2 of De Bie's paper."""
    input:
        record=records,
    output:
        table=OUT / "network_scaling/fits.tsv",
        fits=OUT / "network_scaling/work/fits.json",
        folder=directory(OUT / "network_scaling/figures"),
    log:
        OUT / "network_scaling/logs/network_scaling.log",
    benchmark:
        OUT / "network_scaling/benchmarks/network_scaling.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(to_fit_networks),
        runtime=minutes(to_fit_networks),
    params:
        settings=lambda wildcards: plan.experiment_settings("network_scaling"),
    script:
        "../../scripts/network_scaling.py"
