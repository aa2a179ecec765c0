"""One run of an agent, in each form of the GenAI conventions and each export format."""

import json


def span(id, parent, start, end, attributes, events=(), error=None, trace="t"):
    named = {f"gen_ai.{key}": value for key, value in attributes.items()}
    return {
        "trace": trace,
        "id": id,
        "parent": parent,
        "start": start,
        "end": end,
        "attributes": named,
        "events": events,
        "error": error,
    }


def _any(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [_any(item) for item in value]}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def pairs(values):
    return [{"key": key, "value": _any(value)} for key, value in values.items()]


def otlp(spans):
    listed = [
        {
            "traceId": s["trace"],
            "spanId": s["id"],
            "parentSpanId": s["parent"],
            "startTimeUnixNano": str(s["start"]),
            "endTimeUnixNano": str(s["end"]),
            "attributes": pairs(s["attributes"]),
            "events": [{"name": name, "attributes": pairs(fields)} for name, fields in s["events"]],
            "status": {"code": 2, "message": s["error"]} if s["error"] else {},
        }
        for s in spans
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": listed}]}]}


def jaeger(spans):
    def tags(values):
        return [
            {"key": k, "value": json.dumps(v) if isinstance(v, list | dict) else v} for k, v in values.items()
        ]

    listed = [
        {
            "traceID": s["trace"],
            "spanID": s["id"],
            "references": [{"spanID": s["parent"]}],
            "startTime": s["start"],
            "duration": s["end"] - s["start"],
            "tags": tags(
                s["attributes"]
                | ({"error": True, "otel.status_description": s["error"]} if s["error"] else {})
            ),
            "logs": [{"fields": tags({"event": name} | fields)} for name, fields in s["events"]],
        }
        for s in spans
    ]
    return {"data": [{"spans": listed}]}


GOAL = {"role": "user", "parts": [{"type": "text", "content": "Refund 12"}]}
CALL = {
    "role": "assistant",
    "parts": [{"type": "tool_call", "id": "c", "name": "find", "arguments": {"n": 12}}],
}
ANSWER = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": "paid"}]}
FINAL = {"role": "assistant", "parts": [{"type": "text", "content": "Done"}], "finish_reason": "end_turn"}
TOOL = {
    "operation.name": "execute_tool",
    "tool.name": "find",
    "tool.call.arguments": '{"n": 12}',
    "tool.call.result": "paid",
}
MODEL = {"response.model": "m-1"}

TODAY = [
    span(
        "2", "1", 2, 3, MODEL | {"input.messages": json.dumps([GOAL]), "output.messages": json.dumps([CALL])}
    ),
    span("3", "1", 4, 7, TOOL | {"tool.call.id": "c"}),
    span("4", "3", 5, 6, TOOL),
    span("5", "1", 8, 9, MODEL | {"input.messages": [GOAL, CALL, ANSWER], "output.messages": [FINAL]}),
    span(
        "1",
        "",
        1,
        10,
        {
            "operation.name": "invoke_agent",
            "input.messages": [GOAL],
            "output.messages": [CALL, ANSWER, FINAL],
        },
    ),
]

_PROMPT = MODEL | {"prompt.0.role": "user", "prompt.0.content": "Refund 12"}
_FLAT = {"tool_calls.0.id": "c", "tool_calls.0.name": "find", "tool_calls.0.arguments": '{"n": 12}'}
NUMBERED = [
    span("2", "1", 2, 3, _PROMPT | {f"completion.0.{key}": value for key, value in _FLAT.items()}),
    span(
        "5",
        "1",
        8,
        9,
        _PROMPT
        | {f"prompt.2.{key}": value for key, value in _FLAT.items()}
        | {
            "prompt.2.role": "assistant",
            "prompt.10.role": "tool",
            "prompt.10.tool_call_id": "c",
            "prompt.10.content": "paid",
            "completion.0.content": "Done",
            "completion.0.finish_reason": "stop",
        },
    ),
]

_USER = ("gen_ai.user.message", {"content": "Refund 12"})
_CALLS = {
    "tool_calls": [{"id": "c", "type": "function", "function": {"name": "find", "arguments": '{"n": 12}'}}]
}
EVENTS = [
    span("2", "1", 2, 3, MODEL, [_USER, ("gen_ai.choice", {"message": _CALLS})]),
    span(
        "5",
        "1",
        8,
        9,
        MODEL,
        [
            _USER,
            ("gen_ai.assistant.message", _CALLS),
            ("gen_ai.tool.message", {"id": "c", "content": "paid"}),
            ("gen_ai.choice", {"finish_reason": "stop", "message": {"content": "Done"}}),
        ],
    ),
]
