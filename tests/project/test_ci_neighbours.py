"""Generated CI beside the project's own jobs, and where it has no secrets."""

import threading
from http.server import HTTPServer

import pytest

from goldentool.project.gitlab_pipelines import has_merge_request_pipelines
from tests.checkout import FIXTURE, Checkout
from tests.programs import need_program
from tests.project.runner import run_job
from tests.project.test_ci_steps import COMMENT, FORK, PULL_REQUEST, WORKFLOW, Host, Notes, failed

PULL = "Pull the vault, if there is one"
DEPENDABOT = PULL_REQUEST | {"github.actor": "dependabot[bot]"}
IN_MERGE_REQUESTS = {"if": '$CI_PIPELINE_SOURCE == "merge_request_event"'}
OWN_JOBS = "include:\n  - local: .gitlab/golden.yml\nunit:\n  script: [pytest]\n"


class GroupNotes(Notes):
    def parse_request(self):
        self.raw_requestline = self.raw_requestline.replace(b"/projects/org%2Fapp/", b"/projects/1/")
        return super().parse_request()


def test_github_needs_no_vault_remote_and_dependabot_needs_no_secret(triage, tmp_path):
    host = Host(triage, tmp_path, "github")
    config, workflow = "golden/goldentool.yaml", triage.load(WORKFLOW)
    steps = [step for step in workflow["jobs"]["golden-replay"]["steps"] if step.get("name") == PULL]

    def pull(name, context):
        done, _ = run_job(triage, workflow | {"jobs": {name: {"steps": steps}}}, name, context, {})
        return done[PULL]

    triage.set(config, vault={"remote": None})
    assert pull("none", PULL_REQUEST).code == 0
    triage.set(config, vault={"remote": str(tmp_path / "out-of-reach.git")})
    assert [pull(name, context).code for name, context in (("own", PULL_REQUEST), ("fork", FORK))] == [1, 0]
    without_secrets = pull("dependabot", DEPENDABOT)
    assert without_secrets.code == 0 and "Dependabot secret" in without_secrets.out

    triage.git("restore", config)
    done, summary = host.job("golden-verify", DEPENDABOT)
    assert failed(done) == [] and COMMENT not in done and "no differences" in summary


def test_gitlab_joins_the_branch_pipeline_of_a_project_that_has_no_other(triage, tmp_path):
    triage.write(".gitlab-ci.yml", OWN_JOBS)
    host = Host(triage, tmp_path, "gitlab")
    jobs = triage.load(".gitlab/golden.yml")
    assert "merge_request_event" not in triage.read(".gitlab/golden.yml")
    assert {"if": "$CI_COMMIT_BRANCH"} in jobs["golden-verify"]["rules"]

    # The latest push is innocent, and the one before it is not.
    triage.set(FIXTURE, ignore=["$.summary"])
    triage.commit()
    checkout, job = host.checkout("topic"), jobs["golden-verify"]
    env = jobs[".golden"]["variables"] | {"CI_PROJECT_ID": "1", "CI_COMMIT_BRANCH": "topic"}
    env["CI_COMMIT_BEFORE_SHA"] = triage.git("rev-parse", "HEAD").out.strip()
    checkout = Checkout(checkout.root, checkout.env | env)
    done = checkout.sh("bash", "-eo", "pipefail", "-c", "\n".join(job["script"]), code=1)
    assert "without a rationale" in done.text and "NO RATIONALE" in checkout.read("golden-diff.md")

    server = HTTPServer(("127.0.0.1", 0), GroupNotes)
    server.notes = []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    env = {"CI_API_V4_URL": f"http://127.0.0.1:{server.server_port}", "GOLDENTOOL_GITLAB_TOKEN": "token"}
    with server:
        open_requests = {"CI_OPEN_MERGE_REQUESTS": "org/app!7,other/app!9"}
        checkout.sh("bash", "-eo", "pipefail", "-c", job["after_script"][0], env=env | open_requests)
        server.shutdown()
    assert ["NO RATIONALE" in note["body"] for note in server.notes] == [True]

    for script in (
        job["before_script"] + job["script"],
        job["after_script"],
        jobs[".golden-run"]["before_script"],
    ):
        triage.sh(need_program("shellcheck"), "--shell=bash", "-", input="\n".join(script))


def test_a_new_gitlab_file_lets_later_jobs_into_the_merge_request_pipeline(project):
    project.write(".gitlab-ci.yml", "include:\n  - local: .gitlab/golden.yml\n")
    project("init", "--no-hooks", "--ci", "gitlab")
    assert project.load(".gitlab-ci.yml")["workflow"]["rules"][0] == IN_MERGE_REQUESTS
    assert IN_MERGE_REQUESTS in project.load(".gitlab/golden.yml")["golden-replay"]["rules"]


@pytest.mark.parametrize(
    ("text", "has"),
    [
        ("unit: {script: [x]}", False),
        ("unit: {script: [echo $CI_MERGE_REQUEST_IID]}", False),
        ("unit: {except: [merge_requests]}", False),
        ("unit: {only: [merge_requests]}", True),
        ("unit: {only: {refs: [merge_requests]}}", True),
        ("unit: {rules: [{if: $CI_MERGE_REQUEST_IID}]}", True),
        ("unit: {rules: [{if: $CI_MERGE_REQUEST_IID == null}]}", False),
        ("unit: {rules: [{if: $CI_PIPELINE_SOURCE != 'merge_request_event'}]}", False),
        ("unit: {rules: [{if: $CI_MERGE_REQUEST_ID, when: never}, {when: always}]}", False),
        ("unit: {rules: [{if: $CI_COMMIT_TAG}, {when: manual}]}", True),
        (".r: {rules: [{if: $CI_MERGE_REQUEST_ID}]}\nunit: {script: [x]}", False),
        (".r: {rules: [{if: $CI_MERGE_REQUEST_ID}]}\nunit: {extends: .r}", True),
        (".r: &r {rules: [{if: $CI_MERGE_REQUEST_ID}]}\nunit: {<<: *r}", True),
        (".r: {rules: [{if: $CI_MERGE_REQUEST_ID}]}\nunit:\n  rules:\n    - !reference [.r, rules]", True),
        ("workflow: {rules: [{when: always}]}\nunit: {script: [x]}", True),
        ("workflow: {rules: [{when: always}]}\nunit: {only: [branches]}", False),
        ("workflow: {rules: [{if: $CI_COMMIT_BRANCH}]}\nunit: {script: [x]}", False),
        ("include: {template: Workflows/MergeRequest-Pipelines.gitlab-ci.yml}\nunit: {script: [x]}", True),
        ("include: [/ci/more.yml, .gitlab-ci.yml]", True),
        ("include: {local: 'ci/*.yml'}", True),
        ("spec: {inputs: {}}\n---\nunit: {only: [merge_requests]}", True),
        ("a: {extends: b}\nb: {extends: a}", False),
        ("unit: {only: [merge_requests], script: [a], script: [b]}", True),
        ("unit: [", False),
        ("unit: {rules: 3, only: 4, extends: {a: 1}}\ninclude: 5\nworkflow: 6", False),
    ],
)
def test_whether_a_project_has_merge_request_pipelines_of_its_own(text, has):
    files = {".gitlab-ci.yml": text.encode(), "ci/more.yml": b"lint: {only: [merge_requests]}"}
    assert has_merge_request_pipelines(files.get, list(files), ".gitlab-ci.yml") is has
