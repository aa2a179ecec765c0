"""husky and lefthook themselves, on real commits and pushes."""

import json
import shutil

import pytest

from tests.checkout import FIXTURE
from tests.programs import need_program
from tests.servers import serve

UNGUARDED = "No git hook would check this"
TAG = "edit", "triage/double-charge", "--tag"


@pytest.fixture
def husky():
    """It takes any argument for a folder to install in, so it cannot be asked for its version."""
    need_program("node")
    return shutil.which("husky") or pytest.skip("no husky on PATH")


def guards_commits_and_pushes(repo):
    before = repo.files()
    repo("init")
    assert repo.files() == before
    repo.git("commit", "-qm", "hooks")
    assert UNGUARDED not in repo(*TAG, "a", "-m", "by team").err
    repo.git("reset", "-q", "--hard")
    repo.git("rm", "-q", FIXTURE)
    assert "was deleted without a rationale" in repo.git("commit", "-m", "change", code=1).text
    repo.git("reset", "-q", "--hard")
    pushed = repo.git("push", "origin", "main").text
    repo.git("tag", "golden/triage/v1", "origin/main")
    assert "the tag does not hold" in repo.git("push", "origin", "golden/triage/v1", code=1).text
    assert repo.git("status", "--porcelain").out == ""
    return pushed


def test_init_installs_through_husky_beside_the_teams_own_lines(triage, husky, tmp_path):
    serve(triage, tmp_path / "server.git", guarded=False)
    triage.write(".husky/pre-commit", "echo ours\nexec true\n")
    triage.write(".husky/pre-push", 'while read -r ref rest; do echo "ours saw $ref"; done\n')
    assert "npm install" in triage("init").err
    assert UNGUARDED in triage(*TAG, "b", "-m", "by team").err
    (triage.root / ".git/info/exclude").write_text("node_modules\n")
    (triage.root / "node_modules/.bin").mkdir(parents=True)
    (triage.root / "node_modules/.bin/husky").symlink_to(husky)
    assert "through husky" in triage("init").err
    assert "ours saw refs/heads/main" in guards_commits_and_pushes(triage)
    assert UNGUARDED in triage(*TAG, "c", "-m", "by team", env={"HUSKY": "0"}).err


def test_init_installs_through_lefthook_beside_the_teams_own_commands(triage, tmp_path):
    need_program("lefthook")
    serve(triage, tmp_path / "server.git", guarded=False)
    own = triage.write(
        "lefthook.yml", "# ours\npre-push:\n  commands:\n    hello:\n      run: echo hello\n"
    ).read_text()
    assert "through lefthook" in triage("init").err
    assert triage.read("lefthook.yml").startswith(own)
    guards_commits_and_pushes(triage)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lefthook.toml", 'source_dir = "tools"\n[pre-commit.commands.a]\nrun = "true"\n'),
        (".lefthook.json", json.dumps({"source_dir": "tools"})),
        ("lefthook.yml", "# ours\nsource_dir: tools\npre-push:\n  parallel: true\n"),
        (".config/lefthook.yaml", "source_dir: tools/\npre-commit:\n"),
    ],
)
def test_each_form_of_lefthooks_configuration_is_added_to(project, name, text):
    project.write(name, text)
    project("init", "--no-hooks")
    assert project.read(name).count("goldentool.sh") == 3
    assert project.git("ls-files", "-s", "tools").out.count("100755") == 3


def test_a_configuration_that_cannot_be_added_to_is_left_alone(project):
    project.write("lefthook.toml", "pre-commit = { parallel = true }\n")
    assert "Add this to it" in project.refuses("init", "--no-hooks")


def test_a_change_to_a_fixture_says_when_no_hook_would_run(hooked):
    assert UNGUARDED not in hooked(*TAG, "a", "-m", "by team").err
    assert UNGUARDED in hooked(*TAG, "b", "-m", "by team", env={"SKIP": "ruff,goldentool"}).err
    hooked.git("config", "core.hooksPath", ".githooks")
    assert UNGUARDED in hooked("mv", "triage/double-charge", "twice", "-m", "shorter").err
