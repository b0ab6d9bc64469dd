"""Fetch a query's abstracts once and whole, or not at all."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element, SubElement, tostring

from filelock import FileLock

from nullsig._text import counted
from nullsig.config.run import PubmedOptions
from nullsig.io.documents.exports import record_pmid
from nullsig.io.pubmed.search import find_pmids
from nullsig.io.pubmed.service import BadReplyError, Service
from nullsig.io.questions import quoted

LOG = logging.getLogger("nullsig")
DISCLAIMER = "https://www.ncbi.nlm.nih.gov/About/disclaimer.html"
RECORDS_PER_REQUEST = 200
RECORDS, PMIDS = "records.xml", "pmids.txt"


def fetch_pubmed(search: PubmedOptions, folder: Path, lock: Path) -> None:
    """Fill `folder` with the records as PubMed XML, and their PMIDs.

    Results drift, so a search whose folder exists is never sent again. Fetches that share a `lock`
    file take turns, which keeps them within NCBI's rate together.
    """
    LOG.info("NCBI's disclaimer and copyright notice apply: %s", DISCLAIMER)
    if folder.is_dir():
        LOG.info("Using the records that were fetched before, in %s", folder)
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock), TemporaryDirectory(dir=folder.parent) as scratch:
        whole = Path(scratch, folder.name)
        whole.mkdir()
        _download(search, whole)
        whole.rename(folder)


def _download(search: PubmedOptions, folder: Path) -> None:
    if search.email is None:
        LOG.info("NCBI asks for an address at which to reach you: set `pubmed.email`")
    service = Service(search.email)
    pmids = find_pmids(service, search.query, search.since, search.until)
    LOG.info("Fetching %s from PubMed", counted(len(pmids), "record"))
    (folder / PMIDS).write_text("".join(f"{pmid}\n" for pmid in pmids), encoding="utf-8")
    with (folder / RECORDS).open("w", encoding="utf-8") as file:
        file.writelines(_export_lines(service, pmids))


def _export_lines(service: Service, pmids: list[str]) -> Iterator[str]:
    yield "<PubmedArticleSet>\n"
    for start in range(0, len(pmids), RECORDS_PER_REQUEST):
        batch = pmids[start : start + RECORDS_PER_REQUEST]
        yield from service.ask("efetch", partial(parse_records, batch), id=",".join(batch))
    yield "</PubmedArticleSet>\n"


def parse_records(pmids: list[str], reply: Element) -> list[str]:
    """The XML of each record that was asked for."""
    records = {record_pmid(element): element for element in reply}
    if missing := [pmid for pmid in pmids if pmid not in records]:
        raise BadReplyError(
            f"no record came for {quoted(*missing)}; `NOT {missing[0]}[pmid]` in the query leaves "
            "one out"
        )
    return [_abridged(pmid, records[pmid]) for pmid in pmids]


def _abridged(pmid: str, record: Element) -> str:
    """Authors and references are most of a record, and would use up the limit on a file's size."""
    short = Element("PubmedArticle")
    citation = SubElement(short, "MedlineCitation")
    SubElement(citation, "PMID").text = pmid
    parts = [*record.iter("ArticleTitle"), *record.iter("Abstract")]
    SubElement(citation, "Article").extend(parts)
    return tostring(short, encoding="unicode") + "\n"
