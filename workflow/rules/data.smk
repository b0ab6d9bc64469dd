rule download:
    """Fetch a url, or take its file from the mirror."""
    output:
        DATASET / "download/{key}/{file}",
    log:
        LOGS / "download/{key}/{file}.log",
    benchmark:
        BENCHMARKS / "download/{key}/{file}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(little),
        runtime=minutes(little),
    params:
        source=lambda wildcards: {
            key: plan.datasets[wildcards.name][key] for key in ("url", "sha256")
        },
    script:
        "../../scripts/download.py"


rule fetch_pubmed:
    """Fetch a search's abstracts. They are kept outside the outputs, which a rerun deletes."""
    input:
        records,
    output:
        records=WORK / "pubmed.xml",
        pmids=DATASET / "pmids.txt",
    log:
        LOGS / "fetch_pubmed.log",
    benchmark:
        BENCHMARKS / "fetch_pubmed.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(little),
        runtime=minutes(little),
    params:
        search=lambda wildcards: plan.datasets[wildcards.name]["pubmed"],
    script:
        "../../scripts/fetch_pubmed.py"


checkpoint read_dataset:
    """Read a file or an example into a checked matrix."""
    input:
        unpack(source_file),
        record=records,
    output:
        data=WORK / "data.npz",
        description=DATASET / "dataset.json",
    log:
        LOGS / "read_dataset.log",
    benchmark:
        BENCHMARKS / "read_dataset.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(to_read_source),
        runtime=minutes(to_read_source),
    params:
        settings=settings("read"),
    script:
        "../../scripts/read_dataset.py"


rule fit_maxent:
    """Fit the MaxEnt model to the row and column totals."""
    input:
        data=rules.read_dataset.output.data,
    output:
        model=DATASET / "model.npz",
        record=WORK / "fit.json",
    log:
        LOGS / "fit_maxent.log",
    benchmark:
        BENCHMARKS / "fit_maxent.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(by_outlook("to_hold")),
        runtime=minutes(by_outlook("to_hold")),
    params:
        settings=settings("fit"),
    script:
        "../../scripts/fit_maxent.py"


rule compile_miner:
    """Compile the largest kernel once, while the data is being read."""
    output:
        touch(OUT / "_run/compiled"),
    log:
        OUT / "_run/compile_miner.log",
    benchmark:
        OUT / "_run/compile_miner.tsv"
    priority: 2
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(little),
        runtime=minutes(little),
    params:
        settings=lambda wildcards: plan.common,
    script:
        "../../scripts/compile_miner.py"


checkpoint mine_data:
    """Settle the minimum count and the swap rounds, measure the data, and time one sample."""
    input:
        compiled_miner,
        data=rules.read_dataset.output.data,
        model=rules.fit_maxent.output.model,
    output:
        observed=WORK / "observed.json",
        cost=WORK / "cost_of_nulls.json",
    log:
        LOGS / "mine_data.log",
    benchmark:
        BENCHMARKS / "mine_data.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(by_outlook("to_hold")),
        runtime=minutes(by_outlook("to_hold")),
    params:
        settings=settings("sample"),
    script:
        "../../scripts/mine_data.py"
