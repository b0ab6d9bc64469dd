"""The table that sets the groups of `by` side by side."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nullsig._text import shortened
from nullsig.io.write_tables import write_frames
from nullsig.report.results_folder import GROUPS

if TYPE_CHECKING:
    from pandas import DataFrame

ITEMS_NAMED = 3
STRONGEST_SHADE = 3
"""As log2 of observed over expected."""


def write_groups(folder: Path, table: "DataFrame") -> dict[str, Any]:
    """Write the file, and return what the report shows."""
    write_frames(folder / GROUPS, [table])
    levels = list(dict.fromkeys(table.group))
    lines: dict[Any, dict[str, Any]] = {}
    for cell in table.to_dict("records"):
        items = cell["itemset"] or []
        names = list(map(shortened, items[:ITEMS_NAMED]))
        line = {"title": cell["statistic"], "names": names, "unnamed": len(items) - len(names)}
        cells = lines.setdefault((cell["statistic"], *items), line | {"cells": {}})["cells"]
        # Adding 1 keeps rare patterns calm. A statistic can be negative, and gets no shade.
        shade = math.log2((cell["observed"] + 1) / (cell["expected"] + 1)) if items else 0
        cells[cell["group"]] = cell | {"shade": max(-1, min(shade / STRONGEST_SHADE, 1))}
    return {"name": folder.name, "levels": levels, "lines": list(lines.values())}
