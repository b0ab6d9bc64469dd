from nullsig.pipeline.fitting import fit_maxent
from nullsig.workflow.job import running

with running(snakemake) as job:
    fit_maxent(job.keys, **snakemake.input, **snakemake.output)
