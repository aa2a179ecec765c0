"""One run in every format: asked to tidy a shelf, an agent calls `erase` and answers, or crashes."""

import json

from tests.importers.otel_samples import jaeger, otlp, span

ASK, ANSWER, ARGS, RESULT = "Tidy shelf 7", "Done.", {"shelf": 7}, "erased"
TEXT = json.dumps(ARGS)
USER = {"role": "user", "content": ASK}
DONE = {"role": "assistant", "content": ANSWER}
CHAT_CALL = {"id": "c1", "type": "function", "function": {"name": "erase", "arguments": TEXT}}
ASKS = {"role": "assistant", "content": None, "tool_calls": [CHAT_CALL]}
TOLD = {"role": "tool", "tool_call_id": "c1", "content": RESULT}
CHAT = [USER, ASKS, TOLD, DONE]
OFFER = {"type": "function", "function": {"name": "burn", "parameters": {"type": "object"}}}


def completion(message):
    reason = "tool_calls" if message.get("tool_calls") else "stop"
    return {"id": "r", "model": "m-1", "choices": [{"index": 0, "message": message, "finish_reason": reason}]}


LANGCHAIN = [
    {"type": "human", "content": ASK},
    {
        "type": "ai",
        "content": [{"type": "tool_use", "id": "c1", "name": "erase", "input": ARGS}],
        "additional_kwargs": {"tool_calls": [CHAT_CALL], "refusal": None},
        "response_metadata": {"finish_reason": "tool_calls", "token_usage": {"total_tokens": 3}},
        "tool_calls": [{"type": "tool_call", "id": "c1", "name": "erase", "args": ARGS}],
        "invalid_tool_calls": [],
    },
    {"type": "tool", "content": RESULT, "tool_call_id": "c1", "name": "erase", "status": "success"},
    {"type": "ai", "content": ANSWER},
]
_CLASSES = {"human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage"}
CONSTRUCTORS = [
    {"lc": 1, "type": "constructor", "id": ["langchain", "messages", _CLASSES[m["type"]]], "kwargs": m}
    for m in LANGCHAIN
]
_NAMED = {"toolCallId": "c1", "toolName": "erase"}
_PYDANTIC = {"tool_name": "erase", "tool_call_id": "c1"}
MESSAGES = {
    "chat": CHAT,
    "langchain": LANGCHAIN,
    "langchain's dicts": [{"type": message["type"], "data": message} for message in LANGCHAIN],
    "langchain's constructors": CONSTRUCTORS,
    "ai sdk": [
        USER,
        {"role": "assistant", "content": [{"type": "tool-call", **_NAMED, "input": ARGS}]},
        {
            "role": "tool",
            "content": [{"type": "tool-result", **_NAMED, "output": {"type": "text", "value": RESULT}}],
        },
        DONE,
    ],
    "ai sdk's page": [
        {"id": "1", "role": "user", "parts": [{"type": "text", "text": ASK}]},
        {
            "id": "2",
            "role": "assistant",
            "parts": [
                {"type": "step-start"},
                {"type": "tool-erase", "toolCallId": "c1", "state": "output-available"}
                | {"input": ARGS, "output": RESULT},
                {"type": "text", "text": ANSWER, "state": "done"},
            ],
        },
    ],
    "ai sdk 4's page": [
        USER,
        {
            **DONE,
            "toolInvocations": [INVOKED := {"state": "result", **_NAMED, "args": ARGS, "result": RESULT}],
            "parts": [
                {"type": "tool-invocation", "toolInvocation": INVOKED},
                {"type": "text", "text": ANSWER},
            ],
        },
    ],
    "pydantic-ai": [
        {"kind": "request", "parts": [{"part_kind": "system-prompt", "content": "Be tidy"}]},
        {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": ASK}]},
        {"kind": "response", "parts": [{"part_kind": "tool-call", **_PYDANTIC, "args": TEXT}]},
        {"kind": "request", "parts": [{"part_kind": "tool-return", **_PYDANTIC, "content": RESULT}]},
        {"kind": "response", "parts": [{"part_kind": "text", "content": ANSWER}], "state": "complete"},
    ],
    "converse": [
        {"role": "user", "content": [{"text": ASK}]},
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": "c1", "name": "erase", "input": ARGS}}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": "c1", "content": [{"text": RESULT}]}}]},
        {"role": "assistant", "content": [{"text": ANSWER}]},
    ],
    "gemini": [
        {"role": "user", "parts": [{"text": ASK}]},
        {"role": "model", "parts": [{"functionCall": {"name": "erase", "args": ARGS}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "erase", "response": RESULT}}]},
        {"role": "model", "parts": [{"text": ANSWER}]},
    ],
    "responses": [
        USER,
        {"type": "function_call", "call_id": "c1", "name": "erase", "arguments": TEXT},
        {"type": "function_call_output", "call_id": "c1", "output": RESULT},
        DONE,
    ],
}


def steps(error, with_tool=True):
    """Each as (id, parent, start, end, kind, name, input, output, error)."""
    called = [
        ("b", "a", 2, 3, "llm", "chat", {"messages": [USER], "tools": [OFFER]}, completion(ASKS), None),
        ("c", "a", 4, 5, "tool", "erase", ARGS, RESULT, None),
    ]
    history = CHAT[:3] if with_tool else [USER]
    return [
        ("a", None, 1, 9, "chain", "app", ASK, ANSWER, error),
        *(called if with_tool else []),
        ("d", "a", 6, 7, "llm", "chat", {"messages": history}, completion(DONE), None),
    ]


def _time(second):
    return f"2026-01-01T00:00:0{second}Z"


def langfuse(rows):
    kinds = {"llm": "GENERATION", "tool": "TOOL", "chain": "SPAN"}
    return [
        {"id": id, "traceId": "t", "parentObservationId": parent, "type": kinds[kind], "name": name}
        | {"startTime": _time(start), "endTime": _time(end), "level": "ERROR" if error else "DEFAULT"}
        | {"input": json.dumps(input), "output": json.dumps(output), "usageDetails": {"input": 3}}
        for id, parent, start, end, kind, name, input, output, error in rows
    ]


def langsmith(rows):
    return [
        {"id": id, "trace_id": "t", "parent_run_id": parent, "run_type": kind, "name": name, "error": error}
        | {"start_time": _time(start), "end_time": _time(end), "extra": {"metadata": {"revision": 1}}}
        | {"inputs": input if isinstance(input, dict) else {"input": input}}
        | {"outputs": output if isinstance(output, dict) else {"output": output}}
        for id, parent, start, end, kind, name, input, output, error in rows
    ]


def mlflow(rows):
    spans = [
        {"trace_id": "AQ==", "span_id": id, "parent_span_id": parent, "name": name}
        | {"start_time_unix_nano": start, "end_time_unix_nano": end}
        | {"status": {"code": "STATUS_CODE_ERROR" if error else "STATUS_CODE_OK"}}
        | {
            "attributes": {
                "mlflow.spanType": json.dumps(kind.upper()),
                "mlflow.spanInputs": json.dumps(input),
                "mlflow.spanOutputs": json.dumps(output),
            }
        }
        for id, parent, start, end, kind, name, input, output, error in rows
    ]
    return {"info": {"trace_id": "t", "state": "OK"}, "data": {"spans": spans}}


def openinference(rows):
    def attributes(kind, input, output):
        given = {"openinference.span.kind": kind.upper(), "input.value": json.dumps(input)}
        if kind != "llm":
            return given | {"output.value": output}
        message, at = output["choices"][0]["message"], "llm.output_messages.0.message"
        flat = {f"{at}.role": "assistant", f"{at}.content": message["content"]}
        for call in message.get("tool_calls", ()):
            flat |= {f"{at}.tool_calls.0.tool_call.function.{k}": v for k, v in call["function"].items()}
        return given | flat

    return [
        {"context": {"trace_id": "t", "span_id": id}, "parent_id": parent, "name": name}
        | {"start_time": _time(start), "end_time": _time(end), "status_code": "ERROR" if error else "OK"}
        | {"attributes": attributes(kind, input, output)}
        for id, parent, start, end, kind, name, input, output, error in rows
    ]


def gen_ai(rows):
    def attributes(kind, input, output):
        if kind == "tool":
            return {"operation.name": "execute_tool", "tool.name": "erase", "tool.call.arguments": TEXT}
        if kind == "chain":
            return {"operation.name": "invoke_agent"}
        sides = {"input": input["messages"], "output": [output["choices"][0]["message"]]}
        return {"operation.name": "chat"} | {f"{k}.messages": json.dumps(v) for k, v in sides.items()}

    return [
        span(id, parent or "", start, end, attributes(kind, input, output), error=error)
        for id, parent, start, end, kind, _, input, output, error in rows
    ]


def inspect_log(error=None, with_tool=True):
    call = {"id": "c1", "function": "erase", "arguments": ARGS, "type": "function"}
    called = [{"role": "assistant", "content": "", "tool_calls": [call]}, TOLD | {"function": "erase"}]
    sample = {
        "id": "t",
        "epoch": 1,
        "input": ASK,
        "target": "done",
        "scores": {"match": {"value": "C"}},
        "messages": [USER, *(called if with_tool else []), DONE],
        "output": {"model": "m-1", "choices": [{"message": DONE, "stop_reason": "stop"}]},
        "events": [{"event": "tool", **call, "result": RESULT}] if with_tool else [],
    }
    sample |= {"error": {"message": error}} if error else {}
    return {"version": 2, "status": "success", "eval": {"task": "tidy"}, "samples": [sample]}


def files(error=None, with_tool=True):
    """By name, the values of a JSON Lines file."""
    rows, crash = steps(error, with_tool), {"error": error} if error else {}
    calls = [{"name": "erase", "args": ARGS, "result": RESULT}] if with_tool else []
    golden = [{"name": "erase", "input_parameters": ARGS, "output": RESULT}] if with_tool else []
    root, *below = langsmith(rows)
    chats = MESSAGES if with_tool else {"chat": [USER, DONE]}
    return {
        "own": [{"id": "t", "input": ASK, "output": ANSWER, "tools": calls} | crash],
        "trace": [{"goal": ASK, "final": ANSWER, "tools": calls} | crash],
        "beside": [{"input": ASK, "output": ANSWER, "messages": chats["chat"]} | crash],
        **{name: [{"messages": messages, "tools": [OFFER]} | crash] for name, messages in chats.items()},
        "bare list": [[*chats["chat"][:-1], DONE | crash]],
        "deepeval": [{"input": ASK, "actual_output": ANSWER, "tools_called": golden} | crash],
        "inspect": [inspect_log(error, with_tool)],
        "langfuse": [{"trace": {"id": "t", "bookmarked": False}, "observations": langfuse(rows)}],
        "langfuse's api": [{"id": "t", "input": ASK, "output": ANSWER, "observations": langfuse(rows)}],
        "langfuse's page of observations": [{"data": langfuse(rows), "meta": {"page": 1}}],
        "langsmith": [root, *below],
        "langsmith's tree": [root | {"child_runs": below}],
        "mlflow": [mlflow(rows)],
        "openinference": openinference(rows),
        "otlp": [otlp(gen_ai(rows))],
        "jaeger": [jaeger(gen_ai(rows))],
    }


def batch_result(message, error=None):
    return {"id": "b1", "custom_id": "t", "error": error} | {
        "response": {"status_code": 200, "request_id": "r", "body": completion(message)}
    }
