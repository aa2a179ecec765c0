import msgspec
from hypothesis import given

from goldentool.core.values import map_text
from goldentool.providers.apis import ModelReply, read_reply, requested_model, tool_calls
from goldentool.providers.streams import rewrite_stream, stream_values
from tests.providers.mutations import damaged_bytes, damaged_values, fuzz
from tests.providers.stream_samples import STREAMS, sse

_CALL = {"id": "c", "function": {"name": "f", "arguments": "{}"}}
_USAGE = {"input_tokens": 1, "prompt_tokens": 1}
BODIES = [
    [
        {
            "choices": [{"message": {"content": "x", "tool_calls": [_CALL]}, "finish_reason": "stop"}],
            "usage": _USAGE,
        }
    ],
    [
        {
            "content": [{"type": "text", "text": "x", "citations": [{}]}],
            "stop_reason": "end_turn",
            "usage": _USAGE,
        }
    ],
    [STREAMS["/v1/responses"][-1]["response"]],
    [{"messages": [{"role": "assistant", "tool_calls": [_CALL]}, {"role": "tool", "tool_call_id": "c"}]}],
    *STREAMS.values(),
]


def check_reply(body):
    for path in STREAMS:
        reply = read_reply(path, 200, body)
        assert msgspec.convert(msgspec.to_builtins(reply), ModelReply) == reply
        assert isinstance(requested_model(path, body), str | None)
        assert len(tool_calls([(path, body, reply)] * 2)) == (0 if reply.error else 2 * len(reply.tool_calls))


def check_stream(text):
    check_reply(text)
    assert rewrite_stream(text, lambda value: value) == text
    hidden = rewrite_stream(text, lambda value: map_text(value, lambda found: found.replace("@", "#")))
    assert "@" not in repr(stream_values(hidden))


@fuzz
@given(damaged_values(BODIES))
def test_damaged_values_give_a_reply(values):
    for value in values[:1]:
        check_reply(value)
    check_stream(sse(values))


@fuzz
@given(damaged_bytes([sse(events).encode() for events in STREAMS.values()]))
def test_damaged_bytes_give_a_reply(data):
    check_stream(data.decode(errors="replace"))
