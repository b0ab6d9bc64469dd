"""Start whole runs as users do, and look at what they leave."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parents[2]
ITEMS = ["<script>alert(1)</script>", "=1+1", "whole milk", *(f"item {n}" for n in range(9))]
PATTERNS = ["itemsets", "pairs", "tiles", "rules"]
TABLES = ["pvalues.tsv", *(f"shop/{name}.tsv" for name in ["null_samples", *PATTERNS])]


def command(*words, cwd, module="nullsig"):
    words = [sys.executable, "-m", module, *map(str, words)]
    return subprocess.run(words, cwd=cwd, capture_output=True, text=True, check=False)


def write_config(folder, dataset=(), **keys):
    shop = {"path": "shop.csv", "min_count": 4, **dict(dataset)}
    config = {"samples": 40, "save_samples": 2, "datasets": {"shop": shop}} | keys
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))


def run(folder, *flags):
    done = command("run", "config.yaml", *flags, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done


def read_table(path):
    return pd.read_csv(path, sep="\t", dtype={"part": str}, keep_default_na=False)


def change_times(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*") if file.is_file()}


def write_shop(folder, seed=1):
    table = np.random.default_rng(seed).random((80, len(ITEMS))) < 0.25
    table[:15, :4] = True
    pd.DataFrame(table.astype(int), columns=ITEMS).to_csv(folder / "shop.csv", index=False)


def saved_ranges(out):
    return {file: file.stat().st_mtime_ns for file in out.glob("*/work/*/samples/*.npz")}


def result_tables(out):
    files = [*out.glob("*.tsv"), *out.glob("[!_]*/*.tsv")]
    assert files
    return {str(file.relative_to(out)): file.read_bytes() for file in files}
