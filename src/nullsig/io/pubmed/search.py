"""From a query to all of its PMIDs."""

from datetime import date, timedelta
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element

from nullsig.errors import InputError
from nullsig.io.pubmed.service import BadReplyError, Service

EARLIEST = date(1700, 1, 1)
HITS_PER_SEARCH = 9_999  # later hits cannot be paged to
MAX_RECORDS = 200_000


class Page(NamedTuple):
    hits: int
    pmids: list[str]


def find_pmids(service: Service, query: str, since: date | None, until: date) -> list[str]:
    """In rising order, so that the rows do not depend on how PubMed ranks them."""
    pmids = _search(service, query, since or EARLIEST, until)
    if not pmids:
        raise InputError(f"PubMed finds nothing for {query!r}. Check the query and its dates.")
    return sorted(pmids, key=int)


def _search(service: Service, query: str, since: date, until: date) -> set[str]:
    page = partial(
        service.ask,
        "esearch",
        parse_page,
        term=query,
        datetype="pdat",
        mindate=f"{since:%Y/%m/%d}",
        maxdate=f"{until:%Y/%m/%d}",
        retmax=HITS_PER_SEARCH,
    )
    hits, pmids = page(retstart=0)
    if hits > MAX_RECORDS or (hits > HITS_PER_SEARCH and since == until):
        limit = f"{MAX_RECORDS:,}" if since < until else f"{HITS_PER_SEARCH:,} for one day"
        raise InputError(
            f"PubMed finds {hits:,} records for {query!r} from {since} to {until}, and the limit "
            f"is {limit}. Narrow the query or its dates."
        )
    if hits > HITS_PER_SEARCH:
        # A record with a print and an online date can be in both halves.
        middle = since + (until - since) // 2
        found = _search(service, query, since, middle)
        found |= _search(service, query, middle + timedelta(1), until)
    else:
        while len(pmids) < hits and (more := page(retstart=len(pmids)).pmids):
            pmids += more
        found = set(pmids)
    if len(found) != hits:
        raise InputError(
            f"PubMed counted {hits:,} records from {since} to {until}, but listed {len(found):,}.\n"
            "Its index may have changed meanwhile. Run again, or narrow the dates."
        )
    return found


def parse_page(reply: Element) -> Page:
    hits = reply.findtext("Count", "")
    pmids = [element.text or "" for element in reply.iterfind("IdList/Id")]
    if not all(number.isdecimal() for number in (hits, *pmids)):
        raise BadReplyError("the reply was not a list of PMIDs")
    if int(hits) and reply.find("ErrorList/*") is not None:
        raise InputError(
            "PubMed does not know a word or field of the query, and would search without it.\n"
            "Try the query on PubMed's site, which names the word, and correct `pubmed.query`."
        )
    if int(hits) and (phrase := reply.findtext("WarningList/QuotedPhraseNotFound")):
        raise InputError(
            f"PubMed does not know the phrase {phrase}, and would search for its single words.\n"
            "Correct `pubmed.query`, or drop the quotes if that broader search is what you want."
        )
    return Page(int(hits), pmids)
