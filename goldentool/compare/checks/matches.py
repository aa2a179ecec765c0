"""`matches`: a pattern is found in every value at the path."""

from typing import Self

from goldentool.compare.check import AtPath, Violation, nothing_at
from goldentool.compare.evidence import Evidence
from goldentool.core.patterns import is_found, require_pattern
from goldentool.core.record import Text
from goldentool.core.values import texts_in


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
            if not any(is_found(self.pattern, text) for text in texts_in(value))
        ]
