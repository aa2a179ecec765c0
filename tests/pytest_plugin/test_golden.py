"""Tests that use the `golden` fixture, in a project whose model and shop are servers started here."""

import re

import pytest

from tests.pytest_plugin.session import run_pytest, statuses
from tests.service import Reply, chat
from tests.shop import TOKEN, Shop

HOME = "golden/rulesets/tests.test_app"
UPDATE = "--golden-update=the first goldens"
APP = """
import json, os, urllib.request

def post(url, body):
    request = urllib.request.Request(url, json.dumps(body).encode(), {"content-type": "application/json"})
    return json.load(urllib.request.urlopen(request))

def ask(text):
    body = {"model": "m-2025-01-01", "messages": [{"role": "user", "content": text}]}
    return post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)["choices"][0]["message"]["content"]

def refund(order):
    return post(os.environ["SHOP"] + "/refunds", {"order": order})["path"]

def quietly(act, *args):
    try:
        return act(*args)
    except OSError:
        return "sorry"
"""


def keeping_alive(server):
    server.RequestHandlerClass = type("Kept", (server.RequestHandlerClass,), {"protocol_version": "HTTP/1.1"})
    return server


@pytest.fixture
def shop():
    server = keeping_alive(Shop())
    yield server
    server.stop()


@pytest.fixture
def app(project, service, shop):
    project.env |= {"OPENAI_BASE_URL": f"{service.url}/v1", "SHOP": shop.url}
    project.env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    project.write("pytest.ini", "[pytest]\npythonpath = .\naddopts = -p goldentool\n")
    project.write(".gitignore", "__pycache__\n")
    project.write("app.py", APP)
    return project


def write_tests(app, source):
    app.write("tests/test_app.py", source)
    app.write("tests/test_app.py", "import os, pytest\nfrom app import *\n" + app.read("tests/test_app.py"))


def failed(outcomes):
    return {name: text for name, (outcome, text) in outcomes.items() if outcome != "passed"}


def test_an_sdk_is_recorded_once_and_replayed_by_pytest_and_by_the_gate(app, service, shop):
    keeping_alive(service)
    write_tests(
        app,
        """
        import openai

        def handle(client, text):
            messages = [{"role": "user", "content": text}]
            said = client.chat.completions.create(model="m-2025-01-01", messages=messages)
            return {"said": said.choices[0].message.content, "did": refund(1)}

        def test_refund(golden):
            assert handle(openai.OpenAI(), "refund 1") == golden
            openai.AzureOpenAI(azure_endpoint=os.environ["SHOP"], api_version="1")
        """,
    )
    app("init")
    key = "sk-synthetic-0123456789abcdef"
    done, _ = run_pytest(app, UPDATE, code=0, env={"OPENAI_API_KEY": key, "AZURE_OPENAI_API_KEY": key})
    assert f"sent POST {shop.url}/refunds" in done.out and "1 live call" in done.out
    assert service.seen[0].headers["authorization"] == f"Bearer {key}"
    assert app.load(f"{HOME}/fixtures/test_refund.yaml")["expect"]["output"]["said"] == "re: refund 1"
    assert key not in app.read(f"{HOME}/recordings/test_refund.yaml")
    assert [e["rationale"] for e in app.entries("tests.test_app/test_refund")] == ["the first goldens"]
    app.commit()

    # The recording names the endpoint, so it does not matter where that is.
    app.env["OPENAI_BASE_URL"] = f"{shop.url}/elsewhere"
    run_pytest(app, "tests", "golden", code=0)
    assert [(f["fixture"], f["status"]) for f in app("report", "--format", "json").json["fixtures"]] == [
        ("tests.test_app/test_refund", "passed")
    ]
    assert app.git("status", "--short").out == ""
    assert "pytest target" in app("status").out
    assert "1 passed" in app("request", "tests.test_app", "-m", "the gate runs the test").text
    assert (len(service.seen), shop.log) == (1, ["POST /refunds"])


SHAPES = """
import asyncio, subprocess, sys

@pytest.mark.asyncio
async def test_asyncio(golden):
    assert await asyncio.to_thread(ask, "asyncio") == golden

@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
async def test_anyio(golden, anyio_backend):
    assert ask("anyio") == golden

class TestOrders:
    @pytest.mark.parametrize("text", ["a", "A", "a/b", "a:b", "é", "x" * 300, "end."])
    def test_each(self, golden, text):
        assert ask(text) == golden

def test_several(golden):
    assert ask("one") == golden
    assert golden(ignore="$.pid", name="second") == {"said": ask("two"), "pid": os.getpid()}
    assert {"said": "another", "pid": 0} != golden
    assert not {"said": "re: two", "pid": 0} != golden

def test_patched(golden, monkeypatch):
    monkeypatch.setattr("app.post", lambda *_: {"path": "patched"})
    assert refund(1) == golden

def test_no_comparison(golden):
    assert refund(2) == "/refunds"

@pytest.fixture
def tidy(golden):
    yield
    refund(3)

def test_tear_down(tidy, golden):
    assert 1 == golden

@pytest.mark.parametrize("env", [None, dict(os.environ)], ids=["inherited", "own"])
def test_child(golden, env):
    argv = [sys.executable, "-c", "import app; print(app.refund(4))"]
    assert subprocess.check_output(argv, env=env, text=True) == golden
"""


def test_tests_of_every_shape_are_written_by_workers_and_then_left_alone(app, service, shop):
    write_tests(app, SHAPES)
    app.replace("pytest.ini", "-p goldentool", "-p goldentool -p asyncio -p anyio")
    done, outcomes = run_pytest(app, UPDATE, "-n", "2", code=0)
    assert len(outcomes) == len(list(app.root.glob(f"{HOME}/fixtures/*"))) == 15
    assert "Staged with 16 audit entries" in done.out and done.out.count("sent POST") == 4
    several = app.load(f"{HOME}/fixtures/test_several.yaml")
    assert (several["ignore"], several["expect"]["output"]["1"]) == (["$.second.pid"], "re: one")
    assert app.load(f"{HOME}/fixtures/TestOrders.test_each-a.yaml")["input"] == {
        "test": "TestOrders::test_each[a]"
    }
    app("verify")
    app.commit()
    done, _ = run_pytest(app, UPDATE, code=0)
    assert "unused" not in done.out
    assert app.report("--jobs", "1")["summary"]["passed"] == 15
    assert (len(service.seen), shop.refunds, app.git("status", "--short").out) == (11, 4, "")


def test_connections_that_are_kept_alive_lead_neither_round_the_seal_nor_into_it(app, tmp_path):
    shop = keeping_alive(Shop(tmp_path / "shop.pem"))
    app.env["SHOP"] = shop.url
    write_tests(
        app,
        """
        import asyncio, ssl, aiohttp, httpx, requests

        url, context = os.environ["SHOP"], ssl.create_default_context(cafile="../shop.pem")
        loop = asyncio.new_event_loop()

        async def open_session():
            return aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=context))

        plain, waiting = httpx.Client(verify=context), httpx.AsyncClient(verify=context)
        pooled, session = requests.Session(), loop.run_until_complete(open_session())

        async def post_all(path):
            first = await (await session.post(to := url + path)).json(content_type=None)
            replies = [plain.post(to), await waiting.post(to), pooled.post(to, verify="../shop.pem")]
            return [first, *(reply.json() for reply in replies)]

        loop.run_until_complete(post_all("/before"))

        @pytest.mark.parametrize("turn", [1, 2])
        def test_sealed(golden, turn):
            assert loop.run_until_complete(post_all("/refunds")) == golden

        def test_open():
            assert loop.run_until_complete(post_all("/after")) == [{"path": "/after", "size": 0}] * 4
            loop.run_until_complete(session.close())
        """,
    )
    try:
        run_pytest(app, UPDATE, code=0)
        run_pytest(app, code=0)
    finally:
        shop.stop()
    assert (shop.refunds, shop.log.count("POST /before"), shop.log.count("POST /after")) == (8, 8, 8)


CHANGING = """
import json
NOW = json.loads(os.environ.get("NOW", "{}"))

def test_output(golden):
    assert {"said": ask("a"), "note": NOW.get("note", "old")} == golden
    assert NOW.get("note", "old") == golden

def test_swallowed(golden):
    "extra" in NOW and quietly(refund, 1)
    assert 1 == golden

@pytest.fixture
def late():
    yield
    "extra" in NOW and quietly(refund, 2)

def test_late(golden, late):
    assert 1 == golden

def test_prompt(golden):
    refund(3)
    assert ask(NOW.get("prompt", "b")) == golden

def test_rules(golden):
    assert {"n": 1, "at": 5} == golden(**NOW.get("rules", {}))

def test_token(golden):
    token = post(os.environ["SHOP"] + "/login", {})["access_token"]
    assert quietly(post, os.environ["SHOP"] + "/notes", {"token": token, "note": NOW.get("note")}) == golden

def test_uncompared(golden):
    "extra" in NOW or 1 == golden

def test_own_failure(golden):
    assert NOW.get("note", "old") == golden
    assert "crash" not in NOW
"""


@pytest.fixture
def changing(app):
    write_tests(app, CHANGING)
    run_pytest(app, UPDATE, code=0)
    app.commit()
    return app


def test_failures_are_those_of_run_and_go_to_review(changing, service, shop):
    changing.env["NOW"] = (
        '{"note": "new", "extra": 1, "prompt": "c", "rules": {"ignore": ["$.at"]}, "crash": 1}'
    )
    printed = changing("run", "--jobs", "1", code=1).out
    changing.write(
        "tests/test_new.py", "import app\ndef test_new(golden):\n    assert app.refund(9) == golden\n"
    )
    done, outcomes = run_pytest(changing, code=1)
    assert set(statuses(outcomes).values()) == {"failure"} and "9 failed in" in done.out
    texts = failed(outcomes)
    assert "has no golden yet" in texts.pop("test_new") and not (changing.root / f"{HOME[:-3]}new").exists()
    assert "assert 'crash' not in" in texts.pop("test_own_failure")
    assert re.search(r"the number 1, got null\n(?s:.*)reached no `== golden`", texts.pop("test_uncompared"))
    assert [name for name, text in texts.items() if text.strip() not in printed] == []
    assert all(
        "has no recording, and was not sent" in texts[name] for name in ("test_swallowed", "test_late")
    )
    assert "differs from its recording" in texts["test_prompt"] and "other rules" in texts["test_rules"]
    assert (len(service.seen), shop.refunds) == (2, 1)
    changing("review", "--accept", "tests.test_app/test_own_failure", "-m", "no", code=1)
    changing("review", "--accept", "tests.test_app/test_output", "-m", "a new note")
    assert "unused" not in run_pytest(changing, "-k", "test_output", code=0)[0].out


def test_an_update_acts_only_where_it_must_and_stores_no_error(changing, service, shop):
    changing.env["NOW"] = '{"note": "new", "prompt": "c", "rules": {"ignore": ["$.at"]}, "crash": 1}'
    changing.write("tests/test_gone.py", "def test_one(golden):\n    assert 1 == golden\n")
    with (changing.root / "tests/test_app.py").open("a") as file:
        file.write("def test_provider(golden):\n    assert quietly(ask, 'down') == golden\n")
    service.answer = lambda seen: Reply({"error": "no"}, 500) if seen.prompt == "down" else chat("new reply")
    _, outcomes = run_pytest(changing, "--golden-update=why", code=1)
    assert failed(outcomes).keys() == {"test_own_failure", "test_provider", "test_token"}
    assert "holds the placeholder" in outcomes["test_token"][1]
    assert "HTTP 500" in outcomes["test_provider"][1]
    assert ([seen.prompt for seen in service.seen[2:]], shop.refunds) == (["c", "down"], 1)
    staged = changing.git("diff", "--cached", "--name-only", "--", HOME, f":!{HOME}/audit").out.split()
    assert [path.removeprefix(HOME) for path in staged] == [
        *(f"/fixtures/test_{name}.yaml" for name in ("output", "prompt", "rules")),
        "/recordings/test_prompt.yaml",
    ]
    weakened = changing("diff", code=None).out
    assert re.search(r"(?is)weaken.*\$\.at", weakened), weakened

    (changing.root / "tests/test_gone.py").unlink()
    changing.replace("tests/test_app.py", "def test_late", "def renamed")
    listed = re.findall(r"unused +(\S+)", run_pytest(changing, code=1)[0].out)
    assert listed == ["tests.test_app/test_late", "tests.test_gone/test_one"]
    assert "is no test" in changing("run", "tests.test_app/test_late", code=1).out


def test_a_live_model_meets_a_replayed_world(app, service, shop):
    write_tests(app, "def test_agent(golden):\n    assert quietly(refund, ask('which?')) == golden\n")
    service.answers(chat("1"), chat("1"), chat("2"))
    run_pytest(app, UPDATE, code=0)
    assert "1 live call" in run_pytest(app, "--golden-live", code=0)[0].out
    assert "not sent: POST" in run_pytest(app, "--golden-live", code=1)[1]["test_agent"][1]
    assert (len(service.seen), shop.refunds) == (3, 1)


AROUND = """
import http.server, queue, threading, time
from concurrent.futures import ThreadPoolExecutor

pool, jobs, over = ThreadPoolExecutor(2), queue.Queue(), threading.Event()
kept, ended = [], queue.Queue()
pool.submit(int).result()

@pytest.fixture
def refunded():
    yield refund(1)
    refund(2)

@pytest.fixture
def elsewhere(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", os.environ["MODEL"])

@pytest.fixture
def own_server():
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()

class TestOrder:
    @pytest.fixture(autouse=True)
    def unasked(self):
        refund(3)

    def test_fixtures(self, refunded, elsewhere, own_server, golden):
        assert [refunded, ask("a"), urllib.request.urlopen(own_server).status] == golden

def test_awaited(golden):
    pool.submit(lambda: time.sleep(0.2) or threading.Timer(0.1, refund, [4]).start())
    assert "queued" == golden

def late(order):
    over.wait(60)
    ended.put(quietly(refund, order))

def test_outlived(golden):
    import goldentool.pytest_plugin.threads as threads
    threads.PATIENCE = threads.DAEMON_PATIENCE = 0
    pool.submit(late, 5)
    threading.Thread(target=late, args=[6]).start()
    threading.Thread(target=lambda: [job() for job in iter(jobs.get, None)], daemon=True).start()
    threading.Thread(target=lambda: threading.main_thread().join() or refund(7)).start()
    assert "queued" == golden

def test_open():
    over.set()
    assert [ended.get(timeout=30), ended.get(timeout=30)] == ["sorry", "sorry"]
    assert pool.submit(post, os.environ["SHOP"] + "/open", {}).result()
    jobs.put(lambda: ended.put(quietly(post, os.environ["SHOP"] + "/open", {})))
    assert ended.get(timeout=30) != "sorry"
"""


def test_neither_a_fixture_nor_a_thread_of_a_test_acts_twice(app, service, shop):
    write_tests(app, AROUND)
    app.env["OPENAI_BASE_URL"] = f"{shop.url}/unused"
    done, _ = run_pytest(app, UPDATE, code=0, env={"MODEL": f"{service.url}/v1"})
    assert done.out.count(f"sent POST {shop.url}/refunds") == shop.refunds == 4
    done, _ = run_pytest(app, code=0, env={"MODEL": f"{shop.url}/moved"})
    assert (len(service.seen), shop.refunds, shop.log.count("POST /open")) == (1, 4, 4)
    assert "test_outlived left work running" in done.out and "test_awaited" not in done.text
    assert re.search(r"test_outlived.* was refused", done.out)
    assert re.search(r"test_outlived.* goes out", done.out)
    assert re.search(r"test_outlived.* was refused", done.err)


def test_an_update_records_a_judge_and_keeps_what_it_passes_unless_the_version_is_frozen(app, service):
    write_tests(app, "def test_it(golden):\n    assert os.environ['SAID'] == golden\n")
    service.answers(chat('{"reason": "it means the same", "pass": true}'))
    run_pytest(app, UPDATE, code=0, env={"SAID": "yes"})
    app.write(f"{HOME}/judges/same.yaml", "model: m-2025-01-01\nprompt: '{{ approved }} or {{ actual }}'\n")
    app.set(f"{HOME}/ruleset.yaml", compare={"$": {"judge": "same"}})
    app("justify", "-m", "wording varies")
    run_pytest(app, UPDATE, code=0, env={"SAID": "aye"})
    app("request", "tests.test_app", "-m", "it replays the judge", env={"SAID": "aye"})
    assert app.load(f"{HOME}/fixtures/test_it.yaml")["expect"] == {"output": "yes"}
    app.replace("tests/test_app.py", "os.environ['SAID']", "ask('more')")
    assert "could not be kept" in run_pytest(app, UPDATE, code=1)[1]["test_it"][1]
    assert len(service.seen) == 1


def test_misuse_has_a_clear_message_and_writes_nothing(app):
    write_tests(
        app,
        """
        def test_rule(golden):
            assert 1 == golden(compare={"$": "nearly"})

        def test_value(golden):
            with pytest.raises(Exception):
                object() == golden

        def test_unequal(golden):
            assert 1 != golden

        def test_idle(golden):
            assert 1 == golden(ignore="$")

        def test_secret(golden):
            assert post(os.environ["SHOP"] + "/login", {}) == golden

        def test_skipped(golden):
            assert 1 == golden
            pytest.skip()

        @pytest.mark.xfail
        def test_known_to_be_wrong(golden):
            assert 1 == golden
        """,
    )
    app.write("other/.git", "")
    app.write("other/test_other.py", "def test_homeless(golden):\n    pass\n")
    index = app.files()[1]
    texts = failed(run_pytest(app, UPDATE, code=1)[1])
    assert "golden(): " in texts["test_rule"] and "nearly" in texts["test_rule"]
    assert "not a JSON value" in texts["test_value"]
    assert "needs an `== golden` before it" in texts["test_unequal"]
    assert "nothing can fail this fixture" in texts["test_idle"]
    assert "goldentool init" in texts["test_homeless"]
    assert "$.output.access_token holds a secret" in texts["test_secret"]
    assert "leave it out" in texts["test_secret"] and TOKEN not in texts["test_secret"]
    run_pytest(app, UPDATE, "--setup-only", "tests", code=0)
    assert app.files()[1] == index and not (app.root / HOME).exists()
    assert "takes the reason" in run_pytest(app, "--golden-update", "tests", code=4)[0].err


def test_a_fixture_and_an_option_of_the_same_name_are_left_to_their_owner(app):
    app.write("early.py", "import pytest\n\n@pytest.fixture\ndef golden():\n    return 'a plugin'\n")
    app.write(
        "conftest.py",
        "def pytest_addoption(parser):\n    parser.addoption('--golden-update', action='store_true')\n",
    )
    write_tests(
        app,
        """
        import sys

        def test_plugin(golden, request):
            assert golden == "a plugin" and request.config.option.golden_update is True

        class TestOwn:
            @pytest.fixture
            def golden(self):
                return "its own"

            def test_own(self, golden):
                assert golden == "its own" and "goldentool.core" not in sys.modules
        """,
    )
    app.replace("pytest.ini", "-p goldentool", "-p early -p goldentool")
    assert len(run_pytest(app, "--golden-update", code=0)[1]) == 2


def test_an_update_leaves_a_decided_expectation_failing(changing):
    path = f"{HOME}/fixtures/test_output.yaml"
    assert changing.load(path)["origin"] == "recorded"
    changing("edit", path, "--origin", "decided", "-m", "Support wrote this")
    before, changing.env["NOW"] = changing.read(path), '{"note": "new"}'
    run_pytest(changing, "-k", "test_output", "--golden-update=why", code=1)
    assert changing.read(path) == before
