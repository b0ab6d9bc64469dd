"""From a command's arguments to a checked config with absolute paths."""

import re
from pathlib import Path
from typing import Any

import click

from nullsig.cli.flags import given
from nullsig.config.load import read_config_file
from nullsig.config.run import KEYS_INSTEAD_OF_DEMO, NAME_CHARACTERS, Config, DatasetConfig
from nullsig.errors import ConfigError
from nullsig.shipped import DEMO_CONFIG


def config_of_run(configfile: str | None, out: str | None, flags: list[str]) -> dict[str, Any]:
    for flag in flags:
        key = flag.removeprefix("--").partition("=")[0].replace("-", "_")
        if flag.startswith("--") and key in DatasetConfig.model_fields:
            raise ConfigError(
                f"{flag} is a flag of `nullsig test`. Here, set `{key}` in the config."
            )
        if configfile is None and flag.endswith((".yaml", ".yml")):
            raise ConfigError(f"Name the config before any flag: nullsig run {flag} ...")
    file = Path(configfile) if configfile else _default_config()
    config = Config.parse(read_config_file(file) | given({"out": out}), str(file))
    return config.anchored(file.parent)


def config_of_test(file: Path, out: str | None, flags: dict[str, Any]) -> dict[str, Any]:
    keys = given(flags) | {"path": str(file)}
    DatasetConfig.parse(keys)  # so that a mistake is named by its key alone
    name = re.sub(f"[^{NAME_CHARACTERS}]", "_", file.name.split(".")[0])[:100]
    name = re.sub(r"^\W+", "", name).strip() or "data"
    config = Config.parse({"datasets": {name: keys}} | given({"out": out, "seed": flags["seed"]}))
    return config.anchored(Path())


def _default_config() -> Path:
    # The demo must not replace the results of a config that `nullsig init` wrote here.
    own = Path("config.yaml")
    is_own = own.is_file() and read_config_file(own).keys() & KEYS_INSTEAD_OF_DEMO
    click.echo(f"Running {own if is_own else 'the demo'}.", err=True)
    return own if is_own else DEMO_CONFIG
