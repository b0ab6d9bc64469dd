"""The Python side of the Snakefile: what to run, with what resources, and in whose folder."""

from pathlib import Path

STARTED_IN = Path.cwd()
"""Read on import, before Snakemake moves into the results folder."""
