"""From texts to a binary matrix of their stemmed words."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from nullsig.errors import InputError
from nullsig.io.reading import Reading

_WORDS = """
about above across after afterwards again against all almost along already also although always am
among amongst an and another any anybody anyone anything anyway anywhere are aren't around as at be
became because become becomes becoming been before behind being below beside besides between beyond
both but by can can't cannot could couldn't did didn't do does doesn't doing don't done down during
each eg either else elsewhere enough et etc even ever every everybody everyone everything everywhere
except few for from further furthermore had hadn't has hasn't have haven't having he hence her here
hereby herein hers herself him himself his how however ie if in indeed instead into is isn't it its
itself just least less many may me meanwhile might more moreover most mostly much must my myself
namely neither never nevertheless no nobody none nor not nothing now nowhere of off often on once
one only onto or other others otherwise ought our ours ourselves out over own per perhaps quite
rather same several shall she should shouldn't since so some somebody somehow someone something
sometimes somewhat somewhere still such than that the their theirs them themselves then there
thereafter thereby therefore therein thereof these they this those though through throughout thus to
together too toward towards under unless until up upon us versus very via vs was wasn't we were
weren't what whatever when whenever where whereas whereby wherein wherever whether which whichever
while whilst who whoever whom whose why will with within without won't would wouldn't yet you your
yours yourself yourselves
"""

STOP_WORDS = frozenset(_WORDS.split())


_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_CLITIC = re.compile(r"'(s|d|m|ll|re|ve)$")
_LETTER = re.compile(r"[^\W\d_]")


def words_reading(texts: Sequence[str], labels: Sequence[Any] | None) -> Reading:
    """A row for each text, and a column for each stem in alphabetical order."""
    from importlib.metadata import version

    import numpy as np
    import snowballstemmer
    from scipy.sparse import csr_array

    stem = snowballstemmer.stemmer("english").stemWord
    stems: dict[str, str | None] = {}
    rows = []
    for text in texts:
        words = _words(text)
        for word in words.difference(stems):
            stems[word] = stem(bare) if _is_kept(bare := _CLITIC.sub("", word)) else None
        rows.append(sorted({found for word in words if (found := stems[word])}))
    columns = sorted(filter(None, set(stems.values())))
    if not columns:
        raise InputError("the text has no words but numbers and stop words. Give English prose.")
    position = {word: at for at, word in enumerate(columns)}
    indices = np.array([position[word] for row in rows for word in row], np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    matrix = csr_array(
        (np.ones(len(indices), np.int64), indices, starts), (len(rows), len(columns))
    )
    note = (
        f"Kept which words each document has, as English stems (Snowball "
        f"{version('snowballstemmer')}), without stop words, numbers and single letters."
    )
    return Reading("text", matrix, labels, columns, [note])


def _words(text: str) -> set[str]:
    plain = unicodedata.normalize("NFKC", text.replace("™", " ")).casefold()  # ™ would become TM
    return set(_WORD.findall(plain.replace("’", "'").replace("\N{SOFT HYPHEN}", "")))


def _is_kept(word: str) -> bool:
    return len(word) > 1 and word not in STOP_WORDS and _LETTER.search(word) is not None
