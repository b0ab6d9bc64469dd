"""Matrix Market files, parsed by SciPy: a network if symmetric, and a table if not square."""

import io
import re

from scipy.sparse import coo_array

from nullsig.errors import InputError
from nullsig.io.document import Document
from nullsig.io.links import TWO_MODE, Links, link_reading, numbered_nodes
from nullsig.io.questions import AS_NETWORK, Question, choice
from nullsig.io.reading import Reading

_TOP = re.compile(
    r"%+MatrixMarket\s+matrix\s+(?P<storage>coordinate|array)\s+(?P<field>pattern|integer|real)"
    r"\s+(?P<symmetry>general|symmetric)(?P<comments>[ \t]*\n(?:[ \t]*(?:%.*)?\n)*+)"
    r"[ \t]*(?P<sizes>\d{1,18}(?:[ \t]+\d{1,18}){1,2})[ \t]*\n",
    re.IGNORECASE,
)
_NUMBER = r"[+-]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][+-]?+\d++)?+"


def is_matrix_market(text: str) -> bool:
    return re.match(r"\s*%+MatrixMarket", text, re.IGNORECASE) is not None


def read_matrix_market(document: Document) -> Reading:
    options, text = document.options, document.text.lstrip() + "\n"
    top = _TOP.match(text)
    if top is None:
        raise InputError(
            "a Matrix Market file must open as a pattern, integer or real matrix that is general "
            "or symmetric, and then give its size. Mend the first lines."
        )
    if options.label_column or (options.value_column or "none").lower() != "none":
        raise InputError("Matrix Market names nothing. Leave out label_column and value_column.")
    n_rows, n_columns = map(int, top["sizes"].split()[:2])
    is_symmetric = top["symmetry"].lower() == "symmetric"
    if is_symmetric and n_rows != n_columns:
        raise InputError("a symmetric matrix must be square. Mend the first line, or the size.")
    is_table = n_rows != n_columns or (options.format == "matrix" and not options.network)
    if is_table and is_symmetric:
        raise InputError("a symmetric file is an undirected network. Leave out `format`.")
    if not (is_table or is_symmetric or options.network):
        problem = f"the matrix is square, {n_rows:,} by {n_rows:,}, and could link a set to itself."
        raise Question(
            problem, [*AS_NETWORK, choice("format", "matrix", "if it is a table")]
        ).error()
    rows = numbered_nodes(n_rows)
    columns = numbered_nodes(n_columns) if is_table else rows
    cells = _parse(text, top)
    document.notes.append("Read the file as Matrix Market.")
    weights = None if top["field"].lower() == "pattern" or options.value_column else cells.data
    links = Links(cells.row, cells.col, weights, rows, columns)
    declared = TWO_MODE if is_table else "undirected" if is_symmetric else None
    return link_reading(options.format or "graph", links, declared, options, document.notes)


def _parse(text: str, top: re.Match[str]) -> coo_array:
    from scipy.io import mmread

    storage, field, symmetry = (top[part].lower() for part in ("storage", "field", "symmetry"))
    # SciPy ignores whatever follows a line's last number, so it would read 3,5 as 3.
    n_fields = 1 if storage == "array" else 2 if field == "pattern" else 3
    entry = r"[ \t]++".join([*[r"\d++"] * (n_fields - 1), r"\d++" if n_fields == 2 else _NUMBER])
    if odd := re.compile(rf"\n(?![ \t]*+(?:{entry})?+[ \t]*+$)", re.M).search(text, top.end() - 1):
        line = text.count("\n", 0, odd.end()) + 1
        form = ("a value", "a row and a column", "a row, a column and a value")[n_fields - 1]
        raise InputError(f"line {line} must be {form}, as the first line declares. Mend either.")
    sizes = list(map(int, top["sizes"].split()))
    if (sizes[0] * sizes[1] if storage == "array" else sizes[-1]) > 2 * len(text):
        raise InputError("the file is far shorter than its size line says. Export it again.")
    # As `integer` SciPy would cut 1e3 to 1, and as `symmetric` add an edge listed both ways.
    field = "real" if field == "integer" else field
    symmetry = "general" if storage == "coordinate" else symmetry
    banner = f"%%MatrixMarket matrix {storage} {field} {symmetry}"
    try:
        return coo_array(mmread(io.BytesIO((banner + text[top.start("comments") :]).encode())))
    except (ValueError, OverflowError) as error:
        raise InputError(f"this is not valid Matrix Market ({error}). Mend the file.") from None
