"""`length`: the size of a text, a list or an object is within bounds."""

from typing import Literal, Self

from goldentool.compare.check import AtPath, Violation, is_inside, nothing_at
from goldentool.compare.evidence import Evidence
from goldentool.core.record import Count
from goldentool.core.values import kind


class Length(AtPath, frozen=True):
    """Items of a list or object; characters, words or lines of a text."""

    min: Count | None = None
    max: Count | None = None
    unit: Literal["characters", "words", "lines"] = "characters"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.min and self.max is None:
            raise ValueError("length needs a max, or a min above 0, to be able to fail")
        if self.max is not None and (self.min or 0) > self.max:
            raise ValueError("length has a min above its max")

    def violations(self, evidence: Evidence) -> list[Violation]:
        bounds = {key: bound for key, bound in (("min", self.min), ("max", self.max)) if bound is not None}
        found = evidence.at(self.path)
        if not found:
            return nothing_at(self.path, bounds)
        broken = []
        for path, value in found:
            if not isinstance(value, str | list | dict):
                broken.append(Violation(path, f"a {kind(value)} has no length", bounds, value))
                continue
            unit, size = "items", len(value)
            if isinstance(value, str) and (unit := self.unit) != "characters":
                size = len(value.split() if unit == "words" else value.splitlines())
            if size < bounds.get("min", 0):
                broken.append(Violation(path, f"has {size} {unit}, fewer than {self.min}", bounds, size))
            elif size > bounds.get("max", size):
                broken.append(Violation(path, f"has {size} {unit}, more than {self.max}", bounds, size))
        return broken

    def implies(self, other: Self) -> bool:
        is_same_measure = (self.path, self.unit) == (other.path, other.unit)
        return is_same_measure and is_inside((self.min, self.max), (other.min, other.max))
