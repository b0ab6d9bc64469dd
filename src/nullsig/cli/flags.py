"""Flags made from the config's keys."""

from collections.abc import Collection
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

import click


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
    if field.default:
        about += f"  [default: {field.default}]"
    return click.Option(names, metavar="VALUE", help=about)


def given(flags: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in flags.items() if value is not None}
