from nullsig.pipeline.scaling import time_network_fits
from nullsig.workflow.job import running

with running(snakemake) as job:
    time_network_fits(job.keys, **snakemake.output)
