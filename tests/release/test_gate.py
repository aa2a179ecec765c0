"""The gate and the approval only replay."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.release.keys import request

HOME = "golden/rulesets/chat"
REPLIES = {
    "target-001": "Good day",
    "judge-001": '{"reason": "the same", "pass": true}',
    "critic-001": '{"reasons": [], "risk": "low"}',
}


@pytest.fixture
def calls(signing):
    """The models that were asked for, at an endpoint that counts every request."""
    asked = []

    class Counting(BaseHTTPRequestHandler):
        def do_POST(self):
            model = json.loads(self.rfile.read(int(self.headers["content-length"])))["model"]
            asked.append(model)
            text = REPLIES[model]
            choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
            body = json.dumps({"object": "chat.completion", "model": model, "choices": [choice]}).encode()
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Counting) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        signing.env["OPENAI_BASE_URL"] = f"http://127.0.0.1:{server.server_port}/v1"
        yield asked
        server.shutdown()


def test_only_record_missing_calls_the_endpoint_and_it_does_so_before_the_gate(signing, calls):
    signing.git("switch", "-qc", "release")
    signing("new", "chat", "--model", "target-001")
    signing.write(f"{HOME}/judges/same.yaml", "model: judge-001\nprompt: '{{ approved }} / {{ actual }}'\n")
    signing.write(f"{HOME}/critics/risk.yaml", "model: critic-001\nowner: safety\nprompt: Is it rude?\n")
    signing.set(f"{HOME}/ruleset.yaml", compare={"$": {"judge": "same"}}, checks=[{"critic": "risk"}])
    signing("justify", "-m", "a judge and a critic")
    signing("add", "chat/hello", "--input", '"Hi"', "--output", '"Hello"', "-m", "a greeting")

    signing("request", "chat", "-m", "ready", code=1)
    assert signing.load(f"{HOME}/versions/v1.yaml")["results"]["hello"]["failed"] == ["missing recording"]
    for command in (("request", "chat", "-m", "ready"), ("activate", "chat")):
        assert "No such option" in signing.refuses(*command, "--live")
    assert calls == []

    signing("request", "chat", "--record-missing", "-m", "ready")
    assert sorted(calls) == sorted(REPLIES)
    assert signing.entries("chat/hello")[0]["action"] == "record"
    assert "target-001" in signing.load(f"{HOME}/versions/v1.yaml")["models"]

    signing("version", "withdraw", "chat")
    request(signing, "chat")
    signing("activate", "chat")
    signing("run", "chat@active")
    assert sorted(calls) == sorted(REPLIES)


def test_an_approval_that_misses_a_recording_fails_and_calls_nobody(signing, calls):
    signing.write("prompt.md", "{{ input }}")
    signing("new", "chat")
    signing.set(f"{HOME}/ruleset.yaml", target={"prompt": {"file": "/prompt.md", "model": "target-001"}})
    signing("justify", "-m", "the application's own prompt")
    signing("add", "chat/hello", "--input", '"Hi"', "--call", "-m", "a greeting")
    request(signing, "chat")
    signing.write("prompt.md", "Be brief. {{ input }}")
    signing.commit()
    assert "does not pass" in signing.refuses("activate", "chat", code=1)
    assert calls == ["target-001"]
