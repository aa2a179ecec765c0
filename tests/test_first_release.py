"""A repository that the first release made, used by this code as after an upgrade in place."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.checkout import SOURCE, Checkout, isolated_environment
from tests.lab import CLIENT
from tests.once import made_once
from tests.service import Service

RELEASE = "7020fe247a8adf023ab4163966428a83d6f08389"
WORKFLOW = ".github/workflows/golden.yml"
INSTALL_FROM = "git+https://example.com/goldentool.git@abc123"
NOTE = "golden/rulesets/notes/fixtures/short.yaml"
APP = """
from llm import ask

def answer(question): return {"answer": ask(question)}

def count(text): return {"words": len(text.split())}
"""
# Python runs this as it starts, so each process notes which goldentool it had, also under git and pre-commit.
WITNESS = """
import atexit, os, sys

@atexit.register
def note():
    if "goldentool" in sys.modules:
        with open(os.path.join(os.path.dirname(__file__), "seen"), "a") as seen:
            print(sys.modules["goldentool"].__path__[0], file=seen)
"""


class Witness:
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        (folder / "sitecustomize.py").write_text(WITNESS)
        self.env, self._seen = {"PYTHONPATH": str(folder)}, folder / "seen"

    def sources(self):
        """The folder that each process has imported goldentool from since the last call."""
        found = [Path(line).resolve().parent for line in self._seen.read_text().splitlines()]
        self._seen.unlink()
        return found


def extract_release(folder):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=SOURCE, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone lacks the first release, commit {RELEASE[:7]}: git fetch --unshallow")
    folder.mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)


def build(folder, service):
    release = folder / "release"
    extract_release(release)
    witness = Witness(release)
    env = isolated_environment(folder / "home") | witness.env | {"OPENAI_BASE_URL": f"{service.url}/v1"}
    repo = Checkout(folder / "repo", env)

    def old(*args, **options):
        done = repo(*args, warm=True, **options)
        assert set(witness.sources()) == {release.resolve()}
        return done

    repo.write("llm.py", CLIENT)
    repo.write("app.py", APP)
    repo.write(".gitignore", "__pycache__/\n")
    repo.git("init", "-q")
    repo.sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key")
    repo.git("config", "gpg.format", "ssh")
    repo.git("config", "user.signingkey", folder / "key.pub")
    old("init", "--yes", "--ci", "github", "--install-from", INSTALL_FROM, "--max-calls", 7)
    old("signers", "add", "-m", "may activate")
    old("new", "chat", "--python", "app:answer")
    old("add", "chat/greeting", "--input", {"question": "hello"}, "--call", "--yes", "-m", "recorded")
    run = old("call", "chat", "--input", {"question": "zebra"}).out.split()[0]
    old("add", "chat/sealed", "--from-run", run, "--sealed", "--yes", "-m", "from a run")
    old("new", "notes", "--python", "app:count")
    old("add", "notes/short", "--input", {"text": "one two"}, "--output", {"words": 3}, "-m", "miscounted")
    repo.commit("--no-verify")
    old("request", "chat", "-m", "ready")
    repo.commit("--no-verify")
    old("activate", "chat")
    report = old("run", "--format", "json", code=1).json
    assert [seen.prompt for seen in service.seen] == ["hello", "zebra"]
    assert report["summary"] == {"passed": 2, "failed": 1, "errors": 0, "erased": 0}
    said = {"run": run, "report": report, "runs": old("runs", "list", "--format", "json").json}
    (folder / "said.json").write_text(json.dumps(said))


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    def make(folder):
        service = Service()
        try:
            build(folder, service)
        finally:
            service.stop()

    return made_once(tmp_path_factory, "first-release", make)


@pytest.fixture
def said(built):
    """What the first release printed."""
    return json.loads((built / "said.json").read_text())


@pytest.fixture
def repo(built, tmp_path, service):
    shutil.copytree(built / "repo", tmp_path / "repo")
    env = isolated_environment(tmp_path / "home") | {"OPENAI_BASE_URL": f"{service.url}/v1"}
    yield Checkout(tmp_path / "repo", env)
    assert not service.connections


def verdicts(report):
    return {result["fixture"]: (result["status"], result["findings"]) for result in report["results"]}


def test_its_recordings_and_vault_replay_to_the_same_verdicts(repo, said):
    before = repo.files()
    assert verdicts(repo.report(code=1)) == verdicts(said["report"])
    assert repo.files() == before
    repo.replace("app.py", "ask(question)", "ask(question + '?')")
    assert repo.report("chat", code=1)["summary"]["passed"] == 0


def test_its_audit_trail_and_signed_tag_verify_and_the_version_runs(repo):
    assert repo.notices("--base", "HEAD~1") == ""
    [version] = repo("version", "list", "chat", "--format", "json").json["versions"]
    assert (version["state"], version["signer"]) == ("active", "author@example.com")
    assert "version new" in repo("edit", "chat/greeting", "--tag", "late", "-m", "why", code=1).err
    repo("version", "new", "chat")
    repo("rm", "chat/greeting", "-m", "no longer needed")
    assert verdicts(repo.report("chat@v1")) == {
        "chat/greeting": ("passed", []),
        "chat/sealed": ("passed", []),
    }


def test_its_batch_is_reported_and_reviewed(repo, said):
    report = repo("report", "--format", "json").json
    assert (report["batch"], verdicts(report)) == (said["report"]["batch"], verdicts(said["report"]))
    repo("review", "--accept", "notes", "-m", "two words")
    assert repo.load(NOTE)["expect"] == {"output": {"words": 2}}
    repo.commit("--no-verify")
    assert repo.notices("--base", "HEAD~1") == ""
    assert repo.report()["summary"]["passed"] == 3


def test_its_runs_are_listed_shown_and_erased(repo, said):
    assert repo("runs", "list", "--format", "json").json == said["runs"]
    shown = repo("runs", "show", said["run"], "--format", "json").json
    assert shown["raw"]["outcome"]["output"] == {"answer": "re: zebra"}

    def holders():
        vault = repo.git("--git-dir=.git/goldentool/vault.git", "cat-file", "--batch-all-objects", "--batch")
        return "zebra" in vault.out, repo.sh("grep", "-r", "zebra", ".", code=None).code == 0

    assert holders() == (True, True)
    repo("runs", "erase", said["run"], "--yes", "-m", "the customer asked")
    assert holders() == (False, False)
    assert repo.report("chat@v1")["summary"] == {"passed": 1, "failed": 0, "errors": 0, "erased": 1}
    repo("verify")


def test_its_hooks_and_diff_driver_run_this_code(repo, tmp_path):
    witness = Witness(tmp_path / "witness")

    def git(*args, **options):
        done = repo.git(*args, env=witness.env | {"PATH": "/usr/bin:/bin"}, **options)
        assert set(witness.sources()) == {SOURCE}
        return done.text

    repo.set(NOTE, expect={"output": {"words": 2}})
    assert "$.words  3 → 2" in git("diff")
    assert f"{NOTE} changed without a rationale" in git("commit", "-am", "change", code=1)
    repo("justify", "-m", "two words")
    git("commit", "-am", "change")
    remote = repo.bare(tmp_path / "remote.git").root
    git("push", remote, "main", "golden/chat/v1")
    assert "golden/chat/v1" in git("push", remote, ":golden/chat/v1", code=1)
    assert "hooks are not installed" not in repo("status").out


def test_its_workflow_is_renewed_with_its_settings_and_its_hooks_are_kept(repo):
    hooks = repo.read(".pre-commit-config.yaml")
    assert "left alone" not in repo("init", "--ci", "github").err
    settings = {"GOLDENTOOL_SOURCE": INSTALL_FROM, "MAX_LIVE_CALLS": "7"}
    assert repo.load(WORKFLOW)["env"].items() >= settings.items()
    assert repo.read(".pre-commit-config.yaml") == hooks
    repo("init", "--no-hooks", "--ci", "github", "--max-calls", 9)
    assert repo.load(WORKFLOW)["env"]["MAX_LIVE_CALLS"] == "9"
