"""Compiled kernels on disk, shared by any number of processes and machines.

Numba's own cache numbers its files through an index, so two processes that save at once can give
one file to two signatures. Here a file's name follows from all that its code depends on, and the
file appears whole or not at all. Reading therefore needs no lock, and a lock only saves work.
"""

import hashlib
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO

import llvmlite
import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from nullsig._files import written_whole

PATIENCE_SECONDS = 300.0  # a suspended process keeps its locks
POLL_SECONDS = 0.05
NUMBA_CHANGED = (AttributeError, TypeError, ValueError, LookupError, pickle.PickleError)
"""What a private call raises once Numba has changed it. The kernel is then compiled."""
CHECKSUM_BYTES = hashlib.sha256().digest_size


def keep_on_disk(dispatcher: Any, root: Path, source_key: str) -> None:
    """Cache a kernel under `root`. The `source_key` must change whenever its code could."""
    cache = dispatcher._cache = _KernelCache(dispatcher, root, source_key)
    load_or_compile: Callable[[Any], Any] = dispatcher.compile

    def compile_once(signature: Any) -> Any:
        # Numba's lock comes first, so that two threads cannot take the two in opposite orders.
        with global_compiler_lock, ExitStack() as held:
            # Without a writable folder or without locks, each process compiles for itself.
            with suppress(OSError, ImportError, *NUMBA_CHANGED):
                path = cache.file(signature)
                if not path.exists():
                    path.parent.mkdir(parents=True, exist_ok=True)
                    _lock_or_wait(held.enter_context(path.with_suffix(".lock").open("a+b")))
            return load_or_compile(signature)

    dispatcher.compile = compile_once


class _KernelCache(NullCache):
    """A file for each signature, in a folder for each compiler, CPU and source."""

    def __init__(self, dispatcher: Any, root: Path, source_key: str) -> None:
        self._dispatcher = dispatcher
        self._root = root
        self._source_key = source_key

    def file(self, signature: Any) -> Path:
        # Numba's own account of its target, which follows NUMBA_CPU_NAME and NUMBA_CPU_FEATURES.
        target = self._dispatcher.targetctx.codegen().magic_tuple()
        tools = (llvmlite.__version__, sys.implementation.cache_tag, getattr(sys, "abiflags", ""))
        machine = f"numba-{numba.__version__}-{target[1]}-{_digest((target, tools))}"
        name = f"{self._dispatcher.__name__}-{_digest(signature)}.kernel"
        return self._root / machine / self._source_key / name

    def has_any(self) -> bool:
        return any(self.file(()).parent.glob(f"{self._dispatcher.__name__}-*.kernel"))

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(*NUMBA_CHANGED):
            return self._load(signature, context)
        return None

    def _load(self, signature: Any, context: Any) -> Any:
        # Compiled code needs only the allocator. Numba's own cache also loads all that it could
        # compile, and SciPy's BLAS, which is a third of a short job.
        rtsys.initialize(context)
        try:
            content = self.file(signature).read_bytes()
        except OSError:
            return None
        checksum, pickled = content[:CHECKSUM_BYTES], content[CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(pickled).digest():
            return None  # a machine went down before its disk had the file
        saved_signature, parts = pickle.loads(pickled)
        # Two named tuples can print alike, and so share a file name.
        return CompileResult._rebuild(context, *parts) if saved_signature == signature else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, *NUMBA_CHANGED):
            if compiled.library.has_dynamic_globals:
                return  # it holds addresses of this process
            pickled = dumps((signature, compiled._reduce()))
            with written_whole(self.file(signature)) as draft:
                draft.write_bytes(hashlib.sha256(pickled).digest() + pickled)


def _lock_or_wait(file: BinaryIO) -> None:
    """Lock the file until it is closed, or else wait for its holder to finish or die.

    Those who waited do not queue for the lock: on a full disk they would compile one at a time.
    """
    import fcntl  # absent on Windows

    def granted(mode: int) -> bool:
        try:
            fcntl.flock(file, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    if granted(fcntl.LOCK_EX):
        return
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not granted(fcntl.LOCK_SH) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    fcntl.flock(file, fcntl.LOCK_UN)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
