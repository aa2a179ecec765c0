import gzip
import json
import threading

import pytest

from goldentool.providers import wire
from tests.lab import HOME
from tests.service import Reply, chat, chat_stream

ASK = "from llm import ask as run"
SWALLOWS = """
import llm
def run(text):
    try:
        llm.ask(text)
    except Exception:
        pass
    return "ok"
"""


def test_with_no_recording_a_call_is_an_error_and_nothing_is_called_or_written(lab, service, monkeypatch):
    monkeypatch.setenv("CI", "true")
    lab.app(SWALLOWS)
    lab.fixture("a", "hi", "ok")
    before = lab.checkout.files()
    assert "has no recording" in lab.run(code=1)["a"]["error"]
    assert lab.checkout.files() == before and not service.connections


def test_draws_replay_in_their_order(lab, service):
    lab.app(ASK)
    lab.fixture("a", "hi", "none of them")
    service.answers(chat("A"), chat("B"), chat("C"), chat("D"))
    done = lab.record("--repeat", 3, "--jobs", 1, code=1)
    assert "goldentool run, then goldentool review" in done.err and "review" not in done.out
    results = lab("run", "--repeat", 4, "--jobs", 2, "--format", "json", code=1).json["results"]
    assert [result["findings"][0]["actual"] for result in results[:3]] == ["A", "B", "C"]
    assert "no recording (draw 3)" in results[3]["error"] and len(service.seen) == 3
    assert "had 3 recorded draws and now has 1" in lab.record("--again", code=1).err


def test_a_repeated_request_gets_its_replies_in_turn_and_concurrent_ones_their_own(lab, service):
    lab.app("""
    from concurrent.futures import ThreadPoolExecutor
    from llm import ask
    def run(_): return [ask("same"), ask("same"), *ThreadPoolExecutor(3).map(ask, "xyz")]
    """)
    lab.fixture("a", 1, ["1", "2", "x", "y", "z"])
    service.answer = lambda seen: chat(str(len(service.seen)) if seen.prompt == "same" else seen.prompt)
    lab.record()
    lab.run()
    assert len(service.seen) == 5


def test_the_last_reply_is_the_recorded_one_in_whatever_order_the_calls_come(lab, service):
    lab.app("from llm import ask\ndef run(_): return sorted(map(ask, open('order').read()))")
    lab.write("order", "xy")
    lab.fixture("a", 1, ["x", "y"])
    service.answers(chat("x", "tool_calls"), chat("y"))
    lab.record()
    lab.write("order", "yx")
    lab.run()


def test_parallel_workers_keep_their_calls_apart(lab, service):
    lab.app(ASK)
    together = threading.Barrier(4)
    service.answer = lambda seen: (together.wait(60), chat(seen.prompt.upper()))[1]
    for name in "abcdefgh":
        lab.fixture(name, name, name.upper())
    lab.record("--jobs", 4)
    assert [[c["request"]["messages"][0]["content"] for c in lab.recording(n)] for n in "abcdefgh"] == [
        [name] for name in "abcdefgh"
    ]
    lab.run("--jobs", 3)


def test_any_change_to_the_request_is_a_miss_that_shows_it_though_the_target_swallows_it(lab, service):
    lab.app(SWALLOWS)
    lab.fixture("a", "hi", "ok")
    base = {"tools": [{"name": "find"}], "temperature": 1}
    lab.write("settings.json", json.dumps(base))
    lab.record()
    for change, shown in [
        ({"messages": [{"role": "user", "content": "bye"}]}, '.content: recorded "hi", sent "bye"'),
        ({"model": "n"}, '$.model: recorded "m", sent "n"'),
        ({"tools": [{"name": "find"}, {"name": "pay"}]}, '$.tools[1]: added {"name": "pay"}'),
        ({"temperature": True}, "$.temperature: recorded 1, sent true"),
        ({"seed": 1}, "$.seed: added 1"),
    ]:
        lab.write("settings.json", json.dumps(base | change))
        assert shown in lab.run(code=1)["a"]["error"]
    assert "record --again" in lab.record(code=1).out and len(service.seen) == 1


def test_a_fault_in_the_proxy_is_not_the_targets_to_swallow(lab, monkeypatch):
    lab.app(SWALLOWS)
    lab.fixture("a", "hi", "ok")
    monkeypatch.setattr(wire, "answered", lambda *_: 1 / 0)
    assert "the proxy failed" in lab.run("--live", code=1)["a"]["error"]


def test_record_fills_in_only_what_is_missing_and_an_unused_call_is_an_error(lab, service):
    lab.app(
        "from llm import ask\ndef run(_): return bool([ask(word) for word in open('words').read().split()])"
    )
    lab.write("words", "one")
    lab.fixture("a", 1, True)
    assert "1 live call used 7 input and 2 output tokens" in lab.record().err
    assert "No call was missing" in lab.record().err
    lab.write("words", "one two")
    lab.record()
    assert [seen.prompt for seen in service.seen] == ["one", "two"] and len(lab.recording("a")) == 2
    actions = [entry["action"] for entry in lab("log", "bot/a", "--format", "json").json["entries"]]
    assert sorted(actions) == ["create", "record", "record"]
    lab("verify")
    lab("record", "--again", code=2)
    lab.write("words", "one")
    assert "never made 1 of its recorded model calls" in lab.run(code=1)["a"]["error"]
    lab.record("--again")
    lab.run()


def test_volatile_parts_are_ignored_and_nothing_else(lab):
    source = """
    import os, time, llm
    def run(text): return llm.ask(f"{text} at {time.time_ns()}", metadata={"id": os.getpid()})[:4]
    """
    lab.app(source, requests={"ignore": ["$.metadata.id"], "ignore_patterns": [r"\d{19}"]})
    lab.fixture("a", "hi", "re: ")
    lab.record()
    lab.run()
    lab.fixture("a", "bye", "re: ")
    assert 'recorded "hi at …", sent "bye at …"' in lab.run(code=1)["a"]["error"]


def test_a_volatile_part_does_not_let_a_judges_old_answer_pass_a_new_text(lab, service):
    volatile = {"ignore": ["$.messages[1]"], "ignore_patterns": [r"\d+"]}
    lab.app("def run(_): return open('said').read()", requests=volatile, compare={"$": {"judge": "j"}})
    lab.beside("judges/j.yaml", {"model": "j-2025-01-01", "prompt": "{{ approved }} / {{ actual }}"})
    lab.fixture("a", 1, "30 days")
    lab.write("said", "within 30 days")
    service.answers(chat('{"reason": "same", "pass": true}'))
    lab.record()
    lab.run()
    lab.write("said", "within 60 days")
    assert "judge's request differs" in lab.run(code=1)["a"]["error"]


STREAM = chat_stream("é\u2028", "b")


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        (
            Reply(gzip.compress(json.dumps(chat("hi")).encode()), 200, {"content-encoding": "gzip"}),
            chat("hi"),
        ),
        (STREAM, STREAM.body),
        (Reply(STREAM.body.replace("\n", "\r\n")), STREAM.body.replace("\n", "\r\n")),
        (Reply(gzip.compress(STREAM.body.encode()), 200, {"content-encoding": "gzip"}), STREAM.body),
    ],
    ids=["gzip", "stream", "crlf", "gzipped stream"],
)
def test_the_client_reads_the_same_on_replay(lab, service, reply, read):
    lab.app("""
    import json, llm
    def run(_):
        text = llm.post({}, headers={"accept-encoding": "gzip"})
        return json.loads(text) if text[0] == "{" else text
    """)
    lab.fixture("a", 1, read)
    service.answers(reply)
    assert "1 passed" in lab.record().out
    lab.run()


def test_only_configured_endpoints_are_reached(lab, service, point_at, closed_url, monkeypatch):
    point_at(closed_url)
    monkeypatch.setenv("SEARCH_KEY", "the-real-one")
    own = {"url": f"{service.url}/api", "base_url_env": ["SEARCH_URL"], "key_env": ["SEARCH_KEY"]}
    lab.config(endpoints={"search": own})
    lab.app("""
    import os, llm
    def run(endpoint):
        os.environ["URL"] = os.environ["SEARCH_URL"].replace("search", endpoint)
        return llm.post({}, "/find?n=1", "URL", {"x-api-key": os.environ["SEARCH_KEY"]})
    """)
    lab.fixture("a", "search", "found")
    service.answers("found")
    assert "1 live call; the provider reported no token counts" in lab.record().err
    lab.run()
    assert [(seen.path, seen.headers["x-api-key"]) for seen in service.seen] == [
        ("/api/find?n=1", "the-real-one")
    ]
    for endpoint, cause in (("other", "there is no endpoint 'other'"), ("openai", "cannot reach")):
        lab.fixture("a", endpoint, "found")
        assert cause in lab.run("--live", code=1)["a"]["error"]


def test_on_replay_a_target_has_only_dummy_keys(lab, monkeypatch):
    names = [
        "OPENAI_API_KEY",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "GEMINI_API_KEY",
        "GOOGLE_API_KEY",
    ]
    for name in names:
        monkeypatch.setenv(name, "real")
    lab.app("import os\ndef run(names): return sorted({os.environ[name] for name in names})")
    lab.fixture("a", names, ["goldentool-dummy-key"])
    lab.run()
    assert lab.run("--live", code=1)["a"]["findings"][0]["actual"] == "real"


def test_a_live_run_changes_no_file_names_the_new_model_and_can_be_kept(lab, service):
    lab.app(ASK)
    for name in "ab":
        lab.fixture(name, name, f"re: {name}")
    lab.record()
    service.answer = lambda seen: chat(f"re: {seen.prompt}", model="m-2026-02-02")
    lab.write("settings.json", '{"temperature": 0}')
    before = lab.checkout.files()
    capped = lab("run", "--live", "--max-calls", 1, code=1)
    assert "at most 1" in capped.err and "the cap of 1 live calls" in capped.out and len(service.seen) == 3
    done = lab("run", "--live")
    assert "about 2" in done.err and "14 input and 4 output tokens" in done.err
    assert "recorded with m-2025-01-01, now served by m-2026-02-02 (2 runs)" in done.out
    assert lab.checkout.files() == before
    lab.run(code=1)
    lab("edit", "bot/b", "--tag", "later", "-m", "why")
    assert "bot/b was not recorded: it has changed" in lab.record("--from-batch").err
    assert {name: result["status"] for name, result in lab.run(code=1).items()} == {
        "a": "passed",
        "b": "error",
    }
    assert len(service.seen) == 5


def test_one_fixtures_error_loses_neither_its_old_recording_nor_anothers_new_one(lab, service):
    lab.app(ASK)
    for name in "ab":
        lab.fixture(name, name, f"re: {name}")
    assert "no live batch" in lab.record("--from-batch", code=2).err
    lab.record()
    old = lab.recording("a")
    service.answer = lambda seen: Reply({}, 500) if seen.prompt == "a" else chat("new")
    lab.record("--again", code=1)
    assert lab.recording("a") == old and "new" in str(lab.recording("b"))


def test_add_call_records_and_expects_the_replys_structure_and_tool_calls(lab, service):
    lab.app("""
    import json, llm
    def run(text):
        message = json.loads(llm.post({"messages": []}))["choices"][0]["message"]
        return llm.ask(text, messages=[message, {"role": "tool", "tool_call_id": "1", "content": "late"}])
    """)
    call = {"id": "1", "type": "function", "function": {"name": "track", "arguments": '{"order": 7}'}}
    service.answers(chat(None, "tool_calls", tool_calls=[call]), chat("It is late."))
    lab("justify", "-m", "why")
    lab("add", "bot/a", "--input", '"where?"', "--call", "-m", "why")
    assert lab.load(f"{HOME}/fixtures/a.yaml")["expect"] == {
        "output": "It is late.",
        "tools": [{"name": "track", "args": {"order": 7}, "result": "late"}],
        "reply": {"finish_reason": "stop", "refusal": False, "citations": 0},
    }
    lab.run()
    lab("verify")


@pytest.mark.parametrize("keys", [{"expect": {"output": "ok"}}, {"checks": [{"contains": "ok"}]}])
@pytest.mark.parametrize("first", [True, False])
def test_a_new_recording_cannot_bless_a_truncation(lab, service, keys, first):
    lab.app(ASK)
    lab.fixture("a", "hi", **keys)
    if not first:
        service.answers(chat("ok"))
        lab.record()
    service.answers(chat("ok", "length"))
    assert "cut off by its token limit" in lab.record("--again", code=1).out
    assert lab.run(code=int(first))["a"]["status"] == ("error" if first else "passed")


def test_a_new_recording_cannot_bless_a_refusal_but_an_expected_failure_may_be_cut(lab, service):
    source = """
    import llm
    class Cut(Exception): pass
    def run(text):
        if llm.ask(text) == "cu": raise Cut
        return "fine"
    """
    lab.app(source, failure_codes={"Cut": "The reply was cut off."})
    lab.fixture("cut", "cut", expect={"failure": "Cut"})
    lab.fixture("refused", "refused", checks=[{"not": {"contains": "oops"}}])
    service.answer = lambda seen: chat("cu", "length") if seen.prompt == "cut" else chat(None, refusal="No.")
    lab.record()
    results = lab.run(code=1)
    assert results["cut"]["status"] == "passed"
    assert [finding["path"] for finding in results["refused"]["findings"]] == ["$.refusal"]


def test_a_broken_recording_is_named(lab):
    lab.app(ASK)
    lab.fixture("a", "hi", "re: hi")
    lab.record()
    lab.checkout.replace(f"{HOME}/recordings/a.yaml", "status: 200", "status: fine")
    assert "recordings/a.yaml:" in lab("run", code=None).text
