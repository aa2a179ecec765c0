"""`within`: numerically close, by an amount or by a share of the approved value."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated

from msgspec import Meta

from goldentool.compare.rule import Difference, Pair, Rule
from goldentool.compare.scope import DoubtScope
from goldentool.core.doubts import Doubt
from goldentool.core.values import Json, is_number


class Within(Rule, frozen=True):
    requirement = "is close to the approved number"
    applies_to = "number"
    doubts_values = True

    amount: Annotated[float, Meta(ge=0)] | str

    def __post_init__(self) -> None:
        if isinstance(self.amount, str) and not re.fullmatch(r"[0-9]+(\.[0-9]+)? ?%", self.amount):
            raise ValueError(f"within takes a number or a percentage such as 2%, not {self.amount!r}")

    def _allowed(self, approved: Decimal) -> Decimal:
        if isinstance(self.amount, str):
            return abs(approved) * Decimal(self.amount.rstrip(" %")) / 100
        return Decimal(str(self.amount))

    def differences(self, pair: Pair) -> list[Difference]:
        # Decimal, because in binary 1.01 - 1.00 is a little more than 0.01.
        approved, actual = Decimal(str(pair.approved)), Decimal(str(pair.actual))
        distance, allowed = abs(actual - approved), self._allowed(approved)
        if distance <= allowed:
            return []
        message = f"expected {approved} within {self.amount}, got {actual} (off by {distance})"
        return [Difference(message, {"distance": min(float(distance), 1e308), "allowed": float(allowed)})]

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        shares = (value for value in scope.outputs if is_number(value) and 0 < value < 1)
        if not isinstance(self.amount, str) and self.amount >= 1 and any(shares):
            yield Doubt("allows every number from 0 to 1", f"within: {self.amount:g}%")

    def meets(self, other: Rule, approved: Json) -> bool:
        if self.amount == 0 or not isinstance(other, Within):
            return self.amount == 0 or other.shape_only
        if isinstance(self.amount, str) != isinstance(other.amount, str) and not is_number(approved):
            return False
        scale = Decimal(str(approved) if is_number(approved) else 1)
        return self._allowed(scale) <= other._allowed(scale)
