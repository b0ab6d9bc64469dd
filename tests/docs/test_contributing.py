"""The contributors' page is enough to extend a copy of the package."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from scipy.stats import hypergeom

from nullsig._package import PACKAGE
from tests.pipeline.runs import ROOT, read_table


@pytest.mark.slow
def test_the_three_examples_reach_the_report(tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "nullsig")
    if not (package / "bundle").exists():
        (package / "bundle").symlink_to(ROOT)
    page = (ROOT / "docs/contributing.md").read_text("utf-8")
    for file, code in re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.DOTALL):
        (package / file).write_text(code)
    for file, name, line in re.findall(r"```text\n# (\S+), in (\w+)\n(.*)\n```", page):
        text = (package / file).read_text("utf-8")
        (package / file).write_text(
            text.replace(f"{name} = {{\n", f"{name} = {{\n{line}\n"), "utf-8"
        )
    (tmp_path / "table.txt").write_text("110\n101\n" * 5 + "011\n010\n" * 5)
    flags = ["--format", "bits", "--statistics", "opening,closed_itemsets", "--nulls", "reordered"]
    words = [sys.executable, "-m", "nullsig", "test", "table.txt", *flags]
    subprocess.run(words, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}, check=True)
    row = next(read_table(tmp_path / "results/pvalues.tsv").itertuples())
    assert (row.null, row.observed, row.verdict) == ("reordered", 10, "higher")
    assert row.null_sd == pytest.approx(hypergeom(20, 10, 10).std(), rel=0.1)
    page = (tmp_path / "results/report.html").read_text("utf-8")
    assert "null, every order of the rows" in page.partition("<blockquote>")[2]
    assert "More structure than the contents of the rows explain" in page
    assert "Did the reordered chain mix?" in page
    for table in ("pairs", "itemsets"):
        assert set(read_table(tmp_path / f"results/table/{table}.tsv").p_adjusted) == {1}
