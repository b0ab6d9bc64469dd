"""The commands."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import click

import nullsig
from nullsig.cli.flags import given, key_flags
from nullsig.cli.launch import launch
from nullsig.config.load import read_config_file
from nullsig.config.reading import ReadOptions
from nullsig.config.run import NAME_CHARACTERS, Config, DatasetConfig
from nullsig.errors import ConfigError, NullsigError
from nullsig.shipped import DEMO_CONFIG, STARTER_CONFIG

data_file = click.argument("file", type=click.Path(exists=True, path_type=Path))
out_flag = click.option("--out", metavar="DIR", help="The results folder.  [default: results]")
cores_flag = click.option(
    "--cores", "-c", type=click.IntRange(min=1), help="Jobs to run at once.  [default: all cores]"
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(nullsig.__version__, prog_name="nullsig")
def commands() -> None:
    """Are the patterns in a table more than its row and column totals explain?"""


@commands.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[CONFIG] [SNAKEMAKE FLAGS]")
@out_flag
@cores_flag
@click.option("--configfile", hidden=True)
def run(
    arguments: tuple[str, ...], out: str | None, cores: int | None, configfile: str | None
) -> None:
    """Run the pipeline on CONFIG. Other flags go to Snakemake.

    Without CONFIG, run this folder's config.yaml, or else the offline demo.
    """
    flags = list(arguments)
    if configfile is None and flags and not flags[0].startswith("-"):
        configfile = flags.pop(0)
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
    sys.exit(launch(config.anchored(file.parent), cores, flags))


def _default_config() -> Path:
    # The demo must not replace the results of a config that `nullsig init` wrote here.
    own = Path("config.yaml")
    is_own = own.is_file() and "datasets" in read_config_file(own)
    click.echo(f"Running {own if is_own else 'the demo'}.", err=True)
    return own if is_own else DEMO_CONFIG


@commands.command()
@data_file
@out_flag
@cores_flag
@key_flags(DatasetConfig, without=("path", "url", "pubmed", "example"))
def test(file: Path, out: str | None, cores: int | None, **flags: Any) -> None:
    """Test one file and write its report, with no config to write."""
    keys = given(flags) | {"path": str(file)}
    DatasetConfig.parse(keys)  # so that a mistake is named by its key alone
    name = re.sub(f"[^{NAME_CHARACTERS}]", "_", file.name.split(".")[0])[:100]
    name = re.sub(r"^\W+", "", name).strip() or "data"
    config = Config.parse({"datasets": {name: keys}} | given({"out": out, "seed": flags["seed"]}))
    sys.exit(launch(config.anchored(Path()), cores))


@commands.command()
@data_file
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@key_flags(ReadOptions)
def inspect(file: Path, as_json: bool, **flags: Any) -> None:
    """Show how a file is read."""
    from nullsig.report.description import description_text

    description = nullsig.read(file, **given(flags)).describe()
    click.echo(
        json.dumps(description, indent=2, ensure_ascii=False)
        if as_json
        else description_text(file.name, description)
    )


@commands.command()
@click.argument("file", default="config.yaml", type=click.Path(path_type=Path))
def init(file: Path) -> None:
    """Write a commented starter config to FILE, by default config.yaml."""
    if file.exists():
        raise ConfigError(f"{file} exists already. Name another file: nullsig init FILE")
    file.write_bytes(STARTER_CONFIG.read_bytes())
    click.echo(f"Wrote {file}. Add your data to it, then: nullsig run {file}")


def main() -> None:
    try:
        commands(prog_name="nullsig")
    except (NullsigError, OSError) as error:
        sys.exit(f"Error: {error}")
