"""`length`: the size of a text, a list or an object is within bounds."""

from goldentool.compare.evidence import Evidence, Violation, nothing_at
from goldentool.core.checks import Length
from goldentool.core.values import kind


def violations(length: Length, evidence: Evidence) -> list[Violation]:
    bounds = {key: bound for key, bound in (("min", length.min), ("max", length.max)) if bound is not None}
    found = evidence.at(length.path)
    if not found:
        return nothing_at(length.path, bounds)
    broken = []
    for path, value in found:
        if not isinstance(value, str | list | dict):
            broken.append(Violation(path, f"a {kind(value)} has no length", bounds, value))
            continue
        unit, size = "items", len(value)
        if isinstance(value, str):
            unit = length.unit
            size = len(value.split() if unit == "words" else value.splitlines() if unit == "lines" else value)
        if size < bounds.get("min", 0):
            broken.append(Violation(path, f"has {size} {unit}, fewer than {length.min}", bounds, size))
        elif size > bounds.get("max", size):
            broken.append(Violation(path, f"has {size} {unit}, more than {length.max}", bounds, size))
    return broken
