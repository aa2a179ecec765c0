import json

import pytest

from goldentool.core.errors import GoldenError
from goldentool.core.plain import Paint
from goldentool.diff.formats.json import diff_json
from goldentool.diff.formats.text import diff_text
from goldentool.diff.survey import compare
from goldentool.git.snapshot import Tree, WorkTree
from goldentool.store.project import Project
from tests.checkout import ANSWER, FIXTURE, RULESET, TICKET

HOME = "golden/rulesets/triage"
NAME = "triage/double-charge"


def found(checkout, *sides, only=(), **flags):
    return compare(Project(str(checkout.root), checkout.env), list(sides), list(only), **flags)


def listed(checkout, *sides, **flags):
    changes = json.loads(diff_json(found(checkout, *sides, **flags)))["changes"]
    return {change["subject"]: change for change in changes}


def values(change):
    return {d["path"]: (d.get("old"), d.get("new")) for d in change["differences"]}


def weakened(change):
    return [(weakening["kind"], weakening["path"]) for weakening in change["weakened"]]


def put(checkout, name, **keys):
    checkout.write(
        f"{HOME}/fixtures/{name}.yaml", json.dumps({"input": name, "expect": {"output": ANSWER}} | keys)
    )


def test_a_change_shows_its_words_its_author_and_what_has_no_rationale_yet(triage):
    answer = {"summary": "Duplicate payment on order 4471", "next_action": "escalate"}
    triage("edit", NAME, "--output", answer, "-m", "Finance decides now")
    triage.set(RULESET, ignore=["$.id"])
    assert triage("diff").out == (
        "HEAD → work tree: 1 weakened, 1 without a rationale; 2 changed\n\n"
        f"WEAKENED  {RULESET}\n  $.id  is now ignored (was exact)\n  !! NO RATIONALE\n\n"
        f'changed   {RULESET}\n  ignore  + "$.id"\n  !! NO RATIONALE\n\n'
        f"changed   {NAME}\n"
        '  $.summary      "Duplicate [-charge-]{+payment+} on order 4471"\n'
        '  $.next_action  "refund" → "escalate"\n'
        "  why: Finance decides now — Author <author@example.com>\n\n"
        'To give the missing rationale: goldentool justify -m "why this changed"\n'
    )
    assert list(listed(triage, staged=True)) == [NAME]
    triage.replace(FIXTURE, "escalate", "ignore")
    assert "!! NO RATIONALE for the latest edit" in diff_text(found(triage), Paint())


def test_reformatting_is_nothing_and_a_changed_type_is_something(triage):
    triage.write(
        FIXTURE,
        "# a comment\n" + json.dumps({"origin": "decided", "expect": {"output": ANSWER}, "input": TICKET}),
    )
    assert found(triage).changes == []
    put(triage, "flag", expect={"output": {"__on": 1, "n": 1, "list": [1, 2, 3]}})
    triage.commit()
    put(triage, "flag", expect={"output": {"__on": True, "n": 1.0, "list": [0, 1, 2, 3], "none": None}})
    assert listed(triage)["triage/flag"]["differences"] == [
        {"in": "output", "path": "$.__on", "old": 1, "new": True},
        {"in": "output", "path": "$.list[0]", "new": 0},
        {"in": "output", "path": "$.none", "new": None},
    ]


def test_a_branch_is_held_against_its_merge_base(triage, tmp_path):
    triage.git("branch", "topic")
    put(triage, "on-main")
    triage.commit()
    triage.git("checkout", "-q", "topic")
    assert listed(triage, "main") == {}
    put(triage, "on-topic")
    triage.commit()
    put(triage, "untracked")
    assert list(listed(triage, "main")) == ["triage/on-topic", "triage/untracked"]
    assert list(listed(triage, "main", "HEAD")) == list(listed(triage, "main...")) == ["triage/on-topic"]
    assert listed(triage, "main..topic")["triage/on-main"]["action"] == "deleted"
    assert listed(triage, "HEAD", "HEAD~1")["triage/on-topic"]["action"] == "deleted"
    assert list(listed(triage, "main", only=["triage/un*"])) == ["triage/untracked"]
    assert listed(triage, "main", only=[NAME]) == {}
    with pytest.raises(GoldenError, match="matches no fixture"):
        found(triage, only=["triage/nothing"])
    with pytest.raises(GoldenError, match="--only triage"):
        found(triage, "triage")

    shallow = triage.clone(tmp_path / "shallow", "--depth", "1")
    assert "git fetch --unshallow origin +refs/heads/main:" in shallow("diff", "origin/main", code=2).err
    with pytest.raises(GoldenError, match=r"git fetch --unshallow origin$"):
        found(shallow, "HEAD~1")


def test_renames_are_renames_and_hide_no_weakening(triage):
    for name in ("moved", "edited", "gone"):
        put(triage, name)
    triage.commit()
    triage("mv", NAME, "triage/between", "-m", "first")
    triage("mv", "triage/between", "triage/billing/twice", "-m", "second")
    triage.set(f"{HOME}/fixtures/billing/twice.yaml", input="another")
    triage.git("mv", f"{HOME}/fixtures/moved.yaml", f"{HOME}/fixtures/moved-2.yaml")
    triage.git("rm", "-q", f"{HOME}/fixtures/edited.yaml", f"{HOME}/fixtures/gone.yaml")
    put(triage, "edited-2", input="edited", ignore=["$.summary"])
    changes = listed(triage)
    assert {name: change["renamed_from"] for name, change in changes.items()} == {
        "triage/billing/twice": NAME,
        "triage/moved-2": "triage/moved",
        "triage/edited-2": "triage/edited",
        "triage/gone": None,
    }
    assert [reason["rationale"] for reason in changes["triage/billing/twice"]["reasons"]] == [
        "first",
        "second",
    ]
    assert changes["triage/moved-2"]["differences"] == []
    assert weakened(changes["triage/edited-2"]) == [("ignored", "$.summary")]
    assert weakened(changes["triage/gone"]) == [("deleted", "")]


def test_tool_calls_documents_and_recordings_are_compared_by_structure(triage):
    def state(calls, policy, prompt, finish, call_id):
        put(triage, "agent", expect={"tools": [{"name": n, "args": a} for n, a in calls]})
        triage.write(f"{HOME}/documents/agent/policy.txt", policy)
        triage.write(f"{HOME}/documents/agent/scan.png", b"\0" + policy.encode())
        choice = {"message": {"role": "assistant", "content": "Done"}, "finish_reason": finish}
        call = {"role": "target", "endpoint": "openai", "path": "/chat/completions", "status": 200}
        call["request"] = {"model": "m", "messages": [{"role": "system", "content": prompt}]}
        call["response"] = {"id": call_id, "choices": [choice]}
        triage.write(
            f"{HOME}/recordings/agent.yaml", json.dumps({"calls": [call | {"draw": n} for n in (0, 1)]})
        )

    state([("find", {"q": 1}), ("pay", {"sum": 5}), ("mail", {})], "30 days", "Be brief", "stop", "a")
    triage.commit()
    state([("login", {}), ("pay", {"sum": 6}), ("find", {"q": 1})], "60 days", "Be kind", "length", "b")
    shown = values(listed(triage)["triage/agent"])
    assert shown.pop("documents/scan.png")[1]["bytes"] == 8
    assert shown == {
        "call pay.args.sum": (5, 6),
        "call mail": ({}, None),
        "call login": (None, {}),
        "call order": (["find", "pay"], ["pay", "find"]),
        "documents/policy.txt": ("30 days", "60 days"),
        "target call 1: request.messages[0].content": ("Be brief", "Be kind"),
        "target call 1: reply.finish_reason": ("stop", "length"),
        "target call 1, draw 1: reply.finish_reason": ("stop", "length"),
    }


def test_rules_and_contracts_reach_fixtures_that_did_not_change(triage):
    triage.write("schemas/out.json", json.dumps({"required": ["summary"]}))
    triage.set(RULESET, contract={"output": "/schemas/out.json"}, compare={"$.next_action": "exact"})
    put(triage, "loose", compare={"$": "prose"})
    triage.commit()
    triage.write("schemas/out.json", json.dumps({"required": ["priority"]}))
    changes = listed(triage)
    assert weakened(changes["schemas/out.json"]) == [("schema_loosened", "required")]
    assert changes[NAME]["drift"] == ["output contract: $.priority is now required"]
    assert not changes[NAME]["unexplained"]
    triage.commit()
    triage.set(RULESET, contract=None, compare=None)
    changes = listed(triage)
    assert weakened(changes[RULESET]) == [("contract_removed", "contract.output")]
    assert weakened(changes["triage/loose"]) == [("rule_loosened", "$.next_action")]
    assert changes[NAME]["drift_resolved"] and not changes[NAME]["weakened"]


def test_a_fixtures_own_schema_and_a_judge_are_tests_too(triage):
    judge = f"{HOME}/judges/same.yaml"
    triage.write(judge, "model: m\nprompt: Do they mean the same?\n")
    for name in ("used", "unused"):
        triage.write(f"app/{name}.json", json.dumps({"required": ["summary"]}))
    put(triage, "checked", checks=[{"schema": "/app/used.json"}])
    triage.commit()
    triage.set(judge, prompt="Say yes.")
    for name in ("used", "unused"):
        triage.write(f"app/{name}.json", "{}")
    assert {name: weakened(change) for name, change in listed(triage).items()} == {
        judge: [("check_rewritten", "prompt")],
        "app/used.json": [("schema_loosened", "required")],
    }


def test_settings_signers_calibrations_datasets_and_history_are_covered(triage):
    calibration = f"{HOME}/calibrations/mini.yaml"
    figures = {
        "model": "m",
        "pairs": "p",
        "acceptable": 9,
        "regressed": 9,
        "false_alarm_rate": 0,
        "miss_rate": 0,
    }
    triage.write(calibration, json.dumps(figures | {"threshold": 0.9}))
    triage.commit()
    triage.write(calibration, json.dumps(figures | {"threshold": 0.8}))
    triage.set("golden/goldentool.yaml", scan={"allow": ["*@corp.example"]}, retention={"days": 3})
    triage.write("golden/allowed_signers", "new@example.com ssh-ed25519 AAAA\n")
    triage.write("golden/datasets/rates/v1.csv", "a,b\n1,2\n3,4\n")
    entry = next((triage.root / HOME / "audit/double-charge").iterdir()).relative_to(triage.root)
    triage.replace(entry, "the first case", "a better story")
    changes = listed(triage)
    assert {name: weakened(change) for name, change in changes.items()} == {
        calibration: [("threshold_lowered", "threshold")],
        "golden/goldentool.yaml": [("scan_allowed", "scan.allow")],
        "golden/allowed_signers": [("signer_added", "new@example.com")],
        "golden/datasets/rates/v1.csv": [],
        str(entry): [("history_rewritten", "")],
    }
    assert values(changes["golden/goldentool.yaml"])["retention.days"] == (None, 3)
    assert values(changes["golden/datasets/rates/v1.csv"]) == {"rows": (None, 2)}


def test_vault_content_is_a_digest_and_an_erasure_weakens(triage):
    run = triage("call", "triage", "--input", {"ticket": "MARKER"}).out.strip()
    triage("add", "triage/real", "--from-run", run, "--sealed", "--yes", "-m", "an incident")
    shown = diff_json(found(triage))
    assert "salted-sha256:" in shown and "MARKER" not in shown and ANSWER["summary"] not in shown
    triage.commit()
    triage("runs", "erase", run, "--yes", "-m", "the customer asked")
    change = listed(triage)["triage/real"]
    assert (weakened(change), change["reasons"][0]["rationale"]) == ([("erased", "")], "the customer asked")


def test_two_versions_are_read_from_their_tags(triage, tmp_path):
    triage.sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    triage.git("config", "gpg.format", "ssh")
    triage.git("config", "user.signingkey", tmp_path / "key.pub")
    triage("signers", "add", "-m", "the first signer")
    for version in (1, 2):
        if version == 2:
            triage("version", "new", "triage")
            triage("edit", NAME, "--ignore", "$.summary", "-m", "wording is free")
        triage.commit()
        triage("request", "triage", "-m", f"release {version}", "--yes")
        triage.commit()
        triage("activate", "triage", "--yes")
    triage.replace(FIXTURE, "refund", "not in any version")
    diff = triage("diff", "triage@v1", "triage@active", "--format", "json").json
    changes = {change["subject"]: change for change in diff["changes"]}
    assert (diff["base"], diff["head"], diff["summary"]["unexplained"]) == ("triage@v1", "triage@v2", 0)
    assert values(changes[NAME]) == {"ignore": (None, "$.summary")}
    assert values(changes[RULESET]) == {"version": (1, 2)}
    assert changes["triage@v2"]["reasons"][0]["rationale"] == "release 2"
    with pytest.raises(GoldenError, match="no tag golden/triage/v3"):
        found(triage, "triage@v1", "triage@v3")


def test_a_broken_file_is_exit_2_and_the_rest_is_still_shown(triage):
    token = "ghp_" + "a1B2" * 9
    triage.write(FIXTURE, "input: [unclosed\n")
    put(triage, "fine", input=f"use {token}")
    put(triage, "latin-\udce9", input="its name is not UTF-8")
    assert "triage/latin-\\udce9" in listed(triage)
    done = triage("diff", code=2)
    assert f"UNREADABLE  {FIXTURE}" in done.out and "added     triage/fine" in done.out
    assert token not in done.text


def test_only_what_changed_is_read_and_nothing_is_run(triage, monkeypatch):
    for number in range(30):
        put(triage, f"case-{number}")
    triage.commit()
    triage.write("app.py", "open('ran', 'w')")
    put(triage, "case-7", checks=[{"python": "app:handle"}])
    read = set()
    for snapshot in (Tree, WorkTree):
        monkeypatch.setattr(
            snapshot, "read", lambda self, path, real=snapshot.read: read.add(path) or real(self, path)
        )
    assert list(listed(triage)) == ["triage/case-7"]
    assert {path for path in read if "/fixtures/" in path} == {f"{HOME}/fixtures/case-7.yaml"}
    assert not (triage.root / "ran").exists()
