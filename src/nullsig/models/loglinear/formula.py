"""Between the names that users write and the numbers of variables and levels."""

import difflib
import math
import re
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations

from nullsig.errors import BudgetError, ConfigError
from nullsig.models.loglinear.records import Term
from nullsig.models.loglinear.structure import maximal

Names = str | Iterable[str]
MOST_TERMS = 20_000
NAMES_SHOWN = 12
KEYWORDS = ("independence", "saturated")
_QUOTED = re.compile(r"`((?:[^`]|``)*)`")
_BARE = re.compile(r"[^-+*:`^()~|\s][^-+*:`^()~|]*")
_NAME_END = re.compile(r"\s*([-+*:^)~|]|\Z)")
_ORDER = re.compile(r"[1-9]\d*")
Terms = list[frozenset[int]]


class Parser:
    """Reads R's notation by recursive descent. It keeps a model's highest terms alone.

    Formula libraries spell out every lower term, of which one term of 30 variables has a billion.
    """

    def __init__(self, text: str, names: Sequence[str], what: str, example: str) -> None:
        if not isinstance(text, str):
            raise ConfigError(f"A {what} is text such as {example!r}, not {text!r}.")
        self.text, self.names, self.what, self.example = text, names, what, example
        self.rest = text.strip()
        self.longest_first = sorted(names, key=len, reverse=True)

    def takes(self, *signs: str) -> bool:
        found = self.rest.startswith(signs)
        self.rest = self.rest[found:].lstrip()
        return found

    def require(self, holds: object) -> None:
        if not holds:
            raise ConfigError(
                f"Cannot read the {self.what} {self.text!r} at "
                f"{repr(self.rest) if self.rest else 'its end'}. Write it like {self.example}."
            )

    def sum(self) -> Terms:
        terms = self._product()
        while self.rest.startswith(("+", "-")):
            if self.takes("+"):
                terms += self._product()
            elif self.takes("-"):
                terms = reduce(self._without, self._product(), terms)
        return terms

    def _product(self) -> Terms:
        terms = self._power()
        while self.takes("*", ":"):
            others = self._power()
            self._check_size(len(terms) * len(others))
            terms = list({term | other for term in terms for other in others})
        return terms

    def _power(self) -> Terms:
        terms = self._atom()
        if not self.takes("^"):
            return terms
        order = min(int(self._take(_ORDER)[0]), len(terms := list(set(terms))))
        self._check_size(math.comb(len(terms), order))
        return [frozenset().union(*some) for some in combinations(terms, order)]

    def _atom(self) -> Terms:
        if self.takes("("):
            terms = self.sum()
            self.require(self.takes(")"))
            return terms
        is_quoted, name = self.rest.startswith("`"), self.name()
        everything = frozenset(range(len(self.names)))
        keyword = "" if is_quoted else name.lower()
        if keyword == "saturated":
            return [everything]
        if keyword in (".", "independence"):
            return [frozenset([variable]) for variable in everything]
        where = f" in the {self.what} {self.text!r}"
        return [frozenset([find_name(name, self.names, "variable", where)])]

    def name(self) -> str:
        """A known name needs no backticks, whatever signs it holds."""
        if self.rest.startswith("`"):
            return self._take(_QUOTED)[1].replace("``", "`")
        for name in self.longest_first:
            start = self.rest[: len(name)]
            is_plain = not set(name) & set("+*:^")
            if (
                is_plain
                and start.casefold() == name.casefold()
                and _NAME_END.match(self.rest, len(name))
            ):
                self.rest = self.rest[len(name) :].lstrip()
                return start
        return self._take(_BARE)[0].strip()

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        self.require(match := pattern.match(self.rest))
        assert match
        self.rest = self.rest[match.end() :].lstrip()
        return match

    def _without(self, terms: Terms, removed: frozenset[int]) -> Terms:
        """The terms that contain it go too, since the model is hierarchical."""
        if len(removed) < 2:
            raise ConfigError(
                f"The {self.what} {self.text!r} removes a variable. Only an interaction, such as "
                "A:B, can be removed. Leave out a variable with `ignore_columns`."
            )
        smaller = [term - {lost} for term in terms if removed <= term for lost in removed]
        self._check_size(len(smaller))
        return list({*smaller, *(term for term in terms if not removed <= term)})

    def _check_size(self, n_terms: int) -> None:
        if n_terms > MOST_TERMS:
            raise BudgetError(
                f"The model {self.text} has {n_terms:,} terms on {len(self.names)} variables, and "
                "is too large to fit. Use fewer variables, or a decomposable model."
            )


def parse_formula(formula: str, names: Sequence[str]) -> tuple[Term, ...]:
    """The model's maximal terms. Every variable is in one."""
    parser = Parser(
        formula, names, "formula", "A*B + B*C, with `backticks` around a name with + * : or ^"
    )
    response = re.match(r"([^~`]*)~", parser.rest)
    if response and not any(parser.rest.startswith(name) and "~" in name for name in names):
        if response[1].strip().casefold() in map(str.casefold, names):
            raise ConfigError(
                f"A log-linear model has no response, so {formula!r} is none. To test one "
                "variable against another, put it in `tests`."
            )
        parser.rest = parser.rest[response.end() :].lstrip()  # R names the counts there
    terms = parser.sum()
    parser.require(not parser.rest)
    return maximal([*terms, *([variable] for variable in range(len(names)))])


def parse_statement(statement: str, names: Sequence[str]) -> tuple[Term, Term, Term]:
    """The three sets of `a ~ b | given`."""
    parser = Parser(statement, names, "statement", "death ~ treatment | age + sex")

    def side() -> list[str]:
        return [names[variable] for term in parser.sum() for variable in term]

    a = side()
    parser.require(parser.takes("~"))
    b = side()
    has_dot = parser.rest.lstrip("| ") == "."
    given = side() if parser.takes("|") else []
    parser.require(not parser.rest)
    return find_statement(a, b, set(given) - {*a, *b} if has_dot else given, names)


def write_formula(terms: Iterable[Term], names: Sequence[str]) -> str:
    return " + ".join("*".join(_quoted(names[variable]) for variable in term) for term in terms)


def _quoted(name: str) -> str:
    plain = re.fullmatch(r"\w[\w.-]*", name) and name.lower() not in KEYWORDS
    return name if plain else f"`{name.replace('`', '``')}`"


def find_name(name: object, names: Sequence[str], what: str, where: str = "") -> int:
    """The place of the exact name, or else of the only one that differs just by letter case."""
    text, folded = str(name), [known.casefold() for known in names]
    if text in names:
        return names.index(text)
    if folded.count(text.casefold()) == 1:
        return folded.index(text.casefold())
    nearest = difflib.get_close_matches(text.casefold(), folded, n=1)
    guesses = [repr(known) for known in names if known.casefold() in nearest]
    guess = f" Did you mean {' or '.join(guesses)}?" if guesses else ""
    listed = ", ".join(names[:NAMES_SHOWN]) + (", ..." if len(names) > NAMES_SHOWN else "")
    raise ConfigError(f"Unknown {what} {text!r}{where}.{guess} The {what}s are: {listed}.")


def find_statement(
    a: Names, b: Names, given: Names, names: Sequence[str]
) -> tuple[Term, Term, Term]:
    """The three sets of "a is independent of b given the others", which must be disjoint."""
    first, second, held = (_find_variables(part, names) for part in (a, b, given))
    if not first or not second:
        raise ConfigError("`a` and `b` each need at least one variable.")
    everything = first + second + held
    for variable in everything:
        if everything.count(variable) > 1:
            raise ConfigError(f"{names[variable]!r} can be in only one of `a`, `b` and `given`.")
    return first, second, held


def listed_names(part: Names) -> list[str]:
    return [part] if isinstance(part, str) or not isinstance(part, Iterable) else list(part)


def _find_variables(part: Names, names: Sequence[str]) -> Term:
    return tuple(sorted({find_name(name, names, "variable") for name in listed_names(part)}))
