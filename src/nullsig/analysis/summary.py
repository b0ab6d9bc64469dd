"""All that the report knows about one dataset."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from nullsig.analysis.mixing import Agreement, Checkpoint, Mixing
from nullsig.analysis.pvalues import HIGHER, LOWER, Row
from nullsig.data.cells import Kind

NULL_WORDS = ("assumes", "keeps", "methods", "contrast", "condition", "hint")
CROSS_CHECK = "cross-check of {}"


class Comparison(NamedTuple):
    """One variant of the data against one null."""

    null: str
    variant: str
    rows: list[Row]
    words: dict[str, str]
    """The null's attributes that `NULL_WORDS` names."""
    nonzeros: float
    """The samples' mean number of non-zero cells."""
    rounds: int | None
    """This and what follows exist only for a chain. A short run on large data has no check."""
    checkpoints: list[Checkpoint]
    mixing: Mixing | None

    @classmethod
    def from_json(cls, stored: list[Any]) -> Self:
        raw, mixing = cls(*stored), stored[-1]
        return raw._replace(
            rows=[Row(*row) for row in raw.rows],
            checkpoints=[Checkpoint(*point) for point in raw.checkpoints],
            mixing=mixing
            and Mixing(Agreement(*mixing[0]), Agreement(*mixing[1]), tuple(mixing[2])),
        )

    @property
    def decides(self) -> bool:
        return bool(self.rows[0].verdict)

    def row(self, key: tuple[str, str]) -> Row:
        return next(row for row in self.rows if (row.statistic, row.part) == key)


class Summary(NamedTuple):
    name: str
    dataset: dict[str, Any]
    """As `dataset.json`."""
    settings: dict[str, Any]
    """The keys as they were used, with what nullsig chose filled in."""
    fit: dict[str, Any]
    comparisons: list[Comparison]
    excerpts: dict[str, Any]
    """What the report shows of each further table, by the name of its accumulator."""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        raw = cls(**stored)
        return raw._replace(comparisons=list(map(Comparison.from_json, stored["comparisons"])))

    def renamed(self, name: str) -> Self:
        comparisons = [
            each._replace(rows=[row._replace(dataset=name) for row in each.rows])
            for each in self.comparisons
        ]
        return self._replace(name=name, comparisons=comparisons)

    @property
    def pairs(self) -> dict[str, Any] | None:
        return self.excerpts.get("pairs")

    @property
    def itemsets(self) -> dict[str, Any] | None:
        return self.excerpts.get("itemsets")

    @property
    def cells(self) -> dict[str, Any] | None:
        return self.excerpts.get("cells")

    @property
    def models(self) -> dict[str, Any] | None:
        return self.excerpts.get("loglinear")

    @property
    def associations(self) -> dict[str, Any] | None:
        return self.models and self.models["associations"]

    @property
    def grants_no_association(self) -> bool:
        """Whether these are records whose combinations of levels mostly restate their pairs."""
        return bool(self.associations) and all(
            each.null == "independence" for each in self.comparisons if each.decides
        )

    @property
    def leading_tiles(self) -> list[dict[str, Any]]:
        tiles = self.itemsets["tiles"] if self.itemsets else []
        return [each for each in tiles if not self.grants_no_association or each["beyond_pairs"]]

    @property
    def kind(self) -> Kind:
        return Kind(*(self.dataset[key] for key in Kind._fields))

    @property
    def rows(self) -> list[Row]:
        return [row for comparison in self.comparisons for row in comparison.rows]

    @property
    def deciding_rows(self) -> list[Row]:
        return [row for row in self.rows if row.verdict]

    @property
    def nulls(self) -> list[str]:
        return list(dict.fromkeys(comparison.null for comparison in self.comparisons))

    @property
    def statistics(self) -> list[str]:
        return list(by_statistic(self.rows))

    def cross_check(self, statistic: str) -> dict[str, Any] | None:
        return self.excerpts.get(CROSS_CHECK.format(statistic))

    def mixing_figure(self, chain: Comparison) -> str:
        """Its name. Only the second chain of one variant needs its null's too."""
        first = next(
            each for each in self.comparisons if each.mixing and each.variant == chain.variant
        )
        return "_".join(filter(None, ["mixing", chain.variant, chain.null * (chain is not first)]))

    def leading_rows(self, statistic: str) -> list[Row]:
        """A statistic's rows under the null that judges it, or else under the first."""
        ranked = sorted(self.comparisons, key=lambda comparison: not comparison.decides)
        return next(rows for each in ranked if (rows := by_statistic(each.rows).get(statistic)))


def by_statistic(rows: Iterable[Row]) -> dict[str, list[Row]]:
    grouped: dict[str, list[Row]] = {}
    for row in rows:
        grouped.setdefault(row.statistic, []).append(row)
    return grouped


def clearest_first(rows: Iterable[Row]) -> list[Row]:
    """Significant rows come first. Their p-values are often all at the floor, so z ranks them."""
    return sorted(rows, key=lambda row: (row.verdict not in (HIGHER, LOWER), -abs(row.z)))
