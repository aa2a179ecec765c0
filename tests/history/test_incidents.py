import pytest

from tests.lab import HOME

FIXTURE = f"{HOME}/fixtures/incident.yaml"
APP = """
import llm

def run(question):
    said = llm.ask(question)
    return {}
"""
CRASHES = APP.format('{"re: hi": "fine"}[said]')


@pytest.fixture
def crashing(lab):
    lab.app(CRASHES)
    lab("justify", "-m", "set up")
    return lab


def save(lab, run, *flags, code=0):
    return lab("add", "bot/incident", "--from-run", run, *flags, "--yes", "-m", "seen in use", code=code)


def imported(lab, **trace):
    lab.checkout.lines("../trace.jsonl", trace)
    return lab("runs", "import", "bot", "../trace.jsonl").out.strip()


def status(lab, code=0):
    return lab.run(code=code)["incident"]["status"]


def test_a_crash_becomes_a_known_failure_that_excuses_nothing_else(crashing, service):
    lab = crashing
    told = save(lab, lab("call", "bot", "--input", '"odd"', code=1).out.strip()).err
    assert all(need in told for need in ("vault.remote", "vault push", "GOLDENTOOL_VAULT_REMOTE"))
    fixture = lab.load(FIXTURE)
    assert "expect" not in fixture and fixture["known_failure"]["crash"] == "KeyError"
    assert status(lab) == "known_failure" and len(service.seen) == 1
    for source in (APP.format("1 / 0"), CRASHES.replace("ask(question", "ask(question * 2"), "import gone"):
        lab.write("app.py", source)
        assert status(lab, code=None) == "error"
    lab.write("app.py", APP.format("said"))
    assert "no longer crashes" in lab("run", code=1).out
    lab.write("app.py", CRASHES)
    lab.checkout.set(FIXTURE, known_failure=fixture["known_failure"] | {"until": "2020-01-01"})
    assert status(lab, code=None) == "error"


def test_a_crash_from_elsewhere_is_recorded_and_then_replays(crashing):
    told = save(crashing, imported(crashing, input="odd", error="KeyError"), "--output", '"fine"').err
    assert "goldentool record bot/incident" in told and status(crashing, code=None) == "error"
    crashing("record", "-m", "its model calls")
    assert status(crashing) == "known_failure"


def test_a_fixture_that_could_not_be_run_is_not_written(lab, service):
    lab.app("def run(a: int, b: int): return a // b")
    lab("justify", "-m", "set up")
    before = lab.checkout.files()
    assert "could not be run" in save(lab, imported(lab, input={"x": 1}, output=1), code=1).err
    mended = imported(lab, input={"a": 4, "b": 2}, error="boom")
    assert "does not crash" in save(lab, mended, code=1).err
    assert lab.checkout.files() == before
    assert "need only this commit" in save(lab, mended, "--output", "2").err
    assert "known_failure" not in lab.load(FIXTURE) and status(lab) == "passed"


def test_the_trial_sends_nothing_even_for_a_ruleset_that_is_not_sealed(lab, service):
    lab.app(
        f"import urllib.request\ndef run(q): return urllib.request.urlopen('{service.url}/pay', b'1').status"
    )
    lab("justify", "-m", "set up")
    assert "not sealed" in save(lab, imported(lab, input="pay", output=200)).err
    assert not service.seen
