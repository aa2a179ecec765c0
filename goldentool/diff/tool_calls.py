"""Two lists of tool calls, paired by name and arguments whatever their order."""

from collections import Counter
from collections.abc import Iterator

from goldentool.compare.matching import pair_up, with_closest
from goldentool.core.audit import edits
from goldentool.core.outcome import ToolCall
from goldentool.diff.changes import Area, FieldChange
from goldentool.diff.values import field_changes


def pair_calls(old: list[ToolCall], new: list[ToolCall]) -> dict[int, int]:
    def distance(left: int, right: int) -> int | None:
        return len(edits(old[left].args, new[right].args)) if old[left].name == new[right].name else None

    before, after = ({at: [call.name, call.args] for at, call in enumerate(calls)} for calls in (old, new))
    return with_closest(pair_up(before, after, None), before, after, distance)


def call_differences(
    old: list[ToolCall], new: list[ToolCall], area: Area = "tools", prefix: str = "call "
) -> Iterator[FieldChange]:
    pairs = pair_calls(old, new)
    before, after = (_labels(calls, prefix) for calls in (old, new))
    for left, call in enumerate(old):
        if left not in pairs:
            yield FieldChange(area, before[left], old=call.args)
            continue
        yield from field_changes(area, after[pairs[left]], _whole(call), _whole(new[pairs[left]]))
    for right in sorted(set(range(len(new))) - set(pairs.values())):
        yield FieldChange(area, after[right], new=new[right].args)
    was = [after[pairs[left]].removeprefix(prefix) for left in sorted(pairs)]
    now = [after[right].removeprefix(prefix) for right in sorted(pairs.values())]
    if was != now:
        yield FieldChange(area, f"{prefix}order", was, now)


def _whole(call: ToolCall) -> dict[str, object]:
    return {"args": call.args, **call.plain()}


def _labels(calls: list[ToolCall], prefix: str) -> list[str]:
    """A tool's name, and which of its calls this is where there are several."""
    total, labels = Counter(call.name for call in calls), []
    seen: Counter[str] = Counter()
    for call in calls:
        labels.append(prefix + call.name + (f"[{seen[call.name]}]" if total[call.name] > 1 else ""))
        seen[call.name] += 1
    return labels
