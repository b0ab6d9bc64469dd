import numpy as np
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nullsig.errors import InputError
from nullsig.io import arrow, splitting
from nullsig.io.splitting import csv_rows, split_rows
from nullsig.io.table import rows_table

NUMBERS = st.sampled_from(["0", "7", "12", "99999999"])
FIELDS = NUMBERS | st.sampled_from(
    [
        *("", " ", "007", "1.5", "NA", "é", " a ", "a", "a b", '"a"', ' "b" ', '""'),
        *('"a,b"', 'a"', '"a"b', '"a""b"', '"a\nb"', "-1e3", "+.5", "Yes", "1e999"),
        *("abcdefgh", "abcdefghi", "abcdefghj", "xbcdefghi", "abcdefghabcdefghé"),
        *("a" * 15, "a" * 16, "a" * 17, "a" * 70, "a" * 69 + "b", "a\0", "e\u0301", "\U0001f600"),
    ]
)


def by_csv(text, separator, first_line):
    return rows_table(csv_rows(text, separator, first_line), separator)


def contents(split, *arguments):
    try:
        table = split(*arguments)
    except InputError as error:
        return str(error)
    assert len(set(table.words)) == len(table.words)
    arrays = table.indptr, table.lines, table.padded, table.kinds[table.codes]
    arrays += (np.nan_to_num(table.values[table.codes], nan=-7).view(np.int64),)
    assert table.spell(table.codes) == [table.words[code] for code in table.codes]
    return table.spell(table.codes), [array.tolist() for array in arrays]


@settings(
    derandomize=True,
    deadline=None,
    max_examples=500,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    top=st.lists(FIELDS, max_size=3),
    rows=st.lists(st.lists(FIELDS, max_size=4), max_size=5)
    | st.lists(st.lists(NUMBERS, min_size=1, max_size=3), max_size=5)
    | st.lists(st.lists(FIELDS, min_size=2, max_size=2), max_size=5),
    separator=st.sampled_from(",\t; "),
    block=st.sampled_from([1, 40, 1000]),
)
def test_every_splitter_gives_the_same_table(monkeypatch, top, rows, separator, block):
    monkeypatch.setattr(splitting, "LARGE_CHARACTERS", 0)
    monkeypatch.setattr(arrow, "BLOCK_CHARACTERS", block)
    text = "\n".join(map(separator.join, [top, *rows]))
    assert contents(split_rows, text, separator, 2) == contents(by_csv, text, separator, 2)


@pytest.mark.parametrize("sample", [2, 20_000])
def test_arrow_keeps_spellings_of_one_number_apart(monkeypatch, sample):
    monkeypatch.setattr(arrow, "_SAMPLE", sample)
    rng = np.random.default_rng(2)
    twins = ["0", "-0", "0.0", "-0.0", " 0", "1", "1.0", "1,0", "yes", "1e999", "2e999", "a", "NA"]
    fields = rng.choice([*twins * 20, *map(str, rng.random(2000))], (60_000, 3))
    columns = [pa.chunked_array([column.tolist()]) for column in fields.T]
    found = contents(arrow.arrow_table, columns, np.arange(len(fields) + 1), list("abc"))
    assert found == contents(by_csv, "\n".join(map(";".join, ["abc", *fields])), ";", 0)


@pytest.mark.parametrize("separator", ",\t ")
def test_arrow_is_right_or_declines_on_any_characters(separator):
    rng = np.random.default_rng(3)
    pieces = [*'aé1.  \t\n\n""€\U00020000', '""', '"a"', *separator * 4]
    n_split = 0
    for _ in range(1500):
        text = "".join(rng.choice(pieces, rng.integers(1, 12)))
        if arrow.split_large(text, separator, 1):
            n_split += 1
            assert contents(arrow.split_large, text, separator, 1) == contents(
                by_csv, text, separator, 1
            )
    assert n_split > 400


def test_arrow_reads_numbers_to_the_last_bit():
    rng = np.random.default_rng(4)
    floats = (rng.random(5000) * 10.0 ** rng.integers(-320, 308, 5000)).tolist()
    words = [format(x, form) for x in floats for form in ("", ".18e", ".25E", ".3g")]
    words += ["".join(rng.choice(list("0019+-.,eE:/"), rng.integers(1, 12))) for _ in range(20_000)]
    words += ["-0", "0e999", "1e" + "9" * 30, "0." + "0" * 400 + "1e401", "FALSE", "#N/A", "\u0661"]
    text = "\n".join(words)
    assert contents(arrow.split_large, text, ";", 1) == contents(by_csv, text, ";", 1)


def test_arrow_leaves_a_huge_field_to_be_refused():
    assert arrow.split_large("a," + "b" * 131_072, ",", 1)
    assert arrow.split_large("a," + "b" * 131_073, ",", 1) is None


@pytest.mark.parametrize("text", ['"a"\tb c\t0.5\nd\t\t\n', '"a\tb"\t"5"" disc" \n\u00a0é\n'])
def test_usual_large_files_avoid_the_slow_splitter(text):
    assert arrow.split_large(text, "\t", 1).n_rows == 2


def test_too_many_fields_are_refused_before_they_are_split(monkeypatch, refusal):
    monkeypatch.setattr(splitting, "LARGE_CHARACTERS", 0)
    monkeypatch.setattr(splitting, "MAX_FIELDS", 20)
    assert "over 20 fields" in refusal("a b c\na b\n" * 5)
