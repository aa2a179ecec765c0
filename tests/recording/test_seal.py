"""A sealed target's requests are recorded and replayed, whichever client makes them."""

import hashlib
import socket
import threading

import pytest

from tests.lab import HOME
from tests.programs import need_program
from tests.service import chat
from tests.shop import COOKIE, PICTURE, SIGNATURE, TOKEN

CLIENTS = """
import asyncio, json, ssl, urllib.request
import aiohttp, boto3, botocore.config, httpx, httpx2, requests, uvloop

def run(_):
    url, own = URL + "/refunds", {"verify": "../shop.pem"} if URL.startswith("https") else {}
    context = ssl.create_default_context(cafile=own.get("verify"))

    async def asynchronously(name):
        async with aiohttp.ClientSession() as session, httpx.AsyncClient(verify=context) as client:
            reply = await session.post(url, json={"by": name}, ssl=context)
            other = await client.post(url, json={"by": name + "x"})
            return [await reply.json(content_type=None), other.json()]

    config = botocore.config.Config(s3={"addressing_style": "path"})
    keys = {"aws_access_key_id": "an-id", "aws_secret_access_key": "a-key", "region_name": "eu-west-1"}
    s3 = boto3.client("s3", endpoint_url=URL, config=config, **own, **keys)
    return [
        requests.post(url, json={"by": "requests"}, **own).json(),
        httpx.post(url, json={"by": "httpx"}, verify=context).json(),
        httpx2.post(url, json={"by": "httpx2"}, verify=context).json(),
        json.load(urllib.request.urlopen(url, b'{"by": "urllib"}', context=context)),
        asyncio.run(asynchronously("asyncio")),
        uvloop.run(asynchronously("uvloop")),
        s3.put_object(Bucket="files", Key="a b", Body=b"\\xff\\x00")["ResponseMetadata"]["HTTPStatusCode"],
    ]
"""


@pytest.mark.parametrize("kind", ["shop", "tls_shop"])
def test_each_python_client_is_replayed_and_acts_once(lab, sealed, add, request, kind):
    shop = request.getfixturevalue(kind)
    sealed(f"URL = {shop.url!r}" + CLIENTS)
    assert add().err.count(f"sent POST {shop.url}/refunds") == 8
    lab.run()
    assert (shop.refunds, shop.log[-1], shop.bodies[-1]) == (8, "PUT /files/a%20b", b"\xff\x00")


NODE = """
const https = require("node:https");
const posted = (url) =>
  new Promise((done) => https.request(url, {method: "POST"}, (r) => done(r.resume().statusCode)).end());
(async () => {
  const replies = [];
  for (const url of process.argv.slice(2))
    replies.push(await (await fetch(url, {method: "POST", body: "{}"})).json());
  const curl = require("node:child_process").execFileSync("curl", ["-sd", "by=child", process.argv[2]]);
  console.log(JSON.stringify([replies, await posted(process.argv[3]), JSON.parse(curl)]));
})();
"""


@pytest.mark.parametrize(("program", "refunds"), [("curl", 2), ("node", 4)])
def test_a_command_is_sealed_too(lab, add, shop, tls_shop, program, refunds):
    need_program(program)
    lab.write("app.cjs", NODE)
    start = ["node", "app.cjs"] if program == "node" else ["curl", "-sSf", "-d", "order=1"]
    env = {"NODE_EXTRA_CA_CERTS" if program == "node" else "CURL_CA_BUNDLE": "../shop.pem"}
    target = {"command": [*start, f"{shop.url}/refunds", f"{tls_shop.url}/refunds"], "env": env}
    lab.ruleset(target=target, network={"mode": "sealed"})
    lab("justify", "-m", "set up")
    add()
    lab.run()
    target["command"][-1] += "/other"
    lab.ruleset(target=target, network={"mode": "sealed"})
    assert f"request to {tls_shop.address} has no recording" in lab.run(code=1)["a"]["error"]
    assert shop.refunds + tls_shop.refunds == refunds


def test_bytes_uploads_redirects_and_cookies_replay_and_no_credential_is_stored(lab, sealed, add, shop):
    sealed(f"""
        import hashlib, os, requests
        def run(_):
            web, key = requests.Session(), os.environ.get("SHOP", "another-key-0123456789")
            login = web.post("{shop.url}/login", {{"grant_type": "client_credentials", "client_secret": key}})
            web.headers["Authorization"] = "Bearer " + login.json()["access_token"]
            web.get("{shop.url}/echo", params={{"api_key": key}}, headers={{"X-Api-Key": key}})
            return {{
                "picture": hashlib.md5(web.get("{shop.url}/picture").content).hexdigest(),
                "upload": web.post("{shop.url}/files", files={{"scan": ("a.png", b"\\xff\\0")}}).ok,
                "moved": web.get("{shop.url}/old").json()["path"],
                "head": web.head("{shop.url}/picture").headers["content-length"],
                "spaced": web.get("{shop.url}/spaced").text,
                "count": login.headers["x-total-count"],
                "jar": sorted(web.cookies.keys()),
            }}
    """)
    add(env={"SHOP": "shop-key-55aa66bb77cc"})
    assert lab.load(f"{HOME}/fixtures/a.yaml")["expect"]["output"] == {
        "picture": hashlib.md5(PICTURE).hexdigest(),
        "upload": True,
        "moved": "/orders/1",
        "head": "1024",
        "spaced": '{ "total":  19.90 }',
        "count": "7",
        "jar": ["session", "theme"],
    }
    shop.log.clear()
    lab.run()
    assert (shop.log, lab.files_holding("shop-key-55aa66bb77cc", TOKEN, COOKIE, SIGNATURE)) == ([], [])


SWALLOWS = """
import socket, urllib.request
def run(_):
    try:
        {}
    except Exception:
        pass
    return "fine"
"""


@pytest.fixture
def database():
    """It greets first, as MySQL and mail servers do, and then echoes."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        seen = []

        def serve():
            while True:
                try:
                    connection = server.accept()[0]
                except OSError:
                    return
                seen.append(connection)
                connection.sendall(b"hello")
                connection.sendall(connection.recv(9))

        threading.Thread(target=serve, daemon=True).start()
        yield server.getsockname()[1], seen
        server.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("urllib.request.urlopen('http://127.0.0.1:{port}/refunds', b'1')", "127.0.0.1:{port}"),
        ("urllib.request.urlopen('https://shop.invalid/refunds', b'1')", "shop.invalid:443"),
        ("socket.create_connection(('127.0.0.1', {port})).sendall(b'DROP TABLE')", "127.0.0.1:{port}"),
        ("socket.create_connection(('127.0.0.1', {port})).recv(1)", "127.0.0.1:{port}"),
        ("socket.create_connection(('db.invalid', 5432)).close()", "db.invalid:5432"),
        ("import _socket; _socket.socket().connect(('127.0.0.1', {port}))", "127.0.0.1:{port}"),
        ("socket.socket(socket.AF_UNIX).connect('../db.sock')", "db.sock"),
        (
            "import psycopg; psycopg.connect('host=127.0.0.1 port={port} connect_timeout=2')",
            "127.0.0.1:{port}",
        ),
    ],
)
def test_what_has_no_recording_is_not_sent_and_is_an_error_though_swallowed(
    lab, sealed, database, code, named
):
    port, seen = database
    sealed(SWALLOWS.format(code.format(port=port)))
    lab.fixture("a", 1, "fine")
    assert named.format(port=port) in lab.run(code=1)["a"]["error"]
    assert seen == []


@pytest.mark.parametrize(
    "talk", ["db.sendall(b'ping'); said = db.recv(5)", "said = db.recv(5); db.sendall(b'ping')"]
)
def test_a_connection_that_cannot_be_recorded_goes_into_allow_with_a_notice(lab, sealed, add, database, talk):
    port, _ = database
    sealed(f"""
        import socket
        def run(_):
            db = socket.create_connection(("127.0.0.1", {port}))
            {talk}
            return (said + db.recv(4)).decode()
    """)
    assert f"127.0.0.1:{port} cannot be recorded" in add().err
    assert lab.load(f"{HOME}/ruleset.yaml")["network"] == {"mode": "sealed", "allow": [f"127.0.0.1:{port}"]}
    assert lab.load(f"{HOME}/fixtures/a.yaml")["expect"] == {"output": "helloping"}
    lab.run()
    lab("verify")


def test_a_client_that_is_slow_to_speak_http_is_still_recorded(lab, sealed, add, shop):
    sealed(f"""
        import http.client, time
        def run(_):
            web = http.client.HTTPConnection("{shop.address}")
            web.connect()
            time.sleep(0.6)
            web.request("POST", "/refunds")
            return web.getresponse().status
    """)
    add()
    lab.run()
    assert (shop.refunds, lab.load(f"{HOME}/ruleset.yaml")["network"]) == (1, {"mode": "sealed"})


def test_a_tls_client_that_gives_up_lists_no_host_and_one_that_refuses_the_seal_is_an_error(
    lab, sealed, add, tls_shop
):
    need_program("curl")
    sealed(f"""
        import http.client, subprocess
        def run(pins):
            web = http.client.HTTPSConnection("{tls_shop.address}")
            web.connect()
            web.close()
            return pins and subprocess.call(["curl", "-s", "--cacert", "../shop.pem", "{tls_shop.url}"])
    """)
    add(input="false")
    assert lab.load(f"{HOME}/ruleset.yaml")["network"] == {"mode": "sealed"}
    assert f"TLS client for {tls_shop.address} refused the seal" in add("b", "true", code=1).err


def test_what_allow_lists_is_reached_in_every_run_and_not_recorded(lab, sealed, add, shop, tls_shop):
    need_program("curl")
    source = f"""
        import requests, subprocess
        def run(_):
            curl = subprocess.check_output(["curl", "-sd", "x=1", "{shop.url}/refunds"], text=True)
            return [curl, requests.post("{tls_shop.url}/refunds", verify="../shop.pem").ok]
    """
    sealed(source, {"allow": [f"localhost:{shop.server_port}", tls_shop.url]})
    add()
    lab.run()
    assert (shop.refunds, tls_shop.refunds) == (2, 2)
    assert not (lab.root / HOME / "recordings").exists()


def test_a_server_that_the_target_does_not_trust_is_not_trusted_for_it(sealed, add, tls_shop):
    source = (
        f"import requests\ndef run(verify): return requests.post('{tls_shop.url}/refunds', verify=verify).ok"
    )
    sealed(source)
    assert "certificate is not trusted" in add(input="true", code=1).err
    assert tls_shop.refunds == 0
    add(input="false")


def test_telemetry_is_dropped_and_a_target_may_talk_to_itself(lab, sealed, add, shop):
    sealed(f"""
        import http.server, subprocess, sys, threading, urllib.request
        def run(_):
            for url in ("https://api.example.invalid/v1/traces/ingest", "{shop.url}/api/public/ingestion"):
                urllib.request.urlopen(url, b"{{}}")
            own = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
            threading.Thread(target=own.serve_forever, daemon=True).start()
            url = f"http://127.0.0.1:{{own.server_port}}/llm.py"
            script = "import sys, urllib.request; urllib.request.urlopen(sys.argv[1])"
            subprocess.run([sys.executable, "-c", script, url], check=True)
            return urllib.request.urlopen(url).status
    """)
    add()
    assert lab.run()["a"]["findings"] == shop.log == []
    assert not (lab.root / HOME / "recordings").exists()


def test_a_model_is_known_by_its_api_on_any_host_and_by_either_route(lab, sealed, add, service):
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}
    service.answer = lambda _: chat(None, "tool_calls", tool_calls=[call])
    source = """
        import json, os, urllib.request
        def run(_):
            body = json.dumps({{"model": "m", "messages": [{{"role": "user", "content": "hi"}}]}}).encode()
            return urllib.request.urlopen({} + "/chat/completions", body).status
    """
    sealed(source.format(repr(f"{service.url}/any/v1")))
    assert "sent POST" not in add().err
    assert lab.load(f"{HOME}/fixtures/a.yaml")["expect"]["tools"] == [{"name": "refund", "args": {}}]
    sealed(source.format('os.environ["OPENAI_BASE_URL"]'))
    lab.run()
    assert len(service.seen) == 1


def test_what_a_process_asks_once_is_in_every_recording_and_need_not_be_repeated(lab, sealed, shop):
    sealed(f"""
        import functools, urllib.request
        urllib.request.urlopen("{shop.url}/register", b"me")
        prices = functools.cache(lambda: urllib.request.urlopen("{shop.url}/prices").status)
        def run(_): return prices()
    """)
    for name in "abc":
        lab.fixture(name, name, 200)
    lab.record("--jobs", "1")
    shop.log.clear()
    for selection in (["--jobs", "1"], ["--jobs", "3"], ["bot/c"]):
        lab.run(*selection)
    assert shop.log == []


@pytest.mark.parametrize("name", ["keyword", "max_tokens"])
def test_an_endpoints_query_is_pinned_though_its_name_suggests_a_credential(lab, add, shop, name):
    lab.config(endpoints={"search": {"url": f"{shop.url}/books", "base_url_env": ["SEARCH"]}})
    source = (
        "import os, urllib.request as web\ndef run(_): return web.urlopen(os.environ['SEARCH'] + {!r}).status"
    )
    lab.app(source.format(f"?{name}=1"))
    lab("justify", "-m", "set up")
    add()
    lab.app(source.format(f"?{name}=2"))
    assert f'query {name}: recorded "1", sent "2"' in lab.run(code=1)["a"]["error"]
    assert shop.log == [f"GET /books?{name}=1"]


def test_a_clouds_token_needs_no_recording(lab, sealed):
    sealed("""
        import requests
        def run(_):
            grant = {"grant_type": "refresh_token", "refresh_token": "dummy"}
            return "access_token" in requests.post("https://oauth2.googleapis.com/token", grant).json()
    """)
    lab.fixture("a", 1, True)
    lab.run()


def test_the_projects_own_sitecustomize_still_runs(lab, sealed, add):
    lab.write("own/sitecustomize.py", "import builtins; builtins.MARK = 'ran'")
    sealed("def run(_): return MARK", target={"python": "app:run", "env": {"PYTHONPATH": "own"}})
    add()
    assert lab.load(f"{HOME}/fixtures/a.yaml")["expect"] == {"output": "ran"}


def test_load_dotenv_finds_the_file_beside_the_app_as_it_does_in_a_script(lab, sealed, add):
    lab.write("bot/.env", "PLACE=beside")
    source = """
        import dotenv, multiprocessing, os
        dotenv.load_dotenv()
        def run(_):
            (child := multiprocessing.get_context("spawn").Process(target=int)).start()
            child.join()
            return [os.environ.get("PLACE"), child.exitcode]
        """
    lab.write("bot/app.py", source)
    sealed("", target={"python": "bot.app:run"})
    add()
    assert lab.load(f"{HOME}/fixtures/a.yaml")["expect"] == {"output": ["beside", 0]}


def test_new_seals_unless_it_is_told_not_to_and_an_unsealed_batch_says_so_once(triage):
    for name, flags in {"closed": [], "loose": ["--open"]}.items():
        triage("new", name, "--python", "app:handle", *flags)
        for fixture in "ab":
            triage("add", f"{name}/{fixture}", "--input", {"ticket": "x"}, "--call", "-m", "why")
    assert triage.load("golden/rulesets/closed/ruleset.yaml")["network"] == {"mode": "sealed"}
    assert "sealed" not in triage("run", "closed").text
    assert triage("run").text.count("not sealed: loose.") == 1
    triage.set("golden/rulesets/loose/ruleset.yaml", network={"mode": "open"})
    assert "sealed" not in triage("run").text


@pytest.mark.parametrize(
    ("network", "kinds"),
    [
        (None, ["unsealed"]),
        ({"mode": "open"}, ["unsealed"]),
        ({"mode": "sealed", "allow": ["db:5432", "*"], "live": ["POST search"]}, ["seal_opened"] * 2),
        ({"mode": "sealed"}, []),
    ],
)
def test_unsealing_or_adding_to_a_list_is_a_weakening(lab, network, kinds):
    lab.ruleset(network={"mode": "sealed", "allow": ["db:5432"]})
    lab("justify", "-m", "set up")
    lab.checkout.commit()
    lab.ruleset(**{"network": network} if network else {})
    [change] = lab("diff", "--format", "json").json["changes"]
    assert [weakening["kind"] for weakening in change.get("weakened", [])] == kinds
