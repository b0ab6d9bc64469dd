import math
from decimal import Decimal, localcontext

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nullsig.errors import InputError
from nullsig.io import arrow, integers, scanner, splitting
from nullsig.io.fields import SPACES
from nullsig.io.splitting import split_fields, split_rows

NUMBERS = st.sampled_from(["0", "7", "12", "99999999"])
FIELDS = NUMBERS | st.sampled_from(
    [
        *("", " ", "007", "1.5", "NA", "é", " a ", "a", "a b", "\u00a0", '"a"', ' "b" ', '""'),
        *('"a,b"', 'a"', '"a"b', '"a""b"', '"a\nb"', "-1e3", "+.5", "Yes", "1e999"),
        *("abcdefgh", "abcdefghi", "abcdefghj", "xbcdefghi", "abcdefghabcdefghé"),
        *("a" * 15, "a" * 16, "a" * 17, "a" * 70, "a" * 69 + "b", "a\0", "e\u0301", "\U0001f600"),
    ]
)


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
    monkeypatch.setattr(splitting, "_LARGE_CHARACTERS", 0)
    monkeypatch.setattr(scanner, "_BLOCK_CHARACTERS", block)
    text = "\n".join(map(separator.join, [top, *rows]))
    assert contents(split_rows, text, separator, 2) == contents(split_fields, text, separator, 2)


@pytest.mark.parametrize("separator", ", ")
def test_integers_split_alike_across_blocks(monkeypatch, separator):
    monkeypatch.setattr(integers, "_BLOCK_BYTES", 50)
    rng = np.random.default_rng(1)
    gaps = [" ", "  ", "\t", "\n", " \n", "\n\n "] if separator == " " else [separator, "\n"]
    numbers = rng.integers(0, 10 ** rng.integers(1, 9, 2000))
    text = "".join(f"{number}{rng.choice(gaps)}" for number in numbers) + "1"
    fast = contents(integers.split_integers, text, separator, 2)
    assert fast == contents(split_fields, text, separator, 2)


@pytest.mark.parametrize("sample", [2, 20_000])
def test_arrow_keeps_spellings_of_one_number_apart(monkeypatch, sample):
    monkeypatch.setattr(arrow, "_SAMPLE", sample)
    rng = np.random.default_rng(2)
    twins = ["0", "-0", "0.0", "-0.0", " 0", "1", "1.0", "1,0", "yes", "1e999", "2e999", "a", "NA"]
    fields = rng.choice([*twins * 20, *map(str, rng.random(2000))], (60_000, 3))
    columns = [pa.chunked_array([column.tolist()]) for column in fields.T]
    found = contents(arrow.arrow_table, columns, np.arange(len(fields)))
    assert found == contents(split_fields, "\n".join(map(";".join, fields)), ";", 0)


def scan(text, separator, first_line):
    return scanner.scan(text, separator, first_line, splitting.MAX_LINE_CHARACTERS)


@pytest.mark.parametrize("separator", ",\t ")
def test_the_scanner_is_right_or_declines_on_any_characters(separator):
    rng = np.random.default_rng(3)
    pieces = [*'aé1.  \t\n\n""\x0c\u00a0\u2003€\U00020000', '""', '"a"', *separator * 4]
    n_scanned = 0
    for _ in range(4000):
        text = "".join(rng.choice(pieces, rng.integers(0, 12)))
        if scan(text, separator, 1):
            n_scanned += 1
            assert contents(scan, text, separator, 1) == contents(split_fields, text, separator, 1)
    assert n_scanned > 1000


def test_the_scanner_trims_every_space_and_nothing_else():
    edges = [chr(point) for point in range(1, 0x3100) if chr(point) not in '\n\r",']
    text = "\n".join(f"{edge}a{edge},{edge}" for edge in edges)
    assert set(SPACES) - set(edges) == set("\n\r")
    assert contents(scan, text, ",", 1) == contents(split_fields, text, ",", 1)


def test_many_words_get_the_same_codes_as_the_tables_grow(monkeypatch):
    monkeypatch.setattr(scanner, "_BLOCK_CHARACTERS", 500)
    rng = np.random.default_rng(2)
    stems = ["", "0", "n", "a" * 11, "a" * 12, "a" * 16, "é" * 20]
    fields = [f"{stems[n % 7]}{n // 7}" for n in rng.integers(0, 30_000, 60_000)]
    text = "x" * 5000 + "\n" + "".join(field + ",,\n"[len(field) % 3] for field in fields)
    fast, general = scan(text, ",", 1), split_fields(text, ",", 1)
    assert list(fast.words) == general.words
    assert np.array_equal(fast.codes, general.codes)


def test_the_scanner_reads_numbers_to_the_last_bit():
    rng = np.random.default_rng(4)
    floats = (rng.random(5000) * 10.0 ** rng.integers(-320, 308, 5000)).tolist()
    words = [format(x, form) for x in floats for form in ("", ".18e", ".25E", ".3g")]
    words += [format(x, form) for x in rng.random(5000).tolist() for form in ("", ".30f")]
    with localcontext(prec=100):
        halves = [Decimal(x) + Decimal(math.ulp(x)) / 2 for x in (rng.random(3000) * 1e6).tolist()]
        words += [f"{half:.{digits}g}" for half in halves for digits in (17, 18, 19, 20, 22, 99)]
    words += [str(2**power + step) for power in range(52, 70) for step in range(-9, 9)]
    words += ["".join(rng.choice(list("0019+-.,eE:/"), rng.integers(1, 12))) for _ in range(20_000)]
    words += ["-0", "0e999", "1e" + "9" * 30, "0." + "0" * 400 + "1e401", "FALSE", "#N/A", "\u0661"]
    text = "\n".join(words)
    assert contents(scan, text, ";", 1) == contents(split_fields, text, ";", 1)


def test_the_scanner_leaves_huge_fields_and_lines_to_be_refused():
    assert scan("a," + "b" * 131_072, ",", 1)
    assert scan("a," + "b" * 131_073, ",", 1) is None
    assert scanner.scan("a," * 50, ",", 1, line_limit=99) is None


@pytest.mark.parametrize(
    "text", ["a\tb\n1\t2\n", '"a"\tb c\t0.5\nd\t\t\n', '"a\tb"\t"5"" disc" \n\u00a0é\n']
)
def test_usual_large_files_avoid_the_slow_splitter(monkeypatch, text):
    monkeypatch.setattr(splitting, "_LARGE_CHARACTERS", 0)
    table = split_rows(text, "\t", 1)
    assert table.is_scanned
    assert table.n_rows == 2
