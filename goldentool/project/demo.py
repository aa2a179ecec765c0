"""A tour in a real repository, offline. Every command is really run, and must end as the tour says."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from goldentool.core.errors import GoldenError
from goldentool.git.repo import outside_environment
from goldentool.store.shipped import shipped

_FIXTURE = "golden/rulesets/triage/fixtures/double-charge.yaml"


class DemoStep(NamedTuple):
    """`kind` is heading, edit, command or output."""

    kind: str
    text: str


class _Tour:
    def __init__(self, root: Path, tell: Callable[[DemoStep], None]) -> None:
        self.root, self._tell = root, tell
        inherited = outside_environment().items()
        unwanted = ("GIT_", "PRE_COMMIT", "GITHUB_", "GOLDENTOOL_", "SKIP", "VIRTUAL_ENV", "CONDA_PREFIX")
        self._env = {name: value for name, value in inherited if not name.startswith(unwanted)} | {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "PRE_COMMIT_HOME": str(root / ".git" / "pre-commit"),
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)]),
        }

    def heading(self, text: str) -> None:
        self._tell(DemoStep("heading", text))

    def run(self, command: str, code: int = 0, shown: bool = True) -> str:
        argv = shlex.split(command)
        argv[:1] = [sys.executable, "-m", "goldentool"] if argv[0] == "goldentool" else argv[:1]
        if shown:
            self._tell(DemoStep("command", command))
        done = subprocess.run(
            argv,
            cwd=self.root,
            env=self._env,
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        if shown and done.stdout.strip():
            self._tell(DemoStep("output", done.stdout.rstrip()))
        if done.returncode != code:
            raise GoldenError(
                f"the demo expected `{command}` to exit with {code}, not {done.returncode}:\n{done.stdout}"
            )
        return done.stdout.strip()

    def edit(self, path: str, old: str, new: str) -> None:
        file = self.root / path
        file.write_text(file.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
        self._tell(DemoStep("edit", f"{path}: {old} → {new}"))

    def quietly(self, *commands: str) -> None:
        for command in commands:
            self.run(command, shown=False)

    def try_out(self, path: str, old: str, new: str, code: int) -> None:
        """Run a fixture against a change to the application, which is then undone."""
        self.edit(path, old, new)
        self.run("goldentool run triage/double-charge", code)
        self.quietly("git reset -q --hard")


def run_demo(folder: Path | None, tell: Callable[[DemoStep], None]) -> Path:
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise GoldenError(f"{folder} is not empty; name a new folder for the demo")
    for program in ("git", "ssh-keygen"):
        if not shutil.which(program):
            raise GoldenError(f"the demo needs {program}, which is not installed")
    root = (folder or Path(tempfile.mkdtemp(prefix="goldentool-demo-"))).resolve()
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(shipped("examples") / "tickets", root, dirs_exist_ok=True, ignore=caches)
    tour = _Tour(root, tell)
    for step in (_set_up, _red_means_something, _requests_are_pinned, _rationales, _drift, _erasure, _freeze):
        step(tour)
    return root


def _set_up(tour: _Tour) -> None:
    tour.heading("A support-ticket router has three fixtures. Its model calls are replayed, with no key.")
    tour.quietly(
        "git init -q -b main",
        "git config user.name Demo",
        "git config user.email demo@example.com",
        "goldentool init",
        "goldentool justify -m 'The first cases, agreed with support.'",
        "git add -A",
        "git commit -q -m 'Route support tickets'",
    )
    tour.run("goldentool run")


def _red_means_something(tour: _Tour) -> None:
    tour.heading("Other words for the same facts stay green.")
    summary = 'answer["summary"]'
    reworded = summary + '.replace("Duplicate charge on order ", "Charged twice for #")'
    tour.try_out("app/triage.py", summary, reworded, code=0)
    tour.heading("A change that loses the order id goes red, and names the field.")
    tour.try_out("app/triage.py", summary, summary + '.rstrip(" 0123456789")', code=1)


def _requests_are_pinned(tour: _Tour) -> None:
    tour.heading("What goes into the model is pinned, so a prompt cannot change unseen.")
    tour.try_out("app/prompt.txt", "a short summary", "a cheerful summary", code=1)


def _rationales(tour: _Tour) -> None:
    tour.heading("An expectation cannot change without a rationale.")
    tour.edit(_FIXTURE, "severity: critical", "severity: major")
    tour.run("git commit -qam 'Tidy up'", code=1)
    tour.run("goldentool justify -m 'The order id is also in the ticket header.'")
    tour.heading("A reviewer sees that the test got weaker, and why.")
    tour.run("goldentool diff")
    tour.run("git commit -qam 'Lower the severity of a lost order id'")


def _drift(tour: _Tour) -> None:
    tour.heading("When the application's schema moves, fixtures drift. That warns, and never blocks.")
    tour.edit("app/schemas/triage.json", '"required": ["summary",', '"required": ["priority", "summary",')
    tour.run("git commit -qam 'Require a priority'")
    tour.quietly("git revert --no-edit HEAD")


def _erasure(tour: _Tour) -> None:
    tour.heading("A run from production becomes a sealed fixture, and can still be erased.")
    output = {"summary": "Asks where order 6001 is", "next_action": "reply"}
    trace = json.dumps({"input": {"ticket": "Where is order 6001?"}, "output": output})
    (tour.root / ".git" / "trace.jsonl").write_text(trace + "\n", encoding="utf-8")
    run = tour.run("goldentool runs import triage .git/trace.jsonl")
    tour.quietly(
        f"goldentool add triage/from-production --from-run {run} --sealed --yes -m 'Seen in production.'"
    )
    tour.run("goldentool list")
    tour.run(f"goldentool runs erase {run} --yes -m 'Deletion request 2291.'")
    (tour.root / ".git" / "trace.jsonl").unlink()
    tour.quietly("git commit -q -m 'Erase a run'")


def _freeze(tour: _Tour) -> None:
    tour.heading("A version passes the gate, and is frozen by a signed tag.")
    key = shlex.quote(str(tour.root / ".git" / "demo-key"))
    tour.quietly(f"ssh-keygen -q -t ed25519 -N '' -C demo -f {key}")
    tour.quietly("git config gpg.format ssh", f"git config user.signingkey {key}")
    tour.quietly("goldentool signers add -m 'Signs the releases of the demo.'")
    tour.run("goldentool request triage -m 'Ready for release.'")
    tour.quietly("git commit -q -m 'Request triage v1'")
    tour.run("goldentool activate triage")
    tour.heading("From now on it cannot change, even with a rationale.")
    tour.run("goldentool edit triage/double-charge --ignore '$.summary' -m 'It keeps failing.'", code=1)
