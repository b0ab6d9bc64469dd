"""Every feature, three ways and at three sizes: `python benchmarks/wide.py [FEATURE ...]`.

Name `library`, `cli` or `snakemake` too, to time only those ways. The library's time is CPU time
without imports. The others are wall times of a whole run on two cores, report included. Memory is
the peak of the largest process. Growth is from the large input to ten times that.
"""

import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import platformdirs
from harness import Measured, duration, print_row, run_measured
from wide_features import FEATURES, OWN_FILE, OWN_SOURCE, SAMPLES

import nullsig

SMALL = 500
LIMIT_SECONDS = 90
KERNELS = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("nullsig"))
TIMED = "library seconds:"


def time_in_this_process(name, warm_up, file):
    """The first run, on the small input, takes the imports and loads the kernels."""
    feature = FEATURES[name]
    for path in (warm_up, file):
        start = time.process_time()
        data = nullsig.read(path, **feature.reading)
        if not feature.in_pipeline:
            start = time.process_time()
        feature.library(data, feature.keys)
    print(TIMED, time.process_time() - start)


def through_library(name, file):
    command = [sys.executable, Path(__file__).resolve(), "--timed", name, f"{SMALL}.csv", file.name]
    done = run_measured(command, file.parent, LIMIT_SECONDS)
    return done._replace(seconds=float(done.printed.split(TIMED)[1].split()[0]))


def through_cli(name, file):
    command = [sys.executable, "-m", "nullsig", "test", file.name, "--cores", 2]
    for key, value in dataset_keys(name).items():
        text = ",".join(value) if isinstance(value, list) else value
        command += [f"--{key.replace('_', '-')}", text]
    return run_measured(command, file.parent, LIMIT_SECONDS)


def through_snakemake(name, file):
    config = {"datasets": {name: {"path": file.name} | dataset_keys(name)}}
    file.with_name("config.yaml").write_text(json.dumps(config))
    flags = ["--snakefile", nullsig.SNAKEFILE, "--configfile", "config.yaml", "--cores", 2]
    return run_measured([sys.executable, "-m", "snakemake", *flags], file.parent, LIMIT_SECONDS)


WAYS = {"library": through_library, "cli": through_cli, "snakemake": through_snakemake}


def dataset_keys(name):
    return FEATURES[name].reading | FEATURES[name].keys | {"samples": SAMPLES}


def measure(way, name, file) -> Measured | None:
    """None is a miss. A run that had to compile a kernel does not count, and is repeated."""
    while True:
        for earlier in ("results", ".snakemake"):
            shutil.rmtree(file.with_name(earlier), ignore_errors=True)
        compiled = set(KERNELS.rglob("*.kernel"))
        try:
            done = WAYS[way](name, file)
        except TimeoutError:
            done = None
        if set(KERNELS.rglob("*.kernel")) <= compiled:
            return done


def figures(run):
    if run is None:
        return f"**missed** {LIMIT_SECONDS} s"
    return f"{duration(run.seconds)}, {run.peak_mb:.0f} MB"


def growth(large, tenfold):
    if large is None or tenfold is None:
        return ["", ""]
    return [f"{tenfold.seconds / large.seconds:.1f}", f"{tenfold.peak_mb / large.peak_mb:.1f}"]


def write_inputs(name, folder):
    folder.mkdir()
    (folder / OWN_FILE).write_text(OWN_SOURCE)
    feature = FEATURES[name]
    files = {size: folder / f"{size}.csv" for size in (SMALL, feature.large, 10 * feature.large)}
    for size, file in files.items():
        feature.write(file, size)
    return list(files.values())


def print_table(way, files_by_name):
    sizes = ["small", "large", "ten times", "time growth", "memory growth"]
    print_row([way, "cells in the large input", *sizes], header=True)
    for name, files in files_by_name.items():
        runs = [measure(way, name, file) for file in files]
        data = nullsig.read(files[1], **FEATURES[name].reading)
        cells = sum(each.nonzeros for each in (data.values() if isinstance(data, dict) else [data]))
        print_row([name, f"{cells:,}", *map(figures, runs), *growth(*runs[1:])])
    print()


def main(words):
    if unknown := set(words) - FEATURES.keys() - WAYS.keys():
        sys.exit(f"{min(unknown)} is none of: {', '.join(FEATURES | WAYS)}.")
    names = [name for name in FEATURES if name in words] or FEATURES
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: write_inputs(name, Path(scratch, name)) for name in names}
        for way in [way for way in WAYS if way in words] or WAYS:
            if taking := [name for name in names if way == "library" or FEATURES[name].in_pipeline]:
                print_table(way, {name: files[name] for name in taking})


if __name__ == "__main__":
    if sys.argv[1:2] == ["--timed"]:
        time_in_this_process(*sys.argv[2:])
    else:
        main(sys.argv[1:])
