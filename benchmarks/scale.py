"""How runs scale with cores, samples and itemsets: `python benchmarks/scale.py [PART ...]`.

The parts are `cores`, `planning` and `memory`. The first needs two idle cores for ten minutes.
"""

import json
import math
import re
import sys
import tempfile
from pathlib import Path

import pandas as pd
from harness import data_folder, duration, print_row, run_config, run_measured
from nullsig.pipeline.cost import Cost
from nullsig.workflow.chunks import job_size, on_a_cluster

SAMPLES, DATASETS = 100_000, 20
BEFORE = ("read_dataset", "fit_maxent", "mine_data")
AFTER = ("find_itemsets", "aggregate_pvalues", "draw_figures")
AGGREGATE = """
import sys
from pathlib import Path
from nullsig.pipeline.aggregating import aggregate_pvalues

work, samples = Path(sys.argv[1], "work"), int(sys.argv[2])
chunks = list(work.glob("nulls/*.json")) * (samples // 20)
aggregate_pvalues(
    "retail", {"alpha": 0.05, "samples": samples}, False, chunks=chunks, tables=[],
    description=work / "../dataset.json", fit=work / "fit.json", observed=work / "observed.json",
    **{step: work / f"{step}.json" for step in ("mixing", "pairs", "itemsets")},
    null_samples=work / "a.tsv", pooled=work / "a.npy", summary=work / "a.json",
)
"""


def retail(**keys):
    return {"path": str(data_folder() / "retail.dat"), "format": "baskets", "min_count": 8} | keys


def cores(scratch):
    run_config(scratch / "compile", {"samples": 2, "datasets": {"retail": retail()}})
    config = {"samples": 1000, "datasets": {"retail": retail()}}
    one, two = (run_config(scratch / str(n), config, "--cores", n).seconds for n in (1, 2))
    tables = [(scratch / str(n) / "results/pvalues.tsv").read_bytes() for n in (1, 2)]
    print_row(["1,000 Retail samples, one core", "two", "ratio", "same table"], header=True)
    print_row([duration(one), duration(two), f"{one / two:.2f}", tables[0] == tables[1]])
    estimates(scratch / "1/results/retail")


def estimates(folder):
    """Each step on the longest path waits for the scheduler, and no job waits in a queue."""

    def seconds(pattern):
        return sum(
            pd.read_csv(file, sep="\t").s[0] for file in folder.glob(f"benchmarks/{pattern}")
        )

    cost = Cost(**json.loads((folder / "work/cost_of_nulls.json").read_text()))
    cost = cost._replace(seconds=seconds("sample_nulls/*") / 1000)
    serial, pairs = sum(seconds(f"{s}.tsv") for s in BEFORE + AFTER), seconds("find_pairs.tsv")
    print(f"\nBoth samples {cost.seconds:.3f} s, pairs {pairs:.1f} s, others {serial:.1f} s\n")
    print_row(["Retail samples", "cores", "sampling jobs", "estimated wall time"], header=True)
    for samples in (1000, 10_000, SAMPLES):
        for slots in (100, 1000):
            cluster = on_a_cluster(slots)
            size = job_size(samples, cost, cluster)
            jobs = math.ceil(samples / size)
            waves, steps = math.ceil(jobs / slots), len(BEFORE + AFTER) + 1
            sampling = waves * (cluster.start_seconds + size * cost.seconds)
            wall = sampling + serial + pairs * samples / 1000 + steps * cluster.start_seconds
            print_row([f"{samples:,}", f"{slots:,}", jobs, f"{wall / 60:.0f} min"])


def planning(scratch):
    """Before a sample has been timed, and after."""
    datasets = {f"retail{n}": retail() for n in range(DATASETS)}
    print_row([f"{SAMPLES:,} samples of {DATASETS} datasets", "jobs", "planning"], header=True)

    def plan(title, **keys):
        config = {"samples": SAMPLES, "datasets": datasets} | keys
        done = run_config(scratch, config, "--dry-run", "--quiet", "rules", "--cores", 2)
        print_row([title, re.findall(r"total +(\d+)", done.printed)[-1], duration(done.seconds)])

    plan("a new folder")
    plan("a new folder, 250 samples a job", samples_per_job=250)
    run_config(scratch, {"samples": 1, "datasets": datasets}, "--until", "mine_data")
    plan("sized from the measured cost, for two cores")


def memory(scratch):
    """Twenty real samples are repeated, since 100,000 would take hours and weigh the same."""
    print_row(["itemsets in the data", "samples", "aggregation", "peak memory"], header=True)
    for min_count in (200, 8, 3):
        folder = scratch / str(min_count)
        run_config(folder, {"samples": 20, "datasets": {"retail": retail(min_count=min_count)}})
        found = folder / "results/retail"
        itemsets = json.loads((found / "work/observed.json").read_text())["itemsets"]
        for samples in (1000, SAMPLES):
            done = run_measured([sys.executable, "-c", AGGREGATE, found, samples], folder)
            cells = [duration(done.seconds), f"{done.peak_mb:.0f} MB"]
            print_row([f"{itemsets:,}", f"{samples:,}", *cells])


if __name__ == "__main__":
    for part in sys.argv[1:] or ["planning", "memory", "cores"]:
        with tempfile.TemporaryDirectory() as scratch:
            {"cores": cores, "planning": planning, "memory": memory}[part](Path(scratch))
        print()
