"""A reply that cannot be read is not a reply with no tool calls."""

import pytest

from tests.lab import HOME
from tests.providers.stream_samples import STREAMS
from tests.service import chat, events

APP = """
from llm import post
def run(text):
    post({"model": "m", "messages": [{"role": "user", "content": text}]})
    return "done"
def of_tools(output, tools):
    return not tools
def of_output(output):
    return True
"""
ODD = {"answer": {"calls": [{"name": "refund"}]}}
DEPENDENT = {
    "tools": {"expect": {"output": "done", "tools": []}},
    "reply": {"expect": {"output": "done", "reply": {"refusal": False}}},
    "called": {"checks": [{"tool_called": "refund"}]},
    "not-called": {"checks": [{"not": {"tool_called": "refund"}}]},
    "order": {"checks": [{"tool_order": ["find", "refund"]}]},
    "fields": {"checks": [{"forbidden_fields": ["card"]}]},
    "not-fields": {"checks": [{"not": {"forbidden_fields": ["card"]}}]},
    "critic": {"checks": [{"critic": "risk"}]},
    "python": {"checks": [{"python": "app:of_tools"}]},
}


def test_every_rule_that_depends_on_it_is_an_error_and_no_other(lab, service):
    lab.app(APP)
    lab.beside("critics/risk.yaml", {"model": "c-q8", "owner": "o", "version": "1", "prompt": "Judge it."})
    for name, keys in DEPENDENT.items():
        lab.fixture(name, "hi", "done", **keys)
    lab.fixture("other", "hi", "done", checks=[{"python": "app:of_output"}, {"forbidden_fields": ["$.card"]}])
    service.answer = lambda seen: ODD
    results = lab.run("--live", code=1)
    assert results.pop("other")["status"] == "passed"
    assert {name: "cannot read" in (r.get("error") or "") for name, r in results.items()} == dict.fromkeys(
        DEPENDENT, True
    )
    assert "cannot read" in lab("run", "bot/other", "--live").err


def test_adding_a_fixture_does_not_expect_what_was_not_read(lab, service):
    lab.app(APP)
    lab("justify", "-m", "why")
    service.answers(ODD)
    assert "cannot read" in lab("add", "bot/a", "--input", '"hi"', "--call", "-m", "why").err
    assert lab.load(f"{HOME}/fixtures/a.yaml")["expect"] == {"output": "done"}


def forbids_refund(lab, service, source, *replies, code):
    lab.app(source)
    lab.fixture("a", "hi", checks=[{"not": {"tool_called": "refund"}}])
    service.answers(*replies)
    return lab.run("--live", code=code)["a"]


@pytest.mark.parametrize(
    "reply",
    [events(ODD), events(*STREAMS["/v1/chat/completions"][:-1])],
    ids=["odd events", "cut after a call"],
)
def test_a_stream_that_may_have_held_a_call_is_an_error(lab, service, reply):
    assert forbids_refund(lab, service, APP, reply, code=1)["status"] == "error"


def test_calls_that_the_target_reports_need_no_reading(lab, service):
    source = APP.replace('"done"', '{"output": "done", "tools": []}')
    assert forbids_refund(lab, service, source, ODD, code=0)["status"] == "passed"


def test_embeddings_and_a_shops_messages_are_no_unread_replies(lab, service):
    source = """
    from llm import ask, post
    def run(text):
        post({"model": "m", "input": text}, "/embeddings")
        post({"text": text}, "/orders/1/messages")
        return ask(text)
    """
    assert (
        forbids_refund(lab, service, source, {"data": []}, {"id": 1}, chat("ho"), code=0)["status"]
        == "passed"
    )
