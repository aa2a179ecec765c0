import itertools
import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.checkout import ANSWER, FIXTURE, Checkout
from tests.programs import need_program
from tests.project.runner import GH, run_job

WORKFLOW = ".github/workflows/golden.yml"
MARKER = "<!-- goldentool diff -->"
VERIFY, COMMENT = "Verify the audit trail and the tags", "Keep one comment up to date"
PULL_REQUEST = {
    "github.event_name": "pull_request",
    "github.repository": "org/app",
    "github.token": "token",
    "github.event.pull_request.number": 7,
    "github.event.pull_request.head.repo.full_name": "org/app",
}
FORK = PULL_REQUEST | {"github.event.pull_request.head.repo.full_name": "fork/app"}


class Host:
    """A bare remote. Each job starts from a clone of one branch, with no other branch and no tag."""

    def __init__(self, author, folder, kind):
        self.author, self.folder, self.numbers = author, folder, itertools.count()
        author("init", "--no-hooks", "--ci", kind)
        author.commit()
        self.remote = author.bare(folder / "remote.git")
        author.git("push", "-q", self.remote.root, "main")
        (folder / "gh").write_text(GH)
        (folder / "gh").chmod(0o755)
        self.store = folder / "comments.json"
        self.store.write_text(json.dumps([{"id": 0, "user": {"login": "person"}, "body": MARKER}]))

    def checkout(self, branch):
        self.author.git("push", "-q", self.remote.root, f"HEAD:refs/heads/{branch}")
        flags = ("--single-branch", "--no-tags", "-b", branch)
        return self.remote.clone(self.folder / f"job-{next(self.numbers)}", *flags)

    def job(self, name, context, branch="topic", **variables):
        checkout = self.checkout(branch)
        env = {
            "PATH": f"{self.folder}{os.pathsep}{checkout.env['PATH']}",
            "COMMENTS": str(self.store),
            "GITHUB_ACTIONS": "true",
            "GITHUB_REPOSITORY": "org/app",
            "GITHUB_REF_TYPE": "branch",
            "GITHUB_BASE_REF": "main" if context["github.event_name"] == "pull_request" else "",
        }
        return run_job(checkout, checkout.load(WORKFLOW), name, context, env | variables)

    @property
    def comments(self):
        return [comment["body"] for comment in json.loads(self.store.read_text())]


def failed(done):
    return [name for name, result in done.items() if result.code]


@pytest.fixture
def github(triage, tmp_path):
    need_program("jq")  # for the stand-in for gh
    return Host(triage, tmp_path, "github")


def test_a_pull_request_gets_a_summary_and_one_comment_that_is_kept_up_to_date(github, triage):
    done, summary = github.job("golden-verify", PULL_REQUEST)
    assert (failed(done), github.comments) == ([], [MARKER]) and "no differences" in summary
    assert "Strength" not in summary

    triage.set(FIXTURE, ignore=["$.summary"])
    triage.commit()
    done, summary = github.job("golden-verify", FORK)
    assert failed(done) == [VERIFY] and COMMENT not in done and "NO RATIONALE" in summary
    done, summary = github.job("golden-verify", PULL_REQUEST)
    assert (failed(done), github.comments) == ([VERIFY], [MARKER, f"{MARKER}\n{summary}"])

    triage("justify", "--base", "HEAD~1", "-m", "wording is free")
    triage.commit()
    done, summary = github.job("golden-verify", PULL_REQUEST)
    assert (failed(done), github.comments) == ([], [MARKER, f"{MARKER}\n{summary}"])
    assert "wording is free" in summary and "1 weakened" in summary
    assert "(was 100%)" in summary and "let by `$.summary: ignore`" in summary

    triage.git("tag", "golden/triage/v1")
    triage.git("push", "-q", github.remote.root, "golden/triage/v1")
    done, _ = github.job("golden-verify", FORK)
    assert failed(done) == [VERIFY] and "golden/triage/v1" in done[VERIFY].text


def test_a_push_is_judged_against_what_it_replaced(github, triage):
    first = {"github.event_name": "push", "github.event.before": "0" * 40}
    assert failed(github.job("golden-verify", first, "main")[0]) == []
    before = triage.git("rev-parse", "HEAD").out.strip()
    entry = next((triage.root / "golden/rulesets/triage/audit/double-charge").iterdir())
    triage.replace(entry, "the first case", "another story")
    triage.commit()
    done, _ = github.job("golden-verify", first | {"github.event.before": before}, "main")
    assert failed(done) == [VERIFY] and "permanent" in done[VERIFY].text and COMMENT not in done


def test_replay_pulls_the_vault_and_a_fork_without_it_does_not_pass(github, triage, tmp_path):
    run = triage("call", "triage", "--input", {"ticket": "MARKER"}).out.strip()
    triage("add", "triage/real", "--from-run", run, "--sealed", "--yes", "-m", "an incident")
    vault = triage.bare(tmp_path / "vault.git").root
    triage("vault", "push", vault)
    triage.commit()
    secret = {"secrets.GOLDENTOOL_VAULT_REMOTE": str(vault)}
    done, summary = github.job("golden-replay", PULL_REQUEST | secret)
    assert failed(done) == [] and "2 passed" in summary
    assert (tmp_path / "job-0-golden-replay/golden-junit.xml").read_text().count("<testcase ") == 2

    done, _ = github.job("golden-replay", FORK)
    assert (
        failed(done) == ["Replay"]
        and "::error file=golden/rulesets/triage/fixtures/real.yaml" in done["Replay"].text
    )
    assert "A fork gets no secrets" in done["Pull the vault, if there is one"].out

    schedule = {"github.event_name": "schedule"} | secret
    assert github.job("golden-live", PULL_REQUEST) is github.job("golden-replay", schedule) is None
    done, _ = github.job("golden-live", schedule)
    assert failed(done) == [] and "at most 200" in done["Run against the live models"].err


def test_without_a_source_the_job_says_that_goldentool_is_missing(github):
    if shutil.which("goldentool", path=os.defpath):
        pytest.skip("goldentool is installed for the whole system")
    done, _ = github.job("golden-verify", PULL_REQUEST, PATH=os.defpath)
    assert failed(done) == ["Look for goldentool"] and "--install-from" in done["Look for goldentool"].err


class Notes(BaseHTTPRequestHandler):
    """GitLab's notes API."""

    def answer(self):
        notes, path = self.server.notes, self.path.removeprefix("/projects/1/merge_requests/7/notes")
        assert self.headers["PRIVATE-TOKEN"] == "token"
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        if self.command == "POST":
            notes.append({"id": len(notes), "author": {"id": 9}} | sent)
        elif self.command == "PUT":
            notes[int(path[1:])] |= sent
        reply = {"id": 9} if path == "/user" else notes if path.endswith("&page=1") else []
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PUT = answer


def test_gitlab_verifies_replays_and_keeps_one_note(triage, tmp_path):
    host = Host(triage, tmp_path, "gitlab")
    jobs = triage.load(triage.load(".gitlab-ci.yml")["include"][0]["local"])
    server = HTTPServer(("127.0.0.1", 0), Notes)
    server.notes = [{"id": 0, "author": {"id": 2}, "body": MARKER}]
    threading.Thread(target=server.serve_forever, daemon=True).start()
    ids = ("CI_PROJECT_ID", "CI_MERGE_REQUEST_PROJECT_ID", "CI_MERGE_REQUEST_SOURCE_PROJECT_ID")
    env = jobs[".golden"]["variables"] | dict.fromkeys(ids, "1")
    env |= {"CI_MERGE_REQUEST_IID": "7", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
    env |= {"CI_API_V4_URL": f"http://127.0.0.1:{server.server_port}", "GOLDENTOOL_GITLAB_TOKEN": "token"}

    def run(name, code, **variables):
        job, checkout = jobs[jobs[name]["extends"]] | jobs[name], host.checkout("topic")
        checkout = Checkout(checkout.root, checkout.env | env | variables)
        if "CI_MERGE_REQUEST_PROJECT_URL" in variables:
            checkout.git("remote", "remove", "origin")
        checkout.sh(
            "bash", "-eo", "pipefail", "-c", "\n".join(job["before_script"] + job["script"]), code=code
        )
        checkout.sh("bash", "-eo", "pipefail", "-c", "\n".join(job.get("after_script", [])))
        return checkout

    try:
        triage.set(FIXTURE, expect={"output": ANSWER | {"next_action": "reply"}})
        triage.commit()
        fork = {"CI_PROJECT_ID": "2", "CI_MERGE_REQUEST_PROJECT_URL": str(tmp_path / "remote")}
        assert "NO RATIONALE" in run("golden-verify", 1, **fork, GOLDENTOOL_GITLAB_TOKEN="").read(
            "golden-diff.md"
        )
        assert len(server.notes) == 1
        run("golden-verify", 1)
        triage("justify", "--base", "HEAD~1", "-m", "no refunds")
        triage.commit()
        run("golden-verify", 0)
        assert ["no refunds" in note["body"] for note in server.notes] == [False, True]
        assert "### Strength 100% (was 100%)" in server.notes[1]["body"]
        assert "<failure" in run("golden-replay", 1).read("golden-junit.xml")
    finally:
        server.shutdown()
        server.server_close()
