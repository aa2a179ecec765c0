"""What a process carries from one run into the next: a login, or work that it has not finished."""

import time

import pytest

POST = """
import urllib.request
def post(path, body=b"1", timeout=30):
    return urllib.request.urlopen(URL + path, body, timeout).status
"""
LATER = {
    "thread": "def run(_): threading.Timer(0.3, post, ['/refunds']).start()",
    "pool": "pool = ThreadPoolExecutor(1)\n"
    "def run(_): pool.submit(time.sleep, 0.3), pool.submit(post, '/refunds')",
    "task": "async def late(): await asyncio.sleep(0.3), post('/refunds')\n"
    "async def run(_): asyncio.create_task(late())",
}


@pytest.mark.parametrize("way", LATER)
def test_work_that_a_function_leaves_running_belongs_to_its_run(lab, sealed, add, shop, way):
    imports = "import asyncio, threading, time\nfrom concurrent.futures import ThreadPoolExecutor\n"
    sealed(f"URL = {shop.url!r}{POST}{imports}{LATER[way]}")
    add()
    lab.run()
    assert ([call["path"] for call in lab.recording("a")], shop.refunds) == (["/refunds"], 1)


@pytest.mark.parametrize("path", ["/api/login", "/sessions"])
def test_a_process_that_signs_in_once_passes_in_any_order(lab, sealed, add, shop, path):
    once = f"import functools\nsign_in = functools.cache(lambda: post({path!r}))\n"
    app = f"URL = {shop.url!r}{POST}{once}def run(_): return [sign_in(), post('/refunds')]"
    sealed(app)
    add("a"), add("b")
    if path == "/sessions":
        assert "network.live" in lab.run("-j", "1", code=1)["b"]["error"]
        sealed(app, {"live": [f"POST {shop.address}/sessions"]})
    lab.run("-j", "1")
    lab.run("-j", "1", "--live")
    lab("record", "--from-batch", "-m", "why")
    lab("run", "bot/b")
    assert shop.refunds == 2


def test_an_attempt_that_timed_out_need_not_be_made_again(lab, sealed, add, service):
    waits = [0, 1]
    service.answer = lambda _: time.sleep(waits.pop()) or {"left": len(waits)}
    retries = (
        "def run(_):\n    try: return post('/slow', timeout=0.3)\n    except OSError: return post('/slow')"
    )
    sealed(f"URL = {service.url!r}{POST}{retries}")
    add()
    lab.run()
    assert len(service.seen) == 2


def test_a_part_that_varies_is_met_with_the_way_to_ignore_it(lab, sealed, add, shop):
    app = f"URL = {shop.url!r}{POST}import time\n"
    app += """def run(_): return post('/refunds', b'{"at": %f}' % time.time())"""
    sealed(app)
    add()
    assert "requests.ignore" in lab.run(code=1)["a"]["error"]
    assert "requests.ignore" in lab.run("--live", code=1)["a"]["findings"][0]["message"]
    sealed(app, requests={"ignore": ["$.at"]})
    lab.run()


def test_allowing_a_host_does_not_quietly_repeat_what_was_recorded(lab, sealed, add, shop):
    app = f"URL = {shop.url!r}{POST}def run(_): return post('/refunds')"
    sealed(app)
    add()
    sealed(app, {"allow": ["127.0.0.1"]})
    assert "network.allow" in lab.run(code=1)["a"]["error"] and shop.refunds == 1
    lab.record("--again")
    lab.run()
    assert shop.refunds == 3
