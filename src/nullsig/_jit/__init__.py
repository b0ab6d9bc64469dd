"""The decorators that compile kernels with Numba, and keep them on disk.

Numba checks only a function's own file before it reuses a compiled copy, so a cached caller would
keep an old callee from another file. Each module's cache folder is therefore keyed on the source
of all that it imports. Modules with kernels must import by the form
`from nullsig.package.module import name`, which is what that key follows.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

from nullsig._package import module_hash

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep it on disk where a folder is writable."""
    if function.__qualname__ != function.__name__:
        raise TypeError("A kernel is cached by its name, so it must be at the top of its module.")
    dispatcher = numba.njit(**_OPTIONS)(function)
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("nullsig"))
    module = function.__module__
    # The cache rests on private parts of Numba. If those have moved, each process compiles.
    with suppress(ImportError, AttributeError):
        from nullsig._jit.cache import keep_on_disk

        keep_on_disk(dispatcher, root.absolute(), f"{module}-{module_hash(module)}")
    return cast(Function, dispatcher)


def is_on_disk(kernel: Any) -> bool:
    """Whether a compiled copy is saved. It is also true where this Numba cannot save any."""
    return not hasattr(kernel._cache, "has_any") or bool(kernel._cache.has_any())


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call.

    It counts no references, so it can neither allocate nor return an array to a kernel.
    """
    return cast(Function, numba.njit(**_OPTIONS, no_cpython_wrapper=True, _nrt=False)(function))


def inline(function: Function) -> Function:
    """As `subroutine`, with its body copied into each caller."""
    options = {"no_cpython_wrapper": True, "_nrt": False, "forceinline": True}
    return cast(Function, numba.njit(**_OPTIONS, **options)(function))
