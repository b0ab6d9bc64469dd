from nullsig.pipeline.reading import read_dataset
from nullsig.workflow.job import running

with running(snakemake) as job:
    read_dataset(job.name, job.keys, source=snakemake.input.get("source", ""), **snakemake.output)
