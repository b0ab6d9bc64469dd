from nullsig.pipeline.reporting import draw_figures
from nullsig.workflow.job import running

with running(snakemake):
    draw_figures(**snakemake.input, **snakemake.output)
