# This holds no Python on purpose. Snakemake then runs each script with its own, so that a job has
# the same nullsig, and the same versions under it, as the Snakefile that planned the job.
channels:
  - conda-forge
dependencies:
  - coreutils
