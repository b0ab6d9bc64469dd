"""The routes for large files must give what the general ones do."""

import subprocess
import sys
import zipfile

import numpy as np
import pytest
from scipy.sparse import csr_array

import nullsig
from nullsig.errors import InputError
from nullsig.io import source, splitting
from nullsig.io.scanner.compression import compress
from nullsig.io.spelling import label_order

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
        patch.setattr(source, "_LARGE_BYTES", 1)
        patch.setattr(splitting, "_LARGE_CHARACTERS", 0)
        patch.setattr(splitting, "_LARGE_INTEGER_CHARACTERS", 0)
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


@pytest.mark.parametrize("name", ["data.csv", "data.json", "data.zip"])
def test_large_ascii_is_still_checked_unpacked_and_noted(monkeypatch, tmp_path, name):
    text, path = "# coding: windows-1252\nbread,milk\neggs\n", tmp_path / name
    path.write_text(text)
    if name.endswith("zip"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("data.csv", text)
    assert outcome_if_large(monkeypatch, path, {}) == outcome(path, {})


@pytest.mark.parametrize("weights", ["none", "whole", "real"])
def test_compression_gives_scipys_matrix_to_the_last_bit(weights):
    rng, n_compressed = np.random.default_rng(2), 0
    for n_columns in [1, 40, 3000, 100_000] * 5:
        rows = rng.permutation(np.repeat(np.arange(9), [0, 1, 15, 16, 17, 0, 256, 257, 700]))
        ends = rows.astype(np.int32), rng.integers(0, n_columns, len(rows), np.int32)
        real = rng.random(len(rows))
        values = {"none": None, "whole": np.floor(9 * real), "real": real}[weights]
        given = np.ones(len(rows), bool) if values is None else values
        expected = csr_array((given, ends), shape=(10, n_columns))
        if (found := compress(*ends, values, expected.shape)) is not None:
            n_compressed += 1
            assert all(map(np.array_equal, arrays(found), arrays(expected)))
    assert n_compressed >= (5 if weights == "real" else 20)


@pytest.mark.parametrize("letters", ["ab", "aB ~1", "a\0", "aé"])
def test_labels_are_in_pythons_order(letters):
    rng = np.random.default_rng(3)
    for longest in (1, 2, 5, 32, 40):
        sizes = rng.integers(0, longest + 1, 300)
        labels = ["".join(letters[at] for at in rng.integers(0, len(letters), n)) for n in sizes]
        assert label_order(labels) == sorted(range(300), key=labels.__getitem__)


def test_a_small_file_does_not_load_numba(tmp_path):
    path = tmp_path / "links.csv"
    path.write_text("source,target\nann,bob\nbob,cy\n")
    program = (
        "import sys, nullsig; nullsig.read(sys.argv[1], network='directed'); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, check=True)
    assert b"numba" not in done.stdout.split()
