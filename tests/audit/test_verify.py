"""The audit rule over histories that no commit hook saw."""

import json
import re

import pytest

from tests.checkout import ANSWER, FIXTURE, RULESET

UNEXPLAINED = f"rejected: {FIXTURE} changed without a rationale"
AUDIT = "golden/rulesets/triage/audit/double-charge"


def decide(repo, action):
    repo("edit", "triage/double-charge", "--output", ANSWER | {"next_action": action}, "-m", f"now {action}")
    repo.commit()


def test_without_a_base_it_says_that_history_was_not_checked(triage):
    assert "history was not checked" in triage.notices()
    assert "no change to judge" in triage.notices("--base", "main")


def test_an_edit_made_on_the_web_is_mended_by_the_printed_command(triage):
    triage.git("switch", "-qc", "web")
    triage.replace(FIXTURE, "refund", "reply")
    triage.commit()
    said = triage("verify", "--base", "main", code=1).out
    assert '$.next_action  "refund" → "reply"' in said
    triage.follow(said)
    assert "not what is staged" in triage.notices("--base", "main", code=1)
    triage.commit()
    assert triage.notices("--base", "main") == ""


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_a_revert_loses_an_entry_and_justify_restores_it_and_adds_one(triage, branch):
    decide(triage, "reply")
    base = triage.git("rev-parse", "HEAD").out.strip()
    triage.git("switch", "-qC", branch)
    triage.git("revert", "--no-edit", "HEAD")
    assert "was deleted, but this audit entry" in triage.notices("--base", base, code=1)
    assert "restored" in triage("justify", "-m", "reply was wrong").err
    triage.commit()
    triage("verify", "--base", base)
    rationales = [entry["rationale"] for entry in triage.entries("triage/double-charge")]
    assert rationales == ["reply was wrong", "now reply", "the first case"]


def test_a_whole_cherry_pick_holds_and_a_partial_one_needs_reconciling(triage):
    triage.git("switch", "-qc", "topic")
    decide(triage, "reply")
    triage("edit", "triage/double-charge", "--tag", "billing", "-m", "group by team")
    triage.commit()
    triage.git("switch", "-qc", "whole", "main")
    triage.git("cherry-pick", "main..topic")
    triage("verify", "--base", "main")
    triage.git("switch", "-qc", "partial", "main")
    triage.git("cherry-pick", "topic")
    assert "audit entries that disagree" in triage.notices("--base", "main", code=1)
    triage("justify", "-m", "only the tag is wanted")
    triage.commit()
    triage("verify", "--base", "main")
    assert triage.entries("triage/double-charge")[0]["action"] == "reconcile"


def test_an_old_entry_does_not_explain_a_return_to_its_value(triage):
    decide(triage, "reply")
    (last,) = triage.git("show", "--name-only", "--format=", "HEAD", "--", AUDIT).out.split()
    decide(triage, "refund")
    triage.git("switch", "-qc", "topic")
    triage.replace(FIXTURE, "refund", "reply")
    triage.commit()
    assert UNEXPLAINED in triage.notices("--base", "main", code=1)
    triage.git("rm", "-rq", AUDIT)
    triage.git("checkout", "main~1", "--", AUDIT)
    triage.commit()
    assert (triage.root / last).exists()
    assert "was deleted, but this audit entry" in triage.notices("--base", "main", code=1)


def test_a_branch_may_reword_or_drop_its_own_entries(hooked):
    hooked.git("switch", "-qc", "topic")
    hooked("add", "triage/draft", "--input", 1, "--output", 2, "-m", "frist")
    hooked.commit("--no-verify")
    folder = AUDIT.replace("double-charge", "draft")
    hooked.replace(next((hooked.root / folder).iterdir()), "frist", "first")
    hooked.commit()
    hooked.git("rm", "-rq", folder, FIXTURE.replace("double-charge", "draft"))
    hooked.commit()
    assert hooked.notices("--base", "main") == ""


def test_a_fixture_cannot_be_deleted_together_with_its_trail(triage):
    triage.git("rm", "-rq", FIXTURE, AUDIT)
    triage.commit()
    assert "was deleted, but this audit entry" in triage.notices("--base", "HEAD~1", code=1)
    triage("justify", "--base", "HEAD~1", "-m", "retired")
    triage.commit()
    triage("verify", "--base", "HEAD~2")
    assert [entry["action"] for entry in triage.entries("triage/double-charge")] == ["delete", "create"]


def test_a_faulty_entry_that_reached_main_can_be_mended_and_no_more(triage):
    (entry,) = (triage.root / AUDIT).iterdir()
    triage.replace(entry, "the first case", "''")
    triage.write(f"{AUDIT}/junk.yaml", "not: an entry")
    triage.commit()
    triage.git("switch", "-qc", "topic")
    triage.git("rm", "-q", f"{AUDIT}/junk.yaml")
    triage("justify", "-m", "the reason that was missing")
    triage.commit()
    triage("verify", "--base", "main")
    triage("verify")
    triage.replace(entry, "author@", "another@")
    triage.commit()
    assert "was rewritten" in triage.notices("--base", "main", code=1)


def test_a_conflict_with_the_base_is_no_verdict_and_justify_settles_it(triage):
    triage.git("switch", "-qc", "topic")
    decide(triage, "reply")
    triage.git("switch", "-q", "main")
    decide(triage, "escalate")
    triage.git("switch", "-q", "topic")
    assert f"unable: {FIXTURE} conflicts with main" in triage.notices("--base", "main", code=2)
    triage.git("merge", "main", code=1)
    assert "unresolved merge conflict" in triage.refuses("justify", "-m", "too early")
    triage.git("checkout", "--ours", FIXTURE)
    triage("justify", "-m", "reply wins")
    triage.git("commit", "--no-edit")
    triage("verify", "--base", "main")
    assert triage.entries("triage/double-charge")[0]["changed"] == ["$.next_action"]


def test_a_shallow_clone_gets_the_fetch_command_that_works(triage, tmp_path):
    triage.git("switch", "-qc", "topic")
    decide(triage, "reply")
    shallow = triage.clone(tmp_path / "shallow", "--depth", "1")
    said = shallow("verify", "--base", "origin/main", code=2).err
    shallow.sh("sh", "-c", re.search(r"git fetch[^,]*", said)[0])
    shallow("verify", "--base", "origin/main")
    both = triage.clone(tmp_path / "both", "--depth", "1", "--no-single-branch")
    assert "git fetch --unshallow" in both("verify", "--base", "origin/main", code=2).err


def test_git_replace_cannot_hide_a_change(triage):
    triage.git("switch", "-qc", "topic")
    triage.replace(FIXTURE, "refund", "reply")
    triage.commit()
    triage.git("replace", *triage.git("rev-parse", f"HEAD:{FIXTURE}", f"main:{FIXTURE}").out.split())
    assert UNEXPLAINED in triage.notices("--base", "main", code=1)


def test_a_rule_change_that_breaks_an_untouched_fixture_is_rejected(triage):
    triage.git("switch", "-qc", "topic")
    triage.set(RULESET, ignore=["$"])
    triage("justify", "-m", "ignore everything")
    triage.commit()
    assert f"rejected: {FIXTURE}: nothing can fail" in triage.notices("--base", "main", code=1)


def test_hand_made_ids_that_clash_and_stray_files_are_rejected(triage):
    for name in ("Double-Charge.yaml", "CON.yaml", "a:b.yaml", "notes.json"):
        triage.write(f"golden/rulesets/triage/fixtures/{name}", "input: 1\nexpect: {output: 2}\n")
    triage.commit()
    for base in ((), ("--base", "HEAD~1")):
        said = triage.notices(*base, code=1)
        for cause in (
            "differ only in letter case",
            "Windows reserves it",
            "holds ':'",
            "never read this file",
        ):
            assert cause in said


def test_verify_and_the_hooks_run_nothing_from_the_branch(hooked, tmp_path):
    marker = tmp_path / "ran"
    hooked.git("switch", "-qc", "topic")
    for module in ("app", "goldentool", "sitecustomize", "msgspec", "golden/rulesets/triage/own"):
        hooked.write(f"{module}.py", f"open({str(marker)!r}, 'w')\n")
    touch = ["touch", str(marker)]
    hooked.set(RULESET, setup=touch, teardown=touch, checks=[{"python": "app:check"}])
    hooked("justify", "-m", "code everywhere")
    hooked.git("add", "-A")

    hooked.sh("goldentool", "hook", "pre-commit")
    hooked.commit("--no-verify")
    hooked.sh("goldentool", "verify")
    hooked.sh("goldentool", "verify", "--base", "main")
    old, new = hooked.git("rev-parse", "main", "topic").out.split()
    hooked.sh("goldentool", "hook", "pre-receive", input=f"{old} {new} refs/heads/main\n")
    hooked.sh("goldentool", "hook", "pre-push", "origin", input=f"topic {new} refs/heads/main {old}\n")
    assert not marker.exists()
    hooked("run", code=None)
    assert marker.exists()


@pytest.mark.parametrize(
    "link",
    [
        "golden/rulesets/triage/fixtures/linked.yaml",
        "golden/rulesets/triage/documents/double-charge/linked.txt",
        "golden/rulesets/triage/documents",
        "golden/rulesets/linked",
        "golden/datasets/linked",
        "golden/allowed_signers",
    ],
)
def test_a_symbolic_link_is_rejected_and_never_read(triage, tmp_path, link):
    outside = triage.write(tmp_path / "outside/ruleset.yaml", "PRIVATE: 1\n")
    (triage.root / link).parent.mkdir(parents=True, exist_ok=True)
    (triage.root / link).symlink_to(outside if "." in link or "signers" in link else outside.parent)
    triage.commit()
    said = triage("verify", "--base", "HEAD~1", code=1).text
    assert link in said
    whole = triage("verify", code=None)
    assert whole.code
    assert "PRIVATE" not in said + whole.text + triage("show", "triage/*", code=None).text


@pytest.mark.parametrize(
    ("contract", "cause"),
    [
        ("../../../../outside.json", "leads outside the repository"),
        ("/../outside.json", "leads outside the repository"),
        ("/.git/config", "leads outside the repository"),
        ("/linked.json", "leads outside the repository"),
        ({"$ref": "../../../../../outside.json"}, "no such file"),
        ({"$ref": "file://OUTSIDE"}, "no such file"),
        ({"$ref": "https://schemas.invalid/a.json"}, "is not fetched"),
    ],
)
def test_no_contract_leads_outside_the_repository(triage, tmp_path, contract, cause):
    outside = triage.write(tmp_path / "outside.json", '{"required": ["PRIVATE"]}')
    (triage.root / "linked.json").symlink_to(outside)
    contract = json.loads(json.dumps(contract).replace("OUTSIDE", str(outside)))
    triage.set(RULESET, contract={"output": contract})
    triage.commit()
    for base in ((), ("--base", "HEAD~1")):
        said = triage("verify", *base, code=1).text
        assert cause in said
        assert "PRIVATE" not in said


def test_no_document_name_leads_outside_its_folder(triage):
    triage.set(FIXTURE, documents=["../../../../../app.py"])
    assert "not a portable file name" in triage.notices(code=1)
    assert "not a portable file name" in triage.refuses("justify", "-m", "a document")
