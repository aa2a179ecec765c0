"""`tool_called`: a tool was called, so many times, with these arguments."""

from typing import Self

from goldentool.compare.check import Check, Violation, is_inside
from goldentool.compare.evidence import Evidence
from goldentool.compare.tools import is_named
from goldentool.core.record import Count, Text
from goldentool.core.values import Json, brief, equal, includes


class ToolCalled(Check, frozen=True):
    shorthand = Text
    place = "tools"
    needs_output = False

    name: Text
    args: dict[str, Json] = {}
    times: Count | None = None
    min: Count | None = None
    max: Count | None = None

    def __post_init__(self) -> None:
        if self.min == 0 and self.max is None and self.times is None:
            raise ValueError("tool_called with min: 0 needs a max to be able to fail")

    @property
    def _bounds(self) -> tuple[int, int | None]:
        least = next(n for n in (self.times, self.min, int(self.max is None)) if n is not None)
        return least, self.max if self.times is None else self.times

    def violations(self, evidence: Evidence) -> list[Violation]:
        # A call that failed counts: under `not`, the attempt is what is forbidden.
        named = [call for call in evidence.outcome.known_tools() if is_named(call.name, [self.name])]
        count = sum(not self.args or includes(call.args, self.args) for call in named)
        least, most = self._bounds
        if least <= count and (most is None or count <= most):
            return []
        bound = str(least) if least == most else f"at least {least}" if count < least else f"at most {most}"
        arguments = f" with {brief(self.args)}" if self.args else ""
        message = f"calls to {self.name}{arguments}: {count}, expected {bound}"
        if self.args and named and not count:
            message += f"; it was called with {brief([call.args for call in named])}"
        return [Violation("$", message, self.plain(), count, tool=self.name)]

    def implies(self, other: Self) -> bool:
        # More arguments count fewer calls, which is stricter only where there is no most.
        counts_enough = (includes if other._bounds[1] is None else equal)(self.args, other.args)
        return self.name == other.name and counts_enough and is_inside(self._bounds, other._bounds)
