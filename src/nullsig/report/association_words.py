"""The associations of categorical records, in words."""

import math
from collections.abc import Iterator
from typing import Any

from nullsig._text import counted, listed
from nullsig.associations import DIRECT, REMOVED, REVERSED, UNESTIMABLE
from nullsig.report.wording import p_text, ratio_text

Line = dict[str, Any]
CLEARLY_COMMON, MOST_RECORDS = 0.05, 0.5
PAIRS_NAMED, OTHERS_NAMED, GIVEN_NAMED = 4, 2, 4


def dependencies(found: dict[str, Any]) -> str:
    """It is empty if there are none."""
    first, *others = [f"{a} and {b}" for a, b in found["leading"]] or [""]
    return first and f"{first} depend on each other" + "".join(f", as do {each}" for each in others)


def association_sentences(found: dict[str, Any], samples: int) -> Iterator[str]:
    """The user's tests, the strongest dependencies, and where adjusting changes the picture."""
    for line in found["tests"]:
        if line["finding"] == UNESTIMABLE:
            yield f"{_pair(line)}: the data cannot tell, since no stratum has two levels of each."
            continue
        p = p_text(line["p_adjusted"], samples, equals="= ", tails=len(found["tests"]))
        judged = "dependent" if line["finding"] in (DIRECT, REVERSED) else "no dependence found"
        is_uneven = judged == "dependent" and line["common_p"] > CLEARLY_COMMON and line["given"]
        how = (
            " The strata differ, and share little of it."
            if is_uneven and not line["is_uneven"]
            else ""
        )
        yield f"{_pair(line)}: {judged} (exact p {p}).{how} {_size(line)}"
    pairs = found["pairs"]
    direct = [line for line in pairs if line["finding"] in (DIRECT, REVERSED)]
    yield from (f"{_pair(line)}. {_size(line)}" for line in direct[:PAIRS_NAMED])
    if (n_more := found["n_direct"] - PAIRS_NAMED) > 0:
        yield f"`associations.tsv` has {counted(n_more, 'more dependent pair')}."
    changed = [
        line for line in pairs if line["finding"] in (REVERSED, REMOVED) or line["is_uneven"]
    ]
    changed = [
        line
        for line in changed
        if line not in direct[:PAIRS_NAMED] and line["share"] >= MOST_RECORDS
    ]
    changed.sort(key=lambda line: (line["finding"] != REVERSED, -line["crude_strength"]))
    yield from (f"{_pair(line)}. {_size(line)}" for line in changed[:OTHERS_NAMED])


def given_text(given: list[str]) -> str:
    return listed(given) if len(given) <= GIVEN_NAMED else f"{len(given)} other variables"


def _pair(line: Line) -> str:
    given = f", given {given_text(line['given'])}" if line["given"] else ""
    if 0 < line["share"] < MOST_RECORDS:
        given += f", in the {counted(line['records'], 'record')} that can be compared"
    return f"{line['a']} and {line['b']}{given}"


def _size(line: Line) -> str:
    verb = {REMOVED: "removes", REVERSED: "reverses"}.get(line["finding"])
    text = f"Adjusting {verb} the association. " if verb else ""
    if math.isnan(line["odds_ratio"]):
        crude = f" (crude: {line['crude_strength']:.2f})" if line["given"] else ""
        return f"{text}Strength {line['strength']:.2f}{crude}, by Cramér’s V."
    crude, own, low, high = (
        ratio_text(line[key]) for key in ("crude_odds_ratio", "odds_ratio", "low", "high")
    )
    ratio = f"the crude odds ratio {crude} becomes" if line["given"] else "the odds ratio is"
    compared = f"{line['b']} = {line['b_level']} against {line['b_reference']}"
    text += f"For {line['a']} = {line['a_level']}, in {compared}, {ratio} {own} ({low} to {high})."
    if line["is_uneven"]:
        where, own = line["most_unlike"]
        text += f" That averages unequal ratios: where {listed(where)} it is {ratio_text(own)}."
    return text
