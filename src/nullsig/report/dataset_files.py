"""The files of one dataset's results."""

import hashlib
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nullsig._files import write_json, write_text
from nullsig._forks import side_by_side
from nullsig.analysis.pvalues import Row
from nullsig.config.run import free_name, group_name, names_for
from nullsig.data.dataset import Dataset
from nullsig.io.write_samples import write_like
from nullsig.io.write_tables import write_frames, write_tsv
from nullsig.report.canvas import save_figures
from nullsig.report.dataset_figures import dataset_figures
from nullsig.report.groups import write_groups
from nullsig.report.page import render_page, write_shared_files
from nullsig.report.results_folder import PAGE, PVALUES, Origin, ResultsFolder, part_of_file

if TYPE_CHECKING:
    from nullsig.analysis.groups import GroupResults
    from nullsig.analysis.result import Result
    from nullsig.analysis.steps import Analysis


def write_dataset_files(
    result: "Result", name: str, folder: Path, fork: bool = False
) -> dict[str, Any]:
    """Fill an empty folder, and return the summary as plain data. `fork` uses a second core."""
    summary = result.summary.renamed(name)

    def draw(*formats: str) -> None:
        save_figures(dataset_figures(summary, result.sample_values), folder / "figures", formats)

    def write(*formats: str) -> None:
        write_tsv(folder / PVALUES, Row._fields, summary.rows)
        for table, pieces in result.tables.items():
            write_frames(folder / f"{table}.tsv", pieces())
        write_json(folder / "dataset.json", summary.dataset, indent=2)
        result.model.save(folder / "model.npz")
        _write_samples(result.analysis, folder / "samples")
        draw(*formats)
        write_text(folder / PAGE, render_page([summary], {name: folder}))

    if not fork:
        write("svg", "png")
    elif not side_by_side([partial(write, "svg"), partial(draw, "png")], fork):
        draw("png")
    return summary._asdict()


def add_to_folder(result: "Result", path: Path) -> Path:
    """Write a library call's result beside those that a results folder has."""
    results = ResultsFolder(path)
    with results.locked():
        name, config = _add(results, result), {"seed": result.analysis.options.seed}
        write_shared_files(results, [name], {}, config, with_others=True)
    return path / name


def add_groups_to_folder(groups: "GroupResults", path: Path) -> Path:
    results = ResultsFolder(path)
    with results.locked():
        names = [_add(results, result) for result in groups.values()]
        first = next(iter(groups.values()))
        name = group_name(*(first.data.group or (first.data.name, ""))[:2])
        write_groups(results, name, names, groups.groups)
        write_shared_files(
            results, names, {}, {"seed": first.analysis.options.seed}, with_others=True
        )
    return path / name


def _add(results: ResultsFolder, result: "Result") -> str:
    data = result.data
    origin = _origin(results, data)
    of_file = names_for(data.path, origin.part) if data.path else []
    wishes = of_file if data.name in of_file[:1] else [data.name]
    name = free_name(wishes, partial(results.holds_other_data, origin=origin))
    results.refuse_foreign_files([name])
    results.mark_as_own([name])
    keys = result.analysis.options.model_dump(mode="json")
    keys |= {"path": data.path and str(data.path)} | data.read_with
    with results.replacing(name, origin, key="") as (folder, record):
        record |= {"keys": keys, "summary": write_dataset_files(result, name, folder)}
    return name


def _origin(results: ResultsFolder, data: Dataset) -> Origin:
    """A name that the user gave stands for the data, as a file's path does."""
    name = data.group.source if data.group else data.name
    source = results.relative(data.path) if data.path else "" if name == "data" else name
    return Origin(
        source, data.sha256 or _content_sha256(data), part_of_file(data.read_with, data.group)
    )


def _write_samples(analysis: "Analysis", folder: Path) -> None:
    names = list(dict.fromkeys(each.null.name for each in analysis.null_samples))
    for null, variant, *_ in analysis.null_samples if analysis.options.save_samples else []:
        title = null.name if null.name.isidentifier() else f"model_{names.index(null.name) + 1}"
        own = folder / (f"{title}_presence" if variant.name == "presence" else title)
        own.mkdir(parents=True)
        for index in range(analysis.options.save_samples):
            write_like(variant.data, null.draw(index), own / f"sample_{index}")


def _content_sha256(data: Dataset) -> str:
    digest = hashlib.sha256(repr((data.shape, list(data.column_labels))).encode())
    for array in (data.matrix.indptr, data.matrix.indices, data.matrix.data):
        digest.update(array.tobytes())
    return digest.hexdigest()
