"""The command line picks a job's lines out of Snakemake's by these beginnings."""

NEWS, FAILURE = "nullsig: ", "nullsig error: "
