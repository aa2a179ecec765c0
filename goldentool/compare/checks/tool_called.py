"""`tool_called`: a tool was called, so many times, with these arguments."""

from collections.abc import Iterator
from typing import Self

from msgspec.structs import replace

from goldentool.compare.check import Check, Violation, is_inside
from goldentool.compare.evidence import Evidence
from goldentool.compare.near_misses import in_another_type, meant_key
from goldentool.compare.scope import DoubtScope
from goldentool.compare.tools import is_named
from goldentool.core.doubts import Doubt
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
        named = [call for call in evidence.outcome.seen_tools() if is_named(call.name, [self.name])]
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

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        least, most = self._bounds
        if self.times is not None and (self.min, self.max) != (None, None):
            yield Doubt("has times, so its min and max are not used")
        elif most is not None and least > most:
            yield Doubt("has a min above its max")
        # One that needs a call fails aloud on a wrong name.
        if (least == 0) == scope.inverted:
            return
        if meant := scope.meant_tool(self.name):
            yield Doubt("names no tool that is known here", scope.spelling(replace(self, name=meant)))
        elif self.args:
            calls = (call for call in (*scope.calls, *scope.neighbours.calls) if call.name == self.name)
            given = [call.args for call in calls if isinstance(call.args, dict)]
            for key, value in self.args.items():
                if meant := meant_key(key, (name for args in given for name in args)):
                    args = {meant if name == key else name: item for name, item in self.args.items()}
                    yield Doubt(
                        f"names the argument {key}, which no call has",
                        scope.spelling(replace(self, args=args)),
                    )
                for other in in_another_type(value, (args[key] for args in given if key in args)):
                    meant = scope.spelling(replace(self, args=self.args | {key: other}))
                    yield Doubt(f"gives {key} in another type than the calls do", meant)

    def implies(self, other: Self) -> bool:
        # More arguments count fewer calls, which is stricter only where there is no most.
        counts_enough = (includes if other._bounds[1] is None else equal)(self.args, other.args)
        return self.name == other.name and counts_enough and is_inside(self._bounds, other._bounds)
