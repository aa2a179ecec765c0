import pytest

from goldentool.providers.apis import read_reply
from goldentool.providers.streams import stream_values
from tests.providers.stream_samples import gemini_call, partial_arg, sse

PATH = "/v1/publishers/google/models/m:streamGenerateContent"


def call(*pieces):
    return [gemini_call({"name": "f", "willContinue": True}), *pieces, gemini_call({}, finishReason="STOP")]


def test_values_of_every_kind_go_to_their_places():
    events = call(
        partial_arg("$.items[0].count", numberValue=0),
        partial_arg("$.items[1]['a.b']", boolValue=False),
        partial_arg('$["note"]', nullValue="NULL_VALUE"),
    )
    (made,) = read_reply(PATH, 200, sse(events)).tool_calls
    assert made.args == {"items": [{"count": 0}, {"a.b": False}], "note": None}


def test_parallel_calls_keep_their_texts_apart():
    text = sse([event for name in "ab" for event in call(partial_arg("$.to", stringValue=name))])
    assert [made.args for made in read_reply(PATH, 200, text).tool_calls] == [{"to": "a"}, {"to": "b"}]
    assert stream_values(text)[-2:] == ["a", "b"]


@pytest.mark.parametrize("path", ["$", "$[0]", "$..a", "a", "$.a[*]"])
def test_a_path_that_names_no_argument_makes_the_reply_unreadable(path):
    assert read_reply(PATH, 200, sse(call(partial_arg(path, stringValue="x")))).unreadable
