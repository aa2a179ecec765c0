"""`exact`: equal to the approved value. It holds wherever no other rule does."""

from goldentool.compare.rule import Difference, Pair, Rule
from goldentool.core.values import Json, brief


class Exact(Rule, frozen=True):
    requirement = "equals the approved value"
    applies_to = "leaf"

    def differences(self, pair: Pair) -> list[Difference]:
        return [Difference(f"expected {brief(pair.approved)}, got {brief(pair.actual)}")]

    def meets(self, other: Rule, approved: Json) -> bool:
        return True
