from nullsig.pipeline.modelling import time_models
from nullsig.workflow.job import running

with running(snakemake) as job:
    time_models(job.keys, **snakemake.input, **snakemake.output)
