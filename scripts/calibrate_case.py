from nullsig.pipeline.calibrating import calibrate_case
from nullsig.workflow.job import running

with running(snakemake) as job:
    calibrate_case(snakemake.wildcards.case, job.keys, **snakemake.output)
