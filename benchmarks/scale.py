"""How runs scale with cores and samples: `python benchmarks/scale.py [PART ...]`.

The parts are `threads`, `cores` and `planning`. The first two need two idle cores.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from harness import baskets, data_folder, duration, print_row, run_config

import nullsig
from nullsig._snakemake.manifest import make_manifest, on_a_cluster
from nullsig._snakemake.plan import Plan

SAMPLES = 199


def retail():
    return {"path": str(data_folder() / "retail.dat"), "format": "baskets", "min_count": 8}


def print_speed_up(title, seconds, tables):
    print_row([f"{SAMPLES} Retail samples, one {title}", "two", "ratio", "same table"], header=True)
    print_row([*map(duration, seconds), f"{seconds[0] / seconds[1]:.2f}", tables[0] == tables[1]])


def threads(scratch):
    data, seconds, tables = baskets("retail.dat"), [], []
    nullsig.analyse(data, samples=39, min_count=2000)
    for workers in (1, 2):
        start = time.perf_counter()
        result = nullsig.analyse(data, samples=SAMPLES, min_count=8, workers=workers)
        seconds.append(time.perf_counter() - start)
        tables.append(result.pvalues.to_csv() + result.pairs.to_csv())
    print_speed_up("worker", seconds, tables)


def cores(scratch):
    run_config(scratch / "compile", {"samples": 2, "datasets": {"retail": retail()}})
    config = {"samples": SAMPLES, "datasets": {"retail": retail()}}
    seconds = [run_config(scratch / str(n), config, "--cores", n).seconds for n in (1, 2)]
    tables = [(scratch / str(n) / "results/pvalues.tsv").read_bytes() for n in (1, 2)]
    print_speed_up("core", seconds, tables)


def planning(scratch):
    """The jobs that a cluster would get, and nullsig's own estimate for an empty queue."""
    run_config(scratch, {"datasets": {"retail": retail()}}, "--until", "prepare")
    stored = json.loads((scratch / "results/_nullsig/plan.json").read_text())
    print_row(["Retail samples", "cores", "sampling jobs", "estimated wall time"], header=True)
    for samples in (1000, 10_000, 100_000):
        stored["config"]["datasets"]["retail"]["samples"] = samples
        for slots in (100, 1000):
            manifest = make_manifest(Plan(**stored), on_a_cluster(slots), ["retail"])
            minutes = f"{manifest['wall_seconds'] / 60:.0f} min"
            print_row([f"{samples:,}", f"{slots:,}", len(manifest["sample"]), minutes])


if __name__ == "__main__":
    for part in sys.argv[1:] or ["planning", "threads", "cores"]:
        with tempfile.TemporaryDirectory() as scratch:
            {"threads": threads, "cores": cores, "planning": planning}[part](Path(scratch))
        print()
