"""The PubMed client, against a loopback stand-in for NCBI. No test may reach the real service."""

import logging
import shutil
import threading
from contextlib import contextmanager
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import pytest
from defusedxml.ElementTree import parse
from filelock import FileLock, Timeout

from nullsig.config.run import DatasetConfig, PubmedOptions
from nullsig.errors import ConfigError, InputError
from nullsig.io.documents import read_documents
from nullsig.io.download import download_path
from nullsig.io.pubmed import search
from nullsig.io.pubmed.fetch import DISCLAIMER, fetch_pubmed, parse_records

KEY = "secret0key"
TOPICS = ["genes", "proteins", "clusters", "trees", "rules", "drugs", "cells", "images"]


class Eutils:
    """Record `n` is published on day `days[n]`. The clock moves only when the client sleeps."""

    def __init__(self, records):
        self.days = {n: date(2000, 1, 1) + timedelta(n // 4) for n in range(1, records + 1)}
        self.page_size, self.clock, self.limits_rate = 4000, 0.0, True
        self.requests, self.times, self.refused = [], [], 0
        self.faults = {"esearch": [], "efetch": []}
        self.on_request = lambda: None

    def sleep(self, seconds):
        self.clock += seconds

    def reply(self, utility, fields):
        self.on_request()
        self.requests.append(fields)
        self.times.append(self.clock)
        recent = sum(self.clock - time < 0.999 for time in self.times)
        if self.limits_rate and recent > (10 if "api_key" in fields else 3):
            self.refused += 1
            return 429, '{"error": "API rate limit exceeded"}'
        if self.faults[utility]:
            return self.faults[utility].pop(0)
        return 200, getattr(self, utility)(fields)

    def esearch(self, fields):
        first, last = (date(*map(int, fields[key].split("/"))) for key in ("mindate", "maxdate"))
        hits = [n for n, day in self.days.items() if first <= day <= last][::-1]
        page = hits[:9999][int(fields["retstart"]) :][: int(fields.get("retmax", 20))]
        return search_reply(len(hits), page[: self.page_size])

    def efetch(self, fields):
        return record_reply(map(int, fields["id"].split(",")[::-1]))


def search_reply(count, pmids, more=""):
    ids = "".join(f"<Id>{pmid}</Id>" for pmid in pmids)
    return f"<eSearchResult><Count>{count}</Count><IdList>{ids}</IdList>{more}</eSearchResult>"


def record_reply(pmids):
    records = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{n}</PMID><Article><Abstract><AbstractText>"
        f"<i>Mining</i> {' '.join(word for bit, word in enumerate(TOPICS) if n * 37 >> bit & 1)}"
        "</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>"
        for n in pmids
    )
    return f"<PubmedArticleSet>{records}</PubmedArticleSet>"


@contextmanager
def serving(eutils, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            fields = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            status, body = eutils.reply(self.path.strip("/").removesuffix(".fcgi"), fields)
            if status:
                self.send_response(status)
                self.send_header("Location", self.path)
                self.end_headers()
                self.wfile.write(body.encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("NULLSIG_EUTILS_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("NCBI_API_KEY", KEY)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield eutils
        finally:
            server.shutdown()


@pytest.fixture
def eutils(monkeypatch):
    with serving(Eutils(30), monkeypatch) as served:
        monkeypatch.setattr("time.sleep", served.sleep)
        yield served


@pytest.fixture
def fetch(eutils, tmp_path):
    def fetch(**keys):
        options = PubmedOptions.parse({"query": "data mining", "until": "2008-12-31"} | keys)
        records = tmp_path / "store" / download_path({"pubmed": options.model_dump()}, None)
        fetch_pubmed(options, records.parent, tmp_path / "lock")
        shutil.copy(records, tmp_path / "records")
        shutil.copy(records.with_name("pmids.txt"), tmp_path / "pmids")
        return [int(line) for line in (tmp_path / "pmids").read_text().splitlines()]

    return fetch


def test_the_dates_include_both_ends_and_rows_follow_the_pmids(eutils, fetch, tmp_path, caplog):
    caplog.set_level(logging.INFO, "nullsig")
    eutils.page_size = 3
    pmids = fetch(since="2000-01-03", until="2000-01-04", email="lab@example.org")
    assert pmids == list(range(8, 16))
    reading = read_documents(tmp_path / "records", None)
    assert reading.row_labels == [str(pmid) for pmid in pmids]
    assert [reading.column_labels[at] for at in reading.matrix[[0]].indices] == [
        "drug",
        "mine",
        "tree",
    ]
    assert {(sent["tool"], sent["email"]) for sent in eutils.requests} == {
        ("nullsig", "lab@example.org")
    }
    assert DISCLAIMER in caplog.text


def test_more_hits_than_one_search_lists_are_split_by_date(eutils, fetch):
    eutils.days = Eutils(10_050).days
    assert fetch() == list(eutils.days)
    assert max(sent["id"].count(",") + 1 for sent in eutils.requests if "id" in sent) == 200


@pytest.mark.parametrize("key", ["", KEY])
def test_the_rate_is_kept_from_one_search_to_the_next(eutils, fetch, monkeypatch, key):
    monkeypatch.setenv("NCBI_API_KEY", key)
    for query in "abcdefgh":
        fetch(query=query)
    assert (len(eutils.requests), eutils.refused) == (16, 0)
    assert {sent.get("api_key", "") for sent in eutils.requests} == {key}


def test_no_other_fetch_can_start_while_one_is_asking(eutils, fetch, tmp_path):
    blocked = []

    def try_the_lock():
        try:
            FileLock(tmp_path / "lock").acquire(blocking=False)
        except Timeout:
            blocked.append(True)

    eutils.on_request = try_the_lock
    fetch()
    assert blocked == [True, True]


FAULTS = {
    "rate": (429, f'{{"error": "API rate limit exceeded", "api-key": "{KEY}"}}'),
    "rate in a 200": (200, f'{{"error": "API rate limit exceeded", "api-key": "{KEY}"}}'),
    "error in a 200": (200, search_reply(1, [1], f"<ERROR>{KEY}</ERROR>")),
    "another page": (200, f"<html><body>{KEY}</body></html>"),
    "cut short": (200, record_reply(range(1, 31))[:-9]),
    "too few records": (200, record_reply(range(1, 30))),
    "entity": (200, '<!DOCTYPE a [<!ENTITY n "1">]>' + search_reply("&n;", [1])),
    "redirect": (307, ""),
    "hang-up": (None, ""),
}


@pytest.mark.parametrize("utility", ["esearch", "efetch"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_retried_then_named_without_the_key(
    eutils, fetch, tmp_path, caplog, utility, fault
):
    caplog.set_level(logging.DEBUG)
    eutils.faults[utility] = [FAULTS[fault]] * 7
    with pytest.raises(InputError, match=f"{utility} failed 5 times") as caught:
        fetch()
    assert not [*tmp_path.glob("store/*"), *tmp_path.glob("records"), *tmp_path.glob("pmids")]
    assert fetch() == list(range(1, 31))
    assert KEY not in f"{caught.value}{caplog.text}"


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([search_reply(0, [])], "finds nothing"),
        ([search_reply(300_000, [1])], "the limit is 200,000"),
        ([search_reply(3, [1, 2]), search_reply(3, [2])], "counted 3 .* listed 2"),
        ([search_reply(3, [1, 2]), search_reply(3, [])], "counted 3 .* listed 2"),
        ([search_reply(1, [1], "<ErrorList><PhraseNotFound/></ErrorList>")], "search without it"),
        (
            [
                search_reply(
                    1,
                    [1],
                    "<WarningList><QuotedPhraseNotFound>a b</QuotedPhraseNotFound></WarningList>",
                )
            ],
            "the phrase a b",
        ),
    ],
)
def test_a_search_that_is_not_the_one_asked_for_is_refused(eutils, fetch, replies, message):
    eutils.faults["esearch"] = [(200, reply) for reply in replies]
    with pytest.raises(InputError, match=message):
        fetch()


def test_one_day_with_too_many_hits_is_refused(eutils, fetch):
    eutils.days = dict.fromkeys(range(10_000), date(2005, 5, 5))
    with pytest.raises(InputError, match=r"2005-05-05 to 2005-05-05.*for one day"):
        fetch(since="2005-05-01", until="2005-05-09")


def test_only_a_new_query_or_date_is_sent(eutils, fetch):
    first = fetch()
    del eutils.days[1]
    assert fetch(query="other") == fetch(until="2009-01-01") == fetch(since="1990-01-01") != first
    assert fetch(email="lab@example.org") == first


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"query": "a"}, "pubmed.until: this key is required"),
        ({"query": "a", "until": 2008}, "a day such as"),
        ({"query": " ", "until": "2008-12-31"}, "is empty"),
        ({"query": "a", "until": date(2008, 1, 1), "since": "2009-01-01"}, "is after"),
    ],
)
def test_a_faulty_search_is_refused_in_the_config(keys, message):
    with pytest.raises(ConfigError, match=message):
        DatasetConfig.parse({"pubmed": keys})


def test_recorded_replies_are_understood(real_data, tmp_path):
    replies = {file.stem: parse(file).getroot() for file in real_data.glob("eutils/*.xml")}
    pages = [search.parse_page(replies[f"esearch{n}"]) for n in (1, 2, 8)]
    assert [(page.hits, len(page.pmids)) for page in pages] == [(63, 20), (42249, 100), (0, 0)]
    (record,) = parse_records(["29963580"], replies["pubmed7"])
    (tmp_path / "short.xml").write_text(f"<PubmedArticleSet>{record}</PubmedArticleSet>", "utf-8")
    whole = read_documents(real_data / "eutils/pubmed7.xml", None)
    assert read_documents(tmp_path / "short.xml", None).column_labels == whole.column_labels
