from nullsig.pipeline.calibrating import gather_calibration
from nullsig.workflow.job import running

with running(snakemake):
    gather_calibration(**snakemake.input, **snakemake.output)
