import gzip
import shutil
import zipfile

import pytest

import nullsig
from nullsig.errors import InputError
from nullsig.io.documents import holds_documents, read_documents, words_reading
from nullsig.io.documents.collection import content_sha256, read_collection
from nullsig.report.results_folder import ResultsFolder

TEXTS = {"b.txt": "Mining the rules.", "a.txt": "A café’s mined trees", "é.txt": ""}
ROWS = {"a.txt": ["café", "mine", "tree"], "b.txt": ["mine", "rule"], "é.txt": []}

MEDLINE = """
PMID- 20
TI  - A title that
      goes on
AB  - BACKGROUND: Mining H2O in
      cells. MATERIALS AND METHODS: Trees.
CI  - Copyright holder

PMID- 7
TI  - No abstract

PMID- 3
AB  - Rules & genes
"""
XML = """<?xml version="1.0" ?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "absent.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID Version="1">20</PMID><Article>
<ArticleTitle>A title</ArticleTitle><Abstract>
<AbstractText Label="BACKGROUND"><i>Mining</i> H<sub>2</sub>O in cells</AbstractText><AbstractText
Label="METHODS">Trees.</AbstractText><CopyrightInformation>Holder</CopyrightInformation>
</Abstract></Article><OtherAbstract><AbstractText>Arbres</AbstractText></OtherAbstract>
<CommentsCorrections><PMID>99</PMID></CommentsCorrections></MedlineCitation></PubmedArticle>
<PubmedArticle><MedlineCitation><PMID>7</PMID></MedlineCitation></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>3</PMID>
<Abstract><AbstractText>Rules &amp; genes</AbstractText></Abstract></BookDocument>
</PubmedBookArticle>
</PubmedArticleSet>
"""
RECORDS = {"20": ["cell", "h2o", "mine", "tree"], "3": ["gene", "rule"]}


def rows(reading):
    assert reading.column_labels == sorted(reading.column_labels)
    assert set(reading.matrix.data) == {1}
    words = ([reading.column_labels[at] for at in row] for row in reading.matrix.tolil().rows)
    return dict(zip(reading.row_labels, words, strict=True))


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


@pytest.fixture(params=["folder", "zip"])
def pack(request, tmp_path):
    def pack(files):
        folder = write_folder(tmp_path / "corpus", files)
        if request.param == "folder":
            return folder
        shutil.make_archive(folder, "zip", tmp_path, "corpus")
        return folder.with_suffix(".zip")

    return pack


def test_words_are_stemmed_and_counted_once():
    text = "It’s the CLUSTERS, clustered in 2007: we don't ﬁnd p53's x-rays or net\xadworks™"
    assert rows(words_reading([text], ["a"])) == {"a": ["cluster", "find", "network", "p53", "ray"]}
    with pytest.raises(InputError, match="no words"):
        words_reading(["the 12", ""], None)


def test_documents_are_rows_in_order_and_all_else_is_named(pack):
    skipped = [".DS_Store", "Thumbs.db", ".git/HEAD", "README.txt", "a.pdf"]
    path = pack(TEXTS | dict.fromkeys(skipped, "stray words"))
    reading = read_documents(path, None)
    assert holds_documents(path)
    assert list(rows(reading).items()) == list(ROWS.items())
    assert all(name.split("/")[0] in " ".join(reading.notes) for name in skipped)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_each_document_may_have_its_own_encoding(pack, encoding):
    reading = read_documents(pack(TEXTS | {"a.txt": TEXTS["a.txt"].encode(encoding)}), None)
    assert rows(reading) == ROWS
    assert any("Decoded 1 document" in note for note in reading.notes) == (encoding != "utf-8-sig")


def test_a_stated_encoding_is_used(pack):
    path = pack({"a": "łąka".encode("cp1250"), "b": "tree"})
    assert rows(read_documents(path, "cp1250"))["a"] == ["łąka"]
    with pytest.raises(InputError, match="a is not utf-8 text"):
        read_documents(path, "utf-8")


def test_folders_side_by_side_are_read_without_what_describes_them(pack):
    texts = {f"{2006 + n % 2}/{n}.txt": "trees" for n in range(20)}
    keys = {f"keys/{n}.key": "keywords" for n in range(20)}
    reading = read_documents(pack(texts | keys | {"language.txt": "English"}), None)
    assert rows(reading) == {name: ["tree"] for name in texts}
    assert "language.txt" in " ".join(reading.notes)


@pytest.mark.parametrize(
    ("names", "content", "message"),
    [
        ("a.txt b.txt old/c.txt old/d.txt", "words", "could be documents"),
        ("docs/1.txt docs/2.txt keys/1.txt keys/2.txt", "words", "repeat another's name"),
        ("about.txt notes.txt data.csv", "words", "2 plain text files and 1 other"),
        ("a.csv b.csv", "words", "0 plain text files"),
        ("a.txt b.txt", "1 2 3\n4 5\n", "look like tables"),
        ("a.txt b.txt", MEDLINE, "a.txt is a PubMed export"),
        ("a.txt b.txt", b"\0\1\2", "a.txt is not UTF-8"),
    ],
)
def test_a_doubtful_collection_is_refused(pack, names, content, message):
    with pytest.raises(InputError, match=message):
        read_collection(pack(dict.fromkeys(names.split(), content)), None, [])


def test_the_limit_is_on_all_documents_together(pack, monkeypatch):
    monkeypatch.setattr("nullsig.io.source.MAX_BYTES", 1000)
    with pytest.raises(InputError, match="the limit"):
        read_documents(pack(dict.fromkeys("abc", "word " * 100)), None)


def test_a_damaged_zip_is_refused(tmp_path):
    path = tmp_path / "texts.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in TEXTS.items():
            archive.writestr(name, text)
    path.write_bytes(path.read_bytes().replace(b"Mining", b"Dining"))
    with pytest.raises(InputError, match="damaged"):
        read_documents(path, None)


def test_tables_are_not_documents(tmp_path):
    write_folder(tmp_path, {"a.csv": "PMID,x\n1,2", "a.gz": b"\x1f\x8bcut", "g.xml": "<graphml/>"})
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("data.txt", "README.txt", "__MACOSX/._data.txt"):
            archive.writestr(name, "a b")
    assert not any(map(holds_documents, [*tmp_path.iterdir(), tmp_path / "absent"]))


def test_a_folders_hash_follows_its_documents_alone(tmp_path):
    hashes = [content_sha256(write_folder(tmp_path, TEXTS))]
    ResultsFolder(tmp_path / "results").mark_as_own([])
    write_folder(tmp_path, {"results/verdicts.txt": "words", ".DS_Store": ""})
    assert content_sha256(tmp_path) == hashes[0]
    assert rows(read_documents(tmp_path, None)) == ROWS
    for change in ({"a.txt": "other"}, {"more/c.txt": ""}):
        hashes.append(content_sha256(write_folder(tmp_path, change)))
    (tmp_path / "a.txt").rename(tmp_path / "aa.txt")
    assert len({*hashes, content_sha256(tmp_path)}) == 4


@pytest.mark.parametrize(("name", "text"), [("set.txt", MEDLINE), ("set.xml", XML)])
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_both_exports_give_the_abstracts_by_pmid(tmp_path, name, text, save):
    path = write_folder(tmp_path, {name: save(text)}) / name
    reading = read_documents(path, None)
    assert holds_documents(path)
    assert rows(reading) == RECORDS
    assert "Left out 1 record with no abstract: '7'." in reading.notes


def test_a_record_in_two_joined_exports_is_one_row(tmp_path):
    reading = read_documents(write_folder(tmp_path, {"set.txt": MEDLINE * 2}) / "set.txt", None)
    assert (reading.matrix.shape[0], rows(reading)) == (2, RECORDS)
    assert any("recurs" in note for note in reading.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (XML.replace('.dtd">', '.dtd" [<!ENTITY e "word">]>').replace("&amp;", "&e;"), "entities"),
        (XML.replace("&amp;", "&e;"), "damaged"),
        (XML[:-30], "cut short"),
        (MEDLINE.replace("      cells", "cells"), "line 6"),
        ("PMID- 1\nTI  - Title\n", "no record has an abstract"),
        ("a,b\n1,2\n", "text_column"),
    ],
)
def test_a_faulty_export_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_documents(write_folder(tmp_path, {"set.txt": text}) / "set.txt", None)


def test_inspec_gives_its_abstracts_alone(real_data):
    found = rows(read_documents(real_data / "Inspec.zip", None))
    assert len(found) == 2000
    assert " ".join(found["100.txt"]) == (
        "account advis base entrant give go independ industri invest mainstream manag money new "
        "pick platform separ shake suppli tool web"
    )


def test_a_zip_of_a_few_texts_is_not_taken_for_documents_unasked(tmp_path):
    with zipfile.ZipFile(tmp_path / "shop.zip", "w") as archive:
        archive.writestr("baskets.txt", "bread milk\nbread jam eggs\n")
        archive.writestr("notes.txt", "Collected in spring.")
    with pytest.raises(InputError, match="--format text"):
        nullsig.read(tmp_path / "shop.zip")
    assert nullsig.read(tmp_path / "shop.zip", format="text").shape[0] == 2
