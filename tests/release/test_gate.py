"""The gate and the approval only replay."""

import pytest

from tests.release.keys import request
from tests.service import chat

HOME = "golden/rulesets/chat"
REPLIES = {
    "target-001": "Good day",
    "judge-001": '{"reason": "the same", "pass": true}',
    "critic-001": '{"reasons": [], "risk": "low"}',
}


@pytest.fixture
def calls(signing, service):
    """The models that were asked for, at an endpoint that counts every request."""
    asked = []

    def answer(seen):
        asked.append(model := seen.body["model"])
        return chat(REPLIES[model], model=model, usage=False)

    service.answer = answer
    signing.env["OPENAI_BASE_URL"] = f"{service.url}/v1"
    return asked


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
