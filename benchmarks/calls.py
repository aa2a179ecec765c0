"""An application that asks a model once for each ticket, through the `openai` SDK, and a model to record."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.measuring import Measured, commit, measure
from benchmarks.peers import PRELUDE
from benchmarks.workload import golden_project, ticket, write_cases

APP = """\
import json
from openai import OpenAI

client = OpenAI()


def handle(ticket):
    messages = [{"role": "system", "content": "Triage the ticket."}, {"role": "user", "content": ticket}]
    reply = client.chat.completions.create(model="triage-2026-01-01", messages=messages)
    return json.loads(reply.choices[0].message.content)
"""
# The same with nothing to import.
PLAIN_APP = """\
import json, os, urllib.request

def handle(ticket):
    body = json.dumps({"model": "triage-2026-01-01", "messages": [{"role": "user", "content": ticket}]})
    reply = urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body.encode())
    return json.loads(json.load(reply)["choices"][0]["message"]["content"])
"""
# The request's body is matched, as goldentool does: by default VCR.py would replay for any prompt.
_TESTS = """
import pytest
from app import handle

@pytest.fixture(scope="module")
def vcr_config():
    return {"match_on": ["method", "path", "body"], "filter_headers": ["authorization"]}

@pytest.mark.vcr
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_ticket(case, snapshot):
    output = handle(case["input"]["ticket"])
    assert output["next_action"] == snapshot
    assert VALIDATOR.is_valid(output)
    assert SUBSTRING in output["summary"]
    assert PATTERN.search(output["order_id"])
"""


class _Model(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    seconds = 0.0

    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        time.sleep(self.seconds)
        number = int(asked["messages"][-1]["content"].partition("A-")[2].split()[0])
        message = {"role": "assistant", "content": json.dumps(ticket(number)["output"])}
        reply = {
            "id": f"chatcmpl-{number}",
            "object": "chat.completion",
            "created": 1_767_225_600,
            "model": asked["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 40, "completion_tokens": 25, "total_tokens": 65},
        }
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def model(seconds: float = 0) -> Iterator[dict[str, str]]:
    """The variables that lead to a model on loopback, which takes this long over each reply."""
    with _Server(("127.0.0.1", 0), type("Model", (_Model,), {"seconds": seconds})) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1", "OPENAI_API_KEY": "none"}
        server.shutdown()


def recorded_project(folder: Path, count: int, tools: Path) -> None:
    """Sealed, with the application in the peers' environment, so that both sides import the same SDK."""
    target = {"python": "app:handle", "interpreter": str(tools / "py/bin/python")}
    golden_project(folder, count, app=APP, target=target, network={"mode": "sealed"})
    with model() as env:
        measure(folder, "goldentool", "record", "-m", "Recorded.", env=env)
    commit(folder)


def record_with_vcr(folder: Path, count: int, tools: Path) -> None:
    write_cases(folder, count)
    (folder / "app.py").write_text(APP)
    (folder / "test_calls.py").write_text(PRELUDE + _TESTS)
    with model() as env:
        flags = "--snapshot-update", "--record-mode=once"
        measure(folder, tools / "py/bin/pytest", "-q", *flags, env=env | {"OUTPUTS": "outputs.jsonl"})


def replay_with_vcr(folder: Path, tools: Path, *flags: str) -> Measured:
    env = {"OUTPUTS": "outputs.jsonl", "OPENAI_API_KEY": "none"}
    return measure(folder, tools / "py/bin/pytest", "-q", "--block-network", *flags, codes=(0, 1), env=env)
