"""Which of a table's fields are names, labels and data."""

from dataclasses import dataclass, field
from functools import cached_property

from nullsig._text import counted
from nullsig.config.options import unknown
from nullsig.errors import InputError
from nullsig.io.table import Table


@dataclass(frozen=True)
class Layout:
    body: Table
    """The rows below any titles and header."""
    names: list[str] | None
    """The header, with a name or a blank for every column."""
    comments: list[str]
    above: Table
    """The titles and the header."""
    label: int | None = None
    ignored: set[int] = field(default_factory=set)
    levels: dict[int, set[str]] = field(default_factory=dict)
    """The declared levels of each nominal column."""

    @property
    def width(self) -> int:
        return self.body.width if self.names is None else len(self.names)

    @cached_property
    def kept(self) -> list[int]:
        """The positions of the columns that hold data."""
        return [at for at in range(self.width) if at != self.label and at not in self.ignored]

    @cached_property
    def data(self) -> Table:
        return self.body.without_columns(set(range(self.width)).difference(self.kept))

    @cached_property
    def row_labels(self) -> list[str] | None:
        return None if self.label is None else self.body.spell(self.body.column(self.label))

    def name(self, position: int) -> str:
        """What the user would call a column in a flag."""
        return (self.names[position] if self.names else "") or str(position + 1)

    def key_for(self, position: int) -> str:
        """The same within a list, where a comma would split the name."""
        return str(position + 1) if "," in self.name(position) else self.name(position)

    def describe(self, position: int) -> str:
        named = self.names and self.names[position]
        return f"column {self.name(position)!r}" if named else f"column {position + 1}"

    def place(self, row: int, position: int) -> str:
        return f"line {self.body.lines[row]}, {self.describe(position)}"

    def refuse_shifted_lines(self) -> None:
        """A separator inside an unquoted field would move the fields after it."""
        body, above = self.body, self.above
        width = body.usual_length if self.names is None else int(above.lengths[-1])
        if self.names is not None and (above.padded[-1] or not self.names[0]):
            width = max(width, body.usual_length)
        if body.is_even and body.width == width:
            return
        is_odd = (body.lengths > width) | ((body.lengths < width) & ~body.padded)
        if self.names is None and body.padded.any():  # the usual line may end in a blank
            is_odd = (body.lengths != body.width) & ~body.padded
            width = body.width
        if is_odd.any():
            row = int(is_odd.argmax())
            raise InputError(
                f"line {body.lines[row]} has {counted(int(body.lengths[row]), 'field')}, not "
                f"{width}. Mend the line, quote a field that holds the separator, or state "
                "`separator`."
            )

    def find_optional(self, name: str | None) -> int | None:
        return None if name is None or name.lower() == "none" else self.find(name)

    def find(self, name: str) -> int:
        """The column with this name, in any letter case, or else at this position from 1."""
        names = self.names or []
        for spelling in (str, str.casefold):
            found = [
                at for at, other in enumerate(names) if spelling(other) == spelling(name.strip())
            ]
            if len(found) == 1:
                return found[0]
            if found:
                raise InputError(f"several columns are named {name!r}. Give a position from 1.")
        if name.isdecimal() and 1 <= int(name) <= self.width:
            return int(name) - 1
        if name.isdecimal() or not names:
            raise InputError(f"there is no column {name!r}. Give a position, 1 to {self.width}.")
        raise InputError(unknown_label("column", name, names))


def matching(labels: list[str], names: list[str], kind: str) -> set[str]:
    """The labels that a list key names. A flag's commas may have split one."""
    known, found = set(labels), set(names)
    for label in (each for each in known if "," in each):
        if (parts := {part.strip() for part in label.split(",")}) <= found:
            found = found - (parts - known) | {label}
    if absent := found - known:
        raise InputError(unknown_label(kind, min(absent), labels))
    return found


def unknown_label(kind: str, name: str, labels: list[str]) -> str:
    """Suggest the nearest label, without listing thousands where none is near."""
    message = unknown(kind, name, filter(None, labels))
    return message if len(message) < 300 else message[:300].rpartition(",")[0] + ", ..."
