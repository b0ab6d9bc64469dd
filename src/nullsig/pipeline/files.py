"""The files in which jobs pass results on."""

import json
from pathlib import Path
from typing import Any

TABLES_OF_STEP = {
    "pairs": ["pairs.tsv"],
    "itemsets": ["itemsets.tsv", "tiles.tsv", "rules.tsv"],
    "models": ["loglinear.tsv"],
}
"""The tables that only some datasets have."""


def read_json(path: Path | str) -> Any:
    return json.loads(Path(path).read_bytes())


def write_json(path: Path | str, content: Any, indent: int | None = None) -> None:
    text = json.dumps(content, indent=indent, ensure_ascii=False)
    Path(path).write_text(text + "\n", encoding="utf-8")
