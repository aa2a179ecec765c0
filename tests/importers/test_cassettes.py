"""VCR cassettes and HAR files, spelt as VCR.py 10 and browsers spell them."""

import base64
import gzip
import json
import textwrap

import pytest

from goldentool.core.errors import BadFile
from goldentool.importers import exchanges
from goldentool.importers.reading import read_traces
from tests.lab import HOME
from tests.service import chat, chat_stream

KEY = "own-key-0123456789abcdef"
URL = "https://api.openai.com/v1/chat/completions"
REFUND = [{"id": "c1", "type": "function", "function": {"name": "refund", "arguments": '{"id": 7}'}}]


def user(text):
    return {"role": "user", "content": text}


def call(messages, reply, status=200, url=URL):
    return (
        url,
        {"model": "m", "messages": messages},
        status,
        reply if isinstance(reply, str) else json.dumps(reply),
    )


def vcr_yaml(calls):
    def one(url, request, status, reply):
        zipped = base64.encodebytes(gzip.compress(reply.encode())).decode()
        return (
            f"- request:\n    body: {json.dumps(json.dumps(request))}\n"
            f"    headers:\n      Authorization:\n      - Bearer {KEY}\n    method: POST\n    uri: {url}\n"
            f"  response:\n    body:\n      string: !!binary |\n{textwrap.indent(zipped, ' ' * 8)}"
            f"    headers:\n      Content-Encoding:\n      - gzip\n    status:\n      code: {status}\n"
        )

    return "interactions:\n" + "".join(one(*call) for call in calls) + "version: 1\n"


def vcr_json(calls):
    """As for httpx in VCR.py 4, with the header of a body that is unzipped already."""
    interactions = [
        {
            "request": {
                "method": "POST",
                "uri": url,
                "body": json.dumps(request),
                "headers": {"api-key": [KEY]},
            },
            "response": {"status_code": status, "content": reply, "headers": {"content-encoding": ["gzip"]}},
        }
        for url, request, status, reply in calls
    ]
    return json.dumps({"version": 1, "interactions": interactions}, indent=4)


def har(calls):
    headers = [{"name": ":method", "value": "POST"}, {"name": "authorization", "value": f"Bearer {KEY}"}]
    entries = [
        {
            "startedDateTime": f"2026-01-01T00:00:{second:02}Z",
            "_initiator": {"type": "script"},
            "request": {
                "method": "POST",
                "url": url,
                "headers": headers,
                "postData": {"text": json.dumps(request)},
            },
            "response": {
                "status": status,
                "headers": [],
                "content": {
                    "size": 9,
                    "encoding": "base64",
                    "text": base64.b64encode(reply.encode()).decode(),
                },
            },
        }
        for second, (url, request, status, reply) in enumerate(calls)
    ]
    return json.dumps({"log": {"version": "1.2", "entries": entries[::-1]}})


FORMS = pytest.mark.parametrize("form", [vcr_yaml, vcr_json, har])


@pytest.fixture
def read(tmp_path):
    def runs(text, format=None):
        (tmp_path / "saved").write_text(text)
        return list(read_traces(str(tmp_path / "saved"), format))

    return runs


def agent(question="Refund order 7"):
    asked = [user(question)]
    called = [
        {"role": "assistant", "tool_calls": REFUND},
        {"role": "tool", "tool_call_id": "c1", "content": "ok"},
    ]
    return [call(asked, chat(None, "tool_calls", tool_calls=REFUND)), call(asked + called, chat("Done"))]


@FORMS
def test_calls_that_belong_together_are_one_run(read, form):
    first, second = agent()
    runs = read(
        form(
            [
                first,
                call([user("Hi")], {"error": {"message": "slow down"}}, 429),
                call([user("Hi")], chat_stream("Hel", "lo").body),
                second,
                call([user("Hi"), {"role": "assistant", "content": "Hello"}, user("Bye")], chat("Ciao")),
                call([user("Where is my parcel?")], chat("tracking")),
                call([user("Answer in JSON: Where is my parcel?")], chat('{"days": 2}')),
            ]
        )
    )
    assert [(run.input, run.outcome.output, len(run.calls)) for run in runs] == [
        ("Refund order 7", "Done", 2),
        ({"turns": ["Hi", "Bye"]}, "Hello\n\nCiao", 3),
        ("Where is my parcel?", {"days": 2}, 2),
    ]
    assert [[tool.plain() for tool in run.outcome.tools] for run in runs] == [
        [{"name": "refund", "args": {"id": 7}, "result": "ok"}],
        [],
        [],
    ]


@FORMS
@pytest.mark.parametrize(
    ("status", "reply"),
    [(500, "{}"), (0, ""), (200, ""), (200, '{"odd": 1}'), (200, chat_stream("a", "b").body[:80])],
)
def test_a_run_whose_last_reply_is_not_whole_has_no_output(read, form, status, reply):
    [run] = read(form([agent()[0], (*agent()[1][:2], status, reply)]))
    assert "the model call at $." in run.outcome.error


@pytest.mark.parametrize("form", [vcr_yaml, har])
def test_imported_fixtures_replay_with_no_key_and_hold_no_secret(lab, service, form):
    system = {"role": "system", "content": "Escalate to ann@acme-corp.io"}
    source = f"""
        import llm
        def run(q):
            return llm.ask(q, messages=[{system}, {{"role": "user", "content": q}}])
    """
    lab.app(source, checks=[{"not": {"tool_called": "refund"}}])
    lab("justify", "-m", "set up")
    lab.write("../saved", form([call([system, user("Où?")], chat("Ici") | {"id": KEY})]).encode())
    lab("import", "bot", "../saved", "-m", "from the old tests")
    assert [result["status"] for result in lab.run().values()] == ["passed"]
    assert not service.seen and not lab.files_holding(KEY)
    assert [name for name, _ in lab.files_holding("ann@acme") if not name.endswith("app.py")] == []
    lab("run", "--outputs", "../saved")
    lab.write("../agent", form(agent()).encode())
    assert "refund" in lab("traces", "check", "bot", "../agent", code=1).out
    lab.write("../echo", form([call([user("Key?")], chat(KEY))]).encode())
    assert "holds a secret" in lab.checkout.refuses(
        "import", "bot", "../echo", "-m", "from the old tests", code=1
    )
    lab("runs", "import", "bot", "../echo")
    assert not lab.files_holding(KEY)


def test_a_file_named_for_a_fixture_is_its_whole_recording(lab, service):
    lab.app("import llm\ndef run(a, b): return [llm.ask(a), llm.ask(b)]")
    lab.fixture("pair", {"a": "One", "b": "Two"}, ["1", "2"])
    lab("justify", "-m", "set up")
    lab.write("../pair.yaml", vcr_yaml([call([user("One")], chat("1")), call([user("Two")], chat("2"))]))
    arguments = "import", "bot", "../pair.yaml", "-m", "from the old tests"
    lab(*arguments)
    assert list(lab.run()) == ["pair"] and not service.seen
    assert "has a recording already" in lab.checkout.refuses(*arguments)
    lab(*arguments, "--replace")


def test_other_requests_are_kept_only_by_a_sealed_ruleset(lab):
    shop = "http://shop.example/refunds", {"id": 7}, 200, "{}"
    lab.write("../saved.har", har([agent()[0], shop, agent()[1]]))
    roles = []
    for network, flags in (("sealed", ()), ("sealed", ("--ignore-part", "shop.example")), ("open", ())):
        lab.ruleset(network={"mode": network})
        lab("justify", "-m", "set up", code=None)
        done = lab("import", "bot", "../saved.har", "--replace", *flags, "-m", "from a browser")
        assert ("requests to shop.example" in done.err) is not bool(flags)
        [file] = (lab.root / HOME / "recordings").iterdir()
        roles.append([call["role"] for call in lab.load(file)["calls"]])
    assert roles == [["target", "world", "target"], ["target", "target"], ["target", "target"]]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("interactions: []\nversion: 1\n", "none of its 0 requests"),
        (har([("https://shop.example/", {}, 200, "hi")]), "none of its 1 requests"),
        (har(agent()).replace('"status": 200', '"status": "OK"'), "needs a URL and a status"),
        (vcr_yaml(agent()).replace("- gzip", "- compress"), "cannot be read here"),
        (vcr_yaml([call([user("a")], " " * 3000)]), "unzip to over"),
        (vcr_json([call([user("a")], chat([{"type": "odd", "name": "refund", "input": {}}]))]), None),
    ],
)
def test_what_cannot_be_read_is_refused_or_has_no_verdict(read, monkeypatch, text, why):
    monkeypatch.setattr(exchanges, "FILE_BYTES", 1000)
    try:
        [run] = read(text)
    except BadFile as error:
        assert (why or "not understood") in str(error)
    else:
        assert why is None and run.outcome.error


def test_real_replies_of_every_api_are_read(read, shared_data):
    for line in (shared_data / "provider-responses/responses.jsonl").read_text().splitlines():
        real = json.loads(line)
        body = real["body"] if isinstance(real["body"], str) else json.dumps(real["body"])
        if not real["uri"]:  # only its reply was kept
            continue
        [run] = read(har([(real["uri"], real["request"], real["status"], body)]))
        if real["status"] >= 400 or run.outcome.error:
            assert "error" in str(real["tags"]) and run.outcome.error, real["file"]
        else:
            assert run.outcome.output or run.outcome.tools or run.outcome.reply.finish_reason != "stop", real[
                "file"
            ]


def test_a_cassettes_calls_count_against_a_budget(lab):
    lab.ruleset(checks=[{"model_calls": 0}])
    (lab.root.parent / "calls.yaml").write_text(vcr_yaml([call([user("Hi")], chat("Hello"))]))
    assert "1 failed" in lab("traces", "check", "bot", "../calls.yaml", code=1).out


def test_a_call_is_held_only_against_the_runs_that_it_could_continue(read, monkeypatch):
    tried, continues = [], exchanges._continues
    monkeypatch.setattr(exchanges, "_continues", lambda *args: tried.append(1) or continues(*args))
    first = [call([user(f"ask {n}")], chat(f"say {n}")) for n in range(100)]
    said = (
        [user(f"ask {n}"), {"role": "assistant", "content": f"say {n}"}, user("more")] for n in range(100)
    )
    runs = read(vcr_json([*first, *(call(messages, chat("Done")) for messages in said)]))
    assert [len(run.calls) for run in runs] == [2] * 100 and len(tried) < 400
