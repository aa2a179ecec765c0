"""Several suites in one repository."""

import pytest

from goldentool.store.project import marks_a_suite
from tests.checkout import FIXTURE
from tests.programs import need_program
from tests.release.keys import Keys
from tests.servers import install_hook, serve

SHOP, BANK = "services/shop", "my bank"
WORKFLOW = ".github/workflows/golden.yml"


def start(repo, folder, *flags):
    repo.write(
        f"{folder}/app.py", f"def handle(ticket):\n    return {{'next_action': 'refund', 'by': {folder!r}}}\n"
    )
    repo("init", "--here", "--no-hooks", *flags, cwd=folder)
    repo("new", "triage", "--python", "app:handle", cwd=folder)
    output = {"next_action": "refund", "by": folder}
    repo("add", "triage/double-charge", "--input", '"hi"', "--output", output, "-m", "a case", cwd=folder)


@pytest.fixture
def mono(triage, set_up_once):
    """A suite at the top and two below it, each with a ruleset and a fixture of the same name."""

    def set_up():
        start(triage, SHOP)
        start(triage, BANK)
        triage.commit()

    return set_up_once(triage, "mono", set_up)


def test_each_suite_has_its_own_root_for_targets_and_its_own_runs(mono):
    mono("run", cwd=f"{SHOP}/golden/rulesets")
    assert mono("runs", "list", "--format", "json").json["total"] == 0
    assert mono("runs", "list", "--format", "json", cwd=SHOP).json["total"] == 1
    assert "cannot be inside" in mono.refuses("init", "--here", cwd="golden/rulesets")


def test_a_copy_of_a_suite_that_is_only_data_is_left_alone(triage):
    triage.write("testdata/golden/goldentool.yaml", "format: 1\n")
    triage.write(f"testdata/{FIXTURE}", "not: a fixture\n")
    triage.commit()
    triage("verify", "--base", "HEAD~1")
    assert "double-charge" in triage("list", cwd="testdata").out


@pytest.mark.parametrize(
    "text", [b"format: 1\rsubfolder: True\r", b'{"subfolder": true}', b"[\nsubfolder: true"]
)
def test_the_mark_is_found_in_any_spelling_and_in_a_faulty_file(text):
    assert marks_a_suite(text)
    assert not marks_a_suite(text.replace(b"subfolder", b"# subfolder"))


def test_the_hook_covers_them_all_and_its_fixes_work_from_where_the_user_stands(mono):
    install_hook(mono.root / ".git/hooks", "pre-commit")
    for folder in (".", SHOP, BANK):
        mono.replace(f"{folder}/{FIXTURE}", "refund", "reply")
    said = mono.git("commit", "-am", "change", cwd=SHOP, code=1).text
    for path in (FIXTURE, f"{SHOP}/{FIXTURE}", f"{BANK}/{FIXTURE}"):
        assert f"rejected  {path} changed without a rationale" in said
    mono.follow(said, cwd=SHOP)
    mono.git("commit", "-am", "change", cwd=SHOP)
    mono("verify", "--base", "HEAD~1")
    mono.write(f"{SHOP}/golden/rulesets/triage/prompt.md", "Be brief.")
    assert "prompt.md was added without a rationale" in mono.commit(code=1).text


def test_verify_diff_and_the_server_cover_them_all_from_the_top(mono, tmp_path):
    serve(mono, tmp_path / "server.git")
    mono.replace(f"{SHOP}/{FIXTURE}", "refund", "reply")
    mono("edit", "triage/double-charge", "--ignore", "$.by", "-m", "any branch", cwd=BANK)
    mono.commit()
    unexplained = f"{SHOP}/{FIXTURE} changed without a rationale"
    assert unexplained in mono.notices(code=1)
    assert unexplained in mono.notices("--base", "origin/main", code=1)
    mono("verify", "--base", "origin/main", cwd=BANK)
    changes = mono("diff", "origin/main", "HEAD", "--format", "json").json["changes"]
    assert [(c["subject"], c["file"], bool(c["weakened"]), c["unexplained"]) for c in changes] == [
        (f"{BANK}:triage/double-charge", f"{BANK}/{FIXTURE}", True, False),
        (f"{SHOP}:triage/double-charge", f"{SHOP}/{FIXTURE}", False, True),
    ]
    said = mono.git("push", code=1).err
    assert f"refs/heads/main: {unexplained}" in said
    mono.follow(said)
    mono.commit()
    mono.git("push")


@pytest.mark.parametrize("how", ["unmarked", "deleted"])
def test_a_suite_cannot_slip_out_from_under_the_guard(mono, how):
    if how == "deleted":
        mono.git("rm", "-rq", SHOP)
    else:
        mono.set(f"{SHOP}/golden/goldentool.yaml", subfolder=None)
    mono.git("add", "-A")
    assert (
        "is no longer a suite" in mono("hook", "pre-commit", env={"GIT_INDEX_FILE": ".git/index"}, code=1).err
    )
    mono.commit()
    mono.follow(mono("verify", "--base", "HEAD~1", code=1).out)
    mono.commit()
    mono("verify", "--base", "HEAD~2")


def test_tags_of_different_suites_do_not_clash(mono, tmp_path):
    server = serve(mono, tmp_path / "server.git")
    Keys(tmp_path).use(mono, "signer")
    for folder in (".", SHOP):
        mono("signers", "add", "-m", "release manager", cwd=folder)
        mono("request", "triage", "-m", "ready", cwd=folder)
    mono.commit()
    mono.git("push")
    for folder in (".", SHOP):
        mono("activate", "triage", "--push", cwd=folder)
    assert server.git("tag").out.split() == ["golden/@services+shop/triage/v1", "golden/triage/v1"]
    mono("run", "triage@v1", cwd=SHOP)
    assert "no tag golden/@my%20bank/triage/v1" in mono("run", "triage@v1", cwd=BANK, code=2).err
    mono("verify")
    borrowed = "golden/@my%20bank/triage/v1"
    mono.git("tag", borrowed, "golden/@services+shop/triage/v1")
    assert f"{BANK}: the tag {borrowed} does not hold" in mono.notices(code=1)
    assert "does not hold" in mono.git("push", "origin", borrowed, code=1).err
    mono.git("tag", "golden/@nowhere/triage/v1")
    assert "golden/@nowhere/triage/v1" in mono.git("push", "origin", "golden/@nowhere/triage/v1", code=1).err


def test_a_repository_with_no_suite_at_the_top(empty, tmp_path):
    empty.git("switch", "-qc", "trunk")
    start(empty, SHOP, "--ci", "github", "--codeowners", "@org/shop")
    start(empty, BANK)
    empty("init", "--no-hooks", "--ci", "gitlab")
    assert not (empty.root / "golden").exists()
    assert f"/{SHOP}/golden/ @org/shop" in empty.read(".github/CODEOWNERS")
    replay = empty.load(WORKFLOW)["jobs"]["golden-replay"]
    assert replay["strategy"]["matrix"]["suite"] == [BANK, SHOP]
    assert empty.load(".gitlab/golden.yml")[".golden-run"]["parallel"]["matrix"] == [{"SUITE": [BANK, SHOP]}]
    empty.commit()
    empty("verify")
    assert "no differences" in empty("diff").out
    for command in (["run"], ["status"], ["justify"], ["new", "other"], ["runs", "find", "ann"]):
        assert f"there are suites in {BANK}, {SHOP}" in empty(*command, code=2).err
    server = empty.bare(tmp_path / "server.git")
    install_hook(server.root / "hooks", "pre-receive")
    empty.git("push", server.root, "trunk")
    empty.git("rm", "-rq", f"{SHOP}/{FIXTURE}", f"{SHOP}/golden/rulesets/triage/audit/double-charge")
    empty.commit()
    assert "has reached the main branch" in empty.git("push", server.root, "trunk", code=1).err
    empty.sh(need_program("actionlint"), WORKFLOW)


@pytest.mark.parametrize("command", ["sh ../../look.sh", "sh wrapper.sh", "sh ../../look", "../../look"])
def test_an_effects_script_above_the_suite_gives_no_verdict(mono, command):
    for path in ("look.sh", "look"):
        mono.write(path, "#!/bin/sh\n")
        (mono.root / path).chmod(0o755)
    mono.write(f"{SHOP}/wrapper.sh", "sh ../../look.sh\n")
    effect = {"command": command.split(), "after": {"exit": 0}}
    mono.set(f"{SHOP}/golden/rulesets/triage/ruleset.yaml", checks=[{"effect": effect}])
    assert "is outside this suite" in mono("run", cwd=SHOP, code=1).out


def test_an_effect_may_use_what_git_ignores_or_only_read_a_file_above_the_suite(mono):
    mono.write(".gitignore", "/env/\n")
    mono.write("env/look.sh", 'cat "$1"\n')
    mono.write("state.txt", "ready\n")
    effect = {"command": ["sh", "../../env/look.sh", "../../state.txt"], "after": {"stdout": "ready"}}
    mono.set(f"{SHOP}/golden/rulesets/triage/ruleset.yaml", checks=[{"effect": effect}])
    mono("run", cwd=SHOP)


def test_a_search_for_a_person_names_the_suites_that_it_left_out(mono):
    for folder, others in ((".", [BANK, SHOP]), (SHOP, [".", BANK])):
        gaps = mono("runs", "find", "ann", "--format", "json", cwd=folder).json["not_searched"]
        assert {gap["reason"]: gap["items"] for gap in gaps} == {"other_suites": others}


def test_a_diff_from_the_top_says_where_to_give_a_rationale(mono):
    mono.set(f"{SHOP}/{FIXTURE}", tags=["new"])
    assert f"To give the missing rationale, in {SHOP}: goldentool justify" in mono("diff").out
    mono.set(FIXTURE, tags=["new"])
    assert f"To give the missing rationale, in . and in {SHOP}: " in mono("diff").out
