"""Between the names that users write and the numbers of variables and levels."""

import difflib
import math
import re
from collections.abc import Iterable, Sequence
from itertools import combinations

from nullsig.errors import BudgetError, ConfigError
from nullsig.models.loglinear.records import Term
from nullsig.models.loglinear.structure import maximal

Names = str | Iterable[str]
MOST_TERMS = 20_000
NAMES_SHOWN = 12
KEYWORDS = ("independence", "saturated")
_FACTOR = re.compile(
    r"""\s*(?: `(?P<quoted>(?:[^`]|``)*)` | \.\s*\^\s*(?P<order>[1-9]\d*)
             | (?P<bare>[^-+*:`^\s][^+*:`^]*?) )
        \s*(?P<then>[+*:]|\Z)""",
    re.VERBOSE,
)


def parse_formula(formula: str, names: Sequence[str]) -> tuple[Term, ...]:
    """The model's maximal terms. Every variable is in one."""
    if not isinstance(formula, str):
        raise ConfigError(f"A formula is text such as 'A*B + B*C', not {formula!r}.")
    everything, keyword = range(len(names)), formula.strip().lower()
    terms: list[Iterable[int]] = [[variable] for variable in everything]
    if keyword in KEYWORDS:
        return maximal([everything] if keyword == "saturated" else terms)
    term: list[int] = []
    place, more = 0, True
    while more:
        factor = _FACTOR.match(formula, place)
        if not factor or (factor["order"] and (term or factor["then"] in ("*", ":"))):
            rest = formula[place:].strip()
            raise ConfigError(
                f"Cannot read the formula {formula!r} at {repr(rest) if rest else 'its end'}. "
                "Write it like A*B + B*C, with backticks around a name that has + * : or ^ in it."
            )
        if factor["order"]:
            terms += _all_of_order(len(names), int(factor["order"]))
        else:
            name = factor["bare"] or factor["quoted"].replace("``", "`")
            term.append(find_name(name, names, "variable", f" in the formula {formula!r}"))
        if factor["then"] in ("+", ""):
            terms.append(term)
            term = []
        place, more = factor.end(), bool(factor["then"])
    return maximal(terms)


def _all_of_order(n_variables: int, order: int) -> Iterable[Term]:
    order = min(order, n_variables)
    if (n_terms := math.comb(n_variables, order)) > MOST_TERMS:
        raise BudgetError(
            f"The model .^{order} has {n_terms:,} terms on {n_variables} variables, and is too "
            "large to fit. Use fewer variables, or a decomposable model."
        )
    return combinations(range(n_variables), order)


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


def _find_variables(part: Names, names: Sequence[str]) -> Term:
    listed = [part] if isinstance(part, str) or not isinstance(part, Iterable) else part
    return tuple(sorted({find_name(name, names, "variable") for name in listed}))
