"""A whole run on a real SLURM: .ci/with-slurm pytest tests/pipeline/test_slurm.py"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import yaml

from tests.pipeline.runs import change_times, result_tables, write_config, write_shop

pytestmark = pytest.mark.skipif(
    not os.environ.get("NULLSIG_TEST_SLURM"), reason="needs the SLURM that .ci/with-slurm starts"
)

NAME = "corner shop (May, v1.2+)"
CHUNKS = 2
RUN_SECONDS = 600

# Dies in the first sampling job to load it. The plugin names a job's rule in its comment.
STATISTIC = """
import os
import subprocess
import time
from pathlib import Path


def in_sampling_job():
    job = os.environ.get("SLURM_JOB_ID")
    return job and b"rule_sample" in subprocess.check_output(["squeue", "-j", job, "-o", "%k"])


if in_sampling_job():
    try:
        Path(__file__).with_name("died").touch(exist_ok=False)
    except FileExistsError:
        pass
    else:
        os._exit(1)


def first_two_together(matrix):
    time.sleep(0.003)  # so that few samples are drawn to time them
    return matrix[:, [0]].multiply(matrix[:, [1]]).sum()
"""


class Job(NamedTuple):
    comment: str
    state: str
    megabytes: float
    minutes: float

    def is_of(self, rule):
        return self.comment.startswith(f"rule_{rule}_wildcards_")


def megabytes(text):
    return float(text[:-1]) * 1024 ** "MGT".index(text[-1]) if text != "0" else 0


def minutes(text):
    """From squeue's [[days-]hours:]minutes:seconds."""
    if text == "UNLIMITED":
        return np.inf
    parts = reversed(text.replace("-", ":").split(":"))
    return sum(int(part) * unit for part, unit in zip(parts, (1 / 60, 1, 60, 1440), strict=False))


def run(project, out, *flags):
    words = [sys.executable, "-m", "nullsig", "run", "config.yaml", "--out", out, *flags]
    done = subprocess.run(
        words, cwd=project, capture_output=True, text=True, timeout=RUN_SECONDS, check=False
    )
    assert done.returncode == 0, done.stderr
    return project / out


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a project")
    (folder / "mirror").mkdir()
    write_shop(folder / "mirror")
    (folder / "dies_once.py").write_text(STATISTIC)
    dataset = {
        "url": "https://example.invalid/shop.csv",
        "min_count": 4,
        "statistics": ["closed_itemsets", "dies_once.py:first_two_together"],
    }
    config = {"samples": 100 * CHUNKS, "samples_per_job": 100, "mirror": "mirror"}
    (folder / "config.yaml").write_text(yaml.safe_dump(config | {"datasets": {NAME: dataset}}))
    return folder


@pytest.fixture(scope="module")
def local(project):
    return run(project, "local", "--cores", "1")


@pytest.fixture(scope="module")
def cluster(project, local):
    """After the local run, which leaves the kernels compiled."""
    return run(project, "on SLURM (a, b)", "--profile", "slurm")


@pytest.fixture(scope="module")
def jobs(project, cluster):
    """What the controller remembers of this project's jobs, in the order of submission."""
    words = ["squeue", "--noheader", "--states=all", "--sort=i", "--format=%Z|%k|%T|%m|%l"]
    rows = (line.split("|") for line in subprocess.check_output(words, text=True).splitlines())
    return [
        Job(comment, state, megabytes(memory), minutes(limit))
        for folder, comment, state, memory, limit in rows
        if Path(folder).is_relative_to(project)
    ]


def test_tables_are_byte_identical_to_a_local_runs(local, cluster):
    assert f"{NAME}/itemsets.tsv" in result_tables(local)
    assert result_tables(cluster) == result_tables(local)


def test_each_chunk_is_a_slurm_job_and_so_is_the_mixing_check(jobs):
    assert sum(job.is_of("sample") and job.state == "COMPLETED" for job in jobs) == CHUNKS + 1


def test_every_job_asks_for_memory_and_time(jobs):
    assert jobs
    assert [job for job in jobs if job.megabytes == 0 or job.minutes == np.inf] == []


def test_the_download_stays_on_the_login_node(cluster, jobs):
    assert list((cluster / NAME).rglob("shop.csv"))
    assert [job for job in jobs if job.is_of("download")] == []


def test_a_failed_job_is_retried_with_more_memory_and_time(jobs):
    (failed,) = (job for job in jobs if job.state != "COMPLETED")
    first, second = (job for job in jobs if job.comment == failed.comment)
    assert first == failed
    assert second.megabytes > first.megabytes
    assert second.minutes > first.minutes


def submit(folder, *flags):
    words = [sys.executable, "-m", "nullsig", "run", "config.yaml", "--profile", "slurm", *flags]
    return subprocess.Popen(words, cwd=folder, stderr=subprocess.PIPE, text=True)


def queue():
    return subprocess.check_output(["squeue", "--noheader", "--format=%T %k"], text=True)


def test_a_killed_runs_queued_job_cannot_touch_the_next_runs_results(tmp_path):
    write_shop(tmp_path)
    write_config(tmp_path, {"transpose": True, "statistics": ["nodf"]}, save_samples=0)
    partition = ["scontrol", "update", "PartitionName=main"]
    subprocess.run([*partition, "State=DOWN"], check=True)
    try:
        killed = submit(tmp_path)
        while "PENDING rule_prepare" not in queue():
            assert killed.poll() is None
            time.sleep(0.2)
        killed.kill()
        write_config(tmp_path, {"statistics": ["nodf"]}, save_samples=0, patterns=False)
        finished = change_times(run(tmp_path, "results") / "shop")
    finally:
        subprocess.run([*partition, "State=UP"], check=True)
    while queue():
        time.sleep(0.5)
    assert change_times(tmp_path / "results/shop") == finished
    logs = [
        log.read_text() for log in tmp_path.glob("results/_nullsig/.snakemake/slurm_logs/**/*.log")
    ]
    assert any("A later run has taken over" in log for log in logs)


def test_a_mistake_is_named_on_the_login_node(tmp_path):
    (tmp_path / "shop.csv").touch()
    write_config(tmp_path, {"statistics": ["nodf"]})
    process = submit(tmp_path, "--retries", "0")
    assert "is empty" in process.communicate(timeout=RUN_SECONDS)[1].splitlines()[-2]
    assert process.returncode == 1


def test_a_job_that_squeue_has_forgotten_does_not_hang_the_run(
    local, project, tmp_path, monkeypatch
):
    """This squeue forgets a job as soon as it ends, as the real one does after MinJobAge."""
    forgetful = tmp_path / "squeue"
    real = shutil.which("squeue")
    forgetful.write_text(f'#!/bin/bash\nexec {real} "${{@/--states=all/--states=PD,R}}"\n')
    forgetful.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    shutil.copytree(project, tmp_path / "copy", ignore=shutil.ignore_patterns("local", "on *"))
    (tmp_path / "copy/died").touch()
    assert result_tables(run(tmp_path / "copy", "out", "--profile", "slurm")) == result_tables(
        local
    )
