"""Real commits, through real pre-commit or the plain script."""

import json
import re
import shutil
import subprocess

import pytest

from tests.checkout import ANSWER, FIXTURE, RULESET, TICKET, Checkout
from tests.installations import lend_bytecode, link_packages, publish, requirements_of
from tests.servers import install_hook

UNEXPLAINED = f"{FIXTURE} changed without a rationale"
AUDIT = "golden/rulesets/triage/audit/double-charge"
LEAKED = "sk-proj-" + "A1b2C3d4" * 4


def escalate(repo):
    repo.replace(FIXTURE, "refund", "escalate")


def test_a_hand_edit_is_rejected_with_its_diff_until_the_printed_command_is_run(hooked):
    escalate(hooked)
    rejection = hooked.git("commit", "-am", "change", code=1)
    assert UNEXPLAINED in rejection.text
    assert '$.next_action  "refund" → "escalate"' in rejection.text
    hooked.follow(rejection.text)
    hooked.git("commit", "-am", "change")
    assert hooked.git("status", "--porcelain").out == ""
    assert hooked.entries("triage/double-charge")[0]["changed"] == ["$.next_action"]


def test_only_what_is_staged_is_judged(hooked):
    escalate(hooked)
    hooked.write("notes.json", "{}")
    hooked.git("add", "notes.json")
    hooked.git("commit", "-m", "the edit stays behind")
    hooked.git("add", FIXTURE)
    hooked.replace(FIXTURE, "escalate", "refund")
    assert UNEXPLAINED in hooked.git("commit", "-m", "the edit is staged", code=1).text


def test_committing_one_path_leaves_the_entry_out_and_says_so(hooked):
    hooked("edit", "triage/double-charge", "--tag", "billing", "-m", "group by team")
    rejection = hooked.git("commit", "-m", "change", "--", FIXTURE, code=1)
    assert UNEXPLAINED in rejection.text
    assert "is not part of this commit" in rejection.text
    hooked.git("commit", "-m", "change", "--", "golden")


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_the_first_commit_of_a_repository_is_judged(empty, object_format):
    shutil.rmtree(empty.root / ".git")
    repo = empty
    repo.git("init", "-q", f"--object-format={object_format}")
    repo("init")
    repo("new", "triage")
    repo.write(FIXTURE, json.dumps({"input": TICKET, "expect": {"output": ANSWER}}))
    assert f"{FIXTURE} was added without a rationale" in repo.commit(code=1).text
    repo("justify", "-m", "the first case")
    repo.commit()
    escalate(repo)
    repo.commit("--no-verify")
    assert UNEXPLAINED in repo.notices("--base", "HEAD~1", code=1)


@pytest.mark.parametrize("option", ["--index-version=4", "--split-index"])
def test_any_form_of_index_is_read(guarded, option):
    guarded.git("update-index", option)
    escalate(guarded)
    assert UNEXPLAINED in guarded.git("commit", "-am", "change", code=1).text
    guarded("justify", "-m", "policy")
    guarded.git("commit", "-am", "change")


def test_every_kind_of_subject_needs_its_rationale(guarded):
    guarded.write("note.txt", "one")
    for name in ("gone", "moved", "documented", "recorded"):
        guarded(
            "add", f"triage/{name}", "--input", [name], "--output", 1, "--document", "note.txt", "-m", "a"
        )
    guarded.commit("--no-verify")
    home = guarded.root / "golden/rulesets/triage"
    guarded.git("rm", "-rq", home / "fixtures/gone.yaml", home / "documents/gone")
    guarded.git("mv", home / "fixtures/moved.yaml", home / "fixtures/renamed.yaml")
    guarded.git("mv", home / "documents/moved", home / "documents/renamed")
    guarded.write(home / "documents/documented/note.txt", "two")
    guarded.write(home / "recordings/recorded.yaml", "calls: []\n")
    guarded.write(home / "fixtures/café.yaml", "input: 1\nexpect: {output: 2}\n")
    guarded.set(RULESET, compare={"$.summary": "prose"})
    guarded.set("golden/goldentool.yaml", retention={"days": 1})
    said = guarded.commit(code=1).text
    for line in (
        *("gone.yaml was deleted", "moved.yaml was deleted", "renamed.yaml was added", "café.yaml was added"),
        *(
            "documented.yaml changed",
            "recorded.yaml changed",
            "ruleset.yaml changed",
            "goldentool.yaml changed",
        ),
    ):
        assert f"{line} without a rationale" in said
    guarded("justify", "-m", "tidy up")
    guarded.git("commit", "-m", "change")
    assert guarded.entries("triage/renamed")[0]["renamed_from"] == "triage/moved"
    assert len(list((home / "tombstones/gone").iterdir())) == 1
    guarded("verify")


def test_a_blank_rationale_an_invalid_file_and_a_rewritten_entry_are_rejected(guarded):
    (first,) = (guarded.root / AUDIT).iterdir()
    guarded.replace(first, "the first case", "another story")
    guarded("add", "triage/blank", "--input", 1, "--output", 2, "-m", "soon blank")
    (blank,) = (guarded.root / AUDIT).with_name("blank").iterdir()
    guarded.replace(blank, "soon blank", "\u200b…")
    guarded.write(FIXTURE.replace("double-charge", "typo"), "input: 1\nexpcet: {output: 2}\n")
    said = guarded.commit(code=1).text
    assert f"{first.name} was rewritten" in said
    assert f"{blank.name} has a blank rationale" in said
    assert "typo.yaml:2: unknown key 'expcet'; did you mean 'expect'?" in said
    guarded.git("rm", "-qf", FIXTURE.replace("double-charge", "typo"))
    guarded("justify", "-m", "a real reason")
    guarded.git("commit", "-m", "change")
    assert guarded.load(first)["rationale"] == "the first case"
    assert guarded.load(blank)["rationale"] == "a real reason"


def test_a_merge_of_two_edits_to_one_fixture_needs_a_reconcile_entry(hooked):
    hooked.git("switch", "-qc", "topic")
    hooked("edit", "triage/double-charge", "--tag", "billing", "-m", "group by team")
    hooked.commit("--no-verify")
    hooked.git("switch", "-q", "main")
    hooked("edit", "triage/double-charge", "--output", ANSWER | {"next_action": "reply"}, "-m", "policy")
    hooked.commit("--no-verify")
    rejection = hooked.git("merge", "--no-edit", "topic", code=1)
    assert "audit entries that disagree" in rejection.text
    hooked.follow(rejection.text)
    hooked.git("commit", "--no-edit")
    newest = hooked.entries("triage/double-charge")[0]
    assert (newest["action"], len(newest["parents"])) == ("reconcile", 2)


def test_a_fault_on_main_warns_a_branch_that_commits_beside_it_or_merges_it(hooked):
    hooked.git("switch", "-qc", "topic")
    hooked.git("commit", "-qm", "other work", "--allow-empty", "--no-verify")
    hooked.git("switch", "-q", "main")
    escalate(hooked)
    hooked.commit("--no-verify")
    hooked.git("switch", "-q", "topic")
    warning = f"warning   {UNEXPLAINED} (before this change)"
    assert warning in hooked.git("merge", "--no-edit", "main").text
    hooked("add", "triage/other", "--input", 1, "--output", 2, "-m", "another case")
    assert warning in hooked.commit().text
    assert f"warning: {UNEXPLAINED}" in hooked.notices("--base", "main")
    assert f"rejected: {UNEXPLAINED}" in hooked.notices(code=1)


def test_a_branch_may_undo_its_own_unexplained_edit(guarded):
    guarded.git("switch", "-qc", "topic")
    escalate(guarded)
    guarded.commit("--no-verify")
    guarded.git("checkout", "main", "--", FIXTURE)
    assert "rationale" not in guarded.commit().text


def test_drift_is_printed_and_never_blocks_whichever_side_moved(guarded):
    schema = {"type": "object", "properties": {"next_action": {"$ref": "action.json"}}}
    guarded.write("app/triage.json", json.dumps(schema))
    guarded.write("app/action.json", '{"enum": ["refund"]}')
    guarded.set(RULESET, contract={"output": "/app/triage.json"})
    guarded("justify", "-m", "hold outputs to the application's schema")
    guarded.commit("--no-verify")
    guarded.write("app/action.json", '{"enum": ["reply"]}')
    assert "triage/double-charge drifted from the output contract: $.next_action" in guarded.commit().text
    guarded.write("app/triage.json", json.dumps(schema | {"required": ["priority"]}))
    assert "$.priority is now required" in guarded.commit().text
    added = guarded("add", "triage/new", "--input", 1, "--output", {"next_action": "reply"}, "-m", "a case")
    assert "triage/new drifted" in added.err
    assert "triage/new drifted" in guarded.commit().text
    assert guarded.load(FIXTURE.replace("double-charge", "new"))["drift"] == [
        "output contract: $.priority is now required"
    ]


def test_a_credential_is_rejected_unprinted_and_personal_data_warns_unless_allowed(hooked):
    hooked.set(FIXTURE, input={"ticket": f"my key is {LEAKED}"})
    said = hooked.commit(code=1).text
    assert "looks like a credential" in said
    assert LEAKED not in said
    hooked.set(FIXTURE, input={"ticket": "card 4242 4242 4242 4242, from kim@shop.co and a@example.com"})
    hooked("justify", "-m", "a card")
    said = hooked.commit().text
    assert "a card number (…4242)" in said
    assert "an email address (…@shop.co)" in said
    assert "@example.com)" not in said
    hooked.set("golden/goldentool.yaml", scan={"allow": ["4242424242424242", "*@shop.co", LEAKED]})
    hooked.set(FIXTURE, description=f"a dummy key, {LEAKED}")
    hooked("justify", "-m", "these are synthetic")
    assert "warning" not in hooked.commit().text


def test_pre_commit_run_checks_the_tree_or_the_range_though_nothing_is_staged(hooked):
    hooked.sh("pre-commit", "run", "--all-files")
    escalate(hooked)
    hooked.commit("--no-verify")
    assert UNEXPLAINED in hooked.sh("pre-commit", "run", "--all-files", code=1).text
    rejection = hooked.sh("pre-commit", "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD", code=1)
    assert UNEXPLAINED in rejection.text
    hooked.follow(rejection.text)
    hooked.commit("--no-verify")
    hooked.sh("pre-commit", "run", "--from-ref", "HEAD~2", "--to-ref", "HEAD")


def test_a_subfolder_of_a_linked_worktree_is_guarded(hooked, tmp_path):
    hooked.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Checkout(tmp_path / "linked", hooked.env)
    escalate(linked)
    folder = "golden/rulesets/triage"
    assert UNEXPLAINED in linked.git("commit", "-am", "change", cwd=folder, code=1).text
    linked("justify", "fixtures/double-charge.yaml", "-m", "policy", cwd=folder)
    linked.git("commit", "-m", "change", cwd=folder)
    assert hooked.git("status", "--porcelain").out == linked.git("status", "--porcelain").out == ""


def test_a_git_client_without_goldentool_on_its_path_is_guarded(hooked):
    bare_path = {"PATH": "/usr/bin:/bin"}
    escalate(hooked)
    rejection = hooked.git("commit", "-am", "change", env=bare_path, code=1)
    hooked.follow(rejection.text, env=bare_path)
    hooked.git("commit", "-m", "change", env=bare_path)


def test_core_hooks_path_is_left_alone_and_the_printed_line_guards(triage):
    triage.git("config", "core.hooksPath", ".githooks")
    line = re.search(r"pre-merge-commit: +(.*)", triage("init").err)[1]
    assert triage.git("config", "core.hooksPath").out == ".githooks\n"
    assert "hooks are not installed" in triage("status").out
    triage.write(".githooks/pre-commit", f"#!/bin/sh\n{line}\n").chmod(0o755)
    assert "hooks are not installed" not in triage("status").out
    escalate(triage)
    assert UNEXPLAINED in triage.commit(code=1).text


def test_the_plain_script_guards_without_pre_commit(triage):
    install_hook(triage.root / ".git/hooks", "pre-commit")
    escalate(triage)
    assert UNEXPLAINED in triage.git("commit", "-am", "change", code=1).text
    triage.git("commit", "-m", "nothing of ours", "--allow-empty")


def test_an_existing_configuration_and_hook_are_kept(triage):
    own = """\
        # ours; one day, id: goldentool
        repos:
          - repo: local
            hooks:
              - {id: no-todo, name: no todo, language: pygrep, entry: TODO, files: txt$}  # keep
        """
    before = triage.write(".pre-commit-config.yaml", own).read_text()
    triage.write(".git/hooks/pre-commit", "#!/bin/sh\necho the older hook ran\n").chmod(0o755)
    assert "hooks are not installed" in triage("status").out
    triage("init")
    after = triage.files()
    triage("init")
    assert triage.files() == after
    assert triage.read(".pre-commit-config.yaml").startswith(before)
    assert "hooks are not installed" not in triage("status").out
    triage.write("a.txt", "TODO")
    escalate(triage)
    said = triage.commit(code=1).text
    assert UNEXPLAINED in said
    assert "a.txt:1:TODO" in said
    assert "the older hook ran" in said


def test_autocrlf_and_reformatting_change_no_digest(triage, tmp_path):
    triage.write("letter.txt", b"a\r\nb\n")
    triage.write("golden/rulesets/triage/prompt.md", b"one\ntwo\n")
    output = {"a": "a\r\nb", "b": "a  \nb", "c": "hi\n\n", "d": "two\nlines\n"}
    triage("add", "triage/text", "--input", 1, "--output", output, "--document", "letter.txt", "-m", "text")
    triage("justify", "-m", "a prompt")
    triage.commit()
    windows = triage.clone(tmp_path / "windows", "-c", "core.autocrlf=true")
    text = FIXTURE.replace("double-charge", "text")
    assert b"\r\n" in (windows.root / text).read_bytes()
    assert windows.load(text)["expect"]["output"] == output
    windows("init")
    windows("verify")
    windows("edit", "triage/text", "--tag", "crlf", "-m", "edited on Windows")
    windows.write(FIXTURE, "# reformatted\n" + json.dumps(windows.load(FIXTURE), sort_keys=True))
    windows.commit()
    triage.git("pull", "-q", windows.root)
    triage("verify")


def test_the_published_hook_works_for_someone_who_has_nothing_else(triage, wheel, tmp_path):
    """pre-commit builds an environment for this one. pip finds what is declared in place, and no more."""
    published = publish(tmp_path)
    revision = published.git("rev-parse", "HEAD").out.strip()
    config = {"repos": [{"repo": str(published.root), "rev": revision, "hooks": [{"id": "goldentool"}]}]}
    triage.write(".pre-commit-config.yaml", json.dumps(config))
    triage.commit()
    link_packages(declared := tmp_path / "declared", requirements_of(wheel))
    link_packages(lent := tmp_path / "lent", ["pip", "hatchling"])
    triage.env["PYTHONPATH"] += f":{declared}"
    # pip reads a 0 in this variable as "no isolation".
    building = {"PIP_NO_BUILD_ISOLATION": "0", "PIP_COMPILE": "0", "VIRTUALENV_NO_SEED": "1"}
    building["PYTHONPATH"] = f"{triage.env['PYTHONPATH']}:{lent}"
    triage.sh("pre-commit", "install", "--install-hooks", env=building)
    lend_bytecode(next(tmp_path.glob("home/.cache/pre-commit/*/py_env-*/lib/*/site-packages")))
    triage.env["PATH"] = "/usr/bin:/bin"
    assert subprocess.run(["sh", "-c", "command -v goldentool"], env=triage.env).returncode
    triage.git("rm", "-q", FIXTURE)
    rejection = triage.git("commit", "-m", "change", code=1)
    assert f"{FIXTURE} was deleted without a rationale" in rejection.text
    triage.follow(rejection.text)
    triage.git("commit", "-m", "change")
    assert "tombstones/double-charge" in triage.git("show", "--name-only").out
