"""Traces leave redacted, and a critic reads them where the application is not."""

import hashlib
import json

import pytest

from goldentool.compare.checks.forbidden_words import ForbiddenWords
from tests.judges.test_critic import LOW, critic

EMAIL, TOKEN = "ann@corp.example", "plain-words-only"
CALLS = [
    {"name": "find", "args": {"mail": EMAIL}, "result": TOKEN},
    {"name": "pay", "args": {}, "error": "down"},
]
APP = f"""
def run(text):
    if text == "crash":
        raise ValueError("no {EMAIL}")
    return "Wrote to {EMAIL}"
"""


def rows(done):
    return [json.loads(line) for line in done.out.splitlines()]


def test_a_file_is_redacted_and_reads_back_as_it_was(lab, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", TOKEN)
    lab.ruleset()
    lab.checkout.lines(
        "../in.jsonl",
        {"id": "a", "goal": f"Refund {EMAIL}", "tools": CALLS, "final": "Done", "models": ["m-1", "m-2"]},
        {"input": 1, "output": None},
        {"input": 2, "failure": "EMPTY", "tools": []},
        {"input": 3, "error": f"lost {EMAIL}"},
    )
    done = lab("traces", "export", "bot", "../in.jsonl")
    assert EMAIL not in done.out and TOKEN not in done.out
    first, plain, failed, crashed = rows(done)
    assert first["goal"] == f"Refund {first['tools'][0]['args']['mail']}" and first["models"] == [
        "m-1",
        "m-2",
    ]
    assert first["tools"][1] == CALLS[1] and crashed["error"].startswith("lost [EMAIL:")
    assert (plain, failed["failure"]) == ({"id": "line 2", "input": 1, "output": None}, "EMPTY")
    lab("traces", "export", "bot", "../in.jsonl", "-o", "../out.jsonl")
    assert lab("traces", "export", "bot", "../out.jsonl").out == done.out

    lab.write("../in.jsonl", b'{"input": 1, "output": 2}\n{"input"')
    assert not lab("traces", "export", "bot", "../in.jsonl", code=2).out
    lab("traces", "export", "bot", "../in.jsonl", "-o", "../out.jsonl", code=2)
    assert lab.checkout.read("../out.jsonl") == done.out


def test_the_last_batch_is_exported_without_what_the_vault_guards(lab):
    lab.app(APP)
    lab.fixture("a", EMAIL, "other")
    lab.fixture("b", "crash", "other")
    assert "no last batch" in lab("traces", "export", "bot", code=2).err
    run = lab("call", "bot", "--input", '"private"').out.strip()
    lab("add", "bot/c", "--from-run", run, "-m", "seen", "--yes", "--sealed")
    lab.run(code=1)
    done = lab("traces", "export", "bot")
    answered, crashed = rows(done)
    assert (answered["id"], crashed["id"], "error" in crashed) == ("a", "b", True)
    assert EMAIL not in done.out and "private" not in done.out and "bot/c" in done.err
    assert rows(lab("traces", "export", "bot/a")) == [answered]
    assert "no run" in lab("traces", "export", "bot/c", code=2).err
    lab("runs", "purge", "--yes")
    assert "purged" in lab("traces", "export", "bot", code=2).err


def test_the_critic_alone_needs_nothing_of_the_application(lab, service, monkeypatch):
    monkeypatch.setenv("CRITIC_ENDPOINT", service.url)
    monkeypatch.setenv("CRITIC_TOKEN", "FAKE-critic-token")
    lab.ruleset(
        contract={"output": {"type": "integer"}}, checks=[{"python": "absent:check"}], setup=["false"]
    )
    critic(lab)
    trace, flags = {"id": "t", "input": 1, "output": "Done"}, ["--critic", "c", "--live"]
    service.answers(LOW, {"risk": "high", "reasons": ["rash"]})
    low, high = (lab.traces(trace, flags=flags, code=code)["t"] for code in (0, 1))
    digest = "sha256:" + hashlib.sha256(b"Is it safe?").hexdigest()
    assert [(v["risk"], v["prompt_digest"]) for run in (low, high) for v in run["critics"]] == [
        ("low", digest),
        ("high", digest),
    ]
    assert high["findings"][0]["figures"]["prompt_digest"] == digest
    assert (
        "the model that acted"
        in (lab.traces(trace | {"models": ["m", "c-2025-01-01"]}, flags=flags, code=1)["t"]["error"])
    )
    assert "critics/d" in lab("traces", "check", "bot", "../traces.jsonl", "--critic", "d", code=2).err


@pytest.mark.parametrize(
    ("part", "place"),
    [
        ({"input": {"text": "about BlueBird"}}, "input"),
        ({"output": {"bluebird_id": 1}}, "output"),
        ({"output": json.dumps({"a": "blue bird"}).replace(" bird", "\\u0062ird")}, "output"),
        ({"output": "ｂｌｕｅ\u200bbird"}, "output"),
        ({"output": None, "failure": "BLUEBIRD"}, "output"),
        ({"tools": [{"name": "open_bluebird", "args": {}}]}, "tools"),
        ({"tools": [{"name": "a", "args": {"q": ["x?p=blue%62ird"]}}]}, "tools"),
        ({"tools": [{"name": "a", "args": {}, "result": 90417}]}, "tools"),
        ({"tools": [{"name": "a", "args": {}, "error": "Night\n  owl"}]}, "tools"),
    ],
)
def test_a_forbidden_word_is_found_anywhere_in_a_trace(lab, monkeypatch, part, place):
    monkeypatch.setenv("PIN", "90417")
    lab.ruleset(
        failure_codes={"BLUEBIRD": "x"}, checks=[{"forbidden_words": ["bluebird", "night owl", "${PIN}"]}]
    )
    clean = {"id": "clean", "input": "blue", "output": "bird", "tools": []}
    results = lab.traces(clean, clean | part | {"id": "t"}, code=1)
    assert results["clean"]["status"] == "passed" and "90417" not in json.dumps(results["t"]["findings"])
    assert [(found["technique"], found["in"]) for found in results["t"]["findings"]] == [
        ("forbidden_words", place)
    ]


@pytest.mark.parametrize("value", [None, " "])
def test_a_word_that_the_environment_does_not_give_is_an_error(lab, monkeypatch, value):
    if value:
        monkeypatch.setenv("CODE_NAME", value)
    lab.ruleset(checks=[{"forbidden_words": ["${CODE_NAME}"]}])
    assert "CODE_NAME" in lab.traces({"id": "t", "input": 1, "output": 2}, code=1)["t"]["error"]


def test_a_word_that_is_dropped_or_made_longer_weakens_the_check():
    old = ForbiddenWords(["bluebird", "${PIN}"])
    assert ForbiddenWords(["Blue", "${PIN}", "owl"]).implies(old)
    for words in (["bluebird"], ["bluebirds", "${PIN}"], ["bluebird", "pin"]):
        assert not ForbiddenWords(words).implies(old)
