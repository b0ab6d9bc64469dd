import pytest


@pytest.mark.parametrize(
    "text",
    [
        "{whole milk,age=[18,50)}\n{}\n{whole milk}\n",
        "['whole milk', 'age=[18,50)']\n[]\n{'whole milk'}",
        '"items"\n"{whole milk,age=[18,50)}"\n"{}"\n"{whole milk}"',
        "    items\n[1] {whole milk,  \n     age=[18,50)}  \n[2] {}\n[3] {whole milk}\n\n",
    ],
)
def test_sets_lose_their_braces(read, text):
    reading = read(text)
    assert reading.column_labels == ["age=[18,50)", "whole milk"]
    assert reading.matrix.toarray().tolist() == [[1, 1], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "t1,{milk,bread}\nt2,{milk}\nt3,{tea,jam,milk}",
        "{milk bread}\n{milk}\n{tea jam milk}",
        "{milk,bread}\n{milk}\ntea",
    ],
)
def test_other_sets_are_refused(refusal, text):
    assert "opens a set in braces" in refusal(text, format="baskets")


def test_an_item_may_hold_braces(read):
    assert read("a{1},b\nb\nb,{c},a{1}").column_labels == ["a{1}", "b", "{c}"]
