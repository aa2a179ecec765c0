"""Two recordings: what was asked and what was answered, without ids, times and token counts."""

from collections import defaultdict
from itertools import zip_longest

import msgspec
from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from goldentool.core.digest import of_bytes, of_value
from goldentool.core.outcome import ToolCall
from goldentool.core.recording import Call
from goldentool.core.values import Json, json_or_text, to_json
from goldentool.diff.changes import FieldChange
from goldentool.diff.tool_calls import call_differences
from goldentool.diff.values import aligned_edits, dotted, field_changes
from goldentool.diff.world import paired_requests, request_of
from goldentool.providers.apis import requested_model
from goldentool.providers.wire import reply_of

_CALL_IDS = ("id", "call_id", "tool_call_id", "tool_use_id")


def recording_differences(old: list[Call], new: list[Call]) -> list[FieldChange]:
    found = _world_differences(old, new)
    found += _model_differences(*([call for call in calls if call.role != "world"] for calls in (old, new)))
    before, after = (len({call.draw for call in calls}) for calls in (old, new))
    if not found and before != after:
        return [FieldChange("recording", "recording, draws", before, after)]
    note = "recorded again, with the same requests and the same text, tool calls and structure in the replies"
    return found or [FieldChange("recording", "recording", note=note)]


def _world_differences(old: list[Call], new: list[Call]) -> list[FieldChange]:
    # Every further draw repeats the world of the first.
    found: dict[bytes, FieldChange] = {}
    for name, draw, was, now, _ in paired_requests(old, new):
        if was and now:
            sides = (request_of(call) | {"reply": _answered(call)[0]} for call in (was, now))
            changes = [(f": {dotted('', edit)}", edit.old, edit.new) for edit in aligned_edits(*sides)]
        else:
            changes = [("", _request_outline(was), _request_outline(now))]
        for place, before, after in changes:
            change = FieldChange("recording", name + place, before, after)
            drawn = replace(change, path=f"{name}, draw {draw}{place}") if draw else change
            found.setdefault(msgspec.json.encode(change), drawn)
    return list(found.values())


def _request_outline(call: Call | None) -> Json:
    if call is None:
        return UNSET
    return ({} if call.request is None else {"body": call.request}) | {"status": call.status}


def _model_differences(old: list[Call], new: list[Call]) -> list[FieldChange]:
    if bool(old) != bool(new):
        return [FieldChange("recording", "recording", _outline(*old), _outline(*new))]
    found = []
    if len(old) != len(new):
        found.append(FieldChange("recording", "recording, model calls", len(old), len(new)))
    before, after = _threads(old), _threads(new)
    # Each request of a conversation repeats the prompt, and each draw repeats the first request.
    said: set[str] = set()
    for role, draw in {**before, **after}:
        for number, (was, now) in enumerate(zip_longest(before[role, draw], after[role, draw]), 1):
            name = f"{role} call {number}" + (f", draw {draw}" if draw else "")
            if not was or not now:
                found.append(FieldChange("recording", name, _outline(was), _outline(now)))
                continue
            for edit in aligned_edits(_asked(was), _asked(now)):
                key = to_json([role, edit.path, *(v for v in (edit.old, edit.new) if v is not UNSET)])
                is_id = edit.location[-1] in _CALL_IDS and len(edit.location) > 3
                if key not in said and not (is_id and edit.location[1] in ("messages", "input")):
                    said.add(key)
                    found.append(FieldChange("recording", f"{name}: {dotted('', edit)}", edit.old, edit.new))
            (old_reply, old_calls), (new_reply, new_calls) = _answered(was), _answered(now)
            found += field_changes("recording", f"{name}: reply", old_reply, new_reply)
            found += call_differences(old_calls, new_calls, "recording", f"{name}: reply's call ")
    return found


def _threads(calls: list[Call]) -> defaultdict[tuple[str, int], list[Call]]:
    threads: defaultdict[tuple[str, int], list[Call]] = defaultdict(list)
    for call in calls:
        threads[call.role, call.draw].append(call)
    return threads


def _outline(*calls: Call | None) -> dict[str, object] | UnsetType:
    models = [requested_model(call.path, call.request) or call.endpoint for call in calls if call]
    return {"calls": len(models), "models": sorted(set(models))} if models else UNSET


def _asked(call: Call) -> dict[str, Json]:
    return {"route": call.line, "headers": call.headers, "request": call.request}


def _answered(call: Call) -> tuple[dict[str, Json], list[ToolCall]]:
    reply = None if call.role == "world" else reply_of(call)
    if reply is None:
        body = of_value(call.body) if call.role == "embedding" else call.body
        body = of_bytes(call.data) if call.data else json_or_text(call.text) if call.text else body
        return {"status": call.status, "headers": call.reply_headers, "body": body}, []
    facts = {"status": call.status, "model": reply.model, "error": reply.error, "text": reply.text}
    return reply.structure.plain() | facts, [ToolCall(made.name, made.args) for made in reply.tool_calls]
