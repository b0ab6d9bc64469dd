"""Whole runs on a folder of documents and on a PubMed search."""

import json
import shutil

import pytest
import yaml

from tests.io.test_documents import write_folder
from tests.io.test_pubmed import KEY, Eutils, serving
from tests.pipeline.runs import run

pytestmark = pytest.mark.slow


def configure(folder, dataset):
    config = {"samples": 39, "datasets": {"texts": dataset}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


def described(folder):
    return json.loads((folder / "results/texts/dataset.json").read_text())


def test_an_edited_document_is_read_again(tmp_path):
    files = {"docs/a/1.txt": "genes trees", "docs/a/2.txt": "genes rules", "docs/b/3.txt": "cells"}
    configure(write_folder(tmp_path, files), {"path": "docs"})
    run(tmp_path)
    before = described(tmp_path)
    write_folder(tmp_path, {"docs/b/3.txt": "cells drugs"})
    run(tmp_path)
    assert (before["nonzeros"], described(tmp_path)["nonzeros"]) == (5, 6)
    assert before["sha256"] != described(tmp_path)["sha256"]


def test_a_search_is_fetched_once_and_reported(tmp_path, monkeypatch):
    search, results = {"query": "data mining", "until": "2008-12-31"}, tmp_path / "results"
    with serving(Eutils(40), monkeypatch) as eutils:
        eutils.limits_rate = False  # its clock does not see another process sleep
        configure(tmp_path, {"pubmed": search, "min_count": 4})
        done = run(tmp_path, "--cores", 1)
        assert "disclaimer" in done.stderr
        assert "Searched PubMed" in (results / "report.html").read_text()
        assert (results / "texts/pmids.txt").read_text().split() == list(map(str, range(1, 41)))
        files = [file for file in results.rglob("*") if file.is_file()]
        assert not [file for file in files if KEY.encode() in file.read_bytes()]

        shutil.rmtree(results / "texts/work")
        configure(tmp_path, {"pubmed": search, "min_count": 5})
        run(tmp_path)
        assert (len(eutils.requests), described(tmp_path)["rows"]) == (2, 40)

        configure(tmp_path, {"pubmed": search | {"until": "2000-01-05"}})
        run(tmp_path)
        assert described(tmp_path)["rows"] == 19
