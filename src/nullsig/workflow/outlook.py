"""Which jobs one dataset needs, as far as its finished jobs show.

Snakemake asks again after each checkpoint. Until then the answer rests on an earlier run's files,
or on none. A provisional answer is better than none, since Snakemake looks for the half-written
files of a killed run only among the jobs that it knows at the start.
"""

from pathlib import Path
from typing import Any

from nullsig.pipeline.cost import Cost
from nullsig.pipeline.files import TABLES_OF_STEP, read_json
from nullsig.workflow import resources
from nullsig.workflow.chunks import Capacity, finished_chunks, gaps_between, job_size, split
from nullsig.workflow.resources import Needs

UNKNOWN_COST = Cost(0, 0)
SAMPLES_TO_CHECK_MIXING = 50


class Outlook:
    def __init__(self, folder: Path, keys: dict[str, Any]) -> None:
        self.folder, self.keys = folder, keys
        self._chunks: dict[tuple[str, Cost], list[str]] = {}

    def steps(self) -> list[str]:
        """Of `mixing`, `pairs`, `itemsets` and `models`."""
        steps = self._stored("work/observed.json").get("steps", [])
        modelled = self.keys["models"] or self.keys["select"]
        return steps + ["models"] * bool(modelled or self._stored("dataset.json").get("variables"))

    def tables(self) -> list[str]:
        return [table for step in self.steps() for table in TABLES_OF_STEP.get(step, [])]

    def chunks(self, job: str, capacity: Capacity) -> list[str]:
        """The ranges, as `0-250`, in which `nulls` or `models` are sampled."""
        cost = self._cost(job)
        # All who ask get one answer, however many chunks have finished meanwhile.
        if (job, cost) not in self._chunks:
            finished = finished_chunks(self.folder / "work" / job) if cost.seconds else []
            chunks, gaps = gaps_between(finished, self.keys["samples"])
            size = self.keys["samples_per_job"] or job_size(sum(map(len, gaps)), cost, capacity)
            chunks += [chunk for gap in gaps for chunk in split(gap, size)]
            chunks.sort(key=lambda chunk: chunk.start)
            self._chunks[job, cost] = [f"{chunk.start}-{chunk.stop}" for chunk in chunks]
        return self._chunks[job, cost]

    def to_hold(self) -> Needs:
        description = self._stored("dataset.json")
        return resources.to_hold(description) if description else Needs()

    def to_sample(self, samples: int, job: str = "nulls") -> Needs:
        return resources.to_sample(self._cost(job), samples)

    def to_check_mixing(self) -> Needs:
        return self.to_sample(SAMPLES_TO_CHECK_MIXING)

    def to_save(self) -> Needs:
        return resources.to_write(self._cost("nulls"), self.to_hold(), self.keys["save_samples"])

    def to_aggregate(self) -> Needs:
        parts = sum(map(len, self._stored("work/observed.json").get("values", {}).values()))
        return resources.to_pool(parts * self.keys["samples"])

    def to_test_pairs(self) -> Needs:
        return resources.to_rank(self._cost("nulls"), self.keys["samples"])

    def to_list_itemsets(self) -> Needs:
        itemsets = self._stored("work/observed.json").get("itemsets", 0)
        return resources.to_list(self._cost("nulls"), itemsets)

    def _cost(self, job: str) -> Cost:
        stored = self._stored(f"work/cost_of_{job}.json")
        return Cost(**stored) if tuple(stored) == Cost._fields else UNKNOWN_COST

    def _stored(self, name: str) -> dict[str, Any]:
        try:
            return read_json(self.folder / name)
        except (OSError, ValueError):
            return {}
