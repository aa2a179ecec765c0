"""Real exchanges, held against their tags and against a plain search of their bodies."""

import json
import re
from itertools import groupby
from urllib.parse import urlsplit

import pytest
from msgspec import UNSET

from goldentool.core.values import map_text, nodes, to_json
from goldentool.providers.apis import read_reply, requested_model, tool_calls
from goldentool.providers.streams import rewrite_stream


@pytest.fixture(scope="module")
def exchanges(shared_data):
    lines = (shared_data / "provider-responses" / "responses.jsonl").read_bytes().splitlines()
    found = [json.loads(line) for line in lines]
    for exchange in found:
        exchange["path"] = urlsplit(exchange["uri"] or "/v1/chat/completions").path
        exchange["reply"] = read_reply(exchange["path"], exchange["status"] or 200, exchange["body"])
    assert len(found) == 68
    return found


def test_structure_agrees_with_the_tags(exchanges):
    for exchange in exchanges:
        reply = exchange["reply"]
        seen = {
            "tool_call": reply.tool_calls and reply.finish_reason == "tool_calls",
            "parallel_tool_calls": len(reply.tool_calls) > 1,
            "citations": reply.citations,
            "truncated": reply.finish_reason == "length",
            "safety_block": reply.finish_reason == "content_filter",
            "refusal": reply.refusal,
            "error": reply.error and exchange["status"] != 200,
            "stream_error": reply.error and exchange["status"] == 200,
        }
        assert {tag for tag, holds in seen.items() if holds} == seen.keys() & exchange["tags"], exchange[
            "file"
        ]
        if seen.keys().isdisjoint(exchange["tags"]):
            assert (reply.finish_reason, bool(reply.text), bool(reply.output_tokens)) == ("stop", True, True)
        assert exchange["request"] is None or requested_model(exchange["path"], exchange["request"])


def test_replies_agree_with_the_bodies(exchanges):
    for exchange in (exchange for exchange in exchanges if not exchange["reply"].error):
        reply, body = exchange["reply"], exchange["body"]
        if isinstance(body, str):
            body = [json.loads(data) for data in re.findall(r"^data: (\{.*)", body, re.MULTILINE)]
            body = body[-1].get("response", body)
        found = [(at, node) for at, node in nodes(body) if at and "logprobs" not in at]
        found = [(at, node) for at, node in found if at[0] != "tools" and at[:2] != ("choices", 1)]
        said = [
            node
            for at, node in found
            if at[-1] in ("text", "content", "refusal")
            and isinstance(node, str)
            and {"summary", "groundingMetadata"}.isdisjoint(at)
        ]
        names = [node for at, node in found if at[-1] == "name" and at[-2] in ("function", "functionCall")]
        objects = [node for _, node in found if isinstance(node, dict)]
        names += [node["name"] for node in objects if node.get("type") in ("tool_use", "function_call")]
        cited = [n for n in objects if n.get("type") == "url_citation" or "cited_text" in n or "web" in n]
        assert reply.text == "".join(said), exchange["file"]
        assert [call.name for call in reply.tool_calls] == names
        assert all(isinstance(call.args, dict) for call in reply.tool_calls)
        assert reply.citations == len(cited)
        assert reply.model in [node for at, node in found if at[-1] in ("model", "modelVersion")]


def test_a_call_that_was_followed_up_has_its_result(exchanges):
    answered = 0
    for _, group in groupby(exchanges, lambda exchange: exchange["file"]):
        run = [(exchange["path"], exchange["request"], exchange["reply"]) for exchange in group]
        calls, followed = tool_calls(run), sum(len(reply.tool_calls) for _, _, reply in run[:-1])
        assert len(calls) == followed + len(run[-1][2].tool_calls)
        assert [call.result is not UNSET for call in calls] == [n < followed for n in range(len(calls))], run[
            0
        ][0]
        assert all(to_json(call.result) in to_json([r for _, r, _ in run]) for call in calls[:followed])
        answered += followed
    assert answered > 15


def test_streams_survive_a_rewrite(exchanges):
    def shout(value):
        return map_text(value, lambda text: text.replace(" is ", " IS "))

    for exchange in (exchange for exchange in exchanges if "sse" in exchange["tags"]):
        assert rewrite_stream(exchange["body"], lambda value: value) == exchange["body"]
        reply = read_reply(exchange["path"], 200, rewrite_stream(exchange["body"], shout))
        assert (reply.text, reply.structure) == (shout(exchange["reply"].text), exchange["reply"].structure)
