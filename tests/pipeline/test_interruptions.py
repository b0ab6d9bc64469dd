"""Runs that are killed, that meet another run, or that cannot go on."""

import os
import re
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

import nullsig
from tests.pipeline.runs import (
    change_times,
    command,
    read_table,
    result_tables,
    run,
    saved_ranges,
    write_config,
    write_shop,
)

pytestmark = pytest.mark.slow

GATED = """
import os, time
from pathlib import Path

def corner(matrix):
    time.sleep(0.003)  # so that few samples are drawn to time them
    folder = Path(__file__).parent
    if (folder / "gate").exists() and any(folder.glob("results/_nullsig/runs/*/done/sample-*")):
        (folder / f"waiting-{os.getpid()}").touch()
        while (folder / "gate").exists():
            time.sleep(0.05)
    return matrix[:9, :4].sum()
"""
LEAVES_A_PROCESS = """
import subprocess

subprocess.Popen(["sleep", "600"], stdout=subprocess.DEVNULL)

def one(matrix):
    return 1
"""
SLOW = """
import os, time

def corner(matrix):
    time.sleep(0.05 * os.path.exists(__file__.removesuffix(".py")))
    return matrix[:9, :4].sum()
"""
KEYS = {"statistics": ["closed_itemsets", "gated.py:corner"], "samples_per_job": 5}


def is_alive(waiting):
    words = ["ps", "-o", "stat=", waiting.name.removeprefix("waiting-")]
    return subprocess.run(words, capture_output=True, text=True).stdout.strip()[:1] not in ("", "Z")


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it


def prepare(folder, **keys):
    write_shop(folder)
    (folder / "gated.py").write_text(GATED)
    write_config(folder, KEYS, save_samples=0, **keys)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    prepare(folder)
    run(folder, "--cores", 2)
    return result_tables(folder / "results")


@pytest.fixture
def halfway(tmp_path):
    """Start a run, and return it once one chunk has finished and a later job waits at the gate."""
    started = []

    def start(**keys):
        prepare(tmp_path, **keys)
        (tmp_path / "gate").touch()
        words = [sys.executable, "-m", "nullsig", "run", "config.yaml", "--cores", "1"]
        with (tmp_path / "printed.txt").open("w") as log:
            started.append(
                subprocess.Popen(
                    words, cwd=tmp_path, start_new_session=True, stderr=log, preexec_fn=heed_ctrl_c
                )
            )
        deadline = time.monotonic() + 300
        while not any(tmp_path.glob("waiting-*")):
            assert started[0].poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return started[0]

    yield start
    with suppress(ProcessLookupError):
        os.killpg(started[0].pid, signal.SIGKILL)


def test_a_killed_run_goes_on_from_its_finished_chunks(halfway, tmp_path, undisturbed):
    process = halfway()
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    finished = saved_ranges(tmp_path / "results")
    (tmp_path / "gate").unlink()
    run(tmp_path, "--cores", 1)
    assert len(finished) > 2
    assert finished.items() < saved_ranges(tmp_path / "results").items()
    assert result_tables(tmp_path / "results") == undisturbed


def test_what_a_job_finishes_after_its_run_was_killed_is_used(halfway, tmp_path, undisturbed):
    def saved():
        """The job at the gate may be the one that checks the mixing."""
        mixing = tmp_path.glob("results/*/work/*/mixing-*.json")
        return saved_ranges(tmp_path / "results") | {f: f.stat().st_mtime_ns for f in mixing}

    process = halfway()
    recorded, deadline = saved(), time.monotonic() + 60
    process.kill()
    process.wait()
    (tmp_path / "gate").unlink()
    while (late := saved()) == recorded:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    run(tmp_path)
    assert late.items() <= saved().items()
    assert result_tables(tmp_path / "results") == undisturbed


def test_the_next_run_ends_the_jobs_that_outlived_a_killed_one(halfway, tmp_path, undisturbed):
    process = halfway(seed=2)
    process.kill()
    process.wait()
    # Only the orphan, which has loaded its statistic, still minds the gate.
    write_config(tmp_path, KEYS, save_samples=0)
    (tmp_path / "gated.py").write_text(GATED.replace('"gate"', '"no gate"'))
    run(tmp_path)
    assert not is_alive(next(tmp_path.glob("waiting-*")))
    assert result_tables(tmp_path / "results") == undisturbed


@pytest.mark.parametrize("send", [os.killpg, os.kill], ids=["group", "parent"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_a_signal_ends_every_job_and_is_no_failure_to_explain(halfway, tmp_path, send, number):
    process = halfway()
    send(process.pid, number)
    assert process.wait(timeout=20) == 1
    last = (tmp_path / "printed.txt").read_text().splitlines()[-1]
    assert last == "Error: Interrupted. The same command goes on from here."
    time.sleep(1)
    assert not is_alive(next(tmp_path.glob("waiting-*")))


def test_long_work_of_nullsig_test_says_how_long_and_goes_on_after_a_kill(tmp_path):
    write_shop(tmp_path)
    (tmp_path / "slow.py").write_text(SLOW)
    (tmp_path / "slow").touch()
    flags = ["--statistics", "slow.py:corner", "--nulls", "swap", "--samples", "4000"]
    words = [sys.executable, "-m", "nullsig", "test", "shop.csv", *flags]
    process = subprocess.Popen(words, cwd=tmp_path, start_new_session=True, stderr=-1, text=True)
    try:
        lines = (line for line in process.stderr if not line.startswith("Preparing"))
        assert next(lines).startswith("Estimated time: ")
        while not re.match(r"[1-9]\d?% done after", next(lines)):
            pass
    finally:
        os.killpg(process.pid, signal.SIGKILL)
    finished = saved_ranges(tmp_path / "results")
    (tmp_path / "slow").unlink()
    assert command("test", "shop.csv", *flags, cwd=tmp_path).returncode == 0
    assert finished.items() < saved_ranges(tmp_path / "results").items()
    keys = {"statistics": f"{tmp_path}/slow.py:corner", "nulls": "swap", "samples": 4000}
    nullsig.analyse(tmp_path / "shop.csv", **keys).write(tmp_path / "library")
    assert result_tables(tmp_path / "results") == result_tables(tmp_path / "library")


def test_a_job_that_dies_costs_the_datasets_that_share_it_nothing(tmp_path):
    write_shop(tmp_path)
    (tmp_path / "mine.py").write_text("import os\ndef die(matrix):\n    os._exit(1)\n")
    datasets = {name: {"path": "shop.csv", "statistics": ["nodf"]} for name in "abcd"}
    datasets["a"]["statistics"] = ["mine.py:die"]
    write_config(tmp_path, datasets=datasets, patterns=False, save_samples=0)
    failed = command("run", "config.yaml", cwd=tmp_path)
    assert "Error: a: Its job was killed, crashed" in failed.stderr
    assert set(read_table(tmp_path / "results/pvalues.tsv").dataset) == set("bcd")
    assert "a: Failed" in (tmp_path / "results/report.html").read_text("utf-8")


def test_a_process_that_a_statistic_leaves_running_does_not_hold_up_the_end(tmp_path):
    write_shop(tmp_path)
    (tmp_path / "mine.py").write_text(LEAVES_A_PROCESS)
    write_config(tmp_path, {"statistics": ["mine.py:one"]}, patterns=False, save_samples=0)
    words = [sys.executable, "-m", "nullsig", "run", "config.yaml"]
    process = subprocess.Popen(words, cwd=tmp_path, start_new_session=True)
    try:
        assert process.wait(timeout=200) == 0
    finally:
        os.killpg(process.pid, signal.SIGKILL)


def test_a_second_run_is_refused_and_harms_nothing(halfway, tmp_path, undisturbed):
    process = halfway()
    second = command("test", "shop.csv", "--seed", 2, cwd=tmp_path)
    assert second.returncode == 1
    assert second.stderr.startswith("Error: Another run is working in")
    (tmp_path / "gate").unlink()
    assert process.wait() == 0
    assert result_tables(tmp_path / "results") == undisturbed


def test_a_bad_file_costs_the_other_datasets_nothing(tmp_path):
    write_shop(tmp_path)
    (tmp_path / "bad.csv").touch()
    datasets = {"bad": {"path": "bad.csv"}, "shop": {"path": "shop.csv", "min_count": 4}}
    gone = {"gone": {"url": "http://127.0.0.1:9/gone.csv"}}
    write_config(tmp_path, datasets=datasets | gone, save_samples=0)
    failed = command("run", "config.yaml", "--cores", 1, cwd=tmp_path)
    assert failed.returncode == 1
    assert "Error: bad: " in failed.stderr
    assert "gone: " in failed.stderr
    page = (tmp_path / "results/report.html").read_text("utf-8")
    assert all(words in page for words in ("bad: Failed", "gone: Failed", "<h2>shop</h2>"))
    write_config(tmp_path, datasets=datasets, save_samples=0)
    finished = change_times(tmp_path / "results/shop")
    assert tmp_path / "results/shop/figures/pairs.svg" in finished
    (tmp_path / "bad.csv").write_bytes((tmp_path / "shop.csv").read_bytes())
    run(tmp_path)
    assert change_times(tmp_path / "results/shop") == finished


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "results"
    disk.mkdir()

    def mount(options):
        words = ["mount", "-t", "tmpfs", "-o", options, "tmpfs", disk]
        if sys.platform != "linux" or subprocess.run(words, capture_output=True).returncode:
            pytest.skip("needs the right to mount a file system")

    yield mount
    subprocess.run(["umount", disk], capture_output=True)


@pytest.mark.parametrize("kilobytes", [12, 60, 130, 400])
def test_a_full_disk_is_named_and_the_run_goes_on_later(
    small_disk, tmp_path, undisturbed, kilobytes
):
    prepare(tmp_path)
    small_disk(f"size={kilobytes}k")
    failed = command("run", "config.yaml", cwd=tmp_path)
    assert failed.returncode == 1
    assert "No space left on device. Free some space" in failed.stderr
    assert len(failed.stderr.splitlines()) <= 6
    small_disk("remount,size=50m")
    run(tmp_path)
    assert result_tables(tmp_path / "results") == undisturbed


def test_a_read_only_folder_is_named(small_disk, tmp_path):
    prepare(tmp_path)
    small_disk("ro")
    failed = command("run", "config.yaml", cwd=tmp_path)
    assert failed.stderr.startswith(f"Error: Cannot write to {tmp_path / 'results'}")
    assert len(failed.stderr.splitlines()) == 1


def test_a_limit_on_file_size_is_named(tmp_path, undisturbed):
    prepare(tmp_path)
    failed = subprocess.run(
        [sys.executable, "-m", "nullsig", "run", "config.yaml"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
    )
    assert "File too large. Free some space" in failed.stderr
    assert "Traceback" not in failed.stderr
