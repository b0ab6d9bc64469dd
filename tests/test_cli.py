import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from nullsig.cli import commands
from nullsig.config.run import Config, read_config_file
from nullsig.errors import ConfigError


def invoke(*words):
    return CliRunner().invoke(commands, list(map(str, words)), catch_exceptions=False).output


def test_inspect_says_how_a_file_was_read(tmp_path):
    file = tmp_path / "sites.csv"
    file.write_text(",owl,jay,tit\nnorth,1,0,1\nsouth,0,0,1\n")
    assert "2 rows × 3 columns, with 3 non-zero cells" in invoke("inspect", file)
    found = json.loads(invoke("inspect", file, "--json", "--transpose"))
    assert (found["rows"], found["first_columns"]) == (3, ["north", "south"])


def test_init_writes_a_valid_config_and_overwrites_nothing(tmp_path):
    file = tmp_path / "config.yaml"
    invoke("init", file)
    assert Config.parse(read_config_file(file)).datasets
    file.write_text("mine")
    with pytest.raises(ConfigError, match="exists already"):
        invoke("init", file)
    assert file.read_text() == "mine"


def test_the_commands_start_without_the_heavy_libraries():
    heavy = "{'numba', 'numpy', 'pandas', 'pydantic', 'snakemake'}"
    code = f"import sys, nullsig.cli; print({heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
