"""The jobs that measure the data and its randomised copies."""

from pathlib import Path
from typing import Any

from nullsig.config.analysis import AnalysisOptions
from nullsig.dataset.dataset import load_dataset
from nullsig.dataset.write import write_like
from nullsig.inference.study import Study
from nullsig.inference.trace import trace_chains
from nullsig.nulls.maxent.model import load_model
from nullsig.patterns.evidence import Collector
from nullsig.pipeline.chunk import clear_chunks
from nullsig.pipeline.cost import measure_cost
from nullsig.pipeline.files import read_json, write_json
from nullsig.progress import with_progress
from nullsig.registry.statistics import ITEMSETS, TOTAL


def mine_data(keys: dict[str, Any], *, data: str, model: str, observed: str, cost: str) -> None:
    """Also draw one sample of each null, so that later jobs can be sized and find kernels ready."""
    clear_chunks(cost, "nulls")
    study = open_study(keys, data, model)
    values, collector = study.observe(), Collector.of(study)
    measured = measure_cost(lambda: study.sample(range(1), collector))
    steps = ["mixing"] * ("swap" in study.null_names)
    if collector:
        measured = measured._replace(kept_bytes=collector.evidence().pair_counts[0].nbytes)
        steps += ["pairs", "itemsets"] if collector.miner else ["pairs"]
    for _, view, null in study.nulls:
        study.null_choices.setdefault(view.name, {}).update(null.settled)
    found = {"values": values, "steps": steps, "itemsets": values.get(ITEMSETS, {}).get(TOTAL, 0)}
    write_json(observed, {"settled": study.settled, "null_choices": study.null_choices} | found)
    write_json(cost, measured._asdict())


def sample_nulls(
    indices: range, keys: dict[str, Any], *, chunk: str, evidence: str, **inputs: str
) -> None:
    study = open_study(keys, **inputs)
    collector = Collector.of(study)
    families = study.sample(indices, collector)
    if collector:
        collector.evidence().save(evidence)
    else:
        Path(evidence).touch()
    write_json(chunk, families)


def check_mixing(keys: dict[str, Any], *, traces: str, **inputs: str) -> None:
    study = open_study(keys, **inputs)
    by_view = {
        view.name: trace_chains(view, study.options.seed, null.settled["swap_rounds"])
        for name, view, null in study.nulls
        if name == "swap"
    }
    write_json(traces, by_view)


def save_samples(keys: dict[str, Any], *, folder: str, **inputs: str) -> None:
    keys = dict(keys)
    count = keys.pop("save_samples")
    study = open_study(keys, **inputs)
    for name, view, null in study.nulls:
        title = f"model_{study.null_names.index(name) + 1}" if not name.isidentifier() else name
        place = Path(folder, f"{title}_presence" if view.name == "presence" else title)
        place.mkdir(parents=True, exist_ok=True)
        for index in with_progress(range(count), f"saved {name} samples"):
            write_like(view.data, null.draw(index), place / f"sample_{index}")


def open_study(keys: dict[str, Any], data: str, model: str, observed: str | None = None) -> Study:
    """Later jobs take the keys as the job that measured the data settled them."""
    earlier = read_json(observed) if observed else {"settled": {}, "null_choices": {}}
    options = AnalysisOptions.parse(keys | earlier["settled"])
    study = Study(load_dataset(data), load_model(model), options)
    study.null_choices = earlier["null_choices"]
    return study
