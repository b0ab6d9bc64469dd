import weakref

import numpy as np

from nullsig.data.cells import Cells
from nullsig.statistics.sharing import once_per_matrix


def diagonal():
    return Cells(np.arange(3, dtype=np.int32), np.arange(2, dtype=np.int32), 2)


def test_a_result_is_shared_until_its_matrix_goes():
    dense, cells = once_per_matrix(lambda cells: cells.to_csr().toarray()), diagonal()
    result = weakref.ref(dense(cells))
    assert dense(cells) is result()
    del cells
    assert result() is None


def test_matrices_that_share_their_indices_are_kept_apart():
    dense, cells = once_per_matrix(lambda cells: cells.to_csr().toarray().tolist()), diagonal()
    assert dense(cells) == [[1, 0], [0, 1]]
    assert dense(cells._replace(indptr=np.array([0, 2, 2], np.int32))) == [[1, 1], [0, 0]]
    assert dense(cells._replace(n_columns=3)) == [[1, 0, 0], [0, 1, 0]]
