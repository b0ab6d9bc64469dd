"""The sixteen triads, by Holland and Leinhardt's codes: their names, and their arcs to draw."""

import math

UNCONNECTED = ("003", "012", "102")
TRIADS = {
    "003": ("triples with no link", ""),
    "012": ("triples with one arc", "ab"),
    "102": ("triples with one mutual link", "ab ba"),
    "021D": ("fan-outs", "ab ac"),
    "021U": ("fan-ins", "ba ca"),
    "021C": ("chains", "ba ac"),
    "111D": ("mutual pairs with an arc in", "ab ba ca"),
    "111U": ("mutual pairs with an arc out", "ab ba ac"),
    "030T": ("feed-forward loops", "ab ac bc"),
    "030C": ("three-node cycles", "ab bc ca"),
    "201": ("open mutual paths", "ab ba ac ca"),
    "120D": ("mutual pairs with a common source", "ab ac bc cb"),
    "120U": ("mutual pairs with a common target", "ba ca bc cb"),
    "120C": ("cycles with one mutual link", "ba ac bc cb"),
    "210": ("triangles with two mutual links", "ab ba ac ca bc"),
    "300": ("fully mutual triangles", "ab ba ac ca bc cb"),
}
UNDIRECTED = {"102": "triples with one link", "201": "open paths", "300": "triangles"}
CORNERS = {"a": (24.0, 6.0), "b": (6.0, 36.0), "c": (42.0, 36.0)}
GAP, HEAD = 5.0, 7.0


def triad_name(code: str, undirected: bool = False) -> str:
    return UNDIRECTED[code] if undirected and code in UNDIRECTED else TRIADS[code][0]


def triad_path(code: str, undirected: bool = False) -> str:
    """As the `d` of an SVG path, 48 wide and 42 high."""
    strokes = []
    for source, target in (map(CORNERS.__getitem__, arc) for arc in TRIADS[code][1].split()):
        angle = math.atan2(source[1] - target[1], source[0] - target[0])
        tip = _step(target, angle, GAP)
        ends = [
            _step(source, angle, -GAP),
            *(_step(tip, angle + turn, HEAD) for turn in (() if undirected else (-0.4, 0.4))),
        ]
        strokes += [f"M{tip[0]:.1f} {tip[1]:.1f}L{x:.1f} {y:.1f}" for x, y in ends]
    return "".join(strokes)


def _step(point: tuple[float, float], angle: float, length: float) -> tuple[float, float]:
    return point[0] + length * math.cos(angle), point[1] + length * math.sin(angle)
