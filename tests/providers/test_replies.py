import pytest

from goldentool.core.outcome import Reply
from goldentool.providers.apis import ModelReply, read_reply, requested_model
from goldentool.providers.calls import RequestedCall
from tests.providers.stream_samples import ARGS, STREAMS, TEXT, chunk, sse

CHAT, RESPONSES, MESSAGES, GEMINI, *_ = STREAMS
VERTEX = "/v1/projects/p/locations/l/publishers/google/models/m:generateContent"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("path", STREAMS)
def test_every_stream_gives_the_same_reply(path, ending):
    expected = ModelReply(
        text=TEXT, tool_calls=(RequestedCall("c", "send", ARGS),), finish_reason="tool_calls", model="m"
    )
    assert read_reply("/worker/3" + path, 200, ": waiting" + ending + sse(STREAMS[path], ending)) == expected


@pytest.mark.parametrize("path", STREAMS)
def test_a_stream_cut_anywhere_is_an_error(path):
    text = sse(STREAMS[path]).rstrip()
    assert all(read_reply(path, 200, text[:size]).error for size in range(len(text) - 1, -1, -7))


@pytest.mark.parametrize("path", STREAMS)
def test_an_error_inside_a_stream_is_reported(path):
    events = [*STREAMS[path][:2], {"type": "error", "error": {"message": "Overloaded"}}]
    assert read_reply(path, 200, sse(events)).error == "Overloaded"


@pytest.mark.parametrize("body", [None, {}, [], "", "<html>Sign in</html>", {"choices": 1, "content": 1}])
@pytest.mark.parametrize("path", STREAMS)
def test_a_body_that_is_no_reply_is_an_error(path, body):
    assert read_reply(path, 200, body).error


def test_an_http_error_carries_its_status_and_message():
    assert read_reply(CHAT, 429, {"error": {"message": "Slow down"}}).error == "HTTP 429: Slow down"
    assert read_reply(MESSAGES, 502, "Bad\ngateway").error == "HTTP 502: Bad gateway"


@pytest.mark.parametrize(
    "path",
    [
        "/v1/embeddings",
        "/v1/models",
        "/v1/messages/count_tokens",
        "/v1/messages/batches",
        "/v1/responses/input_tokens",
        "/v1/threads/t/messages",
        "/v1beta/models/m:countTokens",
        "/v1/files?next=/responses",
    ],
)
def test_other_endpoints_are_no_generation(path):
    assert read_reply(path, 200, {}) is None


@pytest.mark.parametrize(
    ("path", "body", "structure"),
    [
        (
            CHAT,
            {"choices": [{"message": {"refusal": "No"}, "finish_reason": "stop"}]},
            Reply("stop", True, 0),
        ),
        (CHAT, {"choices": [{"message": {"content": "x", "annotations": [{}, {}]}}]}, Reply(None, False, 2)),
        (
            RESPONSES,
            {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}, "output": []},
            Reply("length", False, 0),
        ),
        (
            RESPONSES,
            {
                "status": "completed",
                "output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No"}]}],
            },
            Reply("stop", True, 0),
        ),
        (MESSAGES, {"content": [], "stop_reason": "refusal"}, Reply("content_filter", True, 0)),
        (MESSAGES, {"content": [], "stop_reason": "pause_turn"}, Reply("pause_turn", False, 0)),
        (GEMINI, {"promptFeedback": {"blockReason": "SAFETY"}}, Reply("content_filter", False, 0)),
        (
            GEMINI,
            [{"candidates": [{}]}, {"candidates": [{"finishReason": 9}]}],
            Reply("content_filter", False, 0),
        ),
        (VERTEX, {"candidates": [{"finishReason": 9}]}, Reply("malformed_function_call", False, 0)),
    ],
)
def test_structure(path, body, structure):
    reply = read_reply(path, 200, body)
    assert (reply.structure, reply.error) == (structure, None)


def test_only_the_first_of_several_streamed_choices_is_read():
    events = [
        chunk({"content": "a"}),
        chunk({"content": "b"}, 1, finish_reason="length"),
        chunk({}, finish_reason="stop"),
    ]
    reply = read_reply(CHAT, 200, sse([*events, "[DONE]"]))
    assert (reply.text, reply.finish_reason) == ("a", "stop")


def test_parallel_calls_that_share_an_index_stay_apart():
    calls = [{"index": 0, "id": id, "function": {"name": "f", "arguments": "{}"}} for id in "ab"]
    reply = read_reply(CHAT, 200, sse([*(chunk({"tool_calls": [call]}) for call in calls), "[DONE]"]))
    assert reply.tool_calls == (RequestedCall("a", "f", {}), RequestedCall("b", "f", {}))


def test_the_requested_model_is_in_the_body_or_the_path():
    assert requested_model(CHAT, {"model": "a"}) == "a"
    assert requested_model(GEMINI, {}) == requested_model(VERTEX, None) == "m"
    assert requested_model("/openai/deployments/d/chat/completions?api-version=1", {}) == "d"
    assert requested_model(CHAT, []) is None


@pytest.mark.parametrize(
    ("part", "is_unreadable"),
    [
        ({"type": "batch", "items": [{"type": "tool_use", "id": "c", "name": "erase", "input": {}}]}, True),
        ({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}, False),
        ({"type": "mood", "value": "calm"}, False),
    ],
)
def test_an_unknown_part_that_holds_a_call_makes_a_reply_unreadable(part, is_unreadable):
    body = {"content": [part, {"type": "text", "text": "Done."}], "stop_reason": "end_turn"}
    assert read_reply("/v1/messages", 200, body).unreadable == is_unreadable
