import httpx2
import pytest

from goldentool.core.values import map_text, to_json
from goldentool.providers.apis import read_reply
from goldentool.providers.streams import read_events, rewrite_stream, stream_values
from tests.providers.stream_samples import ARGS, ARGUMENTS, PIECES, STREAMS, TEXT, chunk, sse


def hide(value):
    return map_text(value, lambda text: text.replace("ann@example.org", "<email>"))


@pytest.mark.parametrize("path", STREAMS)
def test_a_value_split_over_deltas_is_replaced(path):
    text = rewrite_stream(sse(STREAMS[path]), hide)
    reply = read_reply(path, 200, text)
    assert (reply.text, reply.tool_calls[0].args, reply.error) == (
        "Mail <email> now",
        {"to": "<email>"},
        None,
    )
    assert not any(piece in text for piece in ("ann", "@exam", "ple.org"))
    assert len(read_events(text)) == len(STREAMS[path])


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("path", STREAMS)
def test_an_unchanged_stream_keeps_its_bytes(path, ending):
    text = "\ufeff: hi\u2028\n\nid: 1\ndata\n\n" + sse([*STREAMS[path], "[DONE]"], ending) + 'data:{"cut'
    assert rewrite_stream(text, lambda value: value) == text


def test_choices_and_calls_are_joined_apart():
    def call(index, piece):
        return {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}

    events = [
        event
        for piece in PIECES
        for event in (
            chunk({"reasoning": piece}),
            chunk({"reasoning": "x"}, 1),
            chunk(call(0, "y")),
            chunk(call(1, piece)),
        )
    ]
    assert stream_values(sse(events))[len(events) :] == [TEXT, "xxx", "yyy", TEXT]


@pytest.mark.parametrize("path", STREAMS)
def test_a_search_finds_whole_texts_and_no_pieces(path):
    values = stream_values(sse(STREAMS[path]))
    assert TEXT in values
    assert f'"{PIECES[1]}"' not in to_json(values)
    # Vertex AI streams each argument as a text of its own.
    whole = ARGS["to"] if "/publishers/" in path else "".join(ARGUMENTS)
    assert whole in to_json(values).replace('\\"', '"')


def test_each_text_is_changed_once():
    text = rewrite_stream(
        sse([chunk({"content": "Q"})]), lambda value: map_text(value, lambda t: t.replace("Q", "QQ"))
    )
    assert read_events(text)[0]["choices"][0]["delta"] == {"content": "QQ"}


def test_log_probabilities_do_not_give_the_old_text_away():
    events = [
        chunk({"content": p}, logprobs={"content": [{"token": p, "bytes": list(p.encode())}]}) for p in PIECES
    ]
    assert [event["choices"][0]["logprobs"] for event in read_events(rewrite_stream(sse(events), hide))] == [
        None
    ] * 3


def test_comments_and_events_that_are_not_json_are_changed_too():
    text = ': ann@example.org\n\ndata: {"a":\ndata: "ann@example.org"}\n\ndata: {"cut": "ann@example.org'
    assert rewrite_stream(text, hide) == ': <email>\n\ndata: {"a":"<email>"}\n\ndata: {"cut": "<email>'


def serving(path):
    body = rewrite_stream(sse(STREAMS[path]), hide)
    response = httpx2.Response(200, text=body, headers={"content-type": "text/event-stream"})
    client = httpx2.Client(transport=httpx2.MockTransport(lambda request: response))
    return {"api_key": "none", "base_url": "http://127.0.0.1", "http_client": client}


def test_the_official_clients_read_a_rewritten_stream():
    import anthropic
    import openai

    with openai.OpenAI(**serving("/v1/chat/completions")).chat.completions.stream(
        model="m", messages=[]
    ) as stream:
        message = stream.get_final_completion().choices[0].message
    assert (message.content, message.tool_calls[0].function.arguments) == (
        "Mail <email> now",
        '{"to": "<email>"}',
    )
    with anthropic.Anthropic(**serving("/v1/messages")).messages.stream(
        model="m", messages=[], max_tokens=1
    ) as stream:
        text, call = stream.get_final_message().content
    assert (text.text, call.input) == ("Mail <email> now", {"to": "<email>"})
