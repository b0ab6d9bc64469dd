"""Small helpers for English sentences."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Iterable[str]) -> str:
    """Join as `a, b and c`."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def shortened(label: object, length: int = 60) -> str:
    """A label on one line, cut to `length` characters."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(label))
    return text if len(text) <= length else text[: length - 1] + "…"
