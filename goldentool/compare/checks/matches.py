"""`matches`: a pattern is found in every value at the path."""

from collections.abc import Iterator
from functools import partial
from typing import Self

from msgspec.structs import replace

from goldentool.compare.check import AtPath, Violation, each_node_doubts, nothing_at
from goldentool.compare.evidence import Evidence
from goldentool.compare.pattern_doubts import certainly_meant, pattern_doubt
from goldentool.compare.scope import DoubtScope
from goldentool.core.doubts import Doubt
from goldentool.core.patterns import is_found, require_pattern
from goldentool.core.record import Text
from goldentool.core.values import texts_in
from goldentool.store.yaml.writing import flow


class Matches(AtPath, frozen=True, kw_only=True):
    shorthand = Text

    pattern: Text

    def __post_init__(self) -> None:
        super().__post_init__()
        require_pattern(self.pattern)

    @classmethod
    def from_shorthand(cls, written: str) -> Self:
        return cls(pattern=written)

    def violations(self, evidence: Evidence) -> list[Violation]:
        found = evidence.at(self.path)
        if not found:
            return nothing_at(self.path, self.pattern)
        return [
            Violation(where, f"does not match {self.pattern}", self.pattern, value)
            for where, value in found
            if not any(map(partial(is_found, self.pattern), texts_in(value)))
        ]

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        yield from super().doubts(scope)
        if doubt := pattern_doubt(self.pattern):
            yield doubt._replace(meant=doubt.meant and scope.spelling(replace(self, pattern=doubt.meant)))
        if scope.inverted and self.path != "$":
            yield from each_node_doubts(self.path, scope, f"fact: {flow(self.plain() | {'absent': True})}")

    def as_meant(self) -> Self | None:
        return replace(self, pattern=meant) if (meant := certainly_meant(self.pattern)) else None
