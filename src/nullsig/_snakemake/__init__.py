"""The analysis as jobs that keep their work on disk, for Snakemake and for the commands."""
