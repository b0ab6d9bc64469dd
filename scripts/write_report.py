from nullsig.pipeline.reporting import write_report
from nullsig.workflow.job import running

with running(snakemake):
    write_report(snakemake.params.settings, **snakemake.input, **snakemake.output)
