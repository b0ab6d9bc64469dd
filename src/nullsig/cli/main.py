"""The commands. Each imports what it needs, so that `--help` waits for nothing."""

import sys
from pathlib import Path
from typing import Any

import click

import nullsig
from nullsig.cli.flags import KeyCommand, given
from nullsig.errors import ConfigError, NullsigError
from nullsig.shipped import STARTER_CONFIG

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
    from nullsig.cli.configs import config_of_run
    from nullsig.cli.launch import launch

    flags = list(arguments)
    if configfile is None and flags and not flags[0].startswith("-"):
        configfile = flags.pop(0)
    sys.exit(launch(config_of_run(configfile, out, flags), cores, flags))


@commands.command(
    cls=KeyCommand,
    model="nullsig.config.run:DatasetConfig",
    without=("path", "url", "pubmed", "example"),
)
@data_file
@out_flag
@cores_flag
def test(file: Path, out: str | None, cores: int | None, **flags: Any) -> None:
    """Test one file and write its report, with no config to write."""
    from nullsig.cli.configs import config_of_test
    from nullsig.cli.launch import launch

    sys.exit(launch(config_of_test(file, out, flags), cores))


@commands.command(cls=KeyCommand, model="nullsig.config.reading:ReadOptions")
@data_file
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def inspect(file: Path, as_json: bool, **flags: Any) -> None:
    """Show how a file is read."""
    import json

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
