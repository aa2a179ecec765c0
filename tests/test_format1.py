"""tests/format1 was written by the first release. Every later one must open it, so never write it again."""

import shutil
import sqlite3
from contextlib import closing

from tests.checkout import SOURCE, Checkout

STORED = SOURCE / "tests/format1"


def test_a_repository_of_format_1_opens_whole(empty, tmp_path):
    empty.git("clone", "-q", "-b", "main", STORED / "repository.bundle", tmp_path / "old")
    old = Checkout(tmp_path / "old", empty.env)
    state = old.root / ".git/goldentool"
    old.git("clone", "-q", "--mirror", STORED / "vault.bundle", state / "vault.git")
    shutil.copytree(STORED / "runs", state / "runs")
    with closing(sqlite3.connect(state / "results.sqlite")) as results:
        results.executescript((STORED / "results.sql").read_text())

    old("verify")
    versions = old("version", "list", "echo", "--format", "json").json["versions"]
    assert [(v["state"], v["signer"]) for v in versions] == [
        ("active", "first@example.com"),
        ("retired", "second@example.com"),
    ]
    assert [e["action"] for e in old.entries("echo/edge/café")] == ["rename", "rename", "create"]
    assert [e["action"] for e in old.entries("echo/deleted")] == ["delete", "create"]
    [run] = (path.name for path in (STORED / "runs").iterdir())
    shown = old("runs", "show", run, "--format", "json").json
    assert (shown["run"]["status"], shown["raw"]["outcome"]["output"]) == (
        "passed",
        "Order 4471 is cancelled.",
    )

    before = old.files()
    assert old.report()["summary"] == {"passed": 9, "failed": 0, "errors": 0, "erased": 1}
    assert old.report("echo@active")["summary"] == {"passed": 4, "failed": 0, "errors": 0, "erased": 1}
    assert old.files() == before
