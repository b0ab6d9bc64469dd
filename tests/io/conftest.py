import pytest

from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.formats import read_file


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file, with keys as keyword arguments."""

    def read(content, name="data.txt", **keys):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, ReadOptions.parse(keys))

    return read


@pytest.fixture
def links(read):
    """The non-zero cells of what is read, by their labels."""

    def links(content, name="data.txt", **keys):
        reading = read(content, name, **keys)
        cells, rows, columns = reading.matrix.tocoo(), reading.row_labels, reading.column_labels
        return {
            (rows[row], columns[column]): value
            for row, column, value in zip(cells.row, cells.col, cells.data.tolist(), strict=True)
        }

    return links


@pytest.fixture
def refusal(read):
    """The message of the error that reading must raise, which always names the file."""

    def refusal(content, name="data.txt", **keys):
        with pytest.raises(InputError) as caught:
            read(content, name, **keys)
        assert name in str(caught.value)
        return str(caught.value)

    return refusal
