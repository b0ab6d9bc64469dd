# This holds no Python on purpose. Each job runs with Snakemake's own, so that it has
# the same nullsig, and the same versions under it, as the Snakefile that planned the job.
channels:
  - conda-forge
dependencies:
  - coreutils
