# Run on a SLURM cluster, from its login node. To change a line, copy this folder and give the
# copy's path to --profile.
executor: slurm
jobs: 100  # queued or running at once

# Downloads stay on the login node. Snakemake 9.27 ignores local-cores, so a resource limits them.
local-cores: 2
resources:
  downloads: 2
set-resources:
  download:
    downloads: 1

# Without these, SLURM takes your default account and partition.
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition

retries: 2  # with twice, then three times the memory and time
keep-going: true
latency-wait: 60  # a shared file system can be slow to show a node's files

# The plugin asks sacct for the state of jobs. Where SLURM keeps no accounts, `nullsig run` adds this:
# slurm-status-command: squeue
# One query covers all jobs. The pause grows by 10 s, up to 180 s, while none finishes.
slurm-init-seconds-before-status-checks: 10
# Otherwise a shell expands any $ in the results folder's path.
slurm-pass-command-as-script: true
