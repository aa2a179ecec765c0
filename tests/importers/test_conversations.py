import gzip
import json

import pytest

from goldentool.core.outcome import Outcome, ToolCall
from goldentool.importers.reading import read_traces


def asks(*calls):
    listed = [{"id": id, "function": {"name": "find", "arguments": args}} for id, args in calls]
    return {"role": "assistant", "content": None, "tool_calls": listed}


def answers(id, content):
    return {"role": "tool", "tool_call_id": id, "content": content}


USER = {"role": "user", "content": "Hi"}
DONE = {"role": "assistant", "content": "Done"}
CHAT = [
    {"role": "system", "content": "s"},
    USER,
    asks(("c", '{"n": 1}')) | {"content": "Wait"},
    answers("c", "7"),
    DONE,
]
RESPONSES = [
    {"role": "user", "content": [{"type": "input_text", "text": "Hi"}]},
    {"type": "reasoning", "summary": []},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Wait"}]},
    {"type": "function_call", "id": "item", "call_id": "c", "name": "find", "arguments": '{"n": 1}'},
    {"type": "function_call_output", "call_id": "c", "output": "7"},
    DONE,
]
ANTHROPIC = [
    USER,
    {
        "role": "assistant",
        "content": [
            {"type": "thinking", "thinking": "hm"},
            {"type": "text", "text": "Wait"},
            {"type": "tool_use", "id": "c", "name": "find", "input": {"n": 1}},
        ],
    },
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "7"}]},
    DONE,
]
GEMINI = [
    {"parts": [{"text": "Hi"}]},
    {
        "role": "model",
        "parts": [
            {"text": "hm", "thought": True},
            {"text": "Wait"},
            {"functionCall": {"name": "find", "args": {"n": 1}}},
        ],
    },
    {"role": "user", "parts": [{"functionResponse": {"name": "find", "response": "7"}}]},
    {"role": "model", "parts": [{"text": "Done"}]},
]


@pytest.mark.parametrize(
    "run", [{"messages": CHAT}, {"messages": RESPONSES}, {"messages": ANTHROPIC}, {"contents": GEMINI}]
)
def test_every_provider_gives_the_same_run(read, run):
    [trace] = read([run])
    assert (trace.input, trace.has_goal) == ({"turns": ["Hi"]}, True)
    assert trace.outcome == Outcome("Wait\n\nDone", tools=[ToolCall("find", {"n": 1}, "7")])


def test_a_result_belongs_to_the_latest_unanswered_call_with_its_id(read):
    messages = [
        USER,
        asks(("c", "1")),
        asks(("c", "2")),
        answers("c", "two"),
        asks(("c", "{bad")),
        answers("c", "x"),
    ]
    expected = [ToolCall("find", 1), ToolCall("find", 2, "two"), ToolCall("find", "{bad", "x")]
    assert read([{"messages": messages}])[0].outcome.tools == expected


def test_parallel_calls_without_ids_are_answered_in_order(read):
    messages = [USER, asks(("", "1"), ("", "2")), answers("", "one"), answers("", "two")]
    assert [call.result for call in read([{"messages": messages}])[0].outcome.tools] == ["one", "two"]


def test_is_error_marks_the_call(read):
    failed = {"type": "tool_result", "tool_use_id": "c", "content": "no", "is_error": True}
    [trace] = read([{"messages": [*ANTHROPIC[:2], {"role": "user", "content": [failed]}]}])
    assert trace.outcome.tools == [ToolCall("find", {"n": 1}, "no", True)]


def test_real_conversations_read_as_their_messages_say(shared_data):
    path = shared_data / "airline-agent" / "runs.jsonl.gz"
    runs = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    assert len(runs) == 200
    for run, trace in zip(runs, read_traces(str(path)), strict=True):
        said = {
            role: [m for m in run["messages"] if m["role"] == role] for role in ("user", "assistant", "tool")
        }
        calls = [call["function"] for m in said["assistant"] for call in m.get("tool_calls", ())]
        assert trace.input == {"turns": [m["content"] for m in said["user"]]}
        assert trace.outcome.output == "\n\n".join(m["content"] for m in said["assistant"] if m["content"])
        assert trace.outcome.tools == [
            ToolCall(call["name"], json.loads(call["arguments"]), answer["content"])
            for call, answer in zip(calls, said["tool"], strict=True)
        ]
