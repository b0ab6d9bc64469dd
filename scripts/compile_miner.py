from nullsig.pipeline.compiling import compile_miner
from nullsig.workflow.job import running

with running(snakemake):
    compile_miner()
