from nullsig.pipeline.sampling import sample_nulls
from nullsig.workflow.job import running

with running(snakemake) as job:
    sample_nulls(job.indices, job.keys, **snakemake.input, **snakemake.output)
