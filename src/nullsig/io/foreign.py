"""Files that declare a format with no reader, and would otherwise pass for ragged baskets."""

import re
from pathlib import PurePath
from typing import NamedTuple, NoReturn

from nullsig.errors import InputError


class Foreign(NamedTuple):
    name: str
    suffixes: str
    opening: str | None = None
    """A pattern that gives the format away in the first lines, whatever the file is called."""


FOREIGN = [
    Foreign("a Graphviz graph", ".dot .gv", r"^(di)?graph\b.*\{"),
    Foreign("XML or HTML", ".html .htm .gexf", r"\A\s*<(\?xml|!doctype|html|gexf)"),
    Foreign("JSON", ".json .jsonl", r'\A\s*(\{\s*"|\[\s*[\[{"\d\'])'),
    Foreign("a Git LFS pointer, not the data", "", r"\Aversion https://git-lfs"),
    Foreign("a spreadsheet other than xlsx or xls", ".xlsb .ods .numbers"),
    Foreign("a document", ".pdf .doc .docx"),
    Foreign("Markdown", ".md", r"\A\s*```"),
    Foreign("a binary data file", ".feather .rds .rdata .rda .npy .npz .mat .sav .dta"),
    Foreign("an archive other than gz or zip", ".tar .tgz .bz2 .xz .7z .rar .zst"),
]


def refuse_foreign_name(name: str) -> None:
    suffix = PurePath(name.lower().removesuffix(".gz").removesuffix(".zip")).suffix
    for foreign in FOREIGN:
        if suffix in foreign.suffixes.split():
            _refuse(foreign)


def refuse_foreign_text(text: str) -> None:
    opening = text[:20_000]
    for foreign in FOREIGN:
        if foreign.opening and re.search(foreign.opening, opening, re.IGNORECASE | re.MULTILINE):
            _refuse(foreign)


def _refuse(foreign: Foreign) -> NoReturn:
    raise InputError(
        f"this is {foreign.name}, which nullsig does not read.\n"
        "Save it as CSV: baskets, a long table, a matrix, categorical records or an edge list."
    )
