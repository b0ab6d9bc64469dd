import errno

import pytest

from nullsig.errors import explain_error


@pytest.mark.parametrize(
    ("file", "is_output"),
    [(None, True), ("shop/pairs.tsv", True), ("/project", True), ("/mirror/shop.csv", False)],
)
def test_only_a_result_that_cannot_be_written_blames_the_results_folder(file, is_output):
    error = OSError(errno.EACCES, "Permission denied", file)
    assert ("--out" in explain_error(error, "/project/results")) == is_output
