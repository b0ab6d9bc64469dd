import gzip
import io
import unicodedata
import zipfile

import numpy as np
import pytest

import nullsig
from nullsig.config.reading import ReadOptions
from nullsig.errors import ConfigError, InputError
from nullsig.io import source, splitting
from nullsig.io.formats import read_file

TEXT = "café,whole milk\nMüsli\ncafé,Müsli,whole milk\nwhole milk\n"


def zipped(*names, text=TEXT):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


SAVED = {
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "cp1252": TEXT.encode("cp1252"),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "split accents": TEXT.replace("café", unicodedata.normalize("NFD", "café"), 1),
    "semicolons": "sep=;\n" + TEXT.replace(",", ";"),
    "tabs": TEXT.replace(",", "\t"),
    "spaces": TEXT.replace(",", " , ").replace("café", '"café"'),
    "empty rows": "\n" + TEXT.replace("\n", "\n , ,\n\n"),
    "comments": "# made by hand, in 2020\n%\n" + TEXT,
    "gz": gzip.compress(TEXT.encode()),
    "zip": zipped("data.csv", "__MACOSX/._data.csv"),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_way_of_saving_does_not_matter(read, way):
    reading = read(SAVED[way])
    assert reading.column_labels == ["Müsli", "café", "whole milk"]
    assert reading.matrix.toarray().tolist() == [[0, 1, 1], [1, 0, 0], [1, 1, 1], [0, 0, 1]]


FAULTY = {
    "empty": (b"", "empty"),
    "only comments": ("# nothing\n\n", "empty"),
    "junk": (np.random.default_rng(1).bytes(4000), "not text"),
    "zero bytes": (bytes(100), "not text"),
    "cut gz": (gzip.compress(TEXT.encode())[:-12], "cut short"),
    "cut zip": (zipped("a.csv")[:-30], "cut short"),
    "two members": (zipped("a.csv", "b.csv"), "2 files"),
    "spreadsheet in a zip": (zipped("a.ods"), "spreadsheet"),
    "matrix market": ("%%MatrixMarket matrix coordinate\n2 2 1\n1 2\n", "graph file"),
    "pajek": ("*Vertices 2\n*Edges\n1 2\n", "graph file"),
    "web page": ("<!DOCTYPE html>\n<p>Not found</p>\n", "HTML"),
    "open quote": ('a,b\nc,"d\ne,f\n', "line 2"),
    "quote over lines": ('a,b\nc,"d\ne",a,b\nb\n', "line 2"),
}


@pytest.mark.parametrize("fault", FAULTY)
def test_faulty_files(refusal, fault):
    content, message = FAULTY[fault]
    assert message in refusal(content, format="baskets")


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: no such file"):
        read_file(tmp_path / "gone.csv", ReadOptions())
    with pytest.raises(InputError, match="this is a folder"):
        read_file(tmp_path, ReadOptions())


@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode())])
def test_size_limit_applies_to_unpacked_text(read, refusal, monkeypatch, pack):
    text = "1 2\n3\n" * 100
    monkeypatch.setattr(source, "MAX_BYTES", len(text))
    assert read(pack(text), format="baskets").matrix.shape == (200, 3)
    assert "limit" in refusal(pack(text + "1"))


def test_line_limit(refusal, monkeypatch):
    monkeypatch.setattr(splitting, "MAX_LINE_CHARACTERS", 10)
    assert "line 2 is longer" in refusal("a,b\na,b,c,d,e,f,g\n")


def test_stated_encoding(read, refusal):
    content = "хлеб\nхлеб,чай\n".encode("cp1251")  # noqa: RUF001
    assert read(content, encoding="cp1251").column_labels == ["хлеб", "чай"]
    assert "line 1 is not utf-8" in refusal(content, encoding="utf-8")


@pytest.mark.parametrize("keys", [{"encoding": "klingon"}, {"separator": "dash"}])
def test_bad_keys(keys):
    with pytest.raises(ConfigError, match=next(iter(keys))):
        ReadOptions.parse(keys)


def test_utf_8_is_never_taken_for_another_encoding(tmp_path):
    names, cells = ["a`b`c", "$x^2$ & $y", "tea", "牛奶"], ["1,0,1,0", "0,1,0,1"] * 200
    (file := tmp_path / "labels.csv").write_text("\n".join([",".join(names), *cells]), "utf-8")
    assert list(nullsig.read(file, separator="comma").column_labels) == names
