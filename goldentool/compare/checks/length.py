"""`length`: the size of a text, a list or an object is within bounds."""

import re
from collections.abc import Iterator
from math import inf
from typing import Literal, Self

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from goldentool.compare.check import AtPath, Violation, each_node_doubts, is_inside, nothing_at
from goldentool.compare.evidence import Evidence
from goldentool.compare.scope import DoubtScope
from goldentool.core.doubts import Doubt
from goldentool.core.errors import NoVerdict
from goldentool.core.paths import format_path
from goldentool.core.patterns import deferred
from goldentool.core.record import Count
from goldentool.core.values import Json, kind, nodes, texts_in

_UNSPACED = deferred("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")


class Length(AtPath, frozen=True):
    """Items of a list or object; characters, words or lines of a text."""

    doubts_values = True

    min: Count | None = None
    max: Count | None = None
    unit: Literal["characters", "words", "lines"] | UnsetType = UNSET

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
            unit, size = (self._unit, self._size(value)) if isinstance(value, str) else ("items", len(value))
            if size < bounds.get("min", 0):
                broken.append(Violation(path, f"has {size} {unit}, fewer than {self.min}", bounds, size))
            elif size > bounds.get("max", size):
                broken.append(Violation(path, f"has {size} {unit}, more than {self.max}", bounds, size))
            elif self.unit and any(self._size(text) > bounds.get("max", inf) for text in texts_in(value)):
                raise NoVerdict(
                    f"length counts the items of the {kind(value)} at {path}, and a text in it has more than "
                    f"{self.max} {self.unit}; give that text's path"
                )
        return broken

    @property
    def _unit(self) -> str:
        return self.unit or "characters"

    def _size(self, text: str) -> int:
        return len(
            text.split() if self.unit == "words" else text.splitlines() if self.unit == "lines" else text
        )

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        yield from super().doubts(scope)
        yield from each_node_doubts(self.path, scope)
        for value in self.values_in(scope):
            # An object has about the same keys every time, so a bound far above them is one for its text.
            is_far_off = isinstance(value, dict) and (self.max or 0) >= max(50, 10 * len(value))
            if isinstance(value, dict | list) and (self.unit or (is_far_off and self.path == "$")):
                cause = f"counts the items of an {kind(value)}, and not {self._unit}"
                below = _longest_text(value)
                yield Doubt(cause, below and scope.spelling(replace(self, path=self.path + below)))
            elif self.unit == "words" and isinstance(value, str) and _unspaced(value) > (self.max or inf):
                meant = scope.spelling(replace(self, unit="characters"))
                yield Doubt("counts by spaces, and this script has none between its words", meant)

    def implies(self, other: Self) -> bool:
        is_same_measure = (self.path, self._unit) == (other.path, other._unit)
        return is_same_measure and is_inside((self.min, self.max), (other.min, other.max))


def _unspaced(text: str) -> int:
    return 0 if text.isascii() else len(_UNSPACED.findall(text))


def _longest_text(value: Json) -> str:
    """The steps to it. A key that is no plain name may be a run's own value, and is not told."""
    texts = [(len(node), format_path(location)) for location, node in nodes(value) if isinstance(node, str)]
    steps = max(texts)[1][1:] if texts else ""
    return "" if "'" in steps else re.sub(r"\[\d+\]", "[*]", steps)
