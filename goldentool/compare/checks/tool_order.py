"""`tool_order`: a precondition, such as looking an order up before refunding it."""

from itertools import pairwise

from goldentool.compare.evidence import Evidence, Violation
from goldentool.compare.tools import has_failed, is_named
from goldentool.core.checks import ToolOrder
from goldentool.core.outcome import ToolCall
from goldentool.core.values import equal


def violations(settings: list[str] | ToolOrder, evidence: Evidence) -> list[Violation]:
    orders = (
        [settings] if isinstance(settings, ToolOrder) else [ToolOrder(*two) for two in pairwise(settings)]
    )
    calls = evidence.outcome.tools or []
    found = []
    for order in orders:
        done: list[ToolCall] = []
        for index, call in enumerate(calls):
            if is_named(call.name, [order.after]) and not any(_agree(order, call, first) for first in done):
                same = f" for the same {', '.join(order.same)}" if order.same else ""
                message = f"{call.name} was called with no successful {order.before}{same} before it"
                found.append(Violation(f"$[{index}]", message, order.before, call.name, tool=call.name))
            if is_named(call.name, [order.before]) and not has_failed(call, evidence.error_pattern):
                done.append(call)
    return found


def _agree(order: ToolOrder, a: ToolCall, b: ToolCall) -> bool:
    left, right = (call.args if isinstance(call.args, dict) else {} for call in (a, b))
    return all(key in left and key in right and equal(left[key], right[key]) for key in order.same)
