"""nullsig as users get it: installed outside the checkout, with spaces in every path."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

pytestmark = [
    pytest.mark.install,
    pytest.mark.slow,
    pytest.mark.skipif(
        os.environ.get("NULLSIG_TEST_INSTALLS") != "1",
        reason="set NULLSIG_TEST_INSTALLS=1 to install from the package index",
    ),
]

CHECKOUT = Path(__file__).parents[1]
SOURCES = ["wheel", "git"]
BASKETS = "tea milk\ntea milk jam\nbread jam\nbread jam tea egg\negg\nmilk egg bread\n" * 3
CONFIG = """
seed: 1
samples: 39
datasets:
  baskets: {path: my data/baskets.txt, min_count: 3}
"""
COMMANDS = {
    "run": ["run", "my config.yaml"],
    "test": ["test", "my data/baskets.txt", "--seed", "1", "--samples", "39", "--min-count", "3"],
}


class Trial(NamedTuple):
    """What came of one install."""

    results: dict[str, Path]
    package_before: dict[Path, tuple[int, int]]
    package_after: dict[Path, tuple[int, int]]


def call(*words, folder, **variables):
    """Run a command without the variables that would lead Python to the checkout."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    env.pop("NUMBA_CACHE_DIR", None)
    done = subprocess.run(words, cwd=folder, env=env | variables, capture_output=True, text=True)
    assert done.returncode == 0, f"{words}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def commit_checkout(repository):
    """Copy the checkout as it is now, so that both installs hold its uncommitted changes."""
    names = call(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", folder=CHECKOUT
    )
    for name in names.split("\0"):
        if (CHECKOUT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, repository / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    call("git", "init", folder=repository)
    call("git", "add", "--all", folder=repository)
    call("git", *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Copy", folder=repository)


def listing(folder):
    paths = [folder, *folder.rglob("*")]
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in paths}


def try_commands(environment, folder, cache):
    (package,) = environment.glob("lib/python*/site-packages/nullsig")
    (folder / "my data").mkdir(parents=True)
    (folder / "my data" / "baskets.txt").write_text(BASKETS)
    (folder / "my config.yaml").write_text(CONFIG)
    before = listing(package)
    results = {name: folder / f"results of {name}" for name in COMMANDS}
    for name, words in COMMANDS.items():
        flags = ["--out", results[name].name, "--cores", "2"]
        call(environment / "bin" / "nullsig", *words, *flags, folder=folder, XDG_CACHE_HOME=cache)
    return Trial(results, before, listing(package))


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    """The installs take turns in one new environment, as its dependencies are most of the cost."""
    scratch = tmp_path_factory.mktemp("installs")
    repository, environment = scratch / "repository", scratch / "my environment"
    commit_checkout(repository)
    call(sys.executable, "-m", "venv", environment, folder=scratch)

    def pip(*words):
        call(environment / "bin" / "python", "-m", "pip", *words, folder=scratch)

    pip("wheel", "--no-deps", repository)
    (wheel,) = scratch.glob("*.whl")
    install = ["install", "-c", CHECKOUT / "constraints.txt"]
    pip(*install, "--no-compile", wheel)  # most files of the dependencies are never imported
    # Out of reach while the commands run, in case an install still points at its source.
    hidden = scratch / "hidden"
    url = repository.as_uri().replace("///", "//localhost/")  # older pips insist on a host
    requirements = {"wheel": wheel, "git": f"nullsig @ git+{url}"}
    found = {}
    for source in SOURCES:
        pip("uninstall", "--yes", "nullsig")
        pip(*install, requirements[source])
        repository.rename(hidden)
        found[source] = try_commands(environment, scratch / f"my {source}", scratch / "my cache")
        hidden.rename(repository)
    yield found
    shutil.rmtree(environment)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("source", SOURCES)
def test_an_installed_command_writes_its_report(trials, source, command):
    results = trials[source].results[command]
    assert "baskets" in (results / "report.html").read_text(encoding="utf-8")
    assert "closed_itemsets" in (results / "pvalues.tsv").read_text(encoding="utf-8")


def test_both_installs_and_both_commands_give_one_table(trials):
    folders = [folder for trial in trials.values() for folder in trial.results.values()]
    assert len({(folder / "pvalues.tsv").read_bytes() for folder in folders}) == 1


@pytest.mark.parametrize("source", SOURCES)
def test_nothing_is_written_into_the_package(trials, source):
    assert trials[source].package_after == trials[source].package_before
