"""`tool_order`: a precondition, such as looking an order up before refunding it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Self

from msgspec import Meta

from goldentool.compare.check import Check, Violation
from goldentool.compare.evidence import Evidence
from goldentool.compare.scope import DoubtScope
from goldentool.compare.tools import has_failed, is_named
from goldentool.core.digest import canonical
from goldentool.core.doubts import Doubt
from goldentool.core.outcome import ToolCall
from goldentool.core.record import Record, Text


class Precondition(Record, frozen=True):
    """Every call to `after` needs an earlier call to `before` that agrees on the arguments in `same`."""

    before: Text
    after: Text
    same: list[str] = []


class ToolOrder(Check, frozen=True):
    place = "tools"
    needs_output = False

    order: Annotated[list[Text], Meta(min_length=2)] | Precondition

    @property
    def _steps(self) -> list[Precondition]:
        order = self.order
        return [Precondition(*two) for two in pairwise(order)] if isinstance(order, list) else [order]

    def violations(self, evidence: Evidence) -> list[Violation]:
        calls = evidence.outcome.seen_tools()
        found = []
        for order in self._steps:
            done: set[str] = set()
            for index, call in enumerate(calls):
                if is_named(call.name, [order.after]) and _same(order, call) not in done:
                    same = f" for the same {', '.join(order.same)}" if order.same else ""
                    message = f"{call.name} was called with no successful {order.before}{same} before it"
                    found.append(Violation(f"$[{index}]", message, order.before, call.name, tool=call.name))
                failed = has_failed(call, evidence.error_pattern, evidence.common_errors)
                if is_named(call.name, [order.before]) and not failed and (key := _same(order, call)):
                    done.add(key)
        return found

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        for name in dict.fromkeys(name for step in self._steps for name in (step.before, step.after)):
            if meant := scope.meant_tool(name):
                yield Doubt(f"names {name}, which is no tool that is known here", meant)

    def implies(self, other: Self) -> bool:
        new, old = ([own[0].before, *(step.after for step in own)] for own in (self._steps, other._steps))
        later = iter(new)
        return set(other._steps[0].same) <= set(self._steps[0].same) and all(name in later for name in old)


def _same(order: Precondition, call: ToolCall) -> str | None:
    """What two calls must agree on. None for a call that lacks some of it, and so agrees with none."""
    args = call.args if isinstance(call.args, dict) else {}
    return canonical([args[key] for key in order.same]) if args.keys() >= set(order.same) else None
