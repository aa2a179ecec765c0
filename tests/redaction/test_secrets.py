"""Redaction from end to end: what reaches the disk, and whether replay still matches."""

import json

import pytest

from tests.lab import HOME
from tests.service import Reply, chat, chat_stream

EMAIL, CARD, IBAN = "real.person@corp.example", "4111 1111 1111 1111", "GB82 WEST 1234 5698 7654 32"
PEM = "-----BEGIN " + "PRIVATE KEY-----\nFAKEMIIE\nvQIBADAN\n-----END PRIVATE KEY-----"
FROM_OUTSIDE = """
import json, llm
def run(_):
    request, answer = json.load(open("../world.json"))
    return answer in llm.post(request)
"""


def world(lab, request, answer=""):
    """What the target knows and its fixture does not, kept outside the repository."""
    lab.write("../world.json", json.dumps([request, answer]).encode())


def recorded(lab, request, answer="", **config):
    lab.config(**config)
    lab.app(FROM_OUTSIDE)
    lab.fixture("a", 1, True)
    world(lab, request, answer)
    return lab.record()


def says(text, **more):
    return {"messages": [{"role": "user", "content": text}], **more}


def test_a_key_is_in_no_file_at_any_stage_even_if_the_provider_repeats_it(lab, service, monkeypatch):
    monkeypatch.setenv("LOGIN", "FAKE")
    lab.config(redaction={"fields": ["pin"]})
    lab.app("""
    import os, llm
    def run(_):
        key = os.environ["LOGIN"]
        for _ in range(2):
            path = f"/chat/completions?key={key}&n=1"
            print(llm.post({"a": [{"pin": key}]}, path, headers={"x-api-key": key}))
        return "ok"
    """)
    lab.fixture("a", 1, "ok")
    service.answers(*[Reply({"error": "bad key FAKE"}, 401), chat("ok")] * 4)
    for step in (
        lab.record,
        lab.run,
        lambda: lab.run("--live"),
        lambda: lab("add", "bot/b", "--input", 2, "--call", "-m", "why"),
        lambda: lab("call", "bot", "--input", 3),
    ):
        step()
        assert not lab.files_holding("FAKE")
    assert {(seen.path, seen.headers["x-api-key"]) for seen in service.seen} == {
        ("/v1/chat/completions?key=FAKE&n=1", "FAKE")
    }
    monkeypatch.setenv("LOGIN", "OTHER")
    lab.run()


def test_replay_matches_in_another_clone_and_gives_the_values_back(lab, service):
    customer = {"first_name": "Zoë", "address": "1 Long Road\nFarville", "accounts": {EMAIL: 1}, "zip": 90210}
    text = f"{EMAIL} paid by {CARD} ({CARD.replace(' ', '')}) to {IBAN}, signed {PEM} for Zoë"
    request = says(text, customer=customer, result=json.dumps(customer), note=f"See {json.dumps(customer)}.")
    service.answers(chat(f"Dear Zoë at {EMAIL}"))
    assert "placeholders" not in recorded(lab, request, f"at {EMAIL}").err
    (lab.root / ".git/goldentool/secret").unlink()
    lab.run()
    assert "No call was missing" in lab.record().err
    assert not lab.files_holding(
        EMAIL, "4111 1111", "41111111", "WEST", "FAKEMIIE", "Zoë", "Farville", '"zip": 90210'
    )


@pytest.mark.parametrize(
    "changed",
    [
        says(f"Never write to {EMAIL}", to=EMAIL),
        says(f"Write to {EMAIL} and be rude", to=EMAIL),
        says(f"Write to {EMAIL}", to="another@corp.example"),
        says("Write to nobody", to="nobody"),
        says(f"Write to {EMAIL}", to=None),
    ],
)
def test_a_change_cannot_hide_in_a_placeholder(lab, changed):
    recorded(lab, says(f"Write to {EMAIL}", to=EMAIL))
    world(lab, changed)
    assert "differs from its recording" in lab.run(code=1)["a"]["error"]


def test_a_miss_shows_no_sensitive_value(lab):
    recorded(lab, says("hi"), redaction={"fields": ["pin"]})
    world(lab, says("x" * 105 + f" {EMAIL}", pin="FAKE"))
    assert '$.pin: added "[FIELD:' in lab.run(code=1)["a"]["error"]
    assert not lab.files_holding("FAKE", "real.p")


PIECES = ("Write to real.per", "son@corp", ".example")
ARRAY = [{"candidates": [{"content": {"parts": [{"text": piece}]}}]} for piece in PIECES]


@pytest.mark.parametrize("reply", [chat_stream(*PIECES), ARRAY], ids=["events", "array"])
def test_a_value_split_over_a_streams_events_is_redacted(lab, service, reply):
    service.answers(reply)
    assert "a reply holds redacted values (EMAIL)" in recorded(lab, says("hi")).err
    assert "Write to [EMAIL:" in str(lab.recording("a")) and not lab.files_holding("real.per", "son@corp")


def test_a_fixtures_own_values_are_kept_and_a_part_of_one_is_not(lab, service):
    lab.app("from llm import ask as run")
    compact = IBAN.replace(" ", "")
    lab.fixture("a", f"un{EMAIL} pays to {IBAN}", checks=[{"matches": r"^GB82WEST\d+ "}])
    service.answers(chat(f"{compact} {EMAIL}"))
    lab.record()
    lab.run()
    [call] = lab.recording("a")
    assert call["request"]["messages"][0]["content"] == f"un{EMAIL} pays to {IBAN}"
    assert call["response"]["choices"][0]["message"]["content"].startswith(f"{compact} [EMAIL:")


def test_verdicts_are_reached_on_the_values_and_reports_show_placeholders(lab, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "FAKE-plain-words")
    monkeypatch.setenv("WHO", EMAIL)
    lab.app("""
    import os
    def run(how):
        if how == "raises": raise ValueError(os.environ["SHOP_TOKEN"])
        return {"text": "x" * 105 + " " + os.environ["WHO"], os.environ["WHO"]: 1} if how == "says" else "ok"
    def check(output): return False, "see " + os.environ["WHO"]
    """)
    lab.fixture("raises", "raises", "x")
    lab.fixture(
        "says", "says", {"text": "x"}, checks=[{"not": {"contains": {"path": "$.text", "text": "@"}}}]
    )
    lab.fixture("checked", "checked", checks=[{"python": "app:check"}])
    done = lab("run", "--format", "json", code=1)
    assert [len(result["findings"]) for result in done.json["results"]] == [1, 0, 3]
    assert "FAKE" not in done.text and "real.p" not in done.text and not lab.files_holding("FAKE", "real.p")
    lab("justify", "-m", "why")
    assert "FAKE" not in lab("add", "bot/new", "--input", '"raises"', "--call", "-m", "why", code=1).text
    assert not (lab.root / HOME / "fixtures/new.yaml").exists()
