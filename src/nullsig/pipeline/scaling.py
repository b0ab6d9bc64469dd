"""The job that repeats the paper's experiment on networks."""

from pathlib import Path
from typing import Any

from nullsig.experiments.network_scaling import ScalingFit, network_scaling
from nullsig.pipeline.files import write_json
from nullsig.report.figures.canvas import save_figures
from nullsig.report.figures.scaling import scaling_figures
from nullsig.report.tables import write_tsv


def time_network_fits(keys: dict[str, Any], *, table: str, fits: str, folder: str) -> None:
    found = network_scaling(sorted(set(keys["sizes"])), keys["exponent"], keys["seed"])
    write_tsv(table, ScalingFit._fields, found)
    write_json(fits, {"exponent": keys["exponent"], "fits": [fit._asdict() for fit in found]})
    save_figures(scaling_figures(found), Path(folder))
