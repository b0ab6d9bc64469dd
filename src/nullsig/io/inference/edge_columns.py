"""What an edge list declares, and which of its columns are the ends and the weights."""

import re
from dataclasses import replace

import numpy as np

from nullsig._text import counted
from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.fields import FieldType
from nullsig.io.inference.heuristics import (
    MANY_ROWS,
    WEIGHT_NAME,
    is_counter,
    is_text,
    is_unique,
    named_ends,
    sample,
)
from nullsig.io.layout import Layout
from nullsig.io.links import TWO_MODE
from nullsig.io.questions import (
    UNWEIGHTED,
    Question,
    choice,
    header_question,
    quoted,
    setting,
    together,
)

_SNAP = re.compile(r"# *((?:un)?directed) (graph|network)", re.IGNORECASE)
_KONECT = re.compile(r"% *(sym|asym|bip)\s+(\w+)\W*$")
_KONECT_DIRECTIONS = {"sym": "undirected", "asym": "directed", "bip": TWO_MODE}
_KONECT_WEIGHTS = ("unweighted", "positive", "posweighted", "multiposweighted")


def declared_direction(layout: Layout) -> str | None:
    """From a SNAP or KONECT comment, or from the `Type` column of a Gephi export."""
    for comment in layout.comments:
        if snap := _SNAP.match(comment):
            return snap[1].lower()
        if konect := _KONECT.match(comment):
            return _KONECT_DIRECTIONS[konect[1]]
    names = layout.names or []
    for position in layout.kept if named_ends(names) else ():
        if names[position].casefold() == "type":
            words = layout.body.spell(np.unique(layout.body.column(position)))
            types = set(map(str.casefold, words))
            if types >= {"directed", "undirected"}:
                raise Question(
                    f"{layout.describe(position)} mixes directed and undirected links. Write "
                    "each undirected one as two arcs, or use, with `network`:",
                    [choice("ignore_columns", names[position], "to treat them all alike")],
                ).error()
            if types in ({"directed"}, {"undirected"}):
                return types.pop()
    return None


def adds_up(layout: Layout) -> bool:
    """KONECT declares that lines may repeat, each being one more link."""
    found = filter(None, map(_KONECT.match, layout.comments))
    return any(each[2] in ("positive", "multiposweighted") for each in found)


def with_names_from_comments(layout: Layout) -> Layout:
    """SNAP's header is a comment: `# FromNodeId ToNodeId`."""
    for comment in layout.comments if layout.names is None else ():
        names = re.split(r"[\s,;|]+", comment.strip('#%" ,;'))
        if len(names) == layout.width and named_ends(names):
            return replace(layout, names=names)
    return layout


def find_ends(
    layout: Layout, options: ReadOptions, notes: list[str]
) -> tuple[Layout, tuple[int, int]]:
    """The layout without an index column, and the positions of the source and the target."""
    names, kept = layout.names, layout.kept
    above = layout.above
    if names and above.n_rows and not names[0] and above.row(above.n_rows - 1)[0] and kept[0] == 0:
        raise Question(
            "the header is one name short. Name every column, or use:",
            [choice("ignore_columns", 1, "if the first column only numbers the lines")],
        ).error()
    has_blank_corner = names and len(kept) > 2 and not names[kept[0]] and names[kept[1]]
    index = layout.body.column(kept[0])
    if has_blank_corner and is_unique(index) and not is_text(layout.body, index):
        notes.append(f"Dropped {layout.describe(kept[0])}: it only numbers the rows.")
        layout = replace(layout, ignored=layout.ignored | {kept[0]})
    if options.source_column and options.target_column:
        source, target = layout.find(options.source_column), layout.find(options.target_column)
        if source == target:
            raise InputError("source_column and target_column are the same column. Name two.")
    else:
        source, target = _likely_ends(layout, options)
        notes.append(f"Took each link from {layout.describe(source)} to {layout.describe(target)}.")
    if options.header is None:
        check_header(layout, (source, target), bool(options.source_column), "a link", options.where)
    return layout, (source, target)


def _likely_ends(layout: Layout, options: ReadOptions) -> tuple[int, int]:
    weights = layout.find_optional(options.value_column)
    free = [position for position in layout.kept if position != weights]
    if ends := named_ends(list(map(layout.name, free))):
        return free[ends[0]], free[ends[1]]
    if len(free) < 2:
        raise InputError("an edge list needs two columns of nodes. Check the separator.")
    if not declared_direction(layout) and _could_be_other_ends(layout, free):
        raise Question(
            f"it is not clear which two of {quoted(*map(layout.name, free))} hold the nodes. "
            "Give their names or positions, as in:",
            [
                together(
                    setting("source_column", layout.name(free[0])),
                    choice("target_column", layout.name(free[1]), "if the first two do"),
                )
            ],
        ).error()
    return free[0], free[1]


def _could_be_other_ends(layout: Layout, free: list[int]) -> bool:
    """A weight, a line number or a time may come early, or a relation as in SIF."""
    body, top = layout.body, sample(layout.body)
    for at in free[:2]:
        is_fraction = top.values[top.column(at)] % 1 > 0
        if WEIGHT_NAME.fullmatch(layout.name(at)) or is_fraction.mean() > 0.25:
            return True
    if len(free) == 2 or WEIGHT_NAME.fullmatch(layout.name(free[2])):
        return False
    if is_text(top, top.column(free[2])):
        return True
    first, second = map(body.column, free[:2])
    return body.n_rows >= MANY_ROWS and (
        is_counter(body.values[top.column(free[0])])
        or not np.isin(second, first, kind="table").any()
    )


def check_header(
    layout: Layout, ends: tuple[int, int], is_named: bool, noun: str, where: str | None
) -> None:
    """A header read as an edge adds two nodes, and an edge read as a header is lost."""
    body, above, row = layout.body, layout.above, layout.body.row(0)
    is_text_row = (body.kinds[row] == FieldType.TEXT).all()
    if layout.names is None and is_text_row and body.counts[row].max() == 1:
        raise header_question(body.lines[0], body.spell(row), noun).error()
    for index in range(above.n_rows):
        row, line = above.row(index), above.lines[index]
        if len(row) != body.usual_length or len(row) <= max(ends):
            continue
        source, target = ends
        same = np.flatnonzero(body.column(source) == row[source])
        if not (named_ends(above.spell(row)) or is_named):
            if np.isin(body.codes, row[list(ends)]).any():
                raise header_question(line, above.spell(row), noun).error()
        elif not where and len(
            repeats := body.lines[same[body.column(target)[same] == row[target]]]
        ):
            raise Question(
                f"line {repeats[0]} repeats the header. Remove it, or use:",
                [
                    choice(
                        "where",
                        f"{layout.name(source)} != {above.words[row[source]]!r}",
                        "to leave out such lines",
                    ),
                    choice("header", "true", f"if it is {noun}"),
                ],
            ).error()


def find_weights(
    layout: Layout, ends: tuple[int, int], options: ReadOptions, notes: list[str]
) -> int | None:
    others = [position for position in layout.kept if position not in ends]
    if options.value_column is None:
        weights = _likely_weights(layout, others)
    elif options.value_column.lower() == "none":
        weights = None
    elif (weights := layout.find(options.value_column)) in ends:
        raise InputError("value_column is a column of nodes. Name the weights, or none.")
    if unused := [layout.name(position) for position in others if position != weights]:
        notes.append(f"Left out {counted(len(unused), 'column')}: {quoted(*unused)}.")
    return weights


def _likely_weights(layout: Layout, others: list[int]) -> int | None:
    named = [at for at in others if WEIGHT_NAME.fullmatch(layout.name(at))]
    if len(named) == 1:
        return named[0]
    top = sample(layout.body)
    konect = next(filter(None, map(_KONECT.match, layout.comments)), None)
    if konect and others:  # its columns are fixed: a weight, then a time
        if konect[2] in _KONECT_WEIGHTS:
            return None if konect[2] == "unweighted" else others[0]
        problem = f"the file is {konect[2]!r}, so column 3 holds signs, ratings or events."
    elif not others or (layout.names and all(is_text(top, top.column(at)) for at in others)):
        return None
    elif len(others) > 1 or (layout.names and layout.names[others[0]]):
        problem = f"it is not clear if there are weights in {quoted(*map(layout.name, others))}."
    elif _could_be_times(layout.body.values.take(layout.body.column(others[0]))):
        problem = f"{layout.describe(others[0])} could hold times rather than weights."
    else:
        return others[0]
    candidates = named or [at for at in others if not is_text(top, top.column(at))]
    choices = [choice("value_column", layout.name(at), "if it holds weights") for at in candidates]
    raise Question(problem, [*choices[:4], UNWEIGHTED]).error()


def _could_be_times(values: np.ndarray) -> bool:
    """Dates as digits, seconds since 1970, years, or a clock that only runs forward."""
    low, high = values.min(), values.max()
    rises = len(values) >= MANY_ROWS and low < high and (values[1:] >= values[:-1]).all()
    return bool(low >= 1e7 or 1800 <= low <= high <= 2100 or rises)
