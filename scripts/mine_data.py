from nullsig.pipeline.sampling import mine_data
from nullsig.workflow.job import running

with running(snakemake) as job:
    mine_data(job.keys, data=snakemake.input.data, model=snakemake.input.model, **snakemake.output)
