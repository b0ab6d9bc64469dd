"""The wording of messages that offer the user a choice of readings."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from nullsig.config.reading import SEPARATOR_NAMES
from nullsig.errors import InputError


def setting(key: str, value: object) -> str:
    """A key with its value, as a flag and as a line of config that can both be pasted."""
    text = str(value)
    if key.endswith("separator"):
        text = next((name for name, mark in SEPARATOR_NAMES.items() if mark == text), text)
    is_plain = re.fullmatch(r"[A-Za-z][\w ,.>-]*(?<! )|0|[1-9]\d*", text)
    is_logical = key != "header" and text.lower() in (
        "true",
        "false",
        "yes",
        "no",
        "on",
        "off",
        "null",
    )
    in_yaml = text if is_plain and not is_logical else "'{}'".format(text.replace("'", "''"))
    return f"--{key.replace('_', '-')} {shlex.quote(text)} ({key}: {in_yaml})"


def also(earlier: Sequence[str] | None, *names: str) -> str:
    """The value of a list key, since a new one replaces the old."""
    return ",".join(dict.fromkeys([*(earlier or []), *names]))


def together(first: str, second: str) -> str:
    return f"{first} with {second}"


def choice(key: str, value: object, reading: str) -> str:
    return f"{setting(key, value)} {reading}"


AS_BASKETS = choice("format", "baskets", "if each line lists the items of one row")
AS_MATRIX = choice("format", "matrix", "if each field is the value of one cell")
AS_RECORDS = choice("format", "categorical", "if each column is a variable, and its fields levels")
AS_LONG = (
    "--row-column NAME --item-column NAME (row_column, item_column), with names or positions, "
    "if it is a long table with a line for each cell"
)
AS_BLANKS = choice("absent", "", "if it is a matrix whose blank cells are 0")
AS_TEXT = choice("text_column", "NAME", "if that column, by name or position, holds running text")
AS_NETWORK = [
    choice("network", "directed", "if it is a network whose links have a direction"),
    choice("network", "undirected", "if it is a network whose links have none"),
]
UNWEIGHTED = choice("value_column", "none", "to read every link as present, without weights")


class Question(NamedTuple):
    """What makes a reading doubtful, and the settings that would each settle it."""

    problem: str
    choices: Sequence[str]

    def error(self) -> InputError:
        lines = [self.problem, *(f"  {line}" for line in self.choices)]
        return InputError("\n".join(lines))

    def note(self) -> str:
        """For a doubt that was settled by keeping everything. The first choice is the other way."""
        hint = "" if self.choices[0] == AS_BASKETS else f" Use {self.choices[0]}."
        return f"Kept every field as an item, although {self.problem}{hint}"


def header_question(line: int, words: list[str], data: str) -> Question:
    return Question(
        f"line {line} ({quoted(*words)}) could be a header.",
        [
            choice("header", "true", "if it names the columns"),
            choice("header", "false", f"if it holds {data}"),
        ],
    )


def quoted(*words: str, limit: int = 4) -> str:
    """The first few of `words`, each cut to a readable length."""
    shown = [repr(word if len(word) <= 40 else word[:37] + "...") for word in words[:limit]]
    return ", ".join(shown) + (f" and {len(words) - limit:,} more" if len(words) > limit else "")
