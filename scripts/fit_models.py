from nullsig.pipeline.modelling import fit_models
from nullsig.workflow.job import running

with running(snakemake) as job:
    inputs = snakemake.input
    fit_models(job.keys, data=inputs.data, deviances=inputs.deviances, **snakemake.output)
