"""A large file's words, which become Python strings only when they are asked for."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from nullsig._jit.text import SLACK
from nullsig.io.scanner.lexicon import Lexicon, gather, has_byte


class PackedWords:
    def __init__(self, lexicon: Lexicon, n_words: int) -> None:
        pool, offsets, _ = lexicon
        self._lexicon = Lexicon(pool, offsets[: n_words + 1], np.empty(0, np.uint64))

    def __len__(self) -> int:
        return len(self._lexicon.offsets) - 1

    def __getitem__(self, code: int | np.integer) -> str:
        pool, offsets, _ = self._lexicon
        return str(pool.data[offsets[code] : offsets[code + 1] - 1], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return iter(self.spell(np.arange(len(self))))

    def spell(self, codes: NDArray) -> list[str]:
        codes, offsets = codes.astype(np.int64), self._lexicon.offsets
        lines = np.empty((offsets[codes + 1] - offsets[codes]).sum() + SLACK, np.uint8)
        gather(self._lexicon, codes, lines)
        return str(lines.data[:-SLACK], "utf-8").split("\n")[:-1]

    def holds(self, marks: str) -> bool:
        """Whether some word has one of these ASCII characters."""
        pool, offsets, _ = self._lexicon
        return any(has_byte(pool, int(offsets[-1]), ord(mark)) for mark in marks if mark != "\n")
