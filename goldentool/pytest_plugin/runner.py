"""Running collected fixtures, in the only pytest process or in an xdist worker."""

import os
from collections import defaultdict
from collections.abc import Callable, Generator
from contextlib import nullcontext
from pathlib import Path

import msgspec
import pytest

from goldentool.core.errors import GoldenError
from goldentool.core.plain import Paint
from goldentool.core.report import Status
from goldentool.pytest_plugin.checkout import Checkout
from goldentool.pytest_plugin.delivery import Delivery, stamp_of
from goldentool.pytest_plugin.registration import registered
from goldentool.pytest_plugin.turns import turn
from goldentool.recording.mode import Mode
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.expansion import OutputsFile, drift_warnings, from_outputs
from goldentool.runner.jobs import Job
from goldentool.runner.live import seal_notices
from goldentool.runner.settling import settle
from goldentool.runner.text import fixture_text


def runner_of(config: pytest.Config) -> "SessionRunner":
    return registered(config, "goldentool-runner", SessionRunner)


class SessionRunner:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._worker = getattr(config, "workerinput", None)
        self.jobs: dict[pytest.Item, tuple[Path, Job]] = {}
        self._checkouts: dict[Path, Checkout] = {}
        self._runners: dict[Path, BatchRunner] = {}
        self._markers: set[str] = set()
        self._plan: dict[pytest.Item, tuple[int, list[Job]]] = {}
        self._fault: GoldenError | None = None
        self._shares_a_world = False
        self._warnings: list[str] = []
        self._outbox: dict[pytest.Item, Delivery] = {}

    def checkout(self, root: Path) -> Checkout:
        if root not in self._checkouts:
            self._checkouts[root] = Checkout(root)
        return self._checkouts[root]

    def register_marker(self, name: str) -> None:
        if name not in self._markers:
            self._markers.add(name)
            self._config.addinivalue_line("markers", f"{name}: golden fixtures with this tag")

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Every worker makes the same plan, so a run's place in the batch does not depend on who made it."""
        selected = {item: self.jobs[item][1] for item in session.items if item in self.jobs}
        try:
            draws = self._draws(list(selected.values()))
        except GoldenError as error:
            # Raised here, it would crash an xdist worker. Each fixture reports it instead.
            self._fault = error
            return
        position = 0
        for item, job in selected.items():
            self._plan[item] = position, draws(job)
            position += len(self._plan[item][1])
        touches_the_world = any(job.touches_the_world for job in selected.values())
        self._shares_a_world = touches_the_world and not self._config.option.golden_outputs

    def _draws(self, firsts: list[Job]) -> Callable[[Job], list[Job]]:
        option = self._config.option
        if not option.golden_outputs:
            mode = Mode.LIVE if option.golden_live else Mode.REPLAY
            self._warnings += seal_notices(dict.fromkeys(job.ruleset for job in firsts), mode)
            repeat = option.golden_repeat
            return lambda job: [job._replace(draw=n) for n in range(repeat or job.ruleset.file.repeat)]
        rulesets = [each for checkout in self._checkouts.values() for each in checkout.rulesets.values()]
        file, given = OutputsFile(option.golden_outputs, option.golden_as), defaultdict(list)
        for job in from_outputs(file, rulesets, firsts, self._warnings):
            given[job.label].append(job)
        return lambda job: given[job.label]

    def _runner(self, root: Path) -> BatchRunner:
        if root not in self._runners:
            checkout, option = self._checkouts[root], self._config.option
            own = option.golden_max_calls
            cap = checkout.config.limits.max_calls if own is None else own
            if cap is not None and self._worker:
                cap //= self._worker["workercount"]
            mode = Mode.LIVE if option.golden_live else Mode.REPLAY
            self._runners[root] = BatchRunner(checkout.project, checkout.config, mode, cap)
        return self._runners[root]

    def run(self, item: pytest.Item) -> tuple[Status, str]:
        """The fixture's status, and what `goldentool run` prints for it."""
        if self._fault:
            raise self._fault
        (root, job), (position, jobs) = self.jobs[item], self._plan[item]
        ruleset, runner = job.ruleset, self._runner(root)
        drift = drift_warnings([job])
        # Any target may write to the world that another fixture's check is looking at.
        with turn(job.touches_the_world) if self._shares_a_world else nullcontext():
            summary, draws = settle(job, [runner.run(draw) for draw in jobs])
            if self._worker and ruleset.target and ruleset.target.runs_alone:
                runner.rest()
        warnings, self._warnings = self._warnings + drift, []
        self._outbox[item] = Delivery(
            root=os.path.relpath(root, self._config.rootpath),
            subject=job.subject,
            position=position,
            fixture=summary,
            draws=draws,
            warnings=warnings,
            worker=self._worker["workerid"] if self._worker else "",
            usage=runner.usage,
            stamp=stamp_of(ruleset.suite, job.subject) if self._worker else None,
        )
        return summary.status, fixture_text(summary, [draw.result for draw in draws], Paint())

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if delivery := self._outbox.pop(item, None):
            # xdist carries a report's own attributes to the controller; JUnit files leave them out.
            vars(report)["goldentool"] = msgspec.json.encode(delivery).decode()
        return report

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        for runner in self._runners.values():
            runner.close(at_once=exitstatus == pytest.ExitCode.INTERRUPTED)
