"""How to recognise each graph format, and what in it igraph would misread without a word."""

import html
import re
from collections.abc import Callable
from typing import NamedTuple

from nullsig.errors import InputError
from nullsig.io.links import check_declared_nodes

_LINES = re.IGNORECASE | re.MULTILINE
_PAJEK_DIRECTIONS = {"arcs": 1, "arcslist": 1, "matrix": 1, "edges": 0, "edgeslist": 0}


class Dialect(NamedTuple):
    name: str
    """As in igraph's `Read_` methods."""
    opening: str
    prepare: Callable[[str], str]
    """The text for igraph, with its line numbers kept. Raises InputError if there is none."""


def _prepare_gml(text: str) -> str:
    if len(re.findall(r"(?:^|\])\s*graph\s*\[", text, re.MULTILINE)) > 1:
        raise InputError("the file holds several graphs. Save each in a file of its own.")
    # igraph decodes only the entities of markup itself.
    return re.sub(
        r"&(?!(?:amp|quot|lt|gt|apos);)[A-Za-z]\w*;", lambda found: html.unescape(found[0]), text
    )


def _prepare_graphml(text: str) -> str:
    text = re.sub(r"<!--.*?(?:-->|\Z)", lambda match: "\n" * match[0].count("\n"), text, flags=re.S)
    if "<!ENTITY" in text:
        raise InputError("the file defines XML entities, which are not expanded. Write them out.")
    graphs = re.findall(r"<(?:\w+:)?graph(?=[\s>/])[^<>]*", text)
    if len(graphs) != 1 or re.search(r"<(\w+:)?hyperedge\b", text):
        raise InputError(
            "the file must hold one graph, with no nested graphs or hyperedges. Export it flat."
        )
    default = re.search(r"""edgedefault\s*=\s*["']((?:un)?directed)["']""", graphs[0])
    if default is None:
        raise InputError('<graph> gives no direction. Add edgedefault="directed" or "undirected".')
    other = "false|0" if default[1] == "directed" else "true|1"
    if odd := re.search(rf"""<(\w+:)?edge\b[^<>]*\sdirected\s*=\s*["']({other})""", text):
        line = text.count("\n", 0, odd.start()) + 1
        raise InputError(
            f"the edge on line {line} is not {default[1]}, as the graph is. Give all edges one "
            "edgedefault, writing an undirected edge among arcs as two arcs."
        )
    # The text is already decoded, and no document type is to be fetched.
    return re.sub(r"\A\s*<\?xml.*?\?>|<!DOCTYPE[^<>\[]*>", "", text)


def _prepare_pajek(text: str) -> str:
    # igraph stops at an empty line, and takes its direction from the last heading, even a bare one.
    text = re.sub(r"^[ \t]*(%.*)?\n", "%\n", text + "\n", flags=_LINES)
    text = re.sub(r"^[ \t]*\*(arcs|edges).*\n(?=(%\n)*+([ \t]*\*|\Z))", "%\n", text, flags=_LINES)
    headings = [name.lower() for name in re.findall(r"^[ \t]*\*(\w+)", text, _LINES)]
    sections = [name for name in headings if name != "network"]
    if others := [name for name in sections[1:] if name not in _PAJEK_DIRECTIONS]:
        raise InputError(f"*{others[0].title()} follows the network. Save the network alone.")
    if len({_PAJEK_DIRECTIONS[name] for name in sections[1:]}) > 1:
        raise InputError(
            "the file mixes *Arcs and *Edges. Write each edge as two arcs, "
            "or each arc as an edge, under one heading."
        )
    sizes = re.search(r"\*vertices\s+(\d{1,99})[ \t]*(\d{0,99})", text, _LINES)
    n_nodes, n_rows = (int(sizes[1]), int(sizes[2] or 0)) if sizes else (0, 0)
    check_declared_nodes(n_nodes)
    n_cells = n_rows * (n_nodes - n_rows) if n_rows else n_nodes**2
    for cells in re.findall(r"^[ \t]*\*matrix.*([^*]*)", text, _LINES):
        if len(cells.replace("%", "").split()) != n_cells:  # igraph would fill up with zeros
            raise InputError(f"*Matrix must have {n_cells:,} cells. Mend it, or *Vertices.")
    return text


DIALECTS = [
    Dialect("GraphML", r"\A\s*(?=<)[\s\S]*?<(\w+:)?graphml\b", _prepare_graphml),
    Dialect("GML", r"^[ \t]*((creator|version)\s.*)?graph\s*\[", _prepare_gml),
    Dialect("Pajek", r"^[ \t]*\*vertices\s+\d", _prepare_pajek),
]


def find_dialect(text: str) -> Dialect | None:
    opening = text[:20_000]
    return next((each for each in DIALECTS if re.search(each.opening, opening, _LINES)), None)
