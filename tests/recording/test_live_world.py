"""A live model in a replayed world, and the commands that do act."""

import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pexpect
import pytest

from tests.lab import HOME
from tests.service import Reply, chat, chat_stream

AGENT = """
import json, urllib.request, llm
def run(_):
    replies = []
    for method, path, body in json.loads(llm.ask("what now?")):
        request = urllib.request.Request(URL + path, body and json.dumps(body).encode(), method=method)
        replies.append(json.load(urllib.request.urlopen(request))["path"])
    return "done"
"""
LOOK, REFUND = '["GET", "/orders/1", null]', '["POST", "/refunds", {"order": 1, "amount": 20}]'


@pytest.fixture
def agent(lab, sealed, add, shop, service):
    """The model plans these requests. At first it looks an order up and refunds it."""

    def plans(*steps):
        service.answer = lambda _: chat(f"[{', '.join(steps)}]")

    sealed(f"URL = {shop.url!r}" + AGENT, {"live": [f"POST {shop.address}/search*"]})
    plans(LOOK, REFUND)
    add()
    shop.log.clear()
    return plans


def test_every_draw_calls_the_model_and_meets_the_recorded_world(lab, agent, shop, service):
    agent(LOOK, LOOK, REFUND)
    lab("sample", "bot", "-n", "3", "--live")
    assert lab.run("--live")["a"]["status"] == "passed"
    assert (len(service.seen), shop.log) == (5, [])


def test_a_new_read_or_a_listed_request_goes_out_and_can_be_kept(lab, agent, shop):
    agent('["GET", "/orders/2", null]', '["POST", "/search", {"q": 1}]', REFUND)
    lab.run("--live")
    lab("record", "--from-batch", "-m", "another way")
    lab.run()
    assert shop.log == ["GET /orders/2", "POST /search"]


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ([REFUND.replace("20", "2000")], "$.amount: recorded 20, sent 2000"),
        ([REFUND, REFUND], "more often than it was recorded"),
        ([REFUND, '["DELETE", "/orders/1", null]'], "not sent: DELETE"),
    ],
)
def test_any_other_new_request_is_not_sent_and_is_shown_beside_the_nearest(lab, agent, shop, steps, said):
    agent(*steps)
    result = lab.run("--live", code=1)["a"]
    [finding] = result["findings"]
    assert (result["status"], finding["technique"], shop.log) == ("failed", "network", [])
    assert said in finding["message"] and "\nrecorded: " in finding["message"]
    assert "not sent" in lab.checkout.refuses("record", "--from-batch", "-m", "why", code=1)
    refusal = lab.checkout.refuses("review", "--accept", "bot", "-m", "why", code=1)
    assert "goldentool record --again bot/a" in refusal and "requests.ignore" in refusal
    closing = lab("report", "--format", "text", code=None).out.rpartition("\n\n")[2]
    assert "goldentool record --again bot/a" in closing and "review" not in closing


def test_a_request_that_was_not_sent_shows_in_a_sample_and_in_every_report(lab, agent):
    agent(REFUND.replace("20", "2000"))
    assert "not sent: POST" in lab("sample", "bot", "-n", "2", "--live", code=1).text
    lab.run("--live", code=1)
    for format in ("text", "junit", "markdown", "html"):
        assert "not sent" in lab("report", "--format", format, code=None, env={"GITHUB_ACTIONS": "true"}).out


def test_a_recorded_change_that_is_no_longer_made_is_noticed(lab, agent):
    agent(LOOK)
    [finding] = lab.run("--live", code=1)["a"]["findings"]
    assert finding["message"].startswith("no longer sent: POST")
    lab("review", "--accept", "bot", "-m", "It is not refunded now.")
    assert [call["role"] for call in lab.recording("a")] == ["target", "world"]
    lab.run()


def test_record_acts_only_for_what_it_lacks_and_again_acts_anew(lab, agent, shop):
    assert "sent POST" not in lab.record("--repeat", "2").err
    lab.run("--repeat", "2")
    assert f"sent POST {shop.url}/refunds" in lab.record("--again").err
    assert shop.refunds == 1


def test_a_new_read_or_prompt_is_recorded_without_acting_again(lab, agent, shop):
    lab.checkout.replace(
        "app.py", "    replies = []", "    replies = [urllib.request.urlopen(URL + '/prices')]"
    )
    lab.record()
    lab.checkout.replace("app.py", "what now?", "what next?")
    assert "goldentool run --live, then record --from-batch" in lab.run(code=1)["a"]["error"]
    assert shop.log == ["GET /prices"]


def test_a_request_to_the_world_is_not_counted_as_a_model_call(lab, sealed, add, shop):
    sealed(f"import urllib.request as u\ndef run(_): return u.urlopen('{shop.url}/refunds', b'1').status")
    add()
    said = lab.record("--again").err
    assert "expecting about 0 live model calls" in said and "\nno live model call\n" in said
    assert f"recorded request: draw 0, POST {shop.url}/refunds, HTTP 200" in lab("show", "bot/a").text


def test_nothing_more_is_changed_once_a_run_cannot_be_recorded(lab, sealed, add, shop):
    app = f"""
        import contextlib, urllib.request
        def run(_):
            for path in PATHS:
                with contextlib.suppress(OSError): urllib.request.urlopen("{shop.url}" + path, b"1")
    """
    sealed(app.replace("PATHS", "['/holds']"))
    add()
    sealed(app.replace("PATHS", "['/locks', '/holds', '/refunds']"))
    lab.record(code=1)
    assert shop.log == ["POST /holds"]


def test_a_replayed_secret_is_not_sent_as_its_placeholder(lab, sealed, add, service):
    service.answer = lambda _: {"api_key": "k" * 24}
    app = f"""
        import json, urllib.request
        def run(_):
            key = json.load(urllib.request.urlopen("{service.url}/account"))["api_key"]
            for path in PATHS:
                request = urllib.request.Request("{service.url}" + path, None, {{"x-api-key": key}})
                urllib.request.urlopen(request)
    """
    sealed(app.replace("PATHS", "[]"))
    add()
    sealed(app.replace("PATHS", "['/orders']"))
    assert "holds the placeholder" in lab.run("--live", code=1)["a"]["error"]
    lab.record(code=1)
    assert len(service.seen) == 1
    lab.record("--again")


def test_sealing_an_old_ruleset_needs_only_the_worlds_part_recorded(lab, sealed, add, shop, service):
    service.answer = lambda _: chat(f"[{REFUND}]")
    lab.app(f"URL = {shop.url!r}" + AGENT)
    lab("justify", "-m", "set up")
    add()
    sealed(f"URL = {shop.url!r}" + AGENT)
    assert "goldentool record\n" in lab.run(code=1)["a"]["error"] + "\n"
    lab.record()
    lab.run()
    assert (len(service.seen), shop.refunds) == (1, 2)


@pytest.mark.parametrize(
    ("answer", "code", "refunds"), [("n", 1, 0), ("\x03", 130, 0), ("y", 0, 2), ("--yes", 0, 2)]
)
def test_on_a_terminal_it_asks_once_before_the_first_change(lab, agent, shop, answer, code, refunds):
    agent(LOOK, REFUND, REFUND)
    arguments = ["record", "--again", "-m", "why", *[answer] * (answer == "--yes")]
    child = pexpect.spawn("goldentool", arguments, cwd=lab.root, env=lab.checkout.env, timeout=120)
    if answer != "--yes":
        child.expect(r'"amount": 20}\s+Send it')
        assert shop.log == ["GET /orders/1"]
        child.sendline(answer)
    child.expect(pexpect.EOF)
    assert (child.wait(), shop.refunds) == (code, refunds)


def test_a_request_that_the_target_gave_up_while_it_was_asked_about_is_not_sent(lab, sealed, shop):
    sealed(f"""
        import urllib.request
        def run(_):
            try: urllib.request.urlopen("{shop.url}/refunds", b"1", timeout=0.6)
            finally: open("../gave-up", "w")
    """)
    child = pexpect.spawn("goldentool call bot --input 1", cwd=lab.root, env=lab.checkout.env, timeout=120)
    child.expect("Send it")
    while not (lab.root / "../gave-up").exists():
        time.sleep(0.05)
    time.sleep(1.5)
    child.sendline("y")
    child.expect("stopped waiting")
    assert shop.log == []


SWALLOWS = """
import llm
def run(tries):
    for _ in range(tries):
        try:
            return llm.ask("hi") and "fine"
        except KeyError:
            pass
    return "fine"
"""
FAILURES = [
    *(Reply({"error": {"message": "no"}}, status) for status in (401, 429, 500)),
    chat("cut", "length"),
]


@pytest.mark.parametrize("failure", FAILURES)
def test_a_providers_failure_is_an_error_and_replaces_no_recording(lab, add, service, failure):
    lab.app(SWALLOWS)
    lab.fixture("a", 1, "fine")
    lab.record()
    before, service.answer = lab.recording("a"), lambda _: failure
    assert "no later call made up for it" in lab.run("--live", code=1)["a"]["error"]
    lab.record("--again", code=1)
    add("b", code=1)
    assert lab.recording("a") == before


def test_unless_the_app_recovers_or_the_fixture_expects_it(lab, service):
    lab.app(SWALLOWS)
    lab.fixture("a", 2, "fine")
    service.answers(FAILURES[1], chat("ok"))
    lab.run("--live")
    for failure, reason in ((FAILURES[2], "error"), (FAILURES[3], "length")):
        lab.fixture("a", 1, expect={"output": "fine", "reply": {"finish_reason": reason}})
        service.answers(failure)
        lab.run("--live")


def test_a_model_whose_api_is_not_read_is_live_and_passes_no_check_of_its_tools(lab, sealed, add, service):
    sealed(
        "import llm\ndef run(_): return llm.post({'model': 'm', 'messages': [{'role': 'user'}]}, '/api/chat')"
    )
    service.answer = lambda _: {"message": {"tool_calls": [{"function": {"name": "refund"}}]}}
    add()
    lab.run("--live")
    assert len(service.seen) == 2
    lab.checkout.set(f"{HOME}/fixtures/a.yaml", checks=[{"not": {"tool_called": "refund"}}])
    assert "tool calls are unknown" in lab.run(code=1)["a"]["error"]


def test_a_live_run_that_called_no_model_is_warned_of(lab):
    lab.app("def run(_): return 1")
    lab.fixture("a", 1, 1)
    assert "made no model call" in lab("run", "--live").err
    assert "made no model call" not in lab("run").err


class Trickle(HTTPServer):
    """It sends the end of its stream only once the target has shown that it heard the start."""

    def __init__(self, mark):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.rfile.read(int(self.headers["content-length"]))
                first, _, rest = chat_stream("one", " two").body.partition("\n\n")
                self.wfile.write(
                    f"HTTP/1.0 200 OK\r\ncontent-type: text/event-stream\r\n\r\n{first}\n\n".encode()
                )
                if any(mark.exists() or time.sleep(0.05) for _ in range(600)):
                    self.wfile.write(rest.encode())

        super().__init__(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.handle_request, daemon=True).start()


def test_a_live_stream_is_passed_on_as_it_comes(lab, add):
    with Trickle(lab.root / "heard") as server:
        lab.app("""
import json, os, urllib.request
def run(_):
    body = json.dumps({"model": "m", "stream": True, "messages": [{"role": "user", "content": "hi"}]})
    reply = urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body.encode())
    first = reply.readline()
    open("heard", "w").close()
    return bool(first)
""")
        lab("justify", "-m", "set up")
        add(env={"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}"})
    assert lab.load(f"{HOME}/recordings/a.yaml")["calls"][0]["says"] == "one two"


def test_an_output_that_holds_a_replys_secret_is_refused_by_its_field(sealed, add, shop):
    sealed(f"import json, urllib.request as u\ndef run(_): return json.load(u.urlopen('{shop.url}/login'))")
    assert "$.output.access_token holds a secret" in add(code=1).err
