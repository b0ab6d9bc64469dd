"""Requests to the E-utilities, paced and retried.

A reply can echo the API key, so no part of one reaches a log or an error.
"""

import logging
import os
import time
from collections.abc import Callable
from typing import TypeVar
from xml.etree.ElementTree import Element

import requests
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, fromstring

from nullsig.errors import InputError

LOG = logging.getLogger("nullsig")
ADDRESS = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
ADDRESS_VARIABLE, KEY_VARIABLE = "NULLSIG_EUTILS_URL", "NCBI_API_KEY"
REQUESTS_PER_SECOND, REQUESTS_PER_SECOND_WITH_KEY = 3, 10
RETRY_WAITS_SECONDS = (1, 3, 10, 30)
TIMEOUT_SECONDS = 120

Answer = TypeVar("Answer")


class BadReplyError(Exception):
    """A failure that asking again may hint, in words of our own."""


class Service:
    def __init__(self, email: str | None) -> None:
        key = os.environ.get(KEY_VARIABLE, "").strip() or None
        self._address = (os.environ.get(ADDRESS_VARIABLE) or ADDRESS).rstrip("/")
        self._fields = {"db": "pubmed", "tool": "nullsig", "email": email, "api_key": key}
        self._pause = 1 / (REQUESTS_PER_SECOND_WITH_KEY if key else REQUESTS_PER_SECOND)

    def ask(self, utility: str, parse: Callable[[Element], Answer], **fields: str | int) -> Answer:
        """Return what `parse` makes of the first reply that it does not call bad."""
        waits = list(RETRY_WAITS_SECONDS)
        while True:
            try:
                return parse(self._post(utility, fields))
            except BadReplyError as error:
                cause = str(error)
            if not waits:
                key = f", and {KEY_VARIABLE}" if self._fields["api_key"] else ""
                raise InputError(
                    f"PubMed's {utility} failed {len(RETRY_WAITS_SECONDS) + 1} times ({cause}).\n"
                    f"Check the connection and the query{key}. Or export the records from PubMed's "
                    "site, and give that file as `path`."
                )
            LOG.info("%s failed (%s), trying again in %s s", utility, cause, waits[0])
            time.sleep(waits.pop(0))

    def _post(self, utility: str, fields: dict[str, str | int]) -> Element:
        # Pausing before the first request too keeps the pace from one dataset to the next.
        time.sleep(self._pause)
        try:
            reply = requests.post(
                f"{self._address}/{utility}.fcgi",
                data=self._fields | fields | {"retmode": "xml"},
                timeout=TIMEOUT_SECONDS,
                allow_redirects=False,  # which could carry the key to another host
            )
        except requests.RequestException as error:
            raise BadReplyError(type(error).__name__) from None
        if reply.status_code != 200:
            raise BadReplyError(f"HTTP {reply.status_code}")
        try:
            root: Element = fromstring(reply.content)
        except (ParseError, DefusedXmlException):
            raise BadReplyError("the reply was not whole, plain XML") from None
        if root.find(".//ERROR") is not None:
            raise BadReplyError("the reply reported an error")
        return root
