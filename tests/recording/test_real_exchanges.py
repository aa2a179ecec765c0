"""Public recordings of real providers and a real agent, through the proxy, a file, and the proxy again."""

import gzip
import hashlib
import json
from urllib.parse import urlsplit

from goldentool.store.content import parse_recording
from goldentool.store.project import Project
from goldentool.store.runs import Runs
from tests.lab import HOME
from tests.service import Reply, chat

SENDS = """
import hashlib, json, llm
def run(n):
    path, request = json.load(open("../requests.json"))[n]
    text = llm.post(request, path, "ANY_URL", {"x-number": str(n)})
    read = json.dumps(json.loads(text), sort_keys=True) if text[0] == "{" else text
    return hashlib.sha256(read.encode()).hexdigest()
"""
FAILURES = {"truncated": "length", "error": "error"}


def test_every_exchange_replays_equal_with_the_right_structure(lab, service, shared_data):
    lines = (shared_data / "provider-responses" / "responses.jsonl").read_bytes().splitlines()
    exchanges = [json.loads(line) for line in lines]
    requests = []
    for n, exchange in enumerate(exchanges):
        uri, body = urlsplit(exchange["uri"] or "/v1/chat/completions"), exchange["body"]
        requests.append([uri._replace(scheme="", netloc="").geturl(), exchange["request"] or {}])
        read = body if isinstance(body, str) else json.dumps(body, sort_keys=True)
        expect = {"output": hashlib.sha256(read.encode()).hexdigest()}
        # A provider's failure is recorded only for a fixture that expects it.
        for tag in FAILURES.keys() & exchange["tags"]:
            expect["reply"] = {"finish_reason": FAILURES[tag]}
        lab.fixture(f"n{n}", n, expect=expect)

    def answer(seen):
        exchange = exchanges[int(seen.headers["x-number"])]
        kind = {"content-type": "text/event-stream"} if "sse" in exchange["tags"] else {}
        return Reply(exchange["body"], exchange["status"] or 200, kind)

    service.answer = answer
    lab.write("../requests.json", json.dumps(requests).encode())
    lab.config(endpoints={"any": {"url": service.url, "base_url_env": ["ANY_URL"]}})
    lab.app(SENDS)
    assert "68 passed" in lab.record("--jobs", 1).out
    results, runs = lab.run("--jobs", 1, code=1), Runs(Project())
    assert len(service.seen) == len(results) == 68
    unapproved = {"safety_block"}
    for n, exchange in enumerate(exchanges):
        result, tags = results[f"n{n}"], set(exchange["tags"])
        assert {f["in"] for f in result["findings"]} == ({"reply"} if tags & unapproved else set()), (
            n,
            result,
        )
        assert "error" not in result
        outcome = runs.load(result["run"]).outcome
        seen = {
            "tool_call": outcome.tools and outcome.reply.finish_reason == "tool_calls",
            "parallel_tool_calls": len(outcome.tools) > 1,
            "citations": outcome.reply.citations,
            "truncated": outcome.reply.finish_reason == "length",
            "safety_block": outcome.reply.finish_reason == "content_filter",
            "refusal": outcome.reply.refusal,
            "error": outcome.reply.finish_reason == "error",
        }
        assert {tag for tag, holds in seen.items() if holds} == seen.keys() & tags, n


def test_a_long_conversation_is_recorded_with_each_message_once(lab, service, shared_data):
    with gzip.open(shared_data / "airline-agent" / "runs.jsonl.gz") as file:
        messages = json.loads(file.readline())["messages"]
    turns = [n for n, message in enumerate(messages) if message["role"] == "assistant"]
    lab.write("../messages.json", json.dumps(messages).encode())
    lab.app("""
    import json, llm
    def run(turns):
        messages = json.load(open("../messages.json"))
        return len([llm.post({"model": "m", "messages": messages[:n]}) for n in turns])
    """)
    calls = sum(len(message.get("tool_calls") or ()) for message in messages)
    lab.fixture("a", turns, len(turns), checks=[{"tool_called": {"name": "*", "times": calls}}])
    service.answers(*(chat(messages[n]["content"], tool_calls=messages[n].get("tool_calls")) for n in turns))
    lab.record()
    lab.run()
    sent = sum(len(json.dumps(seen.body)) for seen in service.seen)
    data = (lab.root / HOME / "recordings/a.yaml").read_bytes()
    print(f"{len(turns)} calls: {sent} bytes of requests, a recording of {len(data)} bytes")
    assert len(data) < sent / 4
    assert [len(call.request["messages"]) for call in parse_recording(data, "a.yaml")] == turns
