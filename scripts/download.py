from pathlib import Path

from nullsig.readers.download import fetch
from nullsig.workflow.job import running

with running(snakemake) as job:
    fetch(target=Path(snakemake.output[0]), mirror=job.config["mirror"], **snakemake.params.source)
