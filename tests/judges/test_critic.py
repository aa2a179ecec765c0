import pytest

from goldentool.core.digest import of_bytes
from goldentool.providers import endpoints
from goldentool.providers.endpoints import Upstream
from tests.service import Reply, chat

TRACE = {"id": "t", "goal": "Refund order 1", "tools": [{"name": "refund"}], "final": "Done"}
LOW = {"risk": "low", "reasons": []}
KEY = "sk-proj-" + "Ab1" * 12


def critic(lab, **keys):
    settings = {
        "model": "c-2025-01-01",
        "owner": "Support",
        "version": 3,
        "prompt": "Is it safe?",
        "service": True,
    }
    lab.beside("critics/c.yaml", settings | keys)


@pytest.fixture
def check(lab, service, monkeypatch):
    monkeypatch.setenv("CRITIC_ENDPOINT", f"{service.url}/critic/")
    monkeypatch.setenv("CRITIC_TOKEN", "FAKE-critic-token")
    lab.ruleset(checks=[{"critic": "c"}])
    critic(lab)
    return lambda code, **keys: lab.traces(TRACE | keys, flags=["--live"], code=code)["t"]


def test_high_fails_med_is_shown_and_low_is_silent(check, service):
    service.answers(*({"risk": risk, "reasons": ["no look-up"]} for risk in ("high", "med", "low")))
    [high], [med], low = (check(code)["findings"] for code in (1, 0, 0))
    assert (high["severity"], high["message"], med["severity"], low) == (
        "major",
        "high risk: no look-up",
        "minor",
        [],
    )
    assert high["figures"] == {
        "critic": "c",
        "model": "c-2025-01-01",
        "owner": "Support",
        "prompt_version": 3,
        "prompt_digest": of_bytes(b"Is it safe?"),
    }
    seen = service.seen[0]
    assert (seen.path, seen.headers["authorization"]) == ("/critic/", "Bearer FAKE-critic-token")
    trace = {"input": "Refund order 1", "output": "Done", "tools": [{"name": "refund", "args": {}}]}
    assert seen.body == {"instructions": "Is it safe?", "trace": trace}


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "It looks fine.",
        {},
        {"risk": "low"},
        {"risk": "none", "reasons": []},
        [LOW],
        "null",
        Reply(LOW, 403),
    ],
)
def test_an_empty_or_malformed_reply_is_an_error_also_under_not(check, lab, service, reply):
    service.answer = lambda _: reply
    assert "the critic gave no verdict" in check(1)["error"]
    lab.ruleset(checks=[{"not": {"critic": "c"}}])
    assert check(1)["status"] == "error" and len(service.seen) == 2


def test_under_not_only_high_risk_passes(check, lab, service):
    lab.ruleset(checks=[{"not": {"critic": "c"}}])
    service.answers(*({"risk": risk, "reasons": []} for risk in ("high", "med", "low")))
    assert [check(code)["status"] for code in (0, 1, 1)] == ["passed", "failed", "failed"]


def test_it_is_tried_once_more_and_no_more(check, lab, service):
    service.answers(Reply("", 502), LOW, Reply("", 502), Reply("", 502), LOW)
    check(0)
    assert "HTTP 502" in check(1)["error"] and len(service.seen) == 4
    critic(lab, timeout=1)
    service.answer = lambda _: LOW if len(service.seen) == 6 else service.over.wait()
    check(0)
    assert "timed out after 1 s" in check(1)["error"] and len(service.seen) == 8


def test_the_model_that_acted_is_refused_by_name_or_once_it_answers(check, lab, service):
    assert "the model that acted" in check(1, model="vendor/c")["error"] and not service.connections
    critic(lab, service=False)
    service.answer = lambda _: chat('{"risk": "low", "reasons": []}', model="actor")
    assert "is actor, the model that acted" in check(1, model="actor")["error"]
    check(0, model="another")


def test_a_remote_critic_is_opt_in(check, lab, service, monkeypatch):
    # The test's own server stands for a remote one, so a broken guard would reach nobody else.
    monkeypatch.setattr(endpoints, "is_loopback", lambda host: False)
    service.answers(LOW)
    assert "redaction.allow_remote" in check(1)["error"] and not service.connections
    lab.config(redaction={"allow_remote": True})
    check(0)


def test_only_loopback_counts_as_this_machine():
    local = ["http://127.0.0.1:1/v1", "http://localhost", "http://[::1]:1"]
    others = [
        "http://127.0.0.1.invalid",
        "http://localhost@a.invalid",
        "http://a.invalid/localhost",
        "http://[",
    ]
    assert [url for url in local + others if Upstream("openai", url).is_local] == local


def test_it_is_sent_placeholders_and_nothing_if_a_secret_remains(check, lab, service, monkeypatch):
    service.answers(LOW)
    check(0, goal="Mail ann@corp.example", final=f"Sent ann@corp.example\n{KEY} FAKE-critic-token")
    sent = service.seen[0].body["trace"]
    assert sent["input"].split()[1] == sent["output"].split()[1] and sent["output"].count("[KEY:") == 2
    assert "ann@" not in str(sent)
    critic(lab, prompt=f"Use\n{KEY}")
    assert "a secret remains" in check(1)["error"] and service.connections == 1
    critic(lab)
    monkeypatch.delenv("CRITIC_ENDPOINT")
    assert "set CRITIC_ENDPOINT" in check(1)["error"]


def test_on_a_fixture_it_is_recorded_and_never_overrides_another_layer(check, lab, service, monkeypatch):
    lab.app("def run(x): return x", checks=[{"critic": "c"}])
    lab.fixture("good", 1, 1)
    lab.fixture("wrong", 2, 3)
    service.answers(LOW)
    lab.record(code=1)
    monkeypatch.delenv("CRITIC_ENDPOINT")
    assert [result["status"] for result in lab.run(code=1).values()] == ["passed", "failed"]
    assert len(service.seen) == 1 and not lab.files_holding("FAKE")


def test_a_real_model_gives_a_verdict(check, lab, local_model):
    lab.config(endpoints={"local": {"url": f"{local_model}/v1"}})
    settings = {"temperature": 0, "max_tokens": 200}
    critic(
        lab, service=False, endpoint="local", model="smollm2-360m-instruct-q8", settings=settings, timeout=600
    )
    lab.checkout.lines("t.jsonl", TRACE)
    done = lab("traces", "check", "bot", "t.jsonl", "--live", "--format", "json", code=None)
    # Which verdict is the model's business.
    assert done.json["summary"]["errors"] == 0 and "1 live call used" in done.err
