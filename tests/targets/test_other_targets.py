"""Command, HTTP and prompt targets."""

import base64

import pytest

from tests.lab import HOME
from tests.service import Reply, chat

TRICKY = "x {# y {{z}}"
CODES = {"EMPTY": "No text."}


def shell(lab, script, **target):
    lab.ruleset(target={"command": ["sh", "-c", script], **target}, failure_codes=CODES)


def test_a_command_reads_json_and_prints_its_output(lab):
    shell(lab, "cat")
    lab.fixture("object", {"text": f"{TRICKY} $(touch made) é"}, {"text": f"{TRICKY} $(touch made) é"})
    lab.fixture("large", "x" * 300_000, checks=[{"length": {"min": 300_000, "max": 300_000}}])
    tools = [{"name": "find", "args": {"id": 1}}]
    lab.fixture("tools", {"output": "ok", "tools": tools}, expect={"output": "ok", "tools": tools})
    lab.run()
    assert not (lab.root / "made").exists()


@pytest.mark.parametrize(
    ("script", "form", "expect", "error"),
    [
        ("echo 1", "auto", {"output": 1}, None),
        ("echo 1", "text", {"output": "1"}, None),
        ("echo hello", "auto", {"output": "hello"}, None),
        ("echo hello", "json", {"output": "hello"}, "is not JSON"),
        ("printf '\\377'", "auto", {"output": ""}, "not UTF-8"),
        ("""echo '{"failure": "EMPTY"}'; exit 3""", "auto", {"failure": "EMPTY"}, None),
        ("""echo '{"failure": "OTHER"}'; exit 3""", "auto", {"failure": "EMPTY"}, "not in the ruleset's"),
        ("echo fine; echo broken >&2; exit 1", "auto", {"output": "fine"}, "exited with 1: broken"),
    ],
)
def test_a_commands_ending(lab, script, form, expect, error):
    shell(lab, script, output=form)
    lab.fixture("a", 1, expect=expect)
    result = lab.run(code=1 if error else 0)["a"]
    assert error is None or error in result["error"]


def test_a_command_is_given_documents_and_tool_results(lab):
    script = 'cat "$(echo "$GOLDENTOOL_DOCUMENTS" | cut -d\\" -f4)" "$GOLDENTOOL_TOOL_RESULTS"; echo $MODE'
    shell(lab, script, env={"MODE": "test"})
    lab.beside("documents/a/d.txt", "hello ")
    tools, checks = [{"name": "find", "result": 7}], [{"matches": r'^hello \[.*"result": 7.*\]test$'}]
    lab.fixture("a", 1, documents=["d.txt"], expect={"tools": tools}, checks=checks)
    assert [finding["in"] for finding in lab.run(code=1)["a"]["findings"]] == ["tools"]


def test_an_http_target_is_sent_the_input(lab, service, monkeypatch):
    monkeypatch.setenv("APP", service.url)
    monkeypatch.setenv("LOGIN", "open-sesame")
    http = {"url": "${APP}/triage", "method": "PUT", "headers": {"Authorization": "Bearer ${LOGIN}"}}
    lab.ruleset(target={"http": http}, failure_codes=CODES)
    replies = {
        "coded": Reply({"failure": "EMPTY"}, 422),
        "broken": Reply("no such login: open-sesame", 500),
        "moved": Reply("", 307, {"location": f"{service.url}/elsewhere"}),
        "cut": Reply('"cut"', headers={"content-length": 99}),
    }
    service.answer = lambda seen: replies.get(str(seen.body), seen.body)
    lab.beside("documents/attached/d.bin", "hi")
    lab.fixture("echo", {"text": TRICKY}, {"text": TRICKY})
    sent = {"input": 1, "documents": {"d.bin": "aGk="}, "datasets": {}}
    lab.fixture("attached", 1, sent, documents=["d.bin"])
    lab.fixture("coded", "coded", expect={"failure": "EMPTY"})
    for name in ("broken", "moved", "cut"):
        lab.fixture(name, name, name)
    results = lab.run(code=1)
    assert [results[name]["status"] for name in ("echo", "attached", "coded")] == ["passed"] * 3
    assert results["broken"]["error"] == "the target answered HTTP 500: no such login: ***"
    assert "HTTP 307" in results["moved"]["error"] and "no usable reply" in results["cut"]["error"]
    seen = {(seen.method, seen.path, seen.headers["authorization"]) for seen in service.seen}
    assert seen == {("PUT", "/triage", "Bearer open-sesame")}
    monkeypatch.delenv("LOGIN")
    assert "LOGIN is not set" in lab.run("bot/echo", code=1)["echo"]["error"]


def test_an_http_target_that_hangs_floods_or_is_down_is_an_error(lab, service, closed_url):
    lab.config(limits={"output_bytes": 1000})
    lab.ruleset(target={"http": {"url": service.url}, "timeout": 2})
    service.answer = lambda seen: service.over.wait() if seen.body == "hangs" else "x" * 2000
    for name in ("hangs", "floods"):
        lab.fixture(name, name, checks=[{"not": {"contains": "oops"}}])
    results = lab.run(code=1)
    assert "timed out after 2 s" in results["hangs"]["error"] and "1000 bytes" in results["floods"]["error"]
    for url, cause in ((closed_url, "cannot reach"), (closed_url.removeprefix("http://"), "must start with")):
        lab.ruleset(target={"http": {"url": url}})
        assert cause in lab.run(code=1)["hangs"]["error"]


def prompt(lab, template, conversation=False, **settings):
    lab.beside("prompt.txt", template)
    target = {"prompt": {"file": "prompt.txt", "model": "m", **settings}, "conversation": conversation}
    lab.ruleset(target=target)


def test_a_prompt_is_filled_once_and_replays(lab, service):
    lab.beside("system.txt", "Be {{ tone }}.")
    prompt(lab, "Say {{ text }} {{ order.items }}\n", system="system.txt", settings={"temperature": 0})
    said = f"Say {TRICKY} [1, null]"
    lab.fixture("a", {"text": TRICKY, "tone": "<brief>", "order": {"items": [1, None]}}, f"re: {said}")
    lab.record()
    lab.run()
    [seen] = service.seen
    messages = [{"role": "system", "content": "Be <brief>."}, {"role": "user", "content": said}]
    assert seen.body == {"model": "m", "messages": messages, "temperature": 0}
    lab.beside("system.txt", "Be very {{ tone }}.")
    assert 'recorded "Be <brief>.", sent "Be very <brief>."' in lab.run(code=1)["a"]["error"]


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{city}}", "'city' is undefined"),
        ("{% if city %}x{% endif %}", "'city' is undefined"),
        ("{{ range }}", "'range' is undefined"),
        ("{{ text.title }}", "'title' is undefined"),
        ("one\n{{ text", "line 2"),
        ("{{ text.__class__ }}", "unsafe"),
    ],
)
def test_a_template_that_cannot_be_filled_is_named_and_nothing_is_sent(lab, service, template, cause):
    prompt(lab, template)
    lab.fixture("a", {"text": "hi"}, "x")
    error = lab.run("--live", code=1)["a"]["error"]
    assert "prompt.txt" in error and cause in error and not service.seen


def test_a_prompts_documents_are_attached_and_pinned(lab, service):
    lab.beside("answer.json", '{"type": "object"}')
    prompt(lab, "Read these.", schema="answer.json")
    pdf = b"%PDF-1.4 " + bytes(range(256)) * 8
    lab.write(f"{HOME}/documents/a/bill.pdf", pdf)
    lab.beside("documents/a/note.txt", TRICKY)
    lab.fixture("a", {}, {"total": 3}, documents=["bill.pdf", "note.txt"])
    service.answers(chat('```json\n{"total": 3}\n```'))
    lab.record()
    lab.run()
    sent, recorded = str(service.seen[0].body), str(lab.recording("a"))
    assert base64.b64encode(pdf).decode() in sent and TRICKY in sent and "json_schema" in sent
    assert "[file sha256:" in recorded and len(recorded) < 1500
    lab.write(f"{HOME}/documents/a/bill.pdf", pdf + b"!")
    assert "differs from its recording" in lab.run(code=1)["a"]["error"]


def test_a_prompt_holds_a_conversation(lab, service):
    prompt(lab, "Be kind.", conversation=True)
    lab.fixture("a", {"turns": ["hi", "bye"]}, "re: hi\n\nre: bye")
    lab.run("--live")
    assert [m["content"] for m in service.seen[1].body["messages"]] == ["Be kind.", "hi", "re: hi", "bye"]
