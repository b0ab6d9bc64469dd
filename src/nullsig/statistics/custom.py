"""Users' own statistics."""

import inspect
import runpy
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nullsig.config.options import unknown
from nullsig.data.cells import Cells
from nullsig.data.dataset import Dataset
from nullsig.errors import StatisticError
from nullsig.registry import Statistic, Values

ROUNDING = 1e-13


def from_function(function: Callable[..., Any], data: Dataset) -> Statistic:
    """The function gets a SciPy array of its own, which it is free to change."""
    asked = _asked_for(function, data)

    def measure(cells: Cells) -> Values:
        # Floats hold every allowed count exactly, and a user's squares of them cannot wrap around.
        matrix = (
            cells.to_csr() if cells.values is None else cells.to_csr().astype(float, copy=False)
        )
        # Real samples keep their totals only to rounding. That noise must not look like a finding.
        real = cells.values is not None and cells.values.dtype.kind == "f"
        noise = ROUNDING * min(np.abs(matrix.data).sum(), 1) if real else 0
        return _as_numbers(function(matrix, **{key: asked[key].copy() for key in asked}), noise)

    return _with_tail_of(function, measure)


def from_file(file: Path, name: str, data: Dataset) -> Statistic:
    if not file.is_file():
        raise StatisticError(f"{file} does not exist, and `statistics` names a function in it.")
    with _reported(file):
        names = runpy.run_path(str(file), run_name="nullsig_statistic")
    if not callable(names.get(name)):
        functions = [key for key, value in names.items() if inspect.isfunction(value)]
        raise StatisticError(f"{file}: {unknown('function', name, functions)}")
    statistic = from_function(names[name], data)

    def measure(cells: Cells) -> Values:
        with _reported(file):
            return statistic(cells)

    return _with_tail_of(statistic, measure)


def _with_tail_of(function: Callable[..., Any], measure: Any) -> Statistic:
    measure.upper_tail_only = bool(getattr(function, "upper_tail_only", False))
    return measure


def _asked_for(function: Callable[..., Any], data: Dataset) -> dict[str, Any]:
    """The labels and attributes that the function has parameters for."""
    try:
        names = list(inspect.signature(function).parameters)[1:]
    except (TypeError, ValueError):  # some built-in functions have no signature
        return {}
    asked: dict[str, Any] = {
        name: pd.Index(getattr(data, name), tupleize_cols=False)
        for name in ("row_labels", "column_labels")
        if name in names
    }
    if "attributes" in names:
        rows = pd.Index(data.row_labels, tupleize_cols=False)
        asked["attributes"] = table = pd.DataFrame(data.attributes, rows)
        for name in table:
            with suppress(TypeError, ValueError):
                table[name] = pd.to_numeric(table[name])
    return asked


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
