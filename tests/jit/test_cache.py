import os
import platform
import shutil
import subprocess
import sys
import time

import pytest

from nullsig._jit import kernel
from nullsig._package import PACKAGE

CALLEE = "from nullsig._jit import inline\n@inline\ndef callee():\n    return {}\n"
CALLER = (
    "from nullsig._jit import kernel\nfrom nullsig.callee import callee\n"
    "@kernel\ndef caller(x):\n    return x + callee()\n"
)
# A job prints the result for each argument, and then how often it compiled.
JOB = """
import os, sys, time
from pathlib import Path
from numba.core import event
from nullsig.caller import caller

def meet(place, company):
    Path(place).mkdir(exist_ok=True)
    Path(place, str(os.getpid())).touch()
    deadline = time.monotonic() + 60
    while len(os.listdir(place)) < company:
        assert time.monotonic() < deadline, "nobody came"
        time.sleep(0.01)

def while_compiling(action):
    class Listener(event.Listener):
        def on_start(self, event):
            if event.data["dispatcher"] is caller:
                action()
        def on_end(self, event):
            pass
    event.register("numba:compile", Listener())

def on_lock_attempt(number, action):
    attempts = []
    def hook(name, args):
        if name == "fcntl.flock":
            attempts.append(args)
            if len(attempts) == number:
                action()
    sys.addaudithook(hook)

{setup}
print(*[caller(x) for x in {arguments}], len(caller.stats.cache_misses))
"""
# Permission bits do not bind root, so Python itself refuses.
READ_ONLY = """
def refuse(name, args):
    if name == "os.mkdir" or (name == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)):
        raise OSError(30, "Read-only file system")
sys.addaudithook(refuse)
"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
NO_LOCKS = """
def refuse():
    raise OSError(37, "No locks available")
on_lock_attempt(1, refuse)
"""
NO_FCNTL = "sys.modules['fcntl'] = None\n"
STALL = "while_compiling(lambda: (Path('holding').touch(), time.sleep(600)))\n"


class Jobs:
    """Processes that share a cache and a small copy of the package, with one kernel."""

    def __init__(self, folder):
        self.folder = folder
        self.started = []
        (folder / "nullsig").mkdir()
        (folder / "nullsig" / "__init__.py").touch()
        (folder / "nullsig" / "_jit").mkdir()
        for name in ("_jit/__init__.py", "_jit/cache.py", "_package.py", "_files.py"):
            shutil.copy(PACKAGE / name, folder / "nullsig" / name)
        (folder / "nullsig" / "caller.py").write_text(CALLER)
        self.set_callee(1)

    def set_callee(self, value):
        (self.folder / "nullsig" / "callee.py").write_text(CALLEE.format(value))

    def start(self, setup="", arguments=(1,), **variables):
        words = [sys.executable, "-B", "-c", JOB.format(setup=setup, arguments=arguments)]
        env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA")}
        env |= {"NUMBA_CACHE_DIR": "cache"} | variables
        job = subprocess.Popen(words, cwd=self.folder, env=env, stdout=subprocess.PIPE, text=True)
        self.started.append(job)
        return job

    def run(self, *args, **keys):
        return output(self.start(*args, **keys))

    def wait_for(self, name):
        deadline = time.monotonic() + 60
        while not (self.folder / name).exists():
            assert time.monotonic() < deadline, f"no job got as far as {name}"
            time.sleep(0.01)


def output(job):
    text, _ = job.communicate(timeout=90)
    assert job.returncode == 0
    return text.strip()


@pytest.fixture
def jobs(tmp_path):
    jobs = Jobs(tmp_path)
    yield jobs
    for job in jobs.started:
        with job:
            job.kill()


def test_a_cached_kernel_follows_a_change_in_another_file(jobs):
    assert jobs.run() == "2 1"
    assert jobs.run() == "2 0"
    jobs.set_callee(2)
    assert jobs.run() == "3 1"


def test_jobs_that_start_together_compile_each_signature_once(jobs):
    results = {1: "2", 0.5: "1.5", 2j: "(1+2j)"}
    orders = [(1, 0.5, 2j), (1, 2j, 0.5), (0.5, 2j, 1), (2j, 1, 0.5)]
    started = [jobs.start("meet('start', 4)", order) for order in orders]
    outputs = [output(job).split() for job in started]
    assert [words[:-1] for words in outputs] == [[results[x] for x in order] for order in orders]
    assert sum(int(words[-1]) for words in outputs) == 3
    assert jobs.run(arguments=orders[0]) == "2 1.5 (1+2j) 0"


@pytest.mark.parametrize("lack", [NO_LOCKS, NO_FCNTL], ids=["file system", "platform"])
def test_without_locks_jobs_that_save_at_once_keep_their_own_code(jobs, lack):
    setup = lack + "while_compiling(lambda: meet('compiling', 3))"
    started = [jobs.start(setup, [x]) for x in (1, 1, 0.5)]
    assert [output(job) for job in started] == ["2 1", "2 1", "1.5 1"]
    assert jobs.run(arguments=[1, 0.5]) == "2 1.5 0"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names features of x86")
def test_each_cpu_has_its_own_code(jobs):
    cpus = [
        {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": ""},
        {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": "+sse3"},
        {"NUMBA_CPU_NAME": "core2", "NUMBA_CPU_FEATURES": ""},
    ]
    assert [jobs.run(**cpu) for cpu in cpus] == ["2 1"] * 3
    assert jobs.run(**cpus[0]) == "2 0"


def test_a_cache_that_cannot_be_made_costs_only_the_caching(jobs):
    assert jobs.run(NUMBA_CACHE_DIR="nullsig/caller.py/not a folder") == "2 1"


def test_a_read_only_cache_is_still_read(jobs):
    jobs.run()
    before = sorted(jobs.folder.rglob("*"))
    assert jobs.run(READ_ONLY, arguments=[1, 0.5]) == "2 1.5 1"
    assert sorted(jobs.folder.rglob("*")) == before


def test_a_full_disk_leaves_no_part_of_a_file(jobs):
    assert jobs.run(FULL_DISK) == "2 1"
    assert [path.suffix for path in jobs.folder.glob("cache/*/*/*")] == [".lock"]


def test_a_damaged_file_is_replaced(jobs):
    jobs.run()
    (file,) = jobs.folder.rglob("*.kernel")
    file.write_bytes(file.read_bytes()[:1000])
    assert jobs.run() == "2 1"
    assert jobs.run() == "2 0"


def test_when_the_holder_is_killed_those_who_waited_go_on_side_by_side(jobs):
    holder = jobs.start(STALL)
    jobs.wait_for("holding")
    setup = (
        "on_lock_attempt(3, lambda: (meet('queue', 2), Path('waiting').touch()))\n"
        "while_compiling(lambda: meet('compiling', 2))"
    )
    waiters = [jobs.start(setup) for _ in range(2)]
    jobs.wait_for("waiting")
    assert not (jobs.folder / "compiling").exists()
    holder.kill()
    assert [output(job) for job in waiters] == ["2 1", "2 1"]
    assert jobs.run() == "2 0"


def test_a_stalled_holder_is_not_awaited_for_ever(jobs):
    jobs.start(STALL)
    jobs.wait_for("holding")
    assert jobs.run("sys.modules['nullsig._jit.cache'].PATIENCE_SECONDS = 0.2") == "2 1"


@pytest.mark.parametrize(
    "change",
    [
        "del CompileResult._rebuild",
        "del CompileResult._reduce",
        "del numba.core.codegen.CPUCodegen.magic_tuple",
        "import sys; sys.modules['nullsig._jit.cache'] = None",
    ],
)
def test_if_numbas_private_calls_change_the_kernel_is_compiled(jobs, change):
    callee = jobs.folder / "nullsig" / "callee.py"
    imports = "import numba.core.codegen\nfrom numba.core.compiler import CompileResult\n"
    callee.write_text(f"{imports}{change}\n{callee.read_text()}")
    caller = callee.with_name("caller.py")
    caller.write_text(f"import nullsig.callee\n{caller.read_text()}")
    assert [jobs.run(), jobs.run()] == ["2 1", "2 1"]


def test_a_nested_function_cannot_be_a_kernel():
    with pytest.raises(TypeError, match="top of its module"):
        kernel(lambda: 1)


def test_a_cached_kernel_runs_without_the_compilers_imports(jobs):
    setup = "import atexit; atexit.register(lambda: print('numba.np.arraymath' in sys.modules))\n"
    assert jobs.run(setup) == "2 1\nTrue"
    assert jobs.run(setup) == "2 0\nFalse"


@pytest.mark.slow
def test_a_spare_core_compiles_what_a_first_run_needs_later(tmp_path):
    script = """
import numpy as np
from nullsig._jit import is_on_disk
from nullsig.analysis.warm_up import lower_best, warming_up
from nullsig.io.memory import as_dataset

print(is_on_disk(lower_best))
with warming_up(as_dataset(np.eye(3)), True):
    pass
print(is_on_disk(lower_best), len(lower_best.signatures))
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.split() == ["False", "True", "0"]
