"""Where the CPU time and memory of `config/paper.yaml` go: `python benchmarks/paper_run.py`.

The run is the real one. Each job's Python also loads the `sitecustomize` below, which adds up the
CPU time spent inside compiled kernels and notes the job's peak memory.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml
from harness import data_folder, duration, print_row

CONFIG = Path(__file__).parents[1] / "config" / "paper.yaml"
METER = """
import atexit, json, os, resource, sys, time

if sys.argv and "nullsig._snakemake" in sys.orig_argv:
    seconds = 0.0

    def timed(compiled):
        def call(*arguments):
            global seconds
            if not compiled.overloads:
                compiled._compile_for_args(*arguments)  # loading from the cache is not kernel time
            start = time.process_time()
            result = compiled(*arguments)
            seconds += time.process_time() - start
            return result
        return call

    class TimeKernels:
        def find_spec(self, name, path, target=None):
            jit = sys.modules.get("nullsig._jit")
            if hasattr(jit, "kernel") and hasattr(jit, "inline") and not hasattr(jit, "plain"):
                jit.plain = jit.kernel
                jit.kernel = lambda function: timed(jit.plain(function))

    @atexit.register
    def record():
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        with open(os.path.join(os.path.dirname(__file__), f"{os.getpid()}.json"), "w") as file:
            json.dump([seconds, peak_mb], file)

    sys.meta_path.insert(0, TimeKernels())
"""


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(folder, **keys):
    config = yaml.safe_load(CONFIG.read_text()) | {"mirror": str(data_folder())} | keys
    folder.mkdir()
    (folder / "paper.yaml").write_text(yaml.safe_dump(config))
    (folder / "sitecustomize.py").write_text(METER)
    command = [sys.executable, "-m", "nullsig", "run", "paper.yaml", "--cores", "2"]
    cpu, wall = children_seconds(), time.perf_counter()
    # An installed package has its bytecode, so let the first run write it.
    search = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": search, "PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    jobs = [json.loads(file.read_text()) for file in folder.glob("*.json")]
    return time.perf_counter() - wall, children_seconds() - cpu, jobs


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(scratch, "compile"), samples=1)
        wall, cpu, jobs = run(Path(scratch, "timed"))
    kernels, peak_mb = sum(job[0] for job in jobs), max(job[1] for job in jobs)
    print_row(["wall time", "CPU time", "in kernels", "jobs", "largest job"], header=True)
    print_row(
        [duration(wall), duration(cpu), f"{kernels / cpu:.0%}", len(jobs), f"{peak_mb:.0f} MB"]
    )
