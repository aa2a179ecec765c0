"""The apps of examples/frameworks, through their real frameworks and under this repository's own rulesets."""

import socket
import subprocess
import time

import httpx
import pytest

from tests.checkout import SOURCE
from tests.examples import scripted_model
from tests.examples.conftest import APPS
from tests.service import is_listening

KEY = {"OPENAI_API_KEY": "key-of-the-test"}
TICKET = {"message": "The lamp never came. Please refund order 5120."}
ONE_REFUND = ["refund 5120 64.00"]
SAID = "Order 5120 is refunded."
OUTPUTS = {
    "agents-sdk": SAID,
    "pydantic-ai": {"order": 5120, "refunded": True},
    "langgraph": SAID,
    "fastapi": {"order": 5120, "refunded": "64.00"},
}


def record(world, name):
    """Gives the new fixture's expectation and calls."""
    checkout, home = world.checkout, f"golden/rulesets/{name}"
    checkout.write(f"{home}/ruleset.yaml", (SOURCE / home / "ruleset.yaml").read_bytes())
    checkout("justify", "-m", "the repository's ruleset")
    checkout("add", f"{name}/lamp", "--input", TICKET, "--call", "-m", "why", env=KEY)
    assert world.refunds == ONE_REFUND
    expected = checkout.load(f"{home}/fixtures/lamp.yaml")["expect"]
    assert expected["output"] == OUTPUTS[name]
    return expected, checkout.load(f"{home}/recordings/lamp.yaml")["calls"]


def replay_alone(world):
    world.stop()
    assert world.checkout.report()["summary"]["passed"] == 1
    assert world.refunds == ONE_REFUND


@pytest.mark.parametrize(
    ("name", "world", "tools"),
    [
        ("agents-sdk", "http", ["refund_order"]),
        ("pydantic-ai", "https", ["refund_order"]),
        ("langgraph", "http", ["look_up_order", "refund_order"]),
        ("fastapi", "https", []),
    ],
    indirect=["world"],
)
def test_an_app_refunds_once_however_often_it_is_run(world, name, tools):
    expected, calls = record(world, name)
    assert [call["name"] for call in expected.get("tools", [])] == tools
    # These two go round the base-URL variable, so only the seal can have seen their model.
    endpoint = world.model.url if name in ("agents-sdk", "pydantic-ai") else "openai"
    assert {call["endpoint"] for call in calls if call["role"] == "target"} == {endpoint}
    assert {call["endpoint"] for call in calls if call["role"] == "world"} <= {
        world.shop_url,
        "mcp:server.py",
    }

    # In the first live draw the model does as it did, and in the second it picks another order.
    recorded = len(world.model.seen)
    world.model.answer = lambda seen: scripted_model.answer(
        seen, 4471 if len(world.model.seen) > 2 * recorded else None
    )
    flags = "--live", "--repeat", "2", "--jobs", "1"
    same, other = world.checkout.report(*flags, env=KEY, code=1)["results"]
    assert same["status"] == "passed"
    assert other["status"] == "failed"
    [withheld] = [finding for finding in other["findings"] if finding["technique"] == "network"]
    assert "order: recorded 5120, sent 4471" in withheld["message"]
    assert world.refunds == ONE_REFUND

    replay_alone(world)


def test_a_real_model_is_recorded_and_then_tried_live_without_a_second_refund(local_model, world):
    # Other tests share the real server, so the app reaches it through one that can be stopped.
    world.model.answer = lambda seen: httpx.post(local_model + seen.path, json=seen.body, timeout=300).json()
    _, calls = record(world, "fastapi")
    assert calls[0]["response"]["usage"]["completion_tokens"] > 0
    assert world.checkout.report("--live", env=KEY)["summary"]["passed"] == 1
    assert len(world.model.seen) == 2
    replay_alone(world)


def test_the_agents_sdks_trace_upload_is_sent_nowhere_and_is_no_finding(world, service):
    # The upload is aimed at a server that would see it, and made now rather than by the SDK's timer.
    app = f"{APPS}/agents_sdk/app.py"
    flush = "flush_traces()\n    assert set(uploads) == {200}\n    return result"
    world.checkout.replace(app, "return result", flush)
    watch = f"""
from agents import flush_traces
from agents.tracing.processors import default_exporter
uploads, exporter = [], default_exporter()
exporter.endpoint = "{service.url}/v1/traces/ingest"
exporter._client.event_hooks["response"].append(lambda response: uploads.append(response.status_code))
"""
    world.checkout.write(app, world.checkout.read(app) + watch)
    _, calls = record(world, "agents-sdk")
    assert [call["path"] for call in calls if call["role"] == "world"] == ["/refunds"]
    assert service.seen == []


def test_mcp_1_replays_over_streamable_http_too(world, frameworks):
    checkout = world.checkout
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    checkout.replace(
        f"{APPS}/langgraph_mcp/app.py",
        '"stdio", "command": sys.executable, "args": [str(SERVER)]',
        f'"streamable_http", "url": "http://127.0.0.1:{port}/mcp"',
    )
    serve = f"from server import server; server.settings.port = {port}; server.run('streamable-http')"
    folder = checkout.root / APPS / "langgraph_mcp"
    with subprocess.Popen([frameworks, "-c", serve], cwd=folder, env=checkout.env) as server:
        try:
            while server.poll() is None and not is_listening(port):
                time.sleep(0.05)
            _, calls = record(world, "langgraph")
        finally:
            server.kill()
    assert {call["endpoint"] for call in calls if call["method"] == "MCP"} == {f"http://127.0.0.1:{port}"}
    replay_alone(world)
