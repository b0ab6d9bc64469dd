from nullsig.pipeline.sampling import check_mixing
from nullsig.workflow.job import running

with running(snakemake) as job:
    check_mixing(job.keys, **snakemake.input, **snakemake.output)
