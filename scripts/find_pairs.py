from nullsig.pipeline.finding import find_pairs
from nullsig.workflow.job import running

with running(snakemake) as job:
    find_pairs(job.keys, **snakemake.input, **snakemake.output)
