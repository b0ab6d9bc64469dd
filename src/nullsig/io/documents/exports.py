"""Abstracts from PubMed's two export formats: MEDLINE text and XML."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from nullsig._text import counted
from nullsig.errors import InputError
from nullsig.io.documents.selection import is_hidden
from nullsig.io.questions import quoted

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

OPENING_BYTES = 2048
_OPENING = re.compile(r"\s*(PMID- |(<[?!][^>]*>\s*)*<(!DOCTYPE\s+)?PubmedArticleSet\b)")
_FIELD = re.compile(r"([A-Z][A-Z0-9 ]{3})-(?: (.*))?")
# "METHODS: " and its like would make every structured abstract share an itemset.
# A heading has one of these words, so that a gene's name before a colon stays.
_HEADING_WORDS = (
    "ABSTRACT|AIM|ANALYS[EI]|APPROACH|AVAILABILITY|BACKGROUND|CASE|CONCLUSION|CONTEXT|CRITERIA|"
    "DATA|DESIGN|DISCUSSION|EVIDENCE|EXPOSURE|FINDING|FUNDING|GOAL|HYPOTHES|IMPACT|IMPLICATION|"
    "IMPORTANCE|INTERPRETATION|INTERVENTION|INTRODUCTION|LIMITATION|MATERIAL|MEASURE|METHOD|"
    "MOTIVATION|OBJECTIVE|OBSERVATION|OUTCOME|PARTICIPANT|PATIENT|POPULATION|PROCEDURE|PURPOSE|"
    "QUESTION|RATIONALE|REGISTRATION|RELEVANCE|RESULT|SETTING|SIGNIFICANCE|STUDY|SUBJECT|SUMMARY|"
    "UNLABELLED"
)
_HEADING = re.compile(
    rf"(?:^|(?<=[.?!)] ))(?=[A-Z ,/&-]{{0,60}}\b(?:{_HEADING_WORDS}))[A-Z][A-Z ,/&-]{{0,60}}: "
)


def opens_export(text: str) -> bool:
    return _OPENING.match(text) is not None


def is_export(path: Path) -> bool:
    try:
        opening = _opening(path) if path.is_file() else b""
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False
    return opens_export(opening.replace(b"\0", b"").decode("ascii", "ignore"))  # UTF-16 too


def _opening(path: Path) -> bytes:
    with path.open("rb") as file:
        magic = file.peek(2)[:2]
        if magic == b"PK":
            archive = zipfile.ZipFile(file)
            names = [
                name for name in archive.namelist() if name[-1:] != "/" and not is_hidden(name)
            ]
            return archive.open(names[0]).read(OPENING_BYTES) if len(names) == 1 else b""
        return (gzip.GzipFile(fileobj=file) if magic == b"\x1f\x8b" else file).read(OPENING_BYTES)


def read_export(text: str, notes: list[str]) -> dict[str, str]:
    """Each abstract by its PMID."""
    if not opens_export(text):
        raise InputError(
            "this is not a folder or zip of documents, nor a MEDLINE or PubMed XML export. "
            "For a table, name its `text_column`."
        )
    abstracts: dict[str, str] = {}
    repeats = []
    for pmid, abstract in (_xml_records if re.match(r"\s*<", text) else _medline_records)(text):
        if pmid in abstracts:
            repeats.append(pmid)
        abstracts[pmid] = _HEADING.sub("", " ".join(abstract.split())) or abstracts.get(pmid, "")
    notes.append(
        f"Read {counted(len(abstracts), 'PubMed record')}: abstracts only, without their headings."
    )
    if repeats:
        notes.append(f"Kept the last abstract of each PMID that recurs: {quoted(*repeats)}.")
    if bare := [pmid for pmid, abstract in abstracts.items() if not abstract]:
        notes.append(f"Left out {counted(len(bare), 'record')} with no abstract: {quoted(*bare)}.")
    return {pmid: abstract for pmid, abstract in abstracts.items() if abstract}


def _medline_records(text: str) -> Iterator[tuple[str, str]]:
    records: list[tuple[str, list[str]]] = []
    tag = ""
    for number, line in enumerate(text.split("\n"), 1):
        if field := _FIELD.fullmatch(line.lstrip("\ufeff")):  # joined files keep their marks
            tag, line = field[1].strip(), field[2] or ""
        elif line.strip() and not line[0].isspace():
            raise InputError(
                f"line {number} ({quoted(line)}) is not a MEDLINE field. Export the records again."
            )
        if field and tag == "PMID":
            records.append((line.strip(), []))
        elif tag == "AB" and records:
            records[-1][1].append(line)
    return ((pmid, " ".join(lines)) for pmid, lines in records)


def record_pmid(element: "Element") -> str | None:
    """The PMID of an article or a book. Those deeper down belong to what it cites."""
    if element.tag not in ("PubmedArticle", "PubmedBookArticle"):
        return None
    if not (pmid := element.findtext("*/PMID", "").strip()):
        raise InputError("a record has no PMID. Export the records again.")
    return pmid


def _xml_records(text: str) -> Iterator[tuple[str, str]]:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import DefusedXMLParser, ParseError, iterparse

    parser = DefusedXMLParser(encoding="utf-8")
    try:
        for _, element in iterparse(io.BytesIO(text.lstrip().encode()), parser=parser):
            if pmid := record_pmid(element):
                parts = element.iterfind(".//Abstract/AbstractText")
                yield pmid, " ".join("".join(part.itertext()) for part in parts)
                element.clear()
    except DefusedXmlException:
        raise InputError(
            "the XML declares entities, which nullsig never expands. Export the records again."
        ) from None
    except ParseError as error:
        raise InputError(
            f"the XML is cut short or damaged ({error}). Export the records again."
        ) from None
