"""The `run:` steps of a GitHub job, with as much of a runner as they need."""

import json
import re
import sys
from pathlib import Path

# GitHub's comments API as `gh api` reaches it. The filter goes to the real jq.
GH = f"""#!{sys.executable}
import json, os, pathlib, re, subprocess, sys

arguments, store = sys.argv[1:], pathlib.Path(os.environ["COMMENTS"])
comments = json.loads(store.read_text())
option = lambda name: arguments[arguments.index(name) + 1] if name in arguments else None
route = option("--method"), next(a for a in arguments if a.startswith("repos/"))
assert arguments[0] == "api" and os.environ["GH_TOKEN"] == "token"
if route == (None, "repos/org/app/issues/7/comments"):
    sys.exit(subprocess.run(["jq", "-r", option("--jq")], input=store.read_bytes()).returncode)
body = pathlib.Path(option("--field").removeprefix("body=@")).read_text()
if route == ("POST", "repos/org/app/issues/7/comments"):
    comments.append(dict(id=len(comments), user=dict(login="github-actions[bot]"), body=body))
else:
    number = re.fullmatch(r"PATCH repos/org/app/issues/comments/(\\d+)", " ".join(route))[1]
    comments[int(number)]["body"] = body
store.write_text(json.dumps(comments))
"""


def evaluate(expression, context):
    """The operators and the one function that the workflow uses."""

    def token(match):
        word = match[0]
        python = {"&&": " and ", "||": " or ", "!cancelled()": "True"}
        return python.get(word) or (word if word[0] == "'" else repr(context.get(word, "")))

    value = eval(re.sub(r"'[^']*'|!cancelled\(\)|&&|\|\||[a-z][\w.]+", token, expression.strip()))
    return json.dumps(value) if isinstance(value, bool) else str(value)


def expand(text, context):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda match: evaluate(match[1], context), text)


def run_job(checkout, workflow, name, context, env):
    """{step's name: what it did}, and the job's summary. None if the job is not for this event."""
    job, context = workflow["jobs"][name], dict(context)
    if expand(job.get("if", "true"), context) != "true":
        return None
    temp = Path(f"{checkout.root}-{name}")
    temp.mkdir()
    summary, exported = temp / "summary", temp / "env"
    summary.touch()
    exported.touch()
    env = env | {"RUNNER_TEMP": str(temp), "GITHUB_STEP_SUMMARY": str(summary), "GITHUB_ENV": str(exported)}
    env |= {key: expand(value, context) for key, value in workflow["env"].items()}
    context |= {f"env.{key}": value for key, value in env.items()}
    done = {}
    for step in (step for step in job["steps"] if "run" in step):
        assert "${{" not in step["run"]
        holds = not any(result.code for result in done.values())
        outcome = "skipped"
        if expand(step.get("if", json.dumps(holds)), context) == "true":
            own = {key: expand(value, context) for key, value in step.get("env", {}).items()}
            own |= dict(line.split("=", 1) for line in exported.read_text().splitlines())
            result = checkout.sh("bash", "-eo", "pipefail", "-c", step["run"], env=env | own, code=None)
            done[step["name"]], outcome = result, "failure" if result.code else "success"
        context[f"steps.{step.get('id')}.outcome"] = outcome
    return done, summary.read_text()
