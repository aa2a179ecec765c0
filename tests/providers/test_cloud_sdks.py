"""Each cloud's own client talks to a server here, and what passed between them is read."""

import json

import pytest

from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.recording import Call
from goldentool.core.values import map_text, to_json
from goldentool.providers import event_stream
from goldentool.providers.apis import is_generation, read_reply
from goldentool.providers.cloud_logins import DUMMY_KEY, dummy_token
from goldentool.providers.endpoints import target_environment
from goldentool.providers.streams import rewrite_stream
from goldentool.recording.observed import served_models, with_structure
from tests.providers import aws_frames
from tests.providers.stream_samples import ARGS, STREAMS, TEXT, sse
from tests.service import Reply, chat

pytestmark = pytest.mark.usefixtures("no_cloud")

ASK = [{"role": "user", "content": "Mail Ann"}]
NOVA, CLAUDE = "us.amazon.nova-pro-v1:0", "us.anthropic.claude-sonnet-5"
SENT = [ToolCall("send", ARGS, "sent")]


def exchange(service, talk, *bodies):
    """What `talk` returned, and its calls. Text is sent as server-sent events, and bytes as AWS's."""
    kinds = {str: "text/event-stream", bytes: event_stream.MEDIA_TYPE, dict: "application/json"}
    service.seen.clear()
    service.answers(*(Reply(body, headers={"content-type": kinds[type(body)]}) for body in bodies))
    returned, calls = talk(), []
    for seen, body in zip(service.seen, bodies, strict=True):
        assert is_generation(seen.method, seen.path, seen.body)
        body = event_stream.to_text(body) if isinstance(body, bytes) else body
        reply = {"stream": body.split("\n\n")} if isinstance(body, str) else {"response": body}
        route = {"endpoint": "e", "method": seen.method, "path": seen.path}
        calls.append(Call(role="target", draw=0, request=seen.body, status=200, **route, **reply))
    return returned, calls


def seen_in(calls):
    outcome = with_structure(Outcome("x"), calls, calls)
    replies = [read_reply(call.path, call.status, call.body) for call in calls]
    tokens = sum(r.input_tokens for r in replies), sum(r.output_tokens for r in replies)
    return outcome.known_tools(), outcome.reply.finish_reason, served_models(calls), tokens


def check_stream(service, talk, stream):
    """`talk` gives all the text and arguments that the client got, in order."""
    said, calls = exchange(service, talk, stream)
    assert TEXT in said and said.count("ann@example.org") == 2
    assert seen_in(calls)[:2] == ([ToolCall("send", ARGS)], "tool_calls")
    text = rewrite_stream(calls[0].body, lambda v: map_text(v, lambda t: t.replace("ann@example.org", "[X]")))
    again, _ = exchange(service, talk, event_stream.to_bytes(text) if isinstance(stream, bytes) else text)
    assert again == said.replace("ann@example.org", "[X]") and "exam" not in text


def bedrock(service, **keys):
    session = pytest.importorskip("boto3").Session(region_name="eu-west-1", **keys)
    return session.client("bedrock-runtime", endpoint_url=service.url)


@pytest.fixture
def aws(service):
    return bedrock(service, aws_access_key_id="FAKE", aws_secret_access_key="FAKE")


def conversed(block, reason):
    usage = {"inputTokens": 5, "outputTokens": 2, "totalTokens": 10, "cacheReadInputTokens": 3}
    return {
        "output": {"message": {"role": "assistant", "content": [block]}},
        "stopReason": reason,
        "usage": usage,
    }


def message(block, reason):
    usage = {"input_tokens": 5, "output_tokens": 2}
    return {"type": "message", "model": "m", "content": [block], "stop_reason": reason, "usage": usage}


@pytest.mark.parametrize("invoked", [False, True])
def test_converse_and_nova_through_invoke_model(service, aws, invoked):
    def call(messages):
        if invoked:
            return json.load(aws.invoke_model(modelId=NOVA, body=to_json({"messages": messages}))["body"])
        return aws.converse(modelId=NOVA, messages=messages)

    def talk():
        turns = [{"role": "user", "content": [{"text": "Mail Ann"}]}]
        turns.append(call(turns)["output"]["message"])
        result = {"toolUseId": "c", "content": [{"text": "sent"}]}
        call([*turns, {"role": "user", "content": [{"toolResult": result}]}])

    use = {"toolUse": {"toolUseId": "c", "name": "send", "input": ARGS}}
    _, calls = exchange(
        service, talk, conversed(use, "tool_use"), conversed({"text": "No"}, "guardrail_intervened")
    )
    assert seen_in(calls) == (SENT, "content_filter", (NOVA,), (16, 4))


def test_converse_stream(service, aws):
    def talk():
        events = aws.converse_stream(modelId=NOVA, messages=[{"role": "user", "content": [{"text": "Hi"}]}])
        deltas = [e["contentBlockDelta"]["delta"] for e in events["stream"] if "contentBlockDelta" in e]
        return "".join(d["text"] if "text" in d else d["toolUse"]["input"] for d in deltas)

    events = [
        *STREAMS["/model/m/converse-stream"],
        {"metadata": {"usage": {"inputTokens": 5, "outputTokens": 2}}},
    ]
    check_stream(service, talk, aws_frames.events(events))
    assert seen_in(exchange(service, talk, aws_frames.events(events))[1])[2:] == ((NOVA,), (5, 2))


def test_a_format_that_is_not_read_is_still_redacted_and_is_no_empty_reply(service, aws):
    def talk():
        stream = aws.invoke_model_with_response_stream(modelId="meta.llama3-v1:0", body='{"prompt": "Hi"}')
        return "".join(json.loads(event["chunk"]["bytes"])["generation"] for event in stream["body"])

    said, calls = exchange(
        service, talk, aws_frames.chunks({"generation": p} for p in ("ann@", "example.org"))
    )
    assert said == "ann@example.org" and with_structure(Outcome("x"), calls, calls).unread.tools
    assert "ann" not in rewrite_stream(calls[0].body, lambda value: "[X]" if value == said else value)


def claude_on(cloud, service, keyed=True):
    anthropic = pytest.importorskip("anthropic")
    pytest.importorskip("boto3")
    make, place, keys = {
        "bedrock": (
            anthropic.AnthropicBedrock,
            {"aws_region": "eu-west-1"},
            ("aws_access_key", "aws_secret_key"),
        ),
        "vertex": (anthropic.AnthropicVertex, {"region": "eu", "project_id": "p"}, ("access_token",)),
        "foundry": (anthropic.AnthropicFoundry, {}, ("api_key",)),
    }[cloud]
    url = service.url + {"bedrock": "", "vertex": "/v1", "foundry": "/anthropic"}[cloud]
    return make(base_url=url, **place, **dict.fromkeys(keys if keyed else (), "FAKE"))


@pytest.mark.parametrize("cloud", ["bedrock", "vertex", "foundry"])
def test_claude_on_each_cloud(service, cloud):
    messages, request = claude_on(cloud, service).messages, {"model": CLAUDE, "max_tokens": 9}

    def talk():
        said = {"role": "assistant", "content": messages.create(messages=ASK, **request).content}
        result = {"type": "tool_result", "tool_use_id": "c", "content": "sent"}
        messages.create(messages=[*ASK, said, {"role": "user", "content": [result]}], **request)

    def stream():
        with messages.stream(messages=ASK, **request) as events:
            text, use = events.get_final_message().content
        return text.text + to_json(use.input)

    use = {"type": "tool_use", "id": "c", "name": "send", "input": ARGS}
    _, calls = exchange(
        service, talk, message(use, "tool_use"), message({"type": "text", "text": "D"}, "max_tokens")
    )
    assert seen_in(calls) == (SENT, "length", ("m",), (10, 4))
    check_stream(service, stream, (aws_frames.chunks if cloud == "bedrock" else sse)(STREAMS["/v1/messages"]))


def azure(service, **key):
    return pytest.importorskip("openai").AzureOpenAI(azure_endpoint=service.url, api_version="1", **key)


def test_azure_openai(service):
    create = azure(service, api_key="FAKE").chat.completions.create

    def talk():
        said = create(model="d", messages=ASK).choices[0].message
        create(model="d", messages=[*ASK, said, {"role": "tool", "tool_call_id": "c", "content": "sent"}])

    def stream():
        deltas = [c.delta for e in create(model="d", messages=ASK, stream=True) for c in e.choices if c.delta]
        return "".join(
            d.tool_calls[0].function.arguments or "" if d.tool_calls else d.content or "" for d in deltas
        )

    call = {"id": "c", "type": "function", "function": {"name": "send", "arguments": to_json(ARGS)}}
    _, calls = exchange(
        service, talk, chat(None, "tool_calls", tool_calls=[call]), chat(None, "content_filter")
    )
    assert calls[0].path == "/openai/deployments/d/chat/completions?api-version=1"
    assert seen_in(calls) == (SENT, "content_filter", ("m-2025-01-01",), (14, 4))
    # Azure's content filter adds events of its own, before and after.
    first = {"id": "", "model": "", "choices": [], "prompt_filter_results": []}
    last = {
        "id": "",
        "model": "",
        "choices": [{"index": 0, "finish_reason": None, "content_filter_results": {}}],
    }
    check_stream(service, stream, sse([first, *STREAMS["/v1/chat/completions"], last, "[DONE]"]))


def test_a_background_response_is_read_once_from_its_poll(service):
    responses = pytest.importorskip("openai").OpenAI(base_url=service.url + "/v1", api_key="FAKE").responses

    def talk():
        started = responses.create(model="m", input="Mail Ann", background=True)
        for _ in range(3):
            responses.retrieve(started.id)
        result = {"type": "function_call_output", "call_id": "c", "output": "sent"}
        responses.create(model="m", input=[result], previous_response_id=started.id)

    done = STREAMS["/v1/responses"][-1]["response"] | {"id": "resp_1"}
    waiting = [done | {"status": status, "output": []} for status in ("queued", "in_progress")]
    _, calls = exchange(service, talk, *waiting, done, done, done | {"id": "resp_2", "output": []})
    assert seen_in(calls)[:2] == (SENT, "stop")
    assert seen_in(calls[:4])[:2] == ([ToolCall("send", ARGS)], "tool_calls")
    assert "never fetched" in with_structure(Outcome("x"), calls[:2], calls[:2]).unread.tools


def google(service, **options):
    return pytest.importorskip("google.genai").Client(http_options={"base_url": service.url}, **options)


def test_gemini_interactions(service):
    client = google(service, api_key="FAKE")

    def talk():
        started = client.interactions.create(model="gemini-x", input="Mail Ann", background=True)
        call = client.interactions.get(started.id).steps[-1]
        result = {"type": "function_result", "call_id": call.id, "name": call.name, "result": "sent"}
        return client.interactions.create(
            model="gemini-x", input=[result], previous_interaction_id=started.id
        )

    def stream():
        events = client.interactions.create(model="gemini-x", input="Mail Ann", stream=True)
        deltas = [event.delta for event in events if event.event_type == "step.delta"]
        return "".join(delta.text if delta.type == "text" else delta.arguments for delta in deltas)

    def interaction(name, status, *steps):
        usage = {"total_input_tokens": 5, "total_output_tokens": 2, "total_thought_tokens": 1}
        return {"id": name, "status": status, "model": "m", "steps": steps, "usage": usage}

    asked = {"type": "user_input", "content": [{"type": "text", "text": "Mail Ann"}]}
    call = {"type": "function_call", "id": "c", "name": "send", "arguments": ARGS}
    said = {"type": "model_output", "content": [{"type": "text", "text": "Done"}]}
    last, calls = exchange(
        service,
        talk,
        {"id": "a", "status": "in_progress"},
        interaction("a", "requires_action", call | {"id": "earlier"}, asked, call),
        interaction("b", "completed", {"type": "thought"}, said),
    )
    assert seen_in(calls) == (SENT, "stop", ("m",), (10, 6))
    assert read_reply(calls[-1].path, 200, calls[-1].body).text == last.output_text == "Done"
    check_stream(service, stream, sse(STREAMS["/v1beta/interactions"]))


def test_vertex_streams_the_arguments_of_a_call(service):
    client = google(service, vertexai=True, api_key="FAKE")

    def talk():
        parts = [p for c in client.models.generate_content_stream(model="m", contents="Hi") for p in c.parts]
        args = [arg for part in parts if part.function_call for arg in part.function_call.partial_args or ()]
        return "".join([*(part.text or "" for part in parts), *(arg.string_value for arg in args)])

    check_stream(service, talk, sse(STREAMS["/v1/publishers/google/models/m:streamGenerateContent?alt=sse"]))


def test_on_a_sealed_replay_every_client_starts_with_no_key(service, monkeypatch):
    for name, value in target_environment({}, service.url, live=False, sealed=True).items():
        monkeypatch.setenv(name, value)
    credentials = pytest.importorskip("google.oauth2.credentials")
    monkeypatch.setattr(credentials, "_GOOGLE_OAUTH2_TOKEN_ENDPOINT", service.url + "/token")
    # The form that asks for a token is no JSON, which this server would choke on.
    monkeypatch.setattr("tests.service.json.loads", _json_or_none)
    token = dummy_token("POST", "oauth2.googleapis.com", "/token")
    service.answer = lambda seen: token if seen.path == "/token" else {}
    gemini = google(service, vertexai=True, project="p", location="eu")
    gemini.models.generate_content(model="m", contents="Hi")
    azure(service).chat.completions.create(model="d", messages=ASK)
    bedrock(service).converse(modelId=NOVA, messages=[])
    for cloud in ("bedrock", "vertex", "foundry"):
        claude_on(cloud, service, keyed=False).messages.create(model=CLAUDE, max_tokens=9, messages=ASK)
    calls = [seen for seen in service.seen if seen.path != "/token"]
    assert [DUMMY_KEY in to_json(seen.headers) for seen in calls] == [True] * 6


def _json_or_none(text, loads=json.loads, **options):
    return None if text[:5] == b"grant" else loads(text, **options)
