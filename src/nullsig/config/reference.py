"""Write the config's JSON schema and reference page: `python -m nullsig.config.reference`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nullsig.config.run import Config, DatasetDefaults

INTRODUCTION = """\
# Config

`config.yaml` is the offline demo, `paper.yaml` the experiments of De Bie's paper, and
`starter.yaml` what `nullsig init` writes. A dataset key is also a flag of `nullsig test`:
`min_count` is `--min-count`, and a list is comma-separated.

<!-- Written by `python -m nullsig.config.reference` from the models in src/nullsig/config. -->
"""


def generated_files() -> dict[str, str]:
    """The text of each file, by its path in the repository."""
    schema = Config.model_json_schema()
    keys, per_dataset = schema["properties"], DatasetDefaults.model_fields
    sections = {
        "At the top": _table(keys, (key for key in Config.model_fields if key not in per_dataset)),
        "For one dataset, or at the top as the default for all": _table(keys, per_dataset),
    }
    page = INTRODUCTION + "".join(f"\n## {title}\n\n{table}" for title, table in sections.items())
    return {
        "workflow/schemas/config.schema.json": json.dumps(schema, indent=2) + "\n",
        "config/README.md": page,
    }


def _table(properties: dict[str, Any], keys: Iterable[str]) -> str:
    lines = ["| key | default | meaning |", "| --- | --- | --- |"]
    for key in keys:
        field = properties[key]
        default = "" if field.get("default") is None else f"`{json.dumps(field['default'])}`"
        choices = [
            name for option in field.get("anyOf", [field]) for name in option.get("enum", [])
        ]
        meaning = " ".join(field["description"].split())
        if len(choices) > 1:
            meaning += f" One of {', '.join(f'`{name}`' for name in choices)}."
        lines.append(f"| `{key}` | {default} | {meaning} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for path, text in generated_files().items():
        Path(path).write_text(text, encoding="utf-8")
