"""The generated job that gives exported traces to a critic."""

from tests.checkout import Checkout
from tests.programs import need_program
from tests.project.test_ci_steps import PULL_REQUEST, WORKFLOW, Host, failed

CRITIC = "model: c-2025-01-01\nowner: Support\nprompt: Is it safe?\nservice: true\n"
SWITCHED_ON = PULL_REQUEST | {"vars.GOLDENTOOL_CRITIC": "true"}


def test_github_gives_the_critics_job_the_traces_and_no_other_secret(triage, tmp_path, service):
    triage.write("golden/rulesets/triage/critics/safety.yaml", CRITIC)
    host = Host(triage, tmp_path, "github")
    job = str(triage.load(WORKFLOW)["jobs"]["golden-critic"])
    assert job.count("secrets.") == job.count("secrets.CRITIC_") == 2
    assert host.job("golden-critic", PULL_REQUEST) is None
    assert failed(host.job("golden-replay", SWITCHED_ON, GITHUB_JOB="golden-replay")[0]) == []
    [traces] = tmp_path.glob("job-*-golden-replay/golden-traces")

    [step] = [s for s in triage.load(WORKFLOW)["jobs"]["golden-critic"]["steps"] if "env" in s]
    clean = host.checkout("topic")
    (clean.root / "app.py").unlink()
    env = {"CRITIC_ENDPOINT": service.url, "CRITIC_TOKEN": "FAKE", "MAX_LIVE_CALLS": "9"}
    script = ("bash", "-eo", "pipefail", "-c", step["run"])
    service.answer = lambda _: {"risk": "high", "reasons": ["rash"]}
    assert "rash" in clean.sh(*script, env=env | {"RUNNER_TEMP": str(traces.parent)}, code=1).out
    clean.sh(*script, env=env | {"RUNNER_TEMP": str(tmp_path)}, code=2)


def test_gitlab_does_the_same(triage, service):
    triage.write("golden/rulesets/triage/critics/safety.yaml", CRITIC)
    triage("init", "--no-hooks", "--ci", "gitlab")
    triage("run")
    jobs = triage.load(".gitlab/golden.yml")
    env = {"CRITIC_ENDPOINT": service.url, "CRITIC_TOKEN": "FAKE", "MAX_LIVE_CALLS": "9"}
    runner = Checkout(triage.root, triage.env | env | {"GOLDENTOOL_CRITIC": "true", "CI_JOB_ID": "1"})
    service.answer = lambda _: {"risk": "low", "reasons": []}
    script = "\n".join([*jobs[".golden-run"]["after_script"], *jobs["golden-critic"]["script"]])
    assert "passed" in runner.sh("bash", "-eo", "pipefail", "-c", script).out and service.seen
    triage.sh(need_program("shellcheck"), "--shell=bash", "-", input=script)
