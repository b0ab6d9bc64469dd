"""The associations and models of categorical records, in words."""

import math
from collections.abc import Iterator
from typing import Any

from nullsig._text import counted, listed, shortened
from nullsig.analysis.summary import Summary
from nullsig.associations import DIRECT, REMOVED, REVERSED, UNESTIMABLE
from nullsig.report.wording import p_text, ratio_text

Line = dict[str, Any]
CLEARLY_COMMON, MOST_RECORDS = 0.05, 0.5
PAIRS_NAMED, OTHERS_NAMED, GIVEN_NAMED = 4, 2, 4


def dependencies(summary: Summary) -> str:
    """It is empty if there are none."""
    found = summary.associations or {"leading": []}
    first, *others = [f"{a} and {b}" for a, b in found["leading"]] or [""]
    return (
        first
        and f"{first} depend on each other" + "".join(f", as do {each}" for each in others) + "."
    )


def association_sentences(summary: Summary) -> Iterator[str]:
    """The user's tests, the strongest dependencies, and where adjusting changes the picture."""
    if not (found := summary.associations):
        return
    samples = summary.settings["samples"]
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
    tiles = summary.leading_tiles[:OTHERS_NAMED] if summary.grants_no_association else []
    if beyond := [
        f"{listed(each['names'])} ({counted(each['count'], 'record')})" for each in tiles
    ]:
        yield f"Commoner than their pairs explain: {'; '.join(beyond)}."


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


def model_sentences(summary: Summary) -> list[str]:
    findings, alpha = list[str](), summary.settings["alpha"]
    if not summary.models:
        return []
    for line in summary.models["lines"]:
        if line["selected"] and line["class"] == "independence":
            findings.append("Selection, which adds one pair at a time, joined no variables.")
        elif line["selected"]:
            findings.append(f"Selected, as a description: {shortened(line['model'], 200)}.")
        elif line["model"] in summary.models["constant"]:
            if line["df"] and line["model"] not in summary.nulls:
                findings.append(
                    f"The model {line['model']} cannot be tested: all samples have its deviance."
                )
        elif line["model"] not in summary.nulls:
            judged = "is rejected" if line["p_value"] <= alpha else "is not rejected"
            p = p_text(line["p_value"], line["samples"], equals="= ", tails=1)
            how = "" if line["exact"] else ", by an approximate test"
            findings.append(f"The model {line['model']} {judged} (p {p}{how}).")
    for line in summary.models["nested"]:
        judged = "fits better" if line["p_value"] <= alpha else "does not fit clearly better"
        p = p_text(line["p_value"], line["samples"], equals="= ", tails=1)
        how = "" if line["exact"] else ", by an approximate test"
        findings.append(f"The model {line['larger']} {judged} than {line['smaller']} (p {p}{how}).")
    return findings
