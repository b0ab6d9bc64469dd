from nullsig.pipeline.finding import find_itemsets
from nullsig.workflow.job import running

with running(snakemake) as job:
    find_itemsets(job.keys, **snakemake.input, **snakemake.output)
