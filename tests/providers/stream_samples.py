"""Streams in which a text and a call's arguments both arrive in pieces that split an address."""

import json

PIECES = ["Mail ann", "@exam", "ple.org now"]
ARGUMENTS = ['{"to": "ann@', 'example.org"}']
TEXT, ARGS = "".join(PIECES), json.loads("".join(ARGUMENTS))


def sse(events, ending="\n"):
    return "".join(
        (f"event: {event['type']}{ending}" if isinstance(event, dict) and "type" in event else "")
        + f"data: {event if isinstance(event, str) else json.dumps(event)}{ending * 2}"
        for event in events
    )


def chunk(delta, index=0, **choice):
    return {
        "id": "r",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": "m",
        "choices": [{"index": index, "delta": delta, **choice}],
    }


def _block(index, start, kind, key, pieces):
    yield {"type": "content_block_start", "index": index, "content_block": start}
    for piece in pieces:
        yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: piece}}
    yield {"type": "content_block_stop", "index": index}


_OUTPUT = [
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": TEXT}]},
    {"type": "function_call", "call_id": "c", "name": "send", "arguments": "".join(ARGUMENTS)},
]


def _step(index, start, kind, key, pieces):
    yield {"event_type": "step.start", "index": index, "step": start}
    for piece in pieces:
        yield {"event_type": "step.delta", "index": index, "delta": {"type": kind, key: piece}}
    yield {"event_type": "step.stop", "index": index}


def _converse_delta(index, delta):
    return {"contentBlockDelta": {"contentBlockIndex": index, "delta": delta}}


def gemini_call(call, **candidate):
    return {"candidates": [{"content": {"role": "model", "parts": [{"functionCall": call}]}, **candidate}]}


def partial_arg(path, **value):
    return gemini_call({"partialArgs": [{"jsonPath": path, **value}], "willContinue": True})


STREAMS = {
    "/v1/chat/completions": [
        chunk({"role": "assistant", "content": ""}),
        *(chunk({"content": piece}) for piece in PIECES),
        chunk({"tool_calls": [{"index": 0, "id": "c", "type": "function", "function": {"name": "send"}}]}),
        *(chunk({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]}) for piece in ARGUMENTS),
        chunk({}, finish_reason="tool_calls"),
    ],
    "/v1/responses": [
        {"type": "response.created", "response": {"model": "m", "status": "in_progress", "output": []}},
        *({"type": "response.output_text.delta", "output_index": 0, "delta": piece} for piece in PIECES),
        *(
            {"type": "response.function_call_arguments.delta", "output_index": 1, "delta": p}
            for p in ARGUMENTS
        ),
        {"type": "response.completed", "response": {"model": "m", "status": "completed", "output": _OUTPUT}},
    ],
    "/v1/messages": [
        {
            "type": "message_start",
            "message": {"model": "m", "role": "assistant", "content": [], "usage": {"output_tokens": 0}},
        },
        *_block(0, {"type": "text", "text": ""}, "text_delta", "text", PIECES),
        *_block(
            1,
            {"type": "tool_use", "id": "c", "name": "send", "input": {}},
            "input_json_delta",
            "partial_json",
            ARGUMENTS,
        ),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 0}},
        {"type": "message_stop"},
    ],
    "/v1beta/models/m:streamGenerateContent?alt=sse": [
        *(
            {"modelVersion": "m", "candidates": [{"content": {"parts": [{"text": piece}]}}]}
            for piece in PIECES
        ),
        {
            "candidates": [
                {
                    "content": {"parts": [{"functionCall": {"id": "c", "name": "send", "args": ARGS}}]},
                    "finishReason": "STOP",
                }
            ]
        },
    ],
}
STREAMS["/v1/publishers/google/models/m:streamGenerateContent?alt=sse"] = [
    *STREAMS["/v1beta/models/m:streamGenerateContent?alt=sse"][:-1],
    gemini_call({"id": "c", "name": "send", "willContinue": True}),
    partial_arg("$.to", stringValue="ann@", willContinue=True),
    partial_arg("$.to", stringValue="example.org", willContinue=True),
    partial_arg("$.to", stringValue=""),
    gemini_call({}, finishReason="STOP"),
]
STREAMS["/v1beta/interactions"] = [
    {"event_type": "interaction.created", "interaction": {"id": "", "model": "m", "status": "in_progress"}},
    *_step(0, {"type": "model_output"}, "text", "text", PIECES),
    *_step(
        1,
        {"type": "function_call", "id": "c", "name": "send", "arguments": {}},
        "arguments_delta",
        "arguments",
        ARGUMENTS,
    ),
    {"event_type": "interaction.completed", "interaction": {"id": "", "status": "requires_action"}},
]
STREAMS["/model/m/converse-stream"] = [
    {"messageStart": {"role": "assistant"}},
    *(_converse_delta(0, {"text": piece}) for piece in PIECES),
    {"contentBlockStart": {"contentBlockIndex": 1, "start": {"toolUse": {"toolUseId": "c", "name": "send"}}}},
    *(_converse_delta(1, {"toolUse": {"input": piece}}) for piece in ARGUMENTS),
    {"messageStop": {"stopReason": "tool_use"}},
]
STREAMS["/model/m/invoke-with-response-stream"] = STREAMS["/v1/messages"]
