import json
import os
import sys

import pexpect
import pytest

from goldentool.core.errors import GoldenError
from goldentool.project import install_source
from tests.checkout import BIN, FIXTURE
from tests.programs import need_program

WORKFLOW = ".github/workflows/golden.yml"
SOURCE = "git+https://example.com/goldentool.git@abc123"


def test_the_workflow_passes_actionlint_with_and_without_a_source(project):
    actionlint = need_program("actionlint")
    for flags in ((), ("--install-from", SOURCE)):
        project("init", "--no-hooks", "--ci", "github", *flags)
        project.sh(actionlint, WORKFLOW)


def test_a_workflow_is_renewed_until_its_user_edits_it(project):
    project.write("docs/CODEOWNERS", "* @org/all")
    said = project(
        "init", "--no-hooks", "--ci", "github", "--install-from", SOURCE, "--codeowners", "@org/qa"
    ).err
    assert "branch main" in said and "tags golden/" in said
    assert project.read("docs/CODEOWNERS").startswith("* @org/all\n")
    assert {"/golden/ @org/qa", f"/{WORKFLOW} @org/qa"} < set(project.read("docs/CODEOWNERS").splitlines())
    assert "pull_request_target" not in project.read(WORKFLOW)
    project("init", "--no-hooks", "--ci", "github", "--max-calls", "7")
    assert (
        project.load(WORKFLOW)["env"].items() >= {"GOLDENTOOL_SOURCE": SOURCE, "MAX_LIVE_CALLS": "7"}.items()
    )

    project.replace(WORKFLOW, "ubuntu-latest", "self-hosted")
    before = project.files()
    assert "left alone" in project("init", "--no-hooks", "--ci", "github", "--max-calls", "9").err
    assert (
        "no code owner" in project("init", "--no-hooks", "--ci", "gitlab", "--codeowners", "qa", code=2).err
    )
    assert project.files() == before

    project.write(".gitlab-ci.yml", "stages: [test]\n")
    assert "local: .gitlab/golden.yml" in project("init", "--no-hooks", "--ci", "gitlab").err
    assert project.read(".gitlab-ci.yml") == "stages: [test]\n"


@pytest.mark.parametrize(
    "text", ["goldentool", "goldentool==0.1", "", "-e x", "https://u:p@a.example/g.git", "./${{ secrets.X }}"]
)
def test_a_bare_name_or_a_login_is_no_source(text):
    with pytest.raises(GoldenError, match="--install-from"):
        install_source.require_source(text)


def test_a_repository_url_is_taken_as_users_copy_it():
    assert install_source.require_source(SOURCE.removeprefix("git+")) == SOURCE
    for text in (SOURCE, f"goldentool[sql] @ {SOURCE}", "./vendor/goldentool-0.1.0-py3-none-any.whl"):
        assert install_source.require_source(text) == text


def test_the_default_source_is_the_commit_that_was_installed(tmp_path, monkeypatch):
    folder = tmp_path / "goldentool-0.1.0.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text("Name: goldentool\n")
    monkeypatch.syspath_prepend(tmp_path)
    git = {"vcs_info": {"vcs": "git", "commit_id": "abc123"}}
    for origin, wanted in (
        ({"url": "https://login@example.com/goldentool.git"} | git, SOURCE),
        ({"url": "file:///home/goldentool"} | git, None),
        ({"url": "https://example.com/goldentool.whl", "archive_info": {}}, None),
    ):
        (folder / "direct_url.json").write_text(json.dumps(origin))
        assert install_source.own_source() == wanted


def test_a_terminal_is_asked_for_the_driver_and_the_owner(project):
    arguments = ["init", "--no-hooks", "--ci", "github"]
    child = pexpect.spawn(str(BIN / "goldentool"), arguments, cwd=project.root, env=project.env, timeout=120)
    for question, answer in (("by structure", "y"), ("CODEOWNERS", "@org/qa")):
        child.expect_exact(question)
        child.sendline(answer)
    child.expect(pexpect.EOF)
    assert child.wait() == 0
    assert "/golden/ @org/qa" in project.read(".github/CODEOWNERS")
    assert sys.executable.rpartition(os.sep)[0] in project.git("config", "diff.goldentool.command").out


def test_git_diff_shows_structure_once_the_driver_is_chosen(triage):
    triage("init", "--no-hooks", "--yes")
    assert triage.git("status", "--porcelain").out == ""
    triage.write("goldentool/__main__.py", "raise SystemExit('the branch was run')")
    triage.write("goldentool/__init__.py", "")
    triage.replace(FIXTURE, "refund", "escalate")
    assert '$.next_action  "refund" → "escalate"' in triage.git("diff").out
    triage.git("mv", FIXTURE, FIXTURE.replace("double", "second"))
    assert "double-charge.yaml → " in triage.git("diff", "--cached").out
    triage.write(FIXTURE.replace("double", "second"), "input: [broken\n")
    assert "shown as text: not valid YAML" in triage.git("diff").out
    triage("init", "--no-hooks", "--no-diff-driver")
    assert "+input: [broken" in triage.git("diff").out
