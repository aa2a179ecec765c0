"""`one_of`: the value is among those listed, whichever was approved."""

from typing import Annotated

from msgspec import Meta

from goldentool.compare.rule import Difference, Pair, Rule
from goldentool.core.values import Json, brief, equal


class OneOf(Rule, frozen=True):
    requirement = "is one of the allowed values"
    judges_equal_values = True

    allowed: Annotated[list[Json], Meta(min_length=1)]

    def differences(self, pair: Pair) -> list[Difference]:
        if any(equal(pair.actual, item) for item in self.allowed):
            return []
        message = f"expected one of {brief(self.allowed)}, got {brief(pair.actual)}"
        return [Difference(message, expected=self.allowed)]

    def meets(self, other: Rule, approved: Json) -> bool:
        passing = other.allowed if isinstance(other, OneOf) else [approved]
        return all(any(equal(item, known) for known in passing) for item in self.allowed)
