import inspect
import uuid

import pytest

from goldentool.core.checks import CheckEntry
from goldentool.core.plain import Paint
from goldentool.core.typed import parse
from goldentool.diff.weakening.checks import weakened_checks
from goldentool.review.decisions import failures
from goldentool.review.text import failure_text
from goldentool.store.project import Project
from goldentool.targets.arguments import BadArgument, for_a_turn
from tests.lab import HOME
from tests.service import chat

TURNS = {"turns": ["hi", "refund"], "plan": "gold"}
AGENT = """
import pathlib
def run(message, session_id, plan, tool_calls):
    amount = int(pathlib.Path("../amount").read_text())
    if message == "refund":
        tool_calls.append({"name": "refund", "args": {"amount": amount}, "result": "ok"})
        return f"Refunded {amount}." + " Ask ann.lee@acme-mail.com" * (amount > 20)
    return f"Hello.\\n\\nYou are on {plan}."
"""
MESSAGES = [{"role": "user", "content": "hi"}]


@pytest.mark.parametrize(
    ("function", "given"),
    [
        (lambda message: 0, MESSAGES),
        (lambda plan, tool_results: 0, MESSAGES),
        (lambda said, /, plan=None: 0, MESSAGES),
        (lambda said, plan="free", other=1: 0, {"said": MESSAGES, "plan": "gold"}),
        (lambda said, **rest: 0, {"said": MESSAGES, "plan": "gold"}),
        (lambda session_id, said: 0, {"session_id": "s", "said": MESSAGES}),
        (lambda message, session_id: 0, {"message": "hi", "session_id": "s"}),
        (lambda message, history: 0, {"message": "hi", "history": MESSAGES}),
    ],
)
def test_a_function_is_given_what_it_names(function, given):
    parameters = list(inspect.signature(function).parameters.values())
    turn = {"session_id": "s", "context": {"plan": "gold"}}
    assert for_a_turn(parameters, MESSAGES, turn, {"tool_results": []}) == given


def test_a_parameter_that_nothing_fills_is_named():
    parameters = list(inspect.signature(lambda said, customer: 0).parameters.values())
    with pytest.raises(BadArgument, match="customer is not"):
        for_a_turn(parameters, MESSAGES, {"session_id": "s", "context": {}}, {})


def test_show_reports_and_review_print_the_transcript_redacted(lab):
    lab.write("../amount", "20")
    lab.app(AGENT, conversation=True)
    lab("justify", "-m", "set up")
    lab("add", "bot/a", "--input", TURNS, "--call", "--yes", "-m", "why")
    assert lab.load(f"{HOME}/fixtures/a.yaml")["expect"]["per_turn"] == {
        "paragraphs": [2, 1],
        "calls": [0, 1],
    }
    assert lab("show", "bot/a").out.splitlines()[-4:] == [
        "#              You are on gold.",
        "#   2  user    refund",
        '#      call    refund {"amount": 20} → "ok"',
        "#      reply   Refunded 20.",
    ]
    lab.write("../amount", "200")
    result = lab.run(code=1)["a"]
    assert result["transcript"]["parts_at"] == 1
    reports = [lab("report", "--format", name).out for name in ("text", "markdown", "junit", "html")]
    for shown in (*reports, failure_text(failures(Project.open(), [])[0], Paint())):
        assert "goes wrong in turn 2" in shown and "[EMAIL" in shown and "acme-mail" not in shown
    assert lab.files_holding("acme-mail.com") == [(str(lab.root / "app.py"), "acme-mail.com")]


def test_a_sealed_conversation_has_no_transcript_in_what_may_leave_the_machine(lab):
    lab.write("../amount", "10")
    lab.app(AGENT, conversation=True)
    lab("justify", "-m", "set up")
    run = lab("call", "bot", "--input", TURNS | {"plan": "zebra"}).out.split()[0]
    lab("add", "bot/a", "--from-run", run, "--sealed", "--yes", "-m", "why")
    assert "zebra" not in lab("show", "bot/a", "--format", "json").out
    lab.write("../amount", "20")
    assert "zebra" not in lab("run", code=1).text
    for name in ("json", "html"):
        assert "zebra" not in lab("report", "--format", name).out


def test_rules_and_checks_address_one_turn(lab):
    lab.write("../amount", "10")
    lab.app(AGENT, conversation=True, replies="list")
    lab.fixture("last-alone", TURNS, ["other words", "Refunded 10."], ignore=["$[:-1]"])
    lab.fixture(
        "last-differs", TURNS, ["other words", "Refunded 20."], compare={"$[0]": "shape", "$[-1]": "exact"}
    )
    holding = [
        {"turn": 1, "not": {"tool_called": "refund"}},
        {"turn": "last", "tool_called": "refund"},
        {"turn": 2, "matches": r"^Refunded \d+\.$"},
    ]
    lab.fixture("checked", TURNS, checks=[*holding, {"turn": "last", "contains": "Hello"}])
    lab.fixture("too-far", TURNS, checks=[{"turn": 3, "not": {"contains": "x"}}])
    lab.fixture("budget", TURNS, checks=[{"turn": 1, "latency": 1}])
    results = lab.run("-j1", code=1)
    assert results["last-alone"]["status"] == "passed"
    assert [finding["path"] for finding in results["last-differs"]["findings"]] == ["$[1]"]
    assert [finding["message"] for finding in results["checked"]["findings"]] == ['turn 2: lacks "Hello"']
    assert results["checked"]["transcript"]["parts_at"] == 1
    assert "has 2 turns" in results["too-far"]["error"] and "takes no turn" in results["budget"]["error"]


def test_a_turn_of_a_run_made_elsewhere_is_checked_only_if_it_is_evident(lab):
    lab.ruleset(checks=[{"turn": 1, "not": {"contains": "sorry"}}])
    outputs = {"listed": ["fine", "sorry"], "joined": "fine\n\nsorry"}
    results = lab.traces(*({"id": k, "input": TURNS, "output": v} for k, v in outputs.items()), code=1)
    assert results["listed"]["status"] == "passed" and "tell its replies apart" in results["joined"]["error"]


def test_a_logged_conversation_keeps_its_turns(lab):
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}
    said = [
        ("user", "hi"),
        ("assistant", "Hello."),
        ("user", "refund"),
        ("assistant", "Done."),
        ("user", "bye"),
    ]
    messages = [{"role": role, "content": text} for role, text in said]
    messages[3:3] = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
    ]
    checks = [{"turn": 1, "not": {"tool_called": "refund"}}, {"turn": "last", "not": {"contains": "Done"}}]
    lab.ruleset(replies="list", checks=checks)
    [finding] = lab.traces({"id": "a", "messages": messages}, code=1)["a"]["findings"]
    assert finding["message"].startswith("turn 2: ")
    lab.ruleset(replies="list")
    lab("justify", "-m", "one reply for each turn")
    lab("import", "bot", "../traces.jsonl", "-m", "from the support log")
    assert lab.load(f"{HOME}/fixtures/a.yaml")["expect"]["output"] == ["Hello.", "Done.", None]
    assert '#   2  user    refund\n#      call    refund {} → "ok"' in lab("show", "bot/a").out
    lab.run("--outputs", "../traces.jsonl")


def test_moving_a_check_to_one_turn_is_a_weakening():
    whole, one = ([parse({"not": {"contains": "sorry"}} | keys, CheckEntry)] for keys in ({}, {"turn": 1}))
    [weakening] = weakened_checks(whole, one)
    assert weakening.message.endswith("in turn 1")


def test_each_run_has_a_new_session_that_replays_and_the_models_calls_get_their_turn(lab, service):
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}
    service.answer = lambda seen: chat("ok", **({"tool_calls": [call]} if seen.prompt == "refund" else {}))
    source = "import llm\ndef run(message, session_id):\n    return llm.ask(message, user=session_id)"
    lab.app(source, conversation=True, repeat=2)
    checks = [{"turn": turn, "tool_called": {"name": "refund", "times": turn % 2 ^ 1}} for turn in (1, 2, 3)]
    lab.fixture("a", {"turns": ["hi", "refund", "bye"]}, checks=checks)
    lab.record("-j1")
    sessions = [seen.body["user"] for seen in service.seen]
    assert len(set(sessions[:3])) == len(set(sessions[3:])) == 1 and len(set(map(uuid.UUID, sessions))) == 2
    assert lab.run("-j1")["a"]["status"] == "passed" and len(service.seen) == 6


def test_a_command_a_service_and_a_prompt_get_the_session_and_the_other_keys(lab, service):
    lab.fixture("a", TURNS | {"session_id": "a/b"}, "gold a/b\n\ngold a/b")
    code = """grep -o gold $GOLDENTOOL_CONTEXT | tr '\\n' ' '; echo $GOLDENTOOL_SESSION_ID"""
    lab.ruleset(conversation=True, target={"command": ["sh", "-c", code]})
    lab.run()

    service.answer = lambda seen: "gold a/b"
    body = {"text": "${message}", "about": ["${plan} plan", "${messages}"]}
    lab.ruleset(conversation=True, target={"http": {"url": service.url + "/${session_id}", "body": body}})
    lab.run()
    assert service.seen[0][1::2] == ("/a%2Fb", {"text": "hi", "about": ["gold plan", MESSAGES]})

    service.answer = lambda seen: chat(seen.body["messages"][0]["content"])
    lab.beside("p.txt", "{{ plan }} {{ session_id }}")
    lab.ruleset(conversation=True, target={"prompt": {"file": "p.txt", "model": "m"}})
    lab.run("--live")
