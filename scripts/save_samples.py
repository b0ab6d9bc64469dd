from nullsig.pipeline.sampling import save_samples
from nullsig.workflow.job import running

with running(snakemake) as job:
    save_samples(job.keys, **snakemake.input, **snakemake.output)
