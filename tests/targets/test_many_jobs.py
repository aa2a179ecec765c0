"""With more jobs than cores the application is imported once, and each run is still on its own."""

import sys
import threading

import pytest

from tests.lab import is_gone
from tests.service import chat

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

JOBS = 6
APP = """
import json, os, signal, subprocess, time, urllib.request

with open("../imports", "a") as file:
    print(os.getpid(), file=file)
URL = os.environ["OPENAI_BASE_URL"] + "/chat/completions"  # as a client that is made at import has it

def ask(text):
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": text}]}).encode()
    return json.load(urllib.request.urlopen(URL, body))["choices"][0]["message"]["content"]

def run(text):
    reply = ask(text)
    if text == "hangs":
        sleeper = subprocess.Popen(["sleep", "600"], start_new_session=True)
        open("../pids", "w").write(f"{os.getpid()} {sleeper.pid}")
        time.sleep(600)
    if text == "dies":
        os.kill(os.getpid(), signal.SIGSEGV)
    if text == "exits":
        print("oops", flush=True)
        os._exit(3)
    return reply
"""


@pytest.fixture
def all_at_once(lab, service, monkeypatch):
    """The model answers nobody until every job has asked."""
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    barrier, met = threading.Barrier(JOBS), threading.Event()

    def answer(seen):
        if seen.prompt != "at import" and not met.is_set():
            barrier.wait(60)
            met.set()
        return chat(f"re: {seen.prompt}")

    service.answer = answer
    return lambda: (lab.root.parent / "imports").read_text().split()


@pytest.mark.parametrize("mode", ["open", "sealed"])
def test_each_fork_has_its_own_recording(lab, all_at_once, mode):
    lab.app(APP, network={"mode": mode})
    for number in range(JOBS * 2):
        lab.fixture(f"f{number}", f"text {number}", f"re: text {number}")
    lab.record("--jobs", JOBS)
    assert len(all_at_once()) == 1 and is_gone(all_at_once()[0])
    for number in range(JOBS * 2):
        [call] = lab.recording(f"f{number}")
        assert call["request"]["messages"][0]["content"] == f"text {number}"
    lab.run("--jobs", JOBS)


def test_a_fork_that_hangs_or_dies_takes_only_its_own_run(lab, all_at_once):
    lab.app(APP, timeout=4)
    errors = {"hangs": "timed out after 4 s", "dies": "killed by signal 11", "exits": "exited with 3: oops"}
    for text in (*errors, *(f"plain {number}" for number in range(JOBS * 2))):
        lab.fixture(text.replace(" ", "-"), text, f"re: {text}")
    results = lab.run("--live", "--jobs", JOBS, code=1)
    for text, cause in errors.items():
        assert cause in results.pop(text)["error"]
    assert {result["status"] for result in results.values()} == {"passed"}
    assert len(all_at_once()) == 1
    assert all(map(is_gone, (lab.root.parent / "pids").read_text().split()))


@pytest.mark.parametrize(
    "at_import",
    [
        "import sqlite3; db = sqlite3.connect('../db'); db.execute('pragma user_version')",
        "import threading; threading.Thread(target=time.sleep, args=(600,), daemon=True).start()",
        "import tempfile; folder = tempfile.TemporaryDirectory()",
        "helper = subprocess.Popen(['sleep', '600'])",
        "import contextlib\nwith contextlib.suppress(OSError): ask('at import')",
    ],
)
def test_what_forks_could_not_share_is_imported_by_each_job(lab, all_at_once, at_import):
    lab.app(f"{APP}\n{at_import}")
    for number in range(JOBS):
        lab.fixture(f"f{number}", f"text {number}", f"re: text {number}")
    lab.run("--live", "--jobs", JOBS)
    assert len(all_at_once()) == 1 + JOBS


def test_a_fork_ends_as_a_process_does(lab, all_at_once):
    at_exit = "import atexit; log = open('../log', 'a'); atexit.register(log.write, 'left ')"
    lab.app(f"{APP}\n{at_exit}")
    for number in range(JOBS):
        lab.fixture(f"f{number}", f"text {number}", f"re: text {number}")
    lab.run("--live", "--jobs", JOBS)
    assert len(all_at_once()) == 1 and (lab.root.parent / "log").read_text() == "left " * JOBS
