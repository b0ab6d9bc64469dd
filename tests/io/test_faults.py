"""Files that are easy to misread: each is read right or asked about, and every hint works."""

import re
import shlex
from pathlib import Path

import pytest
import yaml

import nullsig
from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.documents.exports import read_export

FAULTS = Path(__file__).with_name("faults")
BASKETS = (24, 8, 59, 59)
# The keys to start from, and the right rows, columns, non-zero cells and total.
CASES = {
    "any_column.tsv": ({}, (12, 5, 14, 14)),
    "effort_column.csv": ({}, (4, 4, 9, 41)),
    "yes_no_labels_wide.csv": ({}, (2, 4, 8, 453)),
    "zero_one_crosstab.csv": ({}, (2, 4, 8, 220)),
    "item_weights.txt": ({}, (4, 4, 10, 10)),
    "orange_quantity.basket": ({}, (5, 5, 13, 13)),
    "silent_only.maf": ({}, (3, 2, 3, 3)),
    "long_header.maf": ({}, (2, 2, 3, 3)),
    "sequence_prefix.txt": ({}, BASKETS),
    "r_matrix_print.txt": ({}, (4, 2, 6, 78)),
    "not_profiled.tsv": ({"absent": "no alteration"}, (4, 3, 4, 4)),
    "yes_no_labels.csv": ({"format": "matrix"}, (2, 2, 4, 350)),
    "spmf_utility.txt": ({"format": "baskets"}, (30, 12, 101, 101)),
    "spmf_times.txt": ({"format": "baskets", "separator": "space"}, (6, 4, 14, 14)),
    "na_padded.csv": ({"format": "baskets"}, BASKETS),
    "quoted_lines.csv": ({}, BASKETS),
    "quoted_item_column.csv": ({}, BASKETS),
    "mothur.shared": ({"label_column": "Group"}, (3, 5, 9, 37)),
    "effort_row.csv": ({"ignore_columns": "Number of flowers"}, (3, 5, 7, 20)),
    "orange.tab": ({"format": "baskets"}, (4, 3, 9, 9)),
    "nx.adjlist": ({"format": "baskets"}, (6, 6, 9, 9)),
    "alteration_words.tsv": ({"absent": "", "domain": "binary", "header": True}, (5, 3, 7, 7)),
    "braun_blanquet.csv": ({"absent": ".", "domain": "binary"}, (4, 5, 13, 13)),
    "nx_weight_dict.edgelist": ({"network": "undirected"}, (10, 10, 15, 83)),
    "nx_empty_dict.edgelist": ({"network": "undirected"}, (10, 10, 15, 15)),
    "nx_tuples.edgelist": ({"network": "undirected"}, (5, 5, 5, 16)),
    "two_key_baskets.csv": ({"row_column": "member,date", "item_column": "item"}, (4, 3, 6, 6)),
    "survey_na.csv": ({}, (27, 6, 81, 81)),
    "python_lists.txt": ({}, BASKETS),
    "movielens.dat": ({"separator": "::", "row_column": 1, "item_column": 2}, (8, 12, 24, 24)),
    "sparse.arff": ({}, (3, 3, 5, 5)),
    "table.biom": ({}, (2, 3, 3, 7)),
}
SETTING = re.compile(r"--([a-z-]+) ('(?:[^']|'\"'\"')*'|\S+) \((\w+: (?:'(?:[^']|'')*'|[^)]*))\)")


def outcome(name, keys):
    """The reading, or for each hint of the refusal its keys."""
    try:
        return nullsig.read(FAULTS / name, **keys)
    except InputError as error:
        hints = []
        for line in str(error).splitlines()[1:]:
            found = SETTING.findall(line)
            flags = {flag.replace("-", "_"): shlex.split(value)[0] for flag, value, _ in found}
            in_config = yaml.safe_load("\n".join(pasted for *_, pasted in found)) or {}
            if flags and "NAME" not in flags.values():
                assert ReadOptions.parse(keys | flags) == ReadOptions.parse(keys | in_config)
                hints.append(flags)
        return hints


def figures(data):
    return tuple(data.describe()[key] for key in ("rows", "columns", "nonzeros", "total"))


@pytest.mark.parametrize("name", CASES)
def test_the_first_hints_lead_to_the_right_reading(name):
    keys, expected = CASES[name]
    for _ in range(4):
        if not isinstance(found := outcome(name, keys), list):
            break
        keys = keys | found[0]
    assert figures(found) == expected


DESCRIBED_BY = {"keep", "network", "incomplete", "absent", "missing", "value_column", "ignore_rows"}


def is_described(keys, data):
    """Whether the hints that were followed say in so many words what was read."""
    says_none = any(
        keys.get(key) == "none" for key in ("item_suffix", "item_separator", "label_column")
    )
    is_other_format = keys.get("format") in ("categorical", "baskets") or (
        keys.get("format") == "matrix" and data.name == "movielens"
    )
    return (
        says_none
        or is_other_format
        or keys.get("header") == "false"
        or bool(keys.keys() & DESCRIBED_BY)
    )


@pytest.mark.parametrize("name", CASES)
def test_every_hint_ends_in_the_right_reading_a_question_or_what_it_describes(name):
    waiting, seen, expected = [{}, CASES[name][0]], [], CASES[name][1]
    while waiting:
        seen.append(keys := waiting.pop())
        if isinstance(found := outcome(name, keys), list):
            assert any(keys | hint != keys for hint in found) or not found, keys
            waiting += [keys | hint for hint in found if keys | hint not in seen and len(keys) < 4]
        else:
            hinted = {key: value for key, value in keys.items() if CASES[name][0].get(key) != value}
            assert figures(found)[1:] == expected[1:] or is_described(hinted, found), keys


@pytest.mark.parametrize(
    ("name", "message"),
    [("spmf_output.txt", "a miner's output"), ("labels.dl", "UCINET"), ("canoco.cep", "read.cep")],
)
def test_a_format_that_is_not_read_is_named(refusal, name, message):
    assert message in refusal((FAULTS / name).read_text())


def test_a_position_needs_no_list():
    keys = yaml.safe_load((FAULTS / "position_config.yaml").read_text())["datasets"]["a"]
    assert figures(nullsig.read(FAULTS / keys.pop("path"), **keys)) == CASES["effort_column.csv"][1]


def test_a_maf_needs_no_keys(real_data):
    assert figures(nullsig.read(real_data / "tcga_laml.maf.gz")) == (193, 1241, 1695, 1695)


def test_a_mafs_variants_can_be_chosen():
    data = nullsig.read(FAULTS / "silent_only.maf", where="Variant_Classification in (Silent)")
    assert data.column_labels == ["EGFR"]


def test_spmfs_remarks_may_stand_anywhere(read):
    reading = read("@CONVERTED_FROM_TEXT\n@ITEM=1=tea\n1 2\n@ITEM=3=jam\n3 1\n% note\n2 3 1\n")
    assert (reading.matrix.shape, reading.column_labels) == ((3, 3), ["2", "jam", "tea"])


def test_konects_positive_lines_add_up(links):
    assert links("% sym positive\n1 2\n2 1\n1 2\n2 3\n")["1", "2"] == 3


def test_arff_may_have_tabs_comments_and_escapes(read):
    top = "@relation r\n@attribute 'it\\'s' {5%,b} % two {x}\n@attribute\tc\t{u,v}\n@data\n"
    reading = read(top + "5%\tu % first\nb,v\nb v\n", format="categorical")
    assert reading.column_labels == ["it's=5%", "it's=b", "c=u", "c=v"]
    assert reading.matrix.sum(axis=0).tolist() == [1, 2, 1, 2]


def test_gmls_entities_are_decoded(read):
    nodes = 'node [ id 0 label "Ren&eacute;" ] node [ id 1 label "A &amp; B" ]'
    assert read(f"graph [ {nodes} edge [ source 0 target 1 ] ]").row_labels == ["A & B", "René"]


def test_an_abstract_loses_its_headings_and_no_other_word():
    text = "PMID- 1\nAB  - AIMS AND METHODS: We looked. BRCA: a gene.\n"
    assert read_export(text, []) == {"1": "We looked. BRCA: a gene."}


def test_too_little_memory_is_a_plain_error(refusal, monkeypatch):
    monkeypatch.setattr("nullsig.io.splitting.rows_table", lambda *_: bytes(2**62))
    assert "too little memory" in refusal("a b\nb\n")


@pytest.mark.parametrize("names", ["tea\nmilk\njam\n", "3 jam\n1 tea\n2 milk\n"])
def test_items_are_named_from_a_file(read, tmp_path, names):
    (file := tmp_path / "names.lab").write_text(names)
    assert read("1 2\n3\n1 2 3\n2", item_labels=file).column_labels == ["tea", "milk", "jam"]


LONG = "shop,basket,items\na,1,tea;jam\nb,2,tea\nc,3,milk;jam\nc,4,tea\n"


@pytest.mark.parametrize(
    ("keys", "rows"),
    [
        ({"where": "shop in (a, 'c') and basket < 4"}, ["1", "3"]),
        ({"where": "shop not in [a, c] or basket > 2 and items == tea"}, ["2", "4"]),
        ({"ignore_rows": "2,4"}, ["1", "3"]),
    ],
)
def test_lines_are_chosen_and_cells_split(read, keys, rows):
    reading = read(LONG, row_column="basket", item_column="items", item_separator=";", **keys)
    assert reading.row_labels == rows
    assert reading.matrix.nnz == (4 if "1" in rows else 2)
    assert "2 rows" in " ".join(reading.notes)


@pytest.mark.parametrize(
    "label", ['Abundance"', "N", "No. flowers", "TotalReads", "Entrez_Gene_Id", "Altered"]
)
def test_other_columns_that_are_no_data_are_asked_about(read, refusal, label):
    first = [1, 1, 1] if label == "Altered" else [31, 12, 55]
    text = f"site\t{label}\ta\tb\n" + "".join(
        f"s{at}\t{n}\t{at % 2}\t{at // 2}\n" for at, n in enumerate(first)
    )
    assert "--ignore-columns" in refusal(text)
    assert read(text, keep=label).matrix.shape == (3, 3)


def test_a_cell_that_was_not_profiled_is_never_present(refusal):
    text = "id,A,B\ns1,mut,not profiled\ns2,WT,mut\ns3,mut,not profiled\n"
    assert "--missing 'not profiled'" in refusal(text, absent="WT", domain="binary", header=True)


def test_a_listed_value_may_have_spaces(read):
    text = "id,land,item\n1,United Kingdom,a\n2,France,b\n3,Spain,a\n"
    reading = read(
        text, row_column="id", item_column="item", where="land in (United Kingdom, Spian)"
    )
    assert reading.row_labels == ["1"]
    assert "no line has land Spian" in " ".join(reading.notes)


@pytest.mark.parametrize(
    "cell", ["['tea' 'jam']", "frozenset({'tea', 'jam'})", "{tea,jam}", "tea(2),jam(1),egg(0)"]
)
def test_a_cell_may_be_any_printed_list(read, cell):
    keys = {"row_column": "id", "item_column": "items", "item_separator": ",", "item_suffix": "("}
    assert read(f'id,items\n1,"{cell}"\n', **keys).column_labels == ["jam", "tea"]


def test_oranges_codes_are_levels(read):
    assert (
        read("a\tb\tw\nd\td\tc\n\tclass\tweight\n1\t3\t9\n2\t4\t9\n3\t3\t8\n").format
        == "categorical"
    )
