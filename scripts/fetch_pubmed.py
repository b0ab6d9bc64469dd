from pathlib import Path

from nullsig.config.run import PubmedOptions
from nullsig.readers.pubmed.fetch import fetch_pubmed
from nullsig.workflow.job import running

with running(snakemake) as job:
    search, out = PubmedOptions.parse(snakemake.params.search), Path(job.config["out"])
    store, lock = str(out / job.name / "download"), str(out / "_run" / "ncbi.lock")
    fetch_pubmed(search, store=store, lock=lock, **snakemake.output)
