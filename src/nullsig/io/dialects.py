"""What other tools write that is no plain table: how to read it, or its name and how to export it.

Each of these would otherwise pass for ragged baskets.
"""

import ast
import json
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple, NoReturn

import numpy as np

from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.containers.arff import open_arff
from nullsig.io.containers.contents import Contents, with_flags_as_presence
from nullsig.io.splitting import csv_rows, split_text, text_lines
from nullsig.io.table import rows_table

AS_CSV = "Save it as CSV: baskets, a long table, a matrix, categorical records or an edge list."
OPENING_CHARACTERS = 200_000
_NUMBER = r"-?[\d.]+(?:[eE][-+]?\d+)?"
_NODE = r"(\([^()]*\)|[^\s,;{(]+|(?<![^\t,;\n])[^\t,;{(\n]+(?=[\t,;]))"
_LINK = re.compile(rf"{_NODE}[ ,;\t]{_NODE}(?:[ ,;\t](?:(\{{.*\}})|({_NUMBER})))?\s*")
_SET = re.compile(
    r'\s*(?:\[\d+\]\s*)?("?)(\{(?!\')[^{}"]*\}|(?=[\[({][\'"\]\d]).*[\])}])\1,?[ \t]*(?:\n|\Z)'
)
_SPMF_REMARK = re.compile(r"^[#%@].*", re.MULTILINE)


def _parsed(text: str, options: ReadOptions, notes: list[str]) -> Contents:
    table, comments = split_text(text, options.separator, notes)
    return Contents(table, comments=comments)


def _maf(text: str, options: ReadOptions, notes: list[str]) -> Contents:
    """Its quotes are plain characters, and every line that opens with # is a comment."""
    return _parsed(re.sub(r'^#.*|"', "", text, flags=re.MULTILINE), options, notes)


def _spmf(text: str, options: ReadOptions, notes: list[str]) -> Contents:
    """Remarks may stand anywhere. Utilities are after : or in [], and times after | or in <>."""
    remarks = _SPMF_REMARK.findall(text)
    extras = r"SUtility:.*|[:|].*|\[[\d.]+\]|<\d+>"
    items, n_extras = re.subn(extras, "", _SPMF_REMARK.sub("", text))
    notes.append(
        f"Read the file as SPMF's{', without its utilities or times' if n_extras else ''}."
    )
    return replace(_parsed(items, options, notes), comments=remarks, format="baskets")


def _r_printout(text: str, options: ReadOptions, notes: list[str]) -> Contents:
    if len(re.findall(r"^ *\[1,\]", text, re.MULTILINE)) > 1:
        raise InputError(
            "this is R's printout of a matrix, in several parts. Save it with write.csv."
        )
    notes.append("Read the file as R's printout of a matrix.")
    named = re.sub(r"\[,(\d+)\]", r"V\1", re.sub(r"\[(\d+),\]", r"r\1", text))
    return replace(_parsed(named, options, notes), format="matrix")


def _orange(text: str, options: ReadOptions, notes: list[str]) -> Contents:
    """Line 2 has each column's type or its levels, and line 3 its role."""
    (header, (_, types), (_, roles), *body) = csv_rows(text, "\t", 1)
    kept = [
        at
        for at in range(len(types))
        if (roles[at:] or [""])[0] not in ("weight", "w", "ignore", "i")
    ]
    rows = [(line, [(row[at:] or [""])[0] for at in kept]) for line, row in (header, *body) if row]
    levels = {
        place: {row[place] for _, row in rows[1:]} - {"", "?"}
        for place, at in enumerate(kept)
        if types[at] in ("d", "discrete") or " " in types[at]
    }
    notes.append(f"Read the file as Orange's, with {len(kept)} of its {len(types)} columns.")
    return with_flags_as_presence(rows, "", options, notes, levels)


def _networkx_edges(text: str, options: ReadOptions, notes: list[str]) -> Contents:
    """A node may be a tuple, and a link's attributes a dict."""
    links = []
    for number, line in enumerate(text_lines(text), 1):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            source, target, own, weight = _LINK.fullmatch(line).groups()  # type: ignore[union-attr]
            own = dict(ast.literal_eval(re.sub(r"np\.\w+\(", "(", own))) if own else {}
        except (AttributeError, SyntaxError, TypeError, ValueError):
            raise InputError(
                f"line {number} is not a link as NetworkX writes it. Mend it."
            ) from None
        links.append((number, source, target, {"weight": weight} if weight else own))
    names = list(dict.fromkeys(name for *_, own in links for name in own))
    rows = (
        (number, [source, target, *(str(own.get(name, "")) for name in names)])
        for number, source, target, own in links
    )
    notes.append("Read the file as NetworkX's edge list.")
    table = rows_table([(0, ["source", "target", *map(str, names)]), *rows])
    return Contents(replace(table, is_headed=True), format="edges")


def _sets(text: str, options: ReadOptions, notes: list[str]) -> Contents | None:
    """Baskets as arules or Python print them. Each is one cell, which `item_separator` splits."""
    header = re.match(r'\s*"?items"?[ \t]*\n', text)
    start, rows = header.end() if header else 0, []
    line = text.count("\n", 0, start) + 1
    while match := _SET.match(text, start):
        rows.append((line + text.count("\n", start, match.start(2)), [" ".join(match[2].split())]))
        line, start = line + match[0].count("\n"), match.end()
    # With no comma anywhere, something else may separate the items.
    if text[start:].strip() or "," not in text or options.named_columns or options.where:
        return None
    if all(re.fullmatch(r"\[[-\d., ]+\]", cell) for _, (cell,) in rows):  # these may be a matrix's
        return _parsed(re.sub(r"[\[\]]", "", text), options, notes)
    notes.append("Read each list in brackets as one row.")
    implied = {"item_separator": ",", "header": False, "label_column": "none"}
    return Contents(rows_table(rows), format="baskets", implied=implied)


def _biom(text: str, options: ReadOptions, notes: list[str]) -> Contents:
    from scipy.sparse import csr_array

    try:
        stored = json.loads(text)
        rows, columns = ([str(each["id"]) for each in stored[side]] for side in ("rows", "columns"))
        cells = np.array(stored["data"], np.float64)
        if stored["matrix_type"] == "sparse":
            row, column, values = cells.reshape(-1, 3).T
            matrix = csr_array(
                (values, (row.astype(int), column.astype(int))), (len(rows), len(columns))
            )
        else:
            matrix = csr_array(cells.reshape(len(rows), len(columns)))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"the BIOM table is damaged ({error!r}). Export it again.") from None
    notes.append("Read the file as BIOM. Its rows are the taxa: `transpose` compares those.")
    return Contents(rows_table([(1, ["BIOM"])]), format="matrix", cells=(matrix, rows, columns))


class Dialect(NamedTuple):
    name: str
    opening: str | None = None
    """A pattern that gives it away in the first lines, whatever the file is called."""
    open: Callable[[str, ReadOptions, list[str]], Contents | None] | None = None
    suffixes: str = ""
    advice: str = AS_CSV
    """For one that cannot be opened."""


_INTEGER_LINES = r"(?:[\d \t-]*+\n|[#%@].*+\n)*+"
DIALECTS = [
    Dialect("ARFF", r"(?i)\A(?:\s|%.*\n)*+@relation\s", open_arff),
    Dialect("MAF", r"(?i)\A(?:#.*\n|\n)*+(?=.*\t).*\bHugo_Symbol\b", _maf),
    Dialect(
        "BIOM", r'\A\s*\{(?=[\s\S]*("format"\s*:\s*"Biological Observation|"matrix_type"))', _biom
    ),
    Dialect("a miner's output, not its input", r"\A.*#SUP:", advice="Give the baskets themselves."),
    Dialect(
        "SPMF", rf"\A{_INTEGER_LINES}(?:(?:\d+ )*\d+:{_NUMBER}:(?:{_NUMBER} ?)+\n+){{2}}", _spmf
    ),
    Dialect("SPMF", r"\A(?=.* )(?:(?:\d+ )*\d+ ?\|\d+\s*?\n){3}", _spmf),
    Dialect("SPMF", rf"\A(?=[\s\S]*^[\d -]+\n+@){_INTEGER_LINES}[\d -]*\Z", _spmf),
    Dialect("SPMF", rf"\A@(?!ITEM=|CONVERTED_FROM).*\n{_INTEGER_LINES}[\d -]*\Z", _spmf),
    Dialect(
        "SPMF",
        r"\A(?:[#%@].*\n)*[\d <>\[\].-]*(?:<\d+>|\d\])[\d <>\[\].-]* -2( SUtility:\d+)? *$",
        _spmf,
    ),
    Dialect("R's printout", r"\A.*\n *\[1,\] ", _r_printout),
    Dialect(
        "Orange",
        r"\A.*\t.*\n(?:(?:[cdst]|discrete|continuous|string|time|\S+(?: \S+)+)(?:\t|$)){2,}\n"
        r"(?:[\t ]|class|meta|ignore|weight)*\t(?:[\t ]|class|meta|ignore|weight)*$",
        _orange,
    ),
    Dialect(
        "NetworkX",
        rf"\A(?:#.*\n)*{_NODE}[ ,;\t]{_NODE}[ ,;\t]\{{(?:\}}|'\w.*\}})$",
        _networkx_edges,
    ),
    Dialect("NetworkX", r"\A(?:#.*\n)*\([^()]*,[^()]*\)[ \t]\([^()]*\)", _networkx_edges),
    Dialect("sets", r"""\A\s*(?:"?items"?\s+)?(?:\[\d+\]\s*)?"?(?:\{|[\[(]['"\]\d])""", _sets),
    Dialect(
        "UCINET's DL",
        r"(?i)\Adl\b[\s,]*(?:n[rcm]?\s*=?\s*\d|format)",
        None,
        ".dl",
        "In UCINET, use Data, Export, Excel.",
    ),
    Dialect(
        "Canoco's CEP",
        r"(?i)\A.*\n\s*\((?:\d*I\d|\d*A\d).*F\d+\.\d.*\)",
        None,
        ".cep",
        "In R, save vegan::read.cep(file) with write.csv.",
    ),
    Dialect("a Graphviz graph", r"(?i)^(di)?graph\b.*\{", None, ".dot .gv"),
    Dialect("XML or HTML", r"(?i)\A\s*<(\?xml|!doctype|html|gexf)", None, ".html .htm .gexf"),
    Dialect("JSON", r'\A\s*(\{\s*"|\[\s*[\[{"\d\'])'),
    Dialect(
        "a Git LFS pointer, not the data",
        r"\Aversion https://git-lfs",
        advice="Run `git lfs pull`.",
    ),
    Dialect("a spreadsheet other than xlsx or xls", suffixes=".xlsb .ods .numbers"),
    Dialect("a document", suffixes=".pdf .doc .docx"),
    Dialect("Markdown", r"\A\s*```", None, ".md"),
    Dialect("a binary data file", suffixes=".feather .rds .rdata .rda .npy .npz .mat .sav .dta"),
    Dialect("an archive other than gz or zip", suffixes=".tar .tgz .bz2 .xz .7z .rar .zst"),
]
HDF5 = Dialect("HDF5", advice="If it is BIOM, run `biom convert --to-json`. Else save it as CSV.")


def open_text(text: str, options: ReadOptions, notes: list[str]) -> Contents:
    """The first dialect that fits, or else plain delimited text."""
    opening = text[:OPENING_CHARACTERS] + "\n"
    for dialect in DIALECTS:
        if dialect.opening and re.search(dialect.opening, opening, re.MULTILINE):
            if dialect.open is None:
                refuse(dialect)
            if contents := dialect.open(text, options, notes):
                return contents
    name = re.escape(options.text_column or "")
    # Spaces and commas separate nothing in a lone column of text. R puts row names before it.
    if name and re.match(rf'\s*"?{name}"? *\n(?!"\w+"[ ,;\t]")', text, re.IGNORECASE):
        options = options.model_copy(update={"separator": options.separator or "\t"})
    return _parsed(text, options, notes)


def refuse_foreign_name(name: str) -> None:
    suffix = PurePath(name.lower().removesuffix(".gz").removesuffix(".zip")).suffix
    for dialect in DIALECTS:
        if suffix in dialect.suffixes.split():
            refuse(dialect)


def refuse(dialect: Dialect) -> NoReturn:
    raise InputError(f"this is {dialect.name}, which nullsig does not read.\n{dialect.advice}")
