"""The table that sets the groups of `by` side by side."""

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from nullsig._files import read_json, write_json
from nullsig._text import shortened
from nullsig.io.write_tables import write_frames
from nullsig.report.results_folder import (
    GROUPS,
    GROUPS_RECORD,
    PVALUES,
    RECORD,
    Origin,
    ResultsFolder,
)

if TYPE_CHECKING:
    from pandas import DataFrame

ITEMS_NAMED = 3
STRONGEST_SHADE = 3
"""As log2 of observed over expected."""


def write_groups(
    results: ResultsFolder,
    name: str,
    groups: Sequence[str],
    table: "DataFrame",
    failed: Collection[str] = (),
) -> None:
    """Write the table, and remove the results of levels that the same data no longer has."""
    results.refuse_foreign_files([name])
    results.mark_as_own([name])
    folder, origin = results.path / name, results.origin_of(groups[0])
    earlier = read_json(folder / GROUPS_RECORD) or {"groups": {}}
    for group in earlier["groups"].keys() - {*groups, *failed}:
        held = results.origin_of(group)
        if held and origin and origin.source and _whole_of(held) == _whole_of(origin):
            results.remove(group)
    write_frames(folder / GROUPS, [table])
    shown = {"name": name, "groups": {group: _fingerprint(results, group) for group in groups}}
    write_json(folder / GROUPS_RECORD, shown | _as_shown(table))


def groups_to_show(results: ResultsFolder, names: Collection[str]) -> list[dict[str, Any]]:
    """The tables whose groups are all among these, and have not been replaced since."""
    records = filter(None, map(read_json, sorted(results.path.glob(f"*/{GROUPS_RECORD}"))))
    return [
        record
        for record in records
        if all(
            name in names and _fingerprint(results, name) == own
            for name, own in record["groups"].items()
        )
    ]


def _whole_of(origin: Origin) -> tuple[str, str]:
    return origin.source, origin.part.rpartition("/")[0]


def _fingerprint(results: ResultsFolder, name: str) -> str:
    return read_json(results.path / name / RECORD)["files"][PVALUES]


def _as_shown(table: "DataFrame") -> dict[str, Any]:
    levels = list(dict.fromkeys(table.group))
    lines: dict[Any, dict[str, Any]] = {}
    for cell in table.to_dict("records"):
        items = cell["itemset"] or []
        names = list(map(shortened, items[:ITEMS_NAMED]))
        line = {"title": cell["statistic"], "names": names, "unnamed": len(items) - len(names)}
        cells = lines.setdefault((cell["statistic"], *items), line | {"cells": {}})["cells"]
        # Adding 1 keeps rare patterns calm. A statistic can be negative, and gets no shade.
        shade = math.log2((cell["observed"] + 1) / (cell["expected"] + 1)) if items else 0
        cells[cell["group"]] = {key: cell[key] for key in ("observed", "expected", "leads")} | {
            "shade": max(-1, min(shade / STRONGEST_SHADE, 1))
        }
    return {"levels": levels, "lines": list(lines.values())}
