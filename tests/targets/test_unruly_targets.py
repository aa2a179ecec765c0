"""A target that hangs, forks, floods or dies takes only its own run with it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from goldentool.providers import transport
from tests.lab import HOME, is_gone
from tests.service import Reply, chat

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are looked up in /proc")

UNRULY = """
import json, os, signal, subprocess, sys, time

def leave_behind():
    sleepers = [subprocess.Popen(["sleep", "600"], start_new_session=apart) for apart in (False, True)]
    with open("../pids", "a") as file:
        print(os.getpid(), *(sleeper.pid for sleeper in sleepers), file=file)

def run(how):
    if how != "fine":
        leave_behind()
    if how == "hangs":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(600)
    while how == "chatters":
        print("oops " * 1000, file=sys.stderr)
        time.sleep(0.001)
    if how == "dies":
        os.kill(os.getpid(), signal.SIGKILL)
    if how == "exits":
        print("oops", file=sys.stderr, flush=True)
        os._exit(1)
    if how == "forks" and os.fork() == 0:
        time.sleep(600)
    return "x" * 500_000 if how == "floods" else "ok"

if __name__ == "__main__":
    print(run(json.load(sys.stdin)))
"""
PYTHON, COMMAND = {"python": "app:run"}, {"command": [sys.executable, "app.py"]}
ERRORS = {
    "hangs": "timed out after 3 s",
    "chatters": "timed out after 3 s",
    "dies": "killed by signal 9",
    "exits": "exited with 1: oops",
    "floods": "more than 100000 bytes",
}


def pids(lab):
    return (lab.root.parent / "pids").read_text().split()


@pytest.mark.parametrize("target", [PYTHON, COMMAND])
def test_each_takes_only_its_own_run_and_leaves_no_process(lab, target):
    lab.config(limits={"output_bytes": 100_000})
    lab.app(UNRULY, target=target | {"timeout": 3}, checks=[{"not": {"contains": "oops"}}])
    for how in (*ERRORS, "forks"):
        lab.fixture(f"{how}-then", "fine")
        lab.fixture(how, how)
    results = lab.run("--jobs", 2, code=1)
    for how, cause in ERRORS.items():
        assert (results[how]["status"], results[how]["findings"]) == ("error", [])
        assert cause in results.pop(how)["error"]
    assert {result["status"] for result in results.values()} == {"passed"}
    assert len(pids(lab)) == 18 and all(map(is_gone, pids(lab)))


def test_a_worker_that_dies_between_runs_costs_no_run(lab):
    lab.app("import os\ndef run(x):\n    open('../pid', 'w').write(str(os.getpid()))\n    return x")
    kill = "p=$(cat ../pid); kill -9 $p; until grep -q ') Z' /proc/$p/stat; do sleep 0.05; done; sleep 0.2"
    lab.fixture("a", 1, 1, teardown=["sh", "-c", kill])
    lab.fixture("b", 2, 2)
    lab.run()


@contextmanager
def hanging(lab, target, *flags, heeded=(signal.SIGINT, signal.SIGHUP), **options):
    """A batch whose last run has begun, and hangs."""
    lab.app(UNRULY, target=target)
    lab.fixture("a", "fine", "ok")
    lab.fixture("z", "hangs", "ok")
    lab.files = lab.checkout.files()
    with subprocess.Popen(
        ["goldentool", "run", *(flags or ("--jobs", "1"))],
        text=True,
        start_new_session=True,
        preexec_fn=lambda: [
            signal.signal(each, signal.SIG_DFL if each in heeded else signal.SIG_IGN)
            for each in (signal.SIGINT, signal.SIGHUP)
        ],
        **{"stdout": subprocess.PIPE} | options,
    ) as batch:
        while batch.poll() is None and not (os.path.exists("../pids") and pids(lab)):
            time.sleep(0.05)
        yield batch


@pytest.mark.parametrize(
    ("stop", "target"), [(signal.SIGINT, PYTHON), (signal.SIGTERM, PYTHON), (signal.SIGHUP, COMMAND)]
)
def test_an_interrupted_batch_keeps_its_results_and_leaves_no_process(lab, stop, target):
    with hanging(lab, target) as batch:
        batch.send_signal(stop)
        assert "Interrupted: 1 passed" in batch.communicate()[0] and batch.returncode == 130
    assert all(map(is_gone, pids(lab))) and lab.checkout.files() == lab.files
    assert "the last batch was cut short" in lab("status").out


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGTERM])
def test_a_batch_of_several_processes_leaves_none_when_its_terminal_is_gone(lab, stop):
    for number in range(800):
        lab.write(f"{HOME}/fixtures/f{number}.yaml", "input: fine\nexpect: {output: ok}\n")
    window, terminal = os.openpty()
    with hanging(lab, PYTHON, "--jobs", "2", stdout=terminal, stderr=terminal) as batch:
        list(map(os.close, (window, terminal)))
        os.killpg(batch.pid, stop)
    assert all(map(is_gone, pids(lab)))
    assert stop == signal.SIGTERM or batch.returncode == 130


def test_status_tells_a_batch_that_runs_on_under_nohup_from_one_that_was_killed(lab):
    with hanging(lab, PYTHON, heeded=()) as batch:
        batch.send_signal(signal.SIGHUP)
        said = lab("status").out
        batch.kill()
    assert batch.returncode == -9 and "still running" in said and "cut short" not in said
    notices = lab("status", "--format", "json").json["notices"]
    assert "the last batch was cut short, so it lacks results" in [notice["message"] for notice in notices]
    assert is_gone(pids(lab)[0])
    os.kill(int(pids(lab)[2]), signal.SIGKILL)  # It left its group, and nobody is there to look for it.
    lab.run("bot/a")
    assert "the last batch" not in lab("status").out


def test_gits_hook_variables_do_not_reach_a_target(lab):
    names = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_PREFIX")
    lab.app(f"import os\ndef run(x): return [name for name in {names} if name in os.environ]")
    lab.fixture("a", 1, [], setup=["sh", "-c", 'test -z "$GIT_DIR$GIT_INDEX_FILE"'])
    values = (f"{lab.root}/.git", f"{lab.root}/.git/index", str(lab.root), "")
    lab.checkout("run", env=dict(zip(names, values, strict=True)))


def test_a_rate_limit_is_the_targets_to_wait_out(lab, service):
    lab.app("import llm\ndef run(x): llm.post({'messages': [{'role': 'user'}]}); return llm.ask(x)")
    lab.fixture("a", "hi", "ok")
    service.answers(Reply({}, 429, {"retry-after": 200}), chat("ok"))
    lab.record()
    assert [call["status"] for call in lab.recording("a")] == [429, 200]
    lab.run()


@pytest.mark.parametrize(
    ("limited", "calls"),
    [(Reply({}, 429), 3), (Reply({}, 529), 3), (Reply({"error": {"code": "insufficient_quota"}}, 429), 1)],
)
def test_goldentools_own_calls_back_off_where_no_time_is_named(lab, service, monkeypatch, limited, calls):
    slept = []
    monkeypatch.setattr(transport, "time", SimpleNamespace(sleep=slept.append, monotonic=time.monotonic))
    lab.beside("prompt.md", "{{ input }}")
    lab.ruleset(target={"prompt": {"file": "prompt.md", "model": "m"}})
    lab.fixture("a", "hi", "ok")
    service.answers(limited, limited, chat("ok"))
    lab.run("--live", code=int(calls == 1))
    assert (len(service.seen), len(slept), slept) == (calls, calls - 1, sorted(slept))


@pytest.mark.parametrize(
    ("limited", "waits"),
    [
        (Reply({}, 429, {"retry-after": 7}), [7, 7]),
        (Reply({}, 529, {"retry-after": 7, "retry-after-ms": 1500}), [1.5, 1.5]),
        (Reply({"error": {"details": [{"retryDelay": "3s"}]}}, 429), [3, 3]),
        (Reply({}, 503, {"retry-after": formatdate(0, usegmt=True)}), [0.05, 0.05]),
        (Reply({}, 429, {"retry-after": 200}), [200]),
        (Reply({}, 429), []),
    ],
)
def test_the_wait_is_what_was_asked_for_up_to_the_limit(lab, service, monkeypatch, limited, waits):
    slept = []
    clock = type("Clock", (), {"sleep": slept.append, "monotonic": time.monotonic, "time": time.time})
    monkeypatch.setattr(transport, "time", clock)
    lab.ruleset(target={"http": {"url": service.url}})
    lab.fixture("a", 1, "ok")
    service.answers(limited, limited, "ok")
    lab.run(code=0 if len(waits) == 2 else 1)
    assert slept == waits
