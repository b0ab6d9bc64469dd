from nullsig.pipeline.aggregating import aggregate_pvalues
from nullsig.workflow.job import running

with running(snakemake) as job:
    saving = job.config["datasets"][job.name]["save_samples"] > 0
    aggregate_pvalues(job.name, job.keys, saving, **snakemake.input, **snakemake.output)
