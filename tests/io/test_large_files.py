"""The routes for large files must give what the general ones do."""

import subprocess
import sys

import numpy as np
import pytest

import nullsig
from nullsig.errors import InputError
from nullsig.io import splitting

LABELS = [
    ["7", "007", "8", "12", "-3"],
    ["ann", "Ann", "bob", "bob.", " cy ", "NA", '"d,e"'],
    ["é", "e\u0301", "z", "a long label of many bytes", "a long label of many bytez"],
]
WEIGHTS = [["1", "2", "0"], ["0.1", "0.7", "1e-3", "0.30000000000000004"]]
FAULTS = ["", "a", "a,b,1,2", ",a,1", "a,b,", "a,b,-1", "# a,b,1", 'a,b,"1,200"', "from,to,n", '"a']
KEYS = [
    {},
    {"network": "directed"},
    {"network": "undirected", "value_column": "none"},
    {"row_column": "from", "item_column": "to"},
    {"row_column": "from", "item_column": "to", "value_column": "n", "where": "n > 0"},
    {"format": "baskets"},
    {"format": "categorical"},
]


def outcome(path, keys):
    try:
        data = nullsig.read(path, **keys)
    except InputError as error:
        return str(error)
    return (
        data.describe(),
        data.row_labels,
        data.column_labels,
        [*map(np.ndarray.tolist, arrays(data.matrix))],
    )


def arrays(matrix):
    return matrix.indptr, matrix.indices, matrix.data


def outcome_if_large(monkeypatch, path, keys):
    with monkeypatch.context() as patch:
        patch.setattr(splitting, "LARGE_CHARACTERS", 0)
        return outcome(path, keys)


@pytest.mark.parametrize("keys", KEYS)
def test_results_and_errors_do_not_depend_on_the_route(monkeypatch, tmp_path, keys):
    rng, path = np.random.default_rng(1), tmp_path / "data.csv"
    for trial in range(60):
        labels, weights = LABELS[trial % 3], WEIGHTS[trial % 2]
        lines = [
            ",".join([*rng.choice(labels, 2), rng.choice(weights)])
            for _ in range(rng.integers(3, 40))
        ]
        if trial >= 30:
            lines.insert(rng.integers(len(lines)), FAULTS[trial % len(FAULTS)])
        end = rng.choice(["\n", "\r\n", "\r"])
        text = end.join(["from,to,n", *lines]) + rng.choice(["", end, end * 2, "\x1a"])
        path.write_bytes(text.encode())
        assert outcome_if_large(monkeypatch, path, keys) == outcome(path, keys)


def test_a_small_file_does_not_load_numba(tmp_path):
    path = tmp_path / "links.csv"
    path.write_text("source,target\nann,bob\nbob,cy\n")
    program = (
        "import sys, nullsig; nullsig.read(sys.argv[1], network='directed'); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, check=True)
    assert b"numba" not in done.stdout.split()
