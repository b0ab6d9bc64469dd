"""One dataset's finished work on disk. What is damaged counts as missing, and is done again."""

import shutil
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from nullsig._files import checksums, is_intact, read_json, write_json
from nullsig.analysis.progress import Pace
from nullsig.errors import InputError

if TYPE_CHECKING:
    from nullsig.analysis.steps import Analysis, SampleRange, Traces
    from nullsig.config.options import AnalysisOptions
    from nullsig.statistics.accumulator import Batch


class Cost(NamedTuple):
    """As measured while the dataset was prepared."""

    sample_seconds: float
    """For one sample of every null that gives a verdict."""
    sample_bytes: float
    """What is kept of it."""
    mixing_seconds: float
    """For the full check, which a run of `mixing_samples` or more has."""
    memory_bytes: float
    """Of the whole process."""
    itemsets: float
    values: int
    """The numbers measured on each sample."""
    comparison_seconds: float = 0
    comparison_samples: int = 0
    mixing_samples: int = 1

    @property
    def pace(self) -> Pace:
        return Pace(self.sample_seconds, self.comparison_seconds, self.comparison_samples)


class WorkStore:
    """The folder `NAME/work/KEY`, where the key covers all that the samples depend on."""

    def __init__(self, dataset_folder: Path, key: str) -> None:
        self.folder = dataset_folder / "work" / key

    def discard_other_keys(self) -> None:
        for path in self.folder.parent.glob("*"):
            if path.is_file():
                path.unlink()
            elif path != self.folder:
                shutil.rmtree(path, ignore_errors=True)

    def save_prepared(self, analysis: "Analysis", cost: Cost) -> None:
        from nullsig.data.dataset import save_dataset

        files = data, model = self.folder / "data.npz", self.folder / "model.npz"
        save_dataset(analysis.data, data)
        analysis.model.save(model)
        prepared = {"state": analysis.state, "cost": cost, "files": checksums(self.folder, files)}
        write_json(self.folder / "prepared.json", prepared)

    def prepared_cost(self) -> Cost | None:
        """None unless the dataset is prepared."""
        prepared = read_json(self.folder / "prepared.json")
        is_whole = prepared and is_intact(self.folder, prepared["files"])
        return Cost(*prepared["cost"]) if is_whole else None

    def load_prepared(self, options: "AnalysisOptions") -> "Analysis":
        from nullsig.analysis.steps import Analysis
        from nullsig.data.dataset import load_dataset
        from nullsig.models.maxent.model import load_model

        data, model = load_dataset(self.folder / "data.npz"), load_model(self.folder / "model.npz")
        state = read_json(self.folder / "prepared.json")["state"]
        return Analysis(data, options, model=model, state=state)

    def save_range(self, drawn: "SampleRange") -> None:
        from nullsig.data.archive import write_archive

        header = {
            key: (f"a{at}", drawn.batches[key].columns) for at, key in enumerate(drawn.batches)
        }
        arrays = {header[key][0]: batch.values for key, batch in drawn.batches.items()}
        write_archive(self._file(drawn.indices), header, arrays)

    def ranges(self, samples: int) -> tuple[list[range], list[range]]:
        """The saved ranges to use, and those still missing. The last saved one may be too long."""
        names = (file.stem.split("-") for file in self._saved_files())
        return gaps_between((range(int(start), int(stop)) for start, stop in names), samples)

    def batches(self, analysis: "Analysis", key: str) -> Iterator["Batch"]:
        """A `BatchSource` that holds one range in memory at a time."""
        from nullsig.data.archive import read_archive
        from nullsig.statistics.accumulator import Batch

        saved, missing = self.ranges(analysis.options.samples)
        for indices in sorted([*saved, *missing], key=lambda indices: indices.start):
            try:
                name, columns = read_archive(self._file(indices), [])[0][key]
                batch = Batch(read_archive(self._file(indices), [name])[1][name], columns)
            except (InputError, FileNotFoundError):
                drawn = analysis.sample(indices)
                self.save_range(drawn)
                batch = drawn.batches[key]
            yield batch

    def mixing(self, samples: int, cost: Cost) -> Path:
        return self.folder / f"mixing-{min(samples, cost.mixing_samples)}.json"

    def traces(self, analysis: "Analysis", cost: Cost) -> "Traces":
        """The chains of the mixing check, followed now unless they are saved."""
        from nullsig.analysis.mixing import Checkpoint

        file = self.mixing(analysis.options.samples, cost)
        stored: dict[str, Any] | None = read_json(file)
        if stored is None:
            stored = analysis.trace_chains()
            write_json(file, stored)
        return {key: [Checkpoint(*point) for point in points] for key, points in stored.items()}

    def _file(self, indices: range) -> Path:
        return self.folder / "samples" / f"{indices.start}-{indices.stop}.npz"

    def _saved_files(self) -> Iterator[Path]:
        return filter(zipfile.is_zipfile, self.folder.glob("samples/[0-9]*-*[0-9].npz"))


def gaps_between(finished: Iterable[range], samples: int) -> tuple[list[range], list[range]]:
    """Choose finished ranges that do not overlap, and list what they leave of the samples."""
    kept, gaps, reached = [], [], 0
    for chunk in sorted(finished, key=lambda chunk: (chunk.start, -chunk.stop)):
        if reached <= chunk.start < samples:
            gaps.append(range(reached, chunk.start))
            kept.append(chunk)
            reached = chunk.stop
    return kept, [gap for gap in (*gaps, range(reached, samples)) if gap]
