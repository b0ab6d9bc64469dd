import pytest

import nullsig


def notes(folder, text, **keys):
    (folder / "data").write_text(text)
    return " ".join(nullsig.read(folder / "data", **keys).notes)


def test_empty_lines_are_counted_after_transposing(tmp_path):
    found = notes(tmp_path, "id,a,b\nx,1,0\ny,0,0\nz,0,0\n", transpose=True)
    assert "Kept 1 empty row. Kept 2 empty columns." in found


def test_isolated_nodes_are_counted(tmp_path):
    assert "Kept 1 isolated node." in notes(tmp_path, "from,to\na,b\nc,c\n", network="directed")


@pytest.mark.parametrize(("size", "is_giant"), [(20, False), (60, True)])
def test_giant_rows(tmp_path, size, is_giant):
    text = "1 2\n" * 100 + " ".join(map(str, range(size)))
    assert ("Giant rows" in notes(tmp_path, text, format="baskets")) == is_giant
