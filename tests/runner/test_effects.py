import hashlib
import os
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.lab import is_gone
from tests.service import Reply

NASTY = "x'; DROP TABLE refunds; -- $(touch made) `touch made` /../?#"
AGENT = """
import sqlite3
def run(order, commits):
    db = sqlite3.connect("../shop.db")
    db.execute("INSERT INTO refunds VALUES (?, 38.5)", [order])
    db.commit() if commits else db.close()
    return {"refunded": order}
"""


@pytest.fixture
def shop(lab):
    path = lab.root.parent / "shop.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript("CREATE TABLE refunds (id TEXT, amount REAL); INSERT INTO refunds VALUES ('a', 1.1)")
    return path


def observed(lab, effect, value="a", code=None):
    """The result for one trace, whose output is the parameter `id`."""
    lab.ruleset(checks=[{"effect": {"params": {"id": "$.output"}, **effect}}])
    return lab.traces({"id": "t", "goal": "x", "final": value}, code=code)["t"]


@pytest.mark.parametrize("database", ["../shop.db", "sqlite+pysqlite:///${SHOP}"], ids=["file", "url"])
def test_only_the_effects_catch_a_write_that_was_never_committed(lab, shop, database, monkeypatch):
    monkeypatch.setenv("SHOP", str(shop))

    def effect(query, **keys):
        return {"effect": {"sql": {"database": database, "query": query}, **keys}}

    own = {"params": {"id": "$.output.refunded"}, "rows": 1, "after": 38.5}
    checks = [
        effect("SELECT amount FROM refunds WHERE id = :id", **own),
        effect("SELECT SUM(amount) FROM refunds", delta=38.5),
        effect("SELECT * FROM refunds", changed=True),
    ]
    lab.app(AGENT, checks=checks)
    lab.fixture("good", {"order": NASTY, "commits": True}, {"refunded": NASTY})
    lab.fixture("silent", {"order": "b", "commits": False}, {"refunded": "b"})
    results = lab.run("--jobs", 2, code=1)
    assert results["good"]["status"] == "passed"
    assert [(f["in"], f["path"]) for f in results["silent"]["findings"]] == [
        ("effects", f"$.{key}") for key in ("after", "rows", "delta", "changed")
    ]
    lab.app(AGENT, checks=[{"not": checks[2]}])
    inverted = lab.run(code=1)
    assert (inverted["good"]["status"], inverted["silent"]["status"]) == ("failed", "passed")


@pytest.mark.parametrize(
    ("database", "query", "cause"),
    [
        ("../none.db", "SELECT 1", "unable to open"),
        ("../shop.db", "SELECT * FROM gone", "no such table"),
        ("../shop.db", "DELETE FROM refunds", "readonly"),
        ("../shop.db", "-- nothing", "selects nothing"),
        ("../shop.db", "SELECT id, amount AS id FROM refunds", "two columns named id"),
        ("../shop.db", "SELECT :other", "other"),
        ("sqlite+pysqlite:///../shop.db", "DELETE FROM refunds", "query failed"),
        ("nothing://", "SELECT 1", "query failed"),
        ("sqlite+pysqlite://:port", "SELECT 1", "query failed"),
    ],
)
def test_a_query_that_cannot_be_answered_is_an_error_and_changes_nothing(lab, shop, database, query, cause):
    before = shop.read_bytes()
    assert cause in observed(lab, {"sql": {"database": database, "query": query}, "rows": 0})["error"]
    assert shop.read_bytes() == before and not (shop.parent / "none.db").exists()


def test_an_endless_query_is_stopped(lab, shop):
    lab.config(limits={"timeout": 0.2})
    query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT COUNT(*) FROM n"
    assert (
        "interrupted" in observed(lab, {"sql": {"database": str(shop), "query": query}, "after": 1})["error"]
    )


def test_a_database_that_does_not_answer_is_given_up_on(lab, shop):
    lab.config(limits={"timeout": 0.2})
    sql = {"database": f"sqlite+pysqlite:///{shop}?timeout=600", "query": "SELECT * FROM refunds"}
    with closing(sqlite3.connect(shop)) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert "timed out" in observed(lab, {"sql": sql, "rows": 1})["error"]


def test_an_http_status_with_the_value_as_one_segment(lab, service, closed_url):
    service.answer = lambda seen: Reply("", 200 if seen.path == "/orders/a" else 404)
    effect = {"http": service.url + "/orders/{id}", "after": 200}
    observed(lab, effect, code=0)
    assert observed(lab, effect, "b/../a?#")["findings"][0]["actual"] == 404
    assert service.seen[1].path == "/orders/b%2F..%2Fa%3F%23"
    assert [observed(lab, effect, value)["status"] for value in ("", "..")] == ["error"] * 2
    assert "cannot reach" in observed(lab, {"http": closed_url, "after": 200})["error"]
    assert (
        "needs one value at $.output.id" in observed(lab, effect | {"params": {"id": "$.output.id"}})["error"]
    )


def test_a_files_digest(lab):
    lab.write("out/a.txt", "hello")
    os.mkfifo(lab.root / "out/pipe.txt")
    effect = {"file": "out/{id}.txt", "after": "sha256:" + hashlib.sha256(b"hello").hexdigest()}
    observed(lab, effect, code=0)
    assert observed(lab, effect, "b")["findings"][0]["actual"] is None
    assert [observed(lab, effect, value)["status"] for value in ("../out/a", "pipe")] == ["error"] * 2
    assert (
        "nobody looked before" in observed(lab, {"file": "out/a.txt", "params": {}, "changed": True})["error"]
    )


def test_a_commands_values_are_arguments_and_never_script(lab):
    script = 'printf "%s|%s" "$1" "$GOLDENTOOL_PARAM_ID"; exit 3'
    after = {"exit": 3, "stdout": f"{NASTY}|{NASTY}"}
    observed(lab, {"command": ["sh", "-c", script, "sh", "{id}"], "after": after}, NASTY, code=0)
    observed(lab, {"command": ["test", "--", "!=", "{id}"], "after": {"exit": 0}}, "-x", code=0)
    for command, value, cause in [
        (["sh", "-c", "grep {id} log"], "a", "inside an argument"),
        (["sh", "-c", "{id}"], "touch made", "would run {id}"),
        (["{id}"], "true", "would run {id}"),
        (["ls", "{id}"], "--help", "like an option"),
        (["ls", "{ids}"], "a", "its params lack"),
        (["no-such-program"], "a", "cannot start"),
    ]:
        assert cause in observed(lab, {"command": command, "after": {"exit": 2}}, value)["error"]
    assert not (lab.root / "made").exists()


def test_set_up_and_tear_down_surround_each_run_whatever_happens(lab):
    def step(word, then="true"):
        return ["sh", "-c", f"echo {word} $GOLDENTOOL_FIXTURE $(cat) >> ../log; {then}"]

    ready = {"effect": {"file": "state", "before": None, "changed": True}}
    source = "def run(n):\n    open('state', 'w').close()\n    return 1 // n"
    lab.app(source, setup=step("up"), teardown=step("down", "rm -f state"), checks=[ready])
    lab.fixture("a", 1, 1)
    lab.fixture("b", 0, 1, teardown=step("down", "rm state; exit 4"))
    lab.fixture("c", 1, 1, setup=step("up", "echo no database >&2; exit 1"))
    lab.fixture("d", 1, 1, setup=step("up", "touch state"))
    results = lab.run(code=1)
    assert results["a"]["status"] == "passed"
    assert "ZeroDivisionError" in results["b"]["error"] and "teardown exited with 4" in results["b"]["error"]
    assert results["c"]["error"] == "setup exited with 1: no database"
    assert "the world was not ready" in results["d"]["error"]
    assert (lab.root.parent / "log").read_text().splitlines() == [
        f"{word} bot/{name} {int(name != 'b')}" for name in "abcd" for word in ("up", "down")
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="processes are looked up in /proc")
def test_a_server_from_the_set_up_may_log_and_lives_until_the_batch_ends(lab):
    server = "until test -e ../asked; do sleep 0.05; done; seq 50000 >&2 && touch ../served; sleep 600"
    waits = "touch ../asked; until test -e ../served; do sleep 0.05; done; echo ok"
    setup = ["sh", "-c", f"({server}) & echo $! > ../pid"]
    lab.ruleset(target={"command": ["sh", "-c", waits], "timeout": 20}, setup=setup)
    lab.fixture("a", 1, "ok")
    lab.run()
    assert is_gone((lab.root.parent / "pid").read_text().strip())
