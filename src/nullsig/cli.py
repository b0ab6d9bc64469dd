"""The `nullsig` command. Each subcommand imports what it needs, so `--help` waits for nothing."""

import gc
import sys
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

import nullsig
from nullsig._package import DEMO_CONFIG, STARTER_CONFIG
from nullsig.errors import ConfigError, NullsigError

EXISTING_PATH = click.Path(exists=True, path_type=Path)
JOINED_BY = {
    "known": ";",
    "sets": ";",
    "missing": ",",
    "keep": ",",
    "ignore_rows": ",",
    "ignore_columns": ",",
    "strata": "",
    "by": "",
}
out_flag = click.option("--out", metavar="DIR", help="The results folder.  [default: results]")
cores_flag = click.option(
    "--cores", "-c", type=click.IntRange(min=1), help="Cores to use.  [default: all]"
)


class KeyCommand(click.Command):
    """Has a flag for each key of a config model, which loads only once the command is chosen."""

    def __init__(self, *others: Any, model: str, without: Collection[str] = (), **named: Any):
        super().__init__(*others, **named)
        self._model, self._without = model, without

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        *own, help_flag = super().get_params(ctx)
        return [*own, *self._key_flags, help_flag]

    @cached_property
    def _key_flags(self) -> list[click.Option]:
        fields = resolve_name(self._model).model_fields
        return [_flag(key, field) for key, field in fields.items() if key not in self._without]


def _flag(key: str, field: Any) -> click.Option:
    """Values stay text, so that the config's own checks judge them."""
    names, about = [f"--{key.replace('_', '-')}"], " ".join(field.description.split())
    if field.default is False:
        return click.Option(names, is_flag=True, default=None, help=about)
    if key in JOINED_BY:
        return click.Option(names, metavar="VALUE", multiple=True, callback=_joined, help=about)
    if field.default:
        about += f"  [default: {field.default}]"
    return click.Option(names, metavar="VALUE", help=about)


def _joined(_: click.Context, flag: click.Parameter, values: tuple[str, ...]) -> str | None:
    """To keep only the last would silently grant less than was asked."""
    mark = JOINED_BY[str(flag.name)]
    if len(values) > 1 and (not mark or any(value.endswith(".tsv") for value in values)):
        raise click.BadParameter("give one column, or one file.")
    return mark.join(values) if values else None


def given(flags: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in flags.items() if value is not None}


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
    from nullsig._snakemake.flags import SnakemakeFlags
    from nullsig._snakemake.launch import launch
    from nullsig.config.run import Config, read_config_file

    words = list(arguments)
    if configfile is None and words and not words[0].startswith("-"):
        configfile = words.pop(0)
    _refuse_misplaced_flags(words, has_config=configfile is not None)
    file, flags = Path(configfile) if configfile else _default_config(), SnakemakeFlags(words)
    keys = flags.update_config(read_config_file(file)) | given({"out": out})
    config = Config.parse(keys, str(file)).resolved(file.parent)
    sys.exit(launch(config, str(file.resolve()), cores, flags))


@commands.command(
    cls=KeyCommand,
    model="nullsig.config.run:DatasetConfig",
    without=("path", "url", "pubmed", "example"),
)
@click.argument("files", nargs=-1, required=True, type=EXISTING_PATH)
@out_flag
@cores_flag
def test(files: tuple[Path, ...], out: str | None, cores: int | None, **flags: Any) -> None:
    """Test files and write their report, with no config to write.

    Results of other files in the results folder stay, and the report covers them too.
    """
    from nullsig._snakemake.flags import SnakemakeFlags
    from nullsig._snakemake.launch import launch
    from nullsig.config.run import Config, DatasetConfig

    keys = DatasetConfig.parse(given(flags) | {"path": "."})  # a mistake is named by its key alone
    results = Path(out or "results").expanduser().resolve()
    dataset = keys.model_dump(mode="json", exclude_unset=True)
    datasets = {
        name: dataset | {"path": str(file)}
        for name, file in _named(files, results, dataset).items()
    }
    config = Config.parse({"datasets": datasets, "out": str(results), "seed": keys.seed})
    sys.exit(launch(config.resolved(Path()), None, cores, SnakemakeFlags()))


@commands.command(cls=KeyCommand, model="nullsig.config.reading:ReadOptions")
@click.argument("file", type=EXISTING_PATH)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def inspect(file: Path, as_json: bool, **flags: Any) -> None:
    """Show how a file is read."""
    import json

    from nullsig.io.memory import for_each_level
    from nullsig.report.wording import description_text

    read = nullsig.read(file, **given(flags))
    described = for_each_level(read, lambda data: data.describe())
    if as_json:
        click.echo(json.dumps(described, indent=2, ensure_ascii=False))
    elif isinstance(read, dict):
        click.echo(
            "\n".join(description_text(read[level].name, described[level]) for level in read)
        )
    else:
        click.echo(description_text(file.name, described))


@commands.command()
@click.argument("file", default="config.yaml", type=click.Path(path_type=Path))
def init(file: Path) -> None:
    """Write a commented starter config to FILE, by default config.yaml."""
    if file.exists():
        raise ConfigError(f"{file} exists already. Name another file: nullsig init FILE")
    file.write_bytes(STARTER_CONFIG.read_bytes())
    click.echo(f"Wrote {file}. Add your data to it, then: nullsig run {file}")


def _named(files: Sequence[Path], out: Path, keys: dict[str, Any]) -> dict[str, Path]:
    """Name each file's dataset, so that it replaces no other file's results."""
    from nullsig._snakemake.plan import digest
    from nullsig.config.run import name_files
    from nullsig.report.results_folder import Origin, ResultsFolder, part_of_file

    results, part = ResultsFolder(out), part_of_file(keys)
    origins = {
        file: Origin(results.relative(file), digest(file), part)
        for file in (given.parent.resolve() / given.name for given in files)
    }
    return name_files(
        origins,
        is_taken=lambda name, file: results.holds_other_data(name, origins[file]),
        is_own=lambda name, file: results.holds(name, origins[file]),
        part=part,
    )


def _refuse_misplaced_flags(words: Sequence[str], has_config: bool) -> None:
    from nullsig.config.run import DatasetConfig

    for flag in words:
        key = flag.removeprefix("--").partition("=")[0].replace("-", "_")
        if flag.startswith("--") and key in DatasetConfig.model_fields:
            raise ConfigError(
                f"{flag} is a flag of `nullsig test`. Here, set `{key}` in the config."
            )
        if not has_config and flag.endswith((".yaml", ".yml")):
            raise ConfigError(f"Name the config before any flag: nullsig run {flag} ...")


def _default_config() -> Path:
    from nullsig.config.run import KEYS_INSTEAD_OF_DEMO, read_config_file

    own = Path("config.yaml")
    is_own = own.is_file() and read_config_file(own).keys() & KEYS_INSTEAD_OF_DEMO
    click.echo(f"Running {own if is_own else 'the demo'}.", err=True)
    return own if is_own else DEMO_CONFIG


def main() -> None:
    # Imports make many objects and no garbage. Collecting often is a tenth of a short run.
    gc.set_threshold(100_000)
    try:
        commands(prog_name="nullsig")
    except (NullsigError, OSError) as error:
        sys.exit(f"Error: {error}")
    finally:
        gc.freeze()
