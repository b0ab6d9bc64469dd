from nullsig.pipeline.modelling import sample_models
from nullsig.workflow.job import running

with running(snakemake) as job:
    sample_models(job.indices, job.keys, data=snakemake.input.data, **snakemake.output)
