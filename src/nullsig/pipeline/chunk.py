"""The files that hold a range of samples. The last one may hold more than a run now wants."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from nullsig.inference.families import Family
from nullsig.inference.pool import Measurement
from nullsig.pipeline.files import read_json

if TYPE_CHECKING:
    from nullsig.patterns.evidence import Evidence


def clear_chunks(cost: str, job: str) -> None:
    """A new cost comes with new settings. The old chunks would be taken as the way to split."""
    shutil.rmtree(Path(cost).with_name(job), ignore_errors=True)


def load_families(paths: Sequence[str], samples: int) -> list[Family]:
    """Their samples can be read once. One chunk at a time is in memory."""

    def measurements(place: int) -> Iterator[Measurement]:
        for path in paths:
            yield from Family(*read_json(path)[place]).samples

    return [
        Family(*stored)._replace(samples=islice(measurements(place), samples))
        for place, stored in enumerate(read_json(paths[0]))
    ]


def load_evidence(paths: Iterable[str], samples: int) -> Iterator["Evidence"]:
    from nullsig.patterns.evidence import Evidence

    for part in map(Evidence.load, paths):
        yield Evidence(part.best_scores[:samples], part.pair_counts[:samples])
        samples -= len(part.pair_counts)
