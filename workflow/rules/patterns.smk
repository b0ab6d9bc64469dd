rule find_pairs:
    """Test the pairs of a binary table's commonest items."""
    input:
        evidence=chunk_files("nulls", ".npz"),
        data=rules.read_dataset.output.data,
        model=rules.fit_maxent.output.model,
        observed=rules.mine_data.output.observed,
    output:
        pairs=DATASET / "pairs.tsv",
        shown=WORK / "pairs.json",
    log:
        LOGS / "find_pairs.log",
    benchmark:
        BENCHMARKS / "find_pairs.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(by_outlook("to_test_pairs")),
        runtime=minutes(by_outlook("to_test_pairs")),
    params:
        settings=settings("find"),
    script:
        "../../scripts/find_pairs.py"


rule find_itemsets:
    """Test a binary table's closed itemsets, and sum them up in tiles and rules."""
    input:
        evidence=chunk_files("nulls", ".npz"),
        data=rules.read_dataset.output.data,
        model=rules.fit_maxent.output.model,
        observed=rules.mine_data.output.observed,
    output:
        itemsets=DATASET / "itemsets.tsv",
        tiles=DATASET / "tiles.tsv",
        rules=DATASET / "rules.tsv",
        shown=WORK / "itemsets.json",
    log:
        LOGS / "find_itemsets.log",
    benchmark:
        BENCHMARKS / "find_itemsets.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(by_outlook("to_list_itemsets")),
        runtime=minutes(by_outlook("to_list_itemsets")),
    params:
        settings=settings("find"),
    script:
        "../../scripts/find_itemsets.py"
