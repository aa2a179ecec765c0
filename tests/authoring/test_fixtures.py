"""add, edit, mv, rm and justify."""

import json
import re
from pathlib import Path

import pytest

from tests.checkout import ANSWER, FIXTURE, RULESET, TICKET

HOME = "golden/rulesets/triage"
CASE = "--input", 1, "--output", 2
LEAKED = "sk-proj-" + "A1b2C3d4" * 4


def editor_that(script):
    return {"EDITOR": f"sed -i -e '{script}'"}


def test_add_writes_and_stages_the_fixture_with_an_entry_that_holds_no_value(triage):
    triage.write("in/scan.pdf", b"%PDF\x00\xff")
    triage.write("in/answer.json", json.dumps({"total": "NO", "day": "2024-01-02"}))
    options = "--output", "@answer.json", "--document", "scan.pdf", "--ignore", "$.day", "--tag", "pdf"
    triage("add", "triage/bills/café", "--input", "null", *options, "-m", "a new layout", cwd="in")
    assert triage.load(f"{HOME}/fixtures/bills/café.yaml") == {
        "origin": "decided",
        "tags": ["pdf"],
        "input": None,
        "documents": ["scan.pdf"],
        "expect": {"output": {"total": "NO", "day": "2024-01-02"}},
        "ignore": ["$.day"],
    }
    assert (triage.root / HOME / "documents/bills/café/scan.pdf").read_bytes() == b"%PDF\x00\xff"
    assert [line[:2] for line in triage.git("status", "--porcelain", "golden").out.splitlines()] == ["A "] * 3
    (entry,) = triage.entries("triage/bills/café")
    assert (entry["action"], entry["rationale"], entry["version"]) == ("create", "a new layout", 1)
    assert (entry["author"], entry["before"]) == ("Author <author@example.com>", None)
    assert "2024-01-02" not in json.dumps(entry)


def test_add_by_calling_expects_the_output_or_a_registered_failure(triage):
    assert "EMPTY_TICKET" in triage.refuses(
        "add", "triage/e", "--input", 1, "--failure", "EMPTY_TICKET", "-m", "a"
    )
    triage.refuses("add", "triage/e", "--input", {"ticket": ""}, "--call", "-m", "a", code=1)
    triage("edit", "triage", "-m", "a code", env=editor_that("$a failure_codes: {EMPTY_TICKET: No text.}"))
    triage("add", "triage/empty", "--input", {"ticket": ""}, "--call", "-m", "an edge")
    triage("add", "triage/same", "--input", TICKET, "--call", "-m", "as it is")
    assert triage.load(f"{HOME}/fixtures/empty.yaml")["expect"] == {"failure": "EMPTY_TICKET"}
    assert triage.load(f"{HOME}/fixtures/same.yaml")["expect"] == {"output": ANSWER}
    assert triage.report()["summary"]["passed"] == 3


def test_a_refused_add_names_its_cause_and_changes_nothing(triage):
    triage("add", "triage/gone", *CASE, "-m", "a case")
    triage("rm", "triage/gone", "-m", "retired")
    ids = {
        "a:b": "not a portable file name",
        "../x": "not a portable file name",
        "CON": "Windows reserves it",
        "_files": "reserved",
        "a//b": "empty",
        "double-charge": "exists already",
        "Double-Charge": "differ only in letter case",
        "double-charge/below": "the other's folder",
        "Gone": "the deleted 'gone'",
    }
    for name, cause in ids.items():
        assert cause in triage.refuses("add", f"triage/{name}", *CASE, "-m", "a case")
    for options, cause in [
        (CASE, "needs a rationale"),
        ((*CASE, "-m", " … "), "needs a rationale"),
        (("--input", 1, "-m", "a"), "nothing can fail"),
        ((*CASE, "--ignore", "$", "-m", "a"), "nothing can fail"),
        (("--input", "hello", "--output", 1, "-m", "a"), "is not JSON"),
        ((*CASE, "--document", "absent.pdf", "-m", "a"), "absent.pdf"),
        ((*CASE, "--ignore", "a b", "-m", "a"), "a b"),
    ]:
        assert cause in triage.refuses("add", "triage/new", *options)
    assert "no ruleset 'other'" in triage.refuses("add", "other/new", *CASE, "-m", "a")
    assert "credential" in triage.refuses("add", "triage/new", *CASE, "-m", LEAKED, code=1)
    assert "credential" in triage.refuses(
        "add", "triage/n", "--input", [LEAKED], *CASE[2:], "-m", "a", code=1
    )
    triage.write(".git/index.lock", "")
    assert "Nothing was changed" in triage.refuses("add", "triage/new", *CASE, "-m", "a case")


def test_edit_changes_only_the_lines_that_it_must(triage):
    before = f"# from incident 12\ninput: {'word ' * 40}end  # long\nexpect:\n  output:\n    action: refund\n"
    triage.write(FIXTURE, before)
    assert "first run" in triage.refuses("edit", "triage/double-charge", "--tag", "a", "-m", "b", code=1)
    triage("justify", "-m", "by hand")
    triage("edit", "triage/double-charge", "--output", {"action": "reply"}, "-m", "policy")
    assert triage.read(FIXTURE) == before.replace("refund", "reply")
    assert triage.entries("triage/double-charge")[0]["changed"] == ["$.action"]
    said = triage("edit", "triage/double-charge", "--output", {"action": "reply"}, "-m", "again").err
    assert "no audit entry" in said
    assert "not one fixture" in triage.refuses("edit", "triage", "--ignore", "$.a", "-m", "for the ruleset")


def test_documents_come_and_go_with_an_entry_each_time(triage):
    for name in ("a.txt", "A.txt"):
        triage.write(f"{name}.d/{name}", name)
    triage("edit", "triage/double-charge", "--document", "a.txt.d/a.txt", "-m", "attach")
    assert "letter case" in triage.refuses("edit", FIXTURE, "--document", "A.txt.d/A.txt", "-m", "twin")
    assert "no document b.txt" in triage.refuses("edit", FIXTURE, "--remove-document", "b.txt", "-m", "x")
    triage("edit", FIXTURE, "--remove-document", "a.txt", "-m", "detach")
    assert not (triage.root / HOME / "documents").exists()
    assert triage.entries(FIXTURE)[0]["changed"] == ["documents", "documents/a.txt"]


def test_an_edit_in_the_editor_is_saved_as_typed_or_kept_aside(triage):
    assert "no editor" in triage.refuses("edit", FIXTURE, "-m", "a")
    assert "Nothing changed" in triage.refuses("edit", FIXTURE, "-m", "a", env={"EDITOR": "true"}, code=0)
    assert "editor failed" in triage.refuses("edit", FIXTURE, "-m", "a", env={"EDITOR": "false"})
    said = triage.refuses("edit", FIXTURE, "-m", "a", env=editor_that("s/expect/expcet/"))
    assert "did you mean 'expect'" in said
    assert "expcet" in Path(re.search(r"kept in (.*)", said)[1]).read_text()
    assert "credential" in triage.refuses(
        "edit", FIXTURE, "-m", "a", env=editor_that(f"1i # {LEAKED}"), code=1
    )
    triage("edit", FIXTURE, "-m", "policy", env=editor_that("s/refund/reply  # agreed/"))
    assert "reply  # agreed" in triage.read(FIXTURE)
    assert triage.entries(FIXTURE)[0]["changed"] == ["$.next_action"]


def test_a_ruleset_in_the_editor_cannot_break_its_fixtures_or_change_its_version(triage):
    for script, cause, code in [
        ('$a ignore: ["$"]', "nothing can fail", 1),
        ("s/^version: 1/version: 7/", "goldentool version new", 1),
        ("s/^version: 1/version: one/", "$.version", 2),
    ]:
        assert cause in triage.refuses("edit", "triage", "-m", "a", env=editor_that(script), code=code)
    contract = editor_that("$a contract: {output: {required: [priority]}}")
    assert "double-charge drifted" in triage("edit", "triage", "-m", "a contract", env=contract).err


def test_drift_is_stored_and_cleared_by_the_commands_that_write_a_fixture(triage):
    triage.set(RULESET, contract={"output": {"required": ["priority"]}})
    triage("justify", "-m", "a contract")
    assert "$.priority is now required" in triage("mv", "triage/double-charge", "moved", "-m", "rename").err
    moved = f"{HOME}/fixtures/moved.yaml"
    assert triage.load(moved)["drift"] == ["output contract: $.priority is now required"]
    assert "drifted" in triage("list").out
    triage("edit", moved, "--output", ANSWER | {"priority": 1}, "-m", "follow the contract")
    assert "drift" not in triage.load(moved)
    triage("verify")


def test_mv_takes_everything_along_and_the_log_follows(triage):
    triage.write("a.txt", "a")
    triage("edit", FIXTURE, "--document", "a.txt", "-m", "attach")
    triage.write(f"{HOME}/recordings/double-charge.yaml", "calls: []\n")
    triage("justify", "-m", "record")
    triage("add", "triage/taken", *CASE, "-m", "another")
    triage("new", "billing")
    for name, cause in {"taken": "exists already", "Double-charge": "case", "none/x": "no ruleset"}.items():
        assert cause in triage.refuses("mv", "triage/double-charge", name, "-m", "rename")
    triage("mv", "triage/double-charge", "billing/cards/twice", "-m", "another team")
    staged = triage.git("ls-files", "golden").out
    for path in ("fixtures/cards/twice.yaml", "documents/cards/twice/a.txt", "recordings/cards/twice.yaml"):
        assert f"billing/{path}" in staged
        assert f"triage/{path.replace('cards/twice', 'double-charge')}" not in staged
    trail = [entry["action"] for entry in triage.entries("billing/cards/twice")]
    assert trail == ["rename", "rename", "edit", "edit", "create"]
    triage.commit()
    triage("verify", "--base", "HEAD~1")


def test_rm_leaves_the_trail_and_a_tombstone_with_the_results(triage):
    triage("run")
    triage.write("a.txt", "a")
    triage("edit", FIXTURE, "--document", "a.txt", "-m", "attach")
    for name in ("a[1]", "a1"):
        triage("add", f"triage/{name}", *CASE, "-m", "another")
    assert "--yes" in triage.refuses("rm", "triage", "-m", "all of them")
    triage("rm", "triage/a[1]", "-m", "this one, and not what it matches as a glob")
    assert "Git history still has" in triage("rm", "triage/double-charge", "-m", "retired").err
    assert [item["fixture"] for item in triage("list", "--format", "json").json["fixtures"]] == ["triage/a1"]
    assert not (triage.root / FIXTURE).exists()
    assert not (triage.root / HOME / "documents").exists()
    (stone,) = (triage.root / HOME / "tombstones/double-charge").iterdir()
    assert triage.load(stone)["results"]["statuses"] == {"passed": 1}
    triage("add", "triage/double-charge", *CASE, "-m", "back again")
    assert [entry["action"] for entry in triage.entries(FIXTURE)] == ["create", "delete", "edit", "create"]
    triage("verify")


def test_justify_gives_each_selected_change_its_own_reason(triage):
    assert "Nothing needs" in triage.refuses("justify", "-m", "nothing", code=0)
    triage.replace(FIXTURE, "refund", "reply")
    triage.write(f"{HOME}/fixtures/other.yml", b"\xef\xbb\xbfinput: 1\r\nexpect: {output: 2}\r\n")
    assert "matches nothing" in triage.refuses("justify", "triage/absent", "-m", "a")
    triage("justify", "triage/double-charge", "-m", "policy")
    assert "other.yml was added without a rationale" in triage("status").out
    assert "other.yml" not in triage.git("ls-files").out
    triage("justify", "-m", "a second case")
    assert [triage.entries(f"triage/{name}")[0]["rationale"] for name in ("double-charge", "other")] == [
        "policy",
        "a second case",
    ]


@pytest.mark.parametrize("name", ["triage", "Triage", "a b", "a..b", "x.lock", "../x", "CON"])
def test_new_refuses_a_name_that_is_taken_or_is_no_ref(triage, name):
    assert name.lower() in triage.refuses("new", name).lower()
