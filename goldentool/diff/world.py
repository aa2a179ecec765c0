"""Two recordings' requests to the world, paired by address and body whatever their order."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from goldentool.compare.matching import pair_up, with_closest
from goldentool.core.audit import edits
from goldentool.core.recording import Call
from goldentool.core.values import Json


class Paired(NamedTuple):
    """One request on the two sides. For one with no partner, `times` is how often each side makes it."""

    name: str
    draw: int
    old: Call | None
    new: Call | None
    times: tuple[int, int] = (1, 1)


def request_of(call: Call) -> dict[str, Json]:
    return {"query": call.query or {}, "headers": call.headers, "body": call.request}


def paired_requests(old: list[Call], new: list[Call]) -> Iterator[Paired]:
    """A draw that one side lacks is held against that side's first, whose world it would meet."""

    def world(calls: list[Call], draw: int) -> list[Call]:
        draw = draw if any(call.draw == draw for call in calls) else 0
        return [call for call in calls if call.role == "world" and call.draw == draw]

    for draw in sorted({0, *(call.draw for call in new)}):
        yield from _paired(world(old, draw), world(new, draw), draw)


def _paired(old: list[Call], new: list[Call], draw: int) -> Iterator[Paired]:
    def distance(left: int, right: int) -> int | None:
        is_same_route = before[left][0] == after[right][0]
        return len(edits(before[left][1], after[right][1])) if is_same_route else None

    before, after = (
        {at: [_route(call), request_of(call)] for at, call in enumerate(calls)} for calls in (old, new)
    )
    pairs = with_closest(pair_up(before, after, None), before, after, distance)
    old_names, new_names = _names(old), _names(new)

    def times(request: Json) -> tuple[int, int]:
        return list(before.values()).count(request), list(after.values()).count(request)

    for left, call in enumerate(old):
        if (right := pairs.get(left)) is None:
            yield Paired(old_names[left], draw, call, None, times(before[left]))
        else:
            yield Paired(new_names[right], draw, call, new[right])
    for right in sorted(after.keys() - pairs.values()):
        yield Paired(new_names[right], draw, None, new[right], times(after[right]))


def _route(call: Call) -> list[str | None]:
    message = call.request.get("method") if call.method == "MCP" and isinstance(call.request, dict) else None
    return [call.method, call.endpoint, call.path, message, call.tool]


def _names(calls: list[Call]) -> list[str]:
    """A request's method and address, and which of those it is where there are several."""
    total, names = Counter(call.line for call in calls), []
    seen: Counter[str] = Counter()
    for call in calls:
        seen[call.line] += 1
        names.append(call.line + (f" #{seen[call.line]}" if total[call.line] > 1 else ""))
    return names
