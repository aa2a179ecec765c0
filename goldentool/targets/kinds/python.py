"""A Python function, run in a worker process under the project's own interpreter."""

import json
import os
import sys
from functools import cache
from pathlib import Path

from goldentool.core import layout
from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome
from goldentool.core.ruleset import TargetSettings
from goldentool.core.values import Json, parse_json
from goldentool.targets.processes import Bounds, Child, Processes, how_it_ended
from goldentool.targets.target import Site, TargetCall, laid_out, reported_tools, returned


@cache
def _source() -> str:
    return Path(__file__).parent.with_name("worker.py").read_text(encoding="utf-8")


def interpreter(root: str, target: TargetSettings | None) -> str:
    if target and target.interpreter:
        return os.path.join(root, target.interpreter) if "/" in target.interpreter else target.interpreter
    homes = (os.environ.get("VIRTUAL_ENV"), os.path.join(root, ".venv"), os.environ.get("CONDA_PREFIX"))
    candidates = (os.path.join(home, "bin", "python") for home in homes if home)
    return next(filter(os.path.exists, candidates), sys.executable)


class Worker:
    """It lives from run to run, so that imports are paid once, and is replaced when it dies."""

    def __init__(
        self, processes: Processes, ruleset: str, target: TargetSettings | None, env: dict[str, str]
    ) -> None:
        self._processes, self._env = processes, env
        self._argv = [interpreter(processes.root, target), "-c", _source(), layout.folder(ruleset)]
        self._child: Child | None = None

    def ask(self, message: dict[str, Json], bounds: Bounds) -> dict[str, Json]:
        name = message["function"]
        if self._child and self._child.has_ended:
            self.close(patience=0)  # It died after its last answer, which is no fault of this run.
        child = self._child = self._child or self._processes.start(self._argv, self._env)
        try:
            line = child.exchange(json.dumps(message).encode() + b"\n", bounds)
        except NoVerdict as error:
            self.close(patience=0)
            raise NoVerdict(f"{name} {error}") from None
        if not line.endswith(b"\n"):
            self._child = None
            child.kill_all()
            raise NoVerdict(f"{name} {how_it_ended(child.stop(), child.log)}")
        try:
            answer: dict[str, Json] = parse_json(line.decode())
        except ValueError as error:
            raise NoVerdict(f"{name} returned what JSON cannot hold: {error}") from None
        if "error" in answer:
            raise NoVerdict(f"{name} {answer['error']}")
        return answer

    def close(self, patience: float = 2) -> None:
        if self._child:
            self._child.stop(patience=patience)
            self._child = None


class Runner:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._worker = Worker(site.processes, site.name, site.target, site.proxy_env() | site.target.env)

    def call(self, job: TargetCall) -> Outcome:
        with laid_out(self._site, job.documents) as documents:
            message = {
                "function": self._site.target.python,
                "input": job.input,
                "extras": {
                    "documents": documents,
                    "datasets": job.datasets,
                    "tool_results": job.tool_results(),
                },
                "codes": list(self._site.ruleset.failure_codes),
            }
            answer = self._worker.ask(message, job.bounds)
        outcome = Outcome(failure=answer["failure"]) if "failure" in answer else returned(answer["value"])
        if outcome.tools is None and answer.get("tools"):
            return Outcome(outcome.output, outcome.failure, tools=reported_tools(answer["tools"]))
        return outcome

    def close(self) -> None:
        self._worker.close()
