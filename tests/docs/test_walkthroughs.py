"""The manual's commands run, and print what it says."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def commands_and_output(page):
    for block in re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            yield command, shown


@pytest.mark.slow
@pytest.mark.parametrize("name", ["baskets", "species", "mutations", "network", "categorical"])
def test_a_walkthrough_prints_what_it_shows(real_data, tmp_path, name):
    for file in real_data.iterdir():
        (tmp_path / file.name).symlink_to(file)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    steps = list(commands_and_output(ROOT / "docs/walkthroughs" / f"{name}.md"))
    assert any(command.startswith("nullsig test") for command, _ in steps)
    for command, shown in steps:
        printed = subprocess.check_output(
            command, shell=True, cwd=tmp_path, env=os.environ | {"PATH": path}, encoding="utf-8"
        )
        assert [line for line in shown if line not in printed.splitlines()] == [], printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
