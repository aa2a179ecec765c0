import os
import re
import resource
import subprocess

import pytest

from goldentool.audit.rule import Guard
from goldentool.store.project import Project
from tests.checkout import ALL_COMMANDS, ANSWER, FIXTURE, SOURCE, Checkout

ADD = ["add", "triage/new", "--input", "1", "--output", "2", "--document", "app.py", "-m", "why"]
COMMANDS = {
    "add": ADD,
    "import": ["import", "triage", "cases.jsonl", "-m", "why"],
    "edit": ["edit", "triage/double-charge", "--output", "2", "-m", "why"],
    "mv": ["mv", "triage/double-charge", "triage/moved", "-m", "why"],
    "rm": ["rm", "triage/double-charge", "-m", "why"],
    "justify": ["justify", "-m", "why"],
    "review": ["review", "--accept", "triage", "-m", "why"],
    "request": ["request", "triage", "-m", "why"],
    "new": ["new", "other"],
    "dataset": ["dataset", "add", "prices", "prices.csv"],
}


def outline(checkout):
    """Which files there are, and what is staged, without the ids that differ from one attempt to the next."""
    status = checkout.git("status", "--porcelain", "--untracked-files=all", "--no-renames", "--ignored").out
    return sorted(re.sub(r"\d{8}T\d{6}Z-\w+", "ID", status).splitlines())


@pytest.mark.parametrize(
    ("fault", "command"),
    [("kill", name) for name in COMMANDS]
    + [(fault, name) for fault in ("full", "interrupt") for name in ("add", "mv")],
)
def test_after_a_fault_at_any_step_the_change_is_whole_or_not_made(triage, fault, command):
    triage.lines("cases.jsonl", {"id": "a", "input": 1, "output": 1}, {"id": "b/c", "input": 2, "output": 2})
    triage.write("prices.csv", "item,price\ntea,2\n")
    if command == "justify":
        triage.replace(FIXTURE, "refund", "reply")
    if command == "review":
        triage.lines("out.jsonl", {"id": "double-charge", "output": ANSWER | {"next_action": "reply"}})
        triage("run", "--outputs", "out.jsonl", code=1)
    before = triage.files()
    triage.fork(ALL_COMMANDS, SOURCE / "tests/fault_driver.py", fault, triage.root, *COMMANDS[command])
    *attempts, undisturbed = [
        Checkout(path, triage.env) for path in sorted(triage.root.parent.glob("repo-*"))
    ]
    assert len(attempts) >= 3
    whole = outline(undisturbed)
    assert whole != outline(triage)
    for attempt in attempts:
        # Only a kill leaves anything for the next command to settle.
        project = Project.open(attempt.root) if fault == "kill" else Project(attempt.root)
        if attempt.files() != before:
            assert outline(attempt) == whole, attempt.root
            assert Guard(project.index()).whole_tree() == []


def test_a_write_that_the_system_refuses_changes_nothing(triage):
    triage.write("big.bin", bytes(range(256)) * 2000)
    before = triage.files()
    done = subprocess.run(
        ["goldentool", *ADD, "--document", "big.bin"],
        cwd=triage.root,
        env=triage.env | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert (done.returncode, "Nothing was changed" in done.stderr) == (2, True)
    assert triage.files() == before


def test_a_power_cut_at_any_step_finds_the_journal_and_no_part_of_a_file(triage, monkeypatch):
    """Only what was flushed is sure to outlast one: a file's content by itself, its name by its folder."""
    flushed, unnamed, journal = set(), set(), Project(triage.root).journal
    real = {name: getattr(os, name) for name in ("fsync", "replace", "unlink")}
    changed = []

    def fsync(descriptor):
        real["fsync"](descriptor)
        flushed.add(inode := os.fstat(descriptor).st_ino)
        unnamed.difference_update([path for path in unnamed if lists(inode, os.path.dirname(path))])

    def lists(inode, folder):
        return not os.path.exists(folder) or os.stat(folder).st_ino == inode

    def change(path):
        if "/golden/" in path:
            assert os.path.exists(journal) and journal not in unnamed
            changed.append(path)
        unnamed.add(path)

    def replace(old, new):
        flushed.remove(os.stat(old).st_ino)
        change(new)
        real["replace"](old, new)

    def unlink(path):
        assert path != journal or not unnamed
        change(path) if "/golden/" in str(path) else None
        real["unlink"](path)

    for function in (fsync, replace, unlink):
        monkeypatch.setattr(os, function.__name__, function)
    triage(*COMMANDS["mv"])
    assert len(changed) >= 3 and not os.path.exists(journal)


def test_a_held_index_lock_changes_nothing(triage):
    before = triage.files()
    triage.write(".git/index.lock", "")
    assert "index.lock" in triage(*COMMANDS["mv"], code=2).err
    assert triage.files() == before


def test_commands_at_once_take_turns(triage):
    def start(*arguments):
        return subprocess.Popen(
            ["goldentool", *arguments, "-m", "why"],
            cwd=triage.root,
            env=triage.env,
            stderr=subprocess.DEVNULL,
        )

    edits = [start("edit", "triage/double-charge", "--tag", tag) for tag in "abc"]
    adds = [start("add", "triage/new", "--input", "1", "--output", value) for value in "12"]
    assert ([edit.wait() for edit in edits], sorted(add.wait() for add in adds)) == ([0, 0, 0], [0, 2])
    assert sorted(triage.load(FIXTURE)["tags"]) == ["a", "b", "c"]
    assert [len(entry["parents"]) for entry in triage.entries("triage/double-charge")] == [1, 1, 1, 0]
    triage("verify")


def test_recovery_keeps_what_was_edited_since_the_kill(triage):
    triage.fork(ALL_COMMANDS, SOURCE / "tests/fault_driver.py", "kill", triage.root, *COMMANDS["edit"])
    cut_short = Checkout(f"{triage.root}-002", triage.env)
    assert cut_short.load(FIXTURE)["expect"] == {"output": 2}
    cut_short.write(FIXTURE, "input: mine\n")
    Project.open(cut_short.root)
    assert cut_short.read(FIXTURE) == "input: mine\n"
