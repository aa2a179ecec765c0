"""The fix that a rejection prints ends in an accepted commit, and asks for no reason twice."""

import re

import pytest

from tests.checkout import ANSWER, FIXTURE, RULESET
from tests.servers import install_hook

HOME = "golden/rulesets/triage"
AUDIT = f"{HOME}/audit/double-charge"
NO_TEXT = "fix: goldentool justify --staged\n"


def judged(repo, code=0, index=".git/index"):
    """What the commit hook says of the index."""
    return repo("hook", "pre-commit", env={"GIT_INDEX_FILE": index}, code=code).err


def mend(repo, said=None):
    (fix,) = re.findall("fix: (.*)", said or judged(repo, 1))
    repo.obey(fix.replace("why this changed", "policy"))
    judged(repo)
    repo.git("commit", "-qm", "mended", "--allow-empty")


def decide(repo, action):
    repo("edit", "triage/double-charge", "--output", ANSWER | {"next_action": action}, "-m", f"now {action}")


def tag(repo):
    repo("edit", "triage/double-charge", "--tag", "billing", "-m", "group by team")


def rationales(repo):
    return [entry["rationale"] for entry in repo.entries("triage/double-charge")]


def test_the_printed_fix_keeps_a_partly_staged_file_as_it_is(hooked):
    hooked.replace(FIXTURE, "refund", "escalate")
    hooked.git("add", FIXTURE)
    staged = hooked.read(FIXTURE)
    hooked.replace(FIXTURE, "12 March", "13 March")
    hooked.set(RULESET, description="not yet")
    unstaged = hooked.git("diff").out
    hooked.follow(hooked.git("commit", "-m", "change", code=1).text)
    hooked.git("commit", "-m", "change")
    assert (hooked.git("show", f"HEAD:{FIXTURE}").out, hooked.git("diff").out) == (staged, unstaged)
    hooked("justify", "-m", "the rest")
    changed = [entry["changed"] for entry in hooked.entries("triage/double-charge")[:2]]
    assert changed == [["input.ticket"], ["$.next_action"]]


def test_the_fix_for_a_commit_of_one_path_stages_no_other(triage):
    install_hook(triage.root / ".git/hooks", "pre-commit")
    triage.replace(FIXTURE, "refund", "escalate")
    triage.set(RULESET, description="not yet")
    triage.follow(triage.git("commit", "-m", "change", FIXTURE, code=1).text)
    assert triage.git("diff", "--name-only").out == f"{RULESET}\n"


@pytest.fixture
def recorded(triage, set_up_once):
    return set_up_once(triage, "attached", lambda: attach(triage))


def attach(triage):
    triage.write(f"{HOME}/recordings/double-charge.yaml", "calls: []\n")
    triage.write(f"{HOME}/documents/double-charge/note.txt", "one")
    triage.set(FIXTURE, documents=["note.txt"])
    triage("justify", "-m", "attached")
    triage.commit()


@pytest.mark.parametrize("cached", [(), ("--cached",)])
def test_justify_finishes_a_git_rm(recorded, cached):
    recorded.git("rm", "-q", *cached, FIXTURE)
    said = judged(recorded, 1)
    assert f"{FIXTURE} was deleted without a rationale" in said
    mend(recorded, said)
    assert recorded.git("ls-files", f"{HOME}/recordings", f"{HOME}/documents").out == ""
    assert (recorded.root / HOME / "recordings").exists() == bool(cached)
    recorded("verify", "--base", "HEAD~1")


@pytest.mark.parametrize("edited", [False, True])
def test_justify_finishes_a_git_mv(recorded, edited):
    moved = FIXTURE.replace("double-charge", "twice")
    recorded.git("mv", FIXTURE, moved)
    if edited:
        recorded.replace(moved, "refund", "reply")
    recorded("justify", "triage/twice", "-m", "a shorter name")
    recorded.git("commit", "-qm", "moved")
    attached = recorded.git("ls-files", f"{HOME}/recordings", f"{HOME}/documents").out.split()
    assert attached == [f"{HOME}/documents/twice/note.txt", f"{HOME}/recordings/twice.yaml"]
    assert recorded.entries("triage/twice")[0]["action"] == ("create" if edited else "rename")
    recorded("verify")


def test_a_recording_that_never_had_a_fixture_is_not_deleted(triage):
    triage.write(f"{HOME}/recordings/typo.yaml", "calls: []\n")
    assert "does not exist" in triage.refuses("justify", "-m", "a recording")


@pytest.fixture
def diverged(triage, set_up_once):
    return set_up_once(triage, "diverged", lambda: diverge(triage))


def diverge(triage):
    triage.git("switch", "-qc", "topic")
    tag(triage)
    triage.commit()
    triage.git("switch", "-q", "main")
    decide(triage, "reply")
    triage.commit()
    triage.git("switch", "-q", "topic")


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_a_clean_merge_of_two_explained_edits_needs_no_third_reason(diverged, how):
    if how == "rebase":
        diverged.git("rebase", "main")
    else:
        install_hook(diverged.root / ".git/hooks", "pre-merge-commit", "pre-commit")
    said = diverged("verify", "--base", "main", code=1).out
    assert "-m" not in said.replace("--no-commit", "").partition("fix:")[2]
    mend(diverged, said)
    diverged("verify", "--base", "main")
    newest = diverged.entries("triage/double-charge")[0]
    assert (newest["action"], len(newest["parents"])) == ("reconcile", 2)
    assert sorted(newest["rationale"].removesuffix(" (merged)").split("; ")) == ["group by team", "now reply"]


def test_the_revert_of_a_merge_names_each_reason_once(diverged):
    diverged.git("switch", "-q", "main")
    diverged.git("merge", "--no-commit", "topic")
    mend(diverged)
    diverged.git("revert", "--no-edit", "-m", "1", "HEAD")
    diverged("justify")
    assert rationales(diverged)[0] == "group by team (reverted)"


@pytest.mark.parametrize(("old", "new"), [("12 March", "13 March"), ("reply", "refund")])
def test_a_merge_that_adds_or_drops_an_edit_needs_a_reason(diverged, old, new):
    diverged.git("merge", "--no-commit", "main")
    assert NO_TEXT in judged(diverged, 1)
    diverged.replace(FIXTURE, old, new)
    diverged.git("add", FIXTURE)
    assert "-m " in judged(diverged, 1)
    assert "needs a rationale" in diverged.refuses("justify")


@pytest.mark.parametrize("later", [False, True])
def test_a_revert_needs_no_new_reason_and_the_trail_stays_whole(triage, later):
    decide(triage, "reply")
    triage.commit()
    if later:
        tag(triage)
        triage.commit()
    before = rationales(triage)
    triage.git("revert", "--no-edit", f"HEAD~{later:d}")
    said = triage("verify", "--base", "HEAD~1", code=1).out
    assert "fix: goldentool justify --base HEAD~1\n" in said
    triage("justify")
    triage.commit()
    triage("verify", "--base", "HEAD~2")
    assert rationales(triage) == ["now reply (reverted)", *before]


def test_a_revert_covers_no_other_edit_and_a_deletion_is_no_revert(triage):
    decide(triage, "reply")
    triage.commit()
    triage.git("revert", "--no-commit", "HEAD")
    assert NO_TEXT in judged(triage, 1)
    triage.replace(FIXTURE, "12 March", "13 March")
    assert "needs a rationale" in triage.refuses("justify")
    triage.git("reset", "-q", "--hard")
    triage.git("rm", "-rq", FIXTURE, AUDIT)
    assert "needs a rationale" in triage.refuses("justify")


def test_an_entry_whose_edit_was_restored_is_named_and_dropped(triage):
    tag(triage)
    triage.git("restore", "--staged", "--worktree", FIXTURE)
    cause = "has an audit entry for a change that was restored or unstaged"
    assert cause in triage.refuses("edit", "triage/double-charge", "--tag", "b", "-m", "more", code=1)
    assert cause in triage.notices(code=1)
    said = judged(triage, 1)
    assert cause in said and NO_TEXT in said
    mend(triage, said)
    assert (rationales(triage), triage.git("status", "--porcelain").out) == (["the first case"], "")


def test_an_entry_whose_edit_was_unstaged_waits_beside_it(triage):
    tag(triage)
    triage.git("restore", "--staged", FIXTURE)
    mend(triage)
    assert "billing" not in triage.git("show", f"HEAD:{FIXTURE}").out
    triage("verify")


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([f"stash push -q {FIXTURE}"], "a change that is in stash@{0}"),
        (["reset -q", "stash -q", "add -A"], "a change that is in stash@{0}"),
        ([f"stash push -q {AUDIT}"], "its audit entry is in stash@{0}"),
    ],
)
def test_a_stash_of_half_a_change_is_named_and_no_reason_is_lost(triage, steps, cause):
    tag(triage)
    for step in steps:
        triage.git(*step.split())
    said = judged(triage, 1)
    assert cause in said and NO_TEXT in said
    mend(triage, said)
    triage.git("stash", "pop")
    triage("verify")
    assert rationales(triage) == ["group by team", "the first case"]


def test_justify_stores_drift_and_edit_shows_it(triage):
    triage.write("schema.json", "{}")
    triage.set(RULESET, contract={"output": "/schema.json"})
    triage("justify", "-m", "a contract")
    triage.commit()
    triage.write("schema.json", '{"required": ["priority"]}')
    drift = "output contract: $.priority is now required"
    editor = {"GIT_EDITOR": "echo opened >&2"}
    said = triage("edit", "triage/double-charge", "-m", "a look", env=editor).err
    assert said.index(drift) < said.index("opened")
    assert drift in triage("justify").err
    assert triage.load(FIXTURE)["drift"] == [drift]
    triage.set(RULESET, contract=None)
    triage("justify", RULESET, "-m", "no contract")
    assert "drift" not in triage.git("show", f":{FIXTURE}").out
    assert rationales(triage) == ["the first case"]


@pytest.mark.parametrize("command", [("verify",), ("hook", "pre-commit"), ("justify",)])
def test_many_edits_by_hand_ask_git_no_more_than_a_few(triage, tmp_path, command):
    def calls(count):
        trace = tmp_path / f"trace-{count}"
        for number in range(count):
            triage.write(FIXTURE.replace("double-charge", f"n{number}"), "input: 1\nexpect: {output: 2}\n")
        triage.git("add", "-A")
        assert "n1" in triage(*command, env={"GIT_TRACE": str(trace)}, code=None).text
        return trace.read_text().count("built-in: git")

    assert 0 < calls(2) == calls(12)
