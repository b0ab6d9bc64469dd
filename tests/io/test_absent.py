import pytest

SURVEY = "site,wren,crow,owl\na,{1},{0},{1}\nb,{0},{0},{1}\nc,{1},{1},{1}\nd,{0},{1},{1}\n"
CELLS = [[1, 0, 1], [0, 0, 1], [1, 1, 1], [0, 1, 1]]


@pytest.mark.parametrize(
    "words", [("absent", "present"), ("n", "y"), ("", "x"), ("?", "t"), ("NA", "1"), ("-", "+")]
)
def test_two_words(read, words):
    reading = read(SURVEY.format(*words), absent=words[0].upper())
    assert reading.matrix.toarray().tolist() == CELLS
    assert (reading.row_labels, reading.column_labels) == (list("abcd"), ["wren", "crow", "owl"])


@pytest.mark.parametrize("words", [("absent", "present"), ("n", "y"), ("", "1"), ("na", "1")])
def test_the_word_is_asked_for(refusal, words):
    assert f"(absent: {words[0] or repr('')})" in refusal(SURVEY.format(*words))


@pytest.mark.parametrize(("word", "fault"), [("yy", "third value"), ("?", "missing")])
def test_another_word_is_not_read_as_present(refusal, word, fault):
    message = refusal(SURVEY.format("n", "y") + f"e,y,{word},n\n", absent="n")
    assert all(part in message for part in ("line 6", "column 'crow'", fault))


def test_a_header_of_present_words_is_not_a_row(read, refusal):
    text = "tea,jam\ntea,none\nnone,jam\ntea,jam\n"
    assert "--header true" in refusal(text, absent="none")
    assert read(text, absent="none", header=True).matrix.sum() == 4


def test_padding_of_baskets(read):
    reading = read("a,b,NA\nb,NA,NA\na,b,c\n", format="baskets", absent="NA")
    assert reading.column_labels == ["a", "b", "c"]


def test_a_misspelled_word(refusal):
    assert "no cell holds" in refusal(SURVEY.format("n", "y"), absent="m")
