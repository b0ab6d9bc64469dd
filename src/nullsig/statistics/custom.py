"""Users' own statistics."""

import inspect
import runpy
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nullsig.config.options import unknown
from nullsig.data.cells import Cells
from nullsig.errors import StatisticError
from nullsig.registry import Statistic, Values

ROUNDING = 1e-13


def from_function(function: Callable[..., Any]) -> Statistic:
    """The function gets a SciPy array of its own, which it is free to change."""

    def measure(cells: Cells) -> Values:
        # Floats hold every allowed count exactly, and a user's squares of them cannot wrap around.
        matrix = (
            cells.to_csr() if cells.values is None else cells.to_csr().astype(float, copy=False)
        )
        # Real samples keep their totals only to rounding. That noise must not look like a finding.
        real = cells.values is not None and cells.values.dtype.kind == "f"
        noise = ROUNDING * min(matrix.data.sum(), 1) if real else 0
        return _as_numbers(function(matrix), noise)

    return measure


def from_file(file: Path, name: str) -> Statistic:
    if not file.is_file():
        raise StatisticError(f"{file} does not exist, and `statistics` names a function in it.")
    with _reported(file):
        names = runpy.run_path(str(file), run_name="nullsig_statistic")
    if not callable(names.get(name)):
        functions = [key for key, value in names.items() if inspect.isfunction(value)]
        raise StatisticError(f"{file}: {unknown('function', name, functions)}")
    statistic = from_function(names[name])

    def measure(cells: Cells) -> Values:
        with _reported(file):
            return statistic(cells)

    return measure


@contextmanager
def _reported(file: Path) -> Iterator[None]:
    """Name the line of the user's file at which an exception arose."""
    try:
        yield
    except StatisticError:
        raise
    except (Exception, SystemExit) as error:
        place, code, cause = str(file), "", str(error)
        if isinstance(error, SyntaxError) and error.filename == str(file):
            place, code, cause = f"{file}, line {error.lineno}", error.text or "", error.msg
        for frame in traceback.extract_tb(error.__traceback__):
            if frame.filename == str(file):
                place, code = f"{file}, line {frame.lineno}", frame.line or ""
        message = f"{place}: {type(error).__name__}: {cause}\n    {code.strip()}"
        raise StatisticError(message.rstrip()) from error


def _as_numbers(result: Any, noise: float) -> Values:
    try:
        if hasattr(result, "items"):
            return {str(part): _as_number(value, noise) for part, value in result.items()}
        return _as_number(result, noise)
    except (TypeError, ValueError, OverflowError):
        found = f"{result!r:.80}"
        raise StatisticError(f"expected a number or a dict of numbers, not {found}.") from None


def _as_number(value: Any, noise: float) -> float:
    if isinstance(value, str):
        raise TypeError
    number = float(value.item() if hasattr(value, "item") else value)
    return 0.0 if abs(number) < noise else number
