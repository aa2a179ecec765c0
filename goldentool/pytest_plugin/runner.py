"""Running collected fixtures, in the only pytest process or in an xdist worker."""

import os
from collections.abc import Callable, Generator
from contextlib import nullcontext
from pathlib import Path

import msgspec
import pytest

from goldentool.audit.editor import Written
from goldentool.core.doubts import told_once
from goldentool.core.errors import GoldenError
from goldentool.core.plain import Paint, indented
from goldentool.core.report import Status, Usage, summarize
from goldentool.core.run import Finished
from goldentool.importers.reading import RunFile
from goldentool.pytest_plugin.checkout import Checkout
from goldentool.pytest_plugin.delivery import Delivery, News, stamp_of
from goldentool.pytest_plugin.naming import name_in_module
from goldentool.pytest_plugin.places import update_reason
from goldentool.pytest_plugin.registration import registered
from goldentool.pytest_plugin.turns import turn
from goldentool.pytest_plugin.unused import unused_goldens
from goldentool.recording.mode import Mode
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.expansion import draws_in, drift_warnings, jobs_of
from goldentool.runner.jobs import Job
from goldentool.runner.live import seal_notices
from goldentool.runner.settling import settle
from goldentool.runner.slot import JobSlot
from goldentool.runner.text import fixture_text
from goldentool.store.misplaced import all_misplaced
from goldentool.targets.kinds.pytest import PytestModule, test_of


def runner_of(config: pytest.Config) -> "SessionRunner":
    return registered(config, "goldentool-runner", SessionRunner)


class SessionRunner:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._worker = getattr(config, "workerinput", None)
        self._name: str = self._worker["workerid"] if self._worker else ""
        self.jobs: dict[pytest.Item, tuple[Path, Job]] = {}
        self._checkouts: dict[Path, Checkout] = {}
        self._runners: dict[tuple[Path, Mode], BatchRunner] = {}
        self._markers: set[str] = set()
        self._plan: dict[pytest.Item, tuple[int, list[Job]]] = {}
        self._fault: GoldenError | None = None
        self._shares_a_world = False
        self._warnings: list[str] = []
        self._outbox: dict[pytest.Item, Delivery] = {}
        self._slots: dict[tuple[Path, Mode], JobSlot] = {}
        self._lines: list[str] = []
        self._entries, self._unused, self._has_news = 0, list[str](), False
        self._advice: str | None = None
        self._places: dict[pytest.Item, int] = {}

    def checkout(self, root: Path) -> Checkout:
        if root not in self._checkouts:
            self._checkouts[root] = Checkout(root)
            self._warnings += told_once(all_misplaced(self._checkouts[root].suite))
        return self._checkouts[root]

    def register_marker(self, name: str) -> None:
        if name not in self._markers:
            self._markers.add(name)
            self._config.addinivalue_line("markers", f"{name}: golden fixtures with this tag")

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """A golden whose test is in the session would otherwise run twice."""
        tests = {(item.path, name_in_module(item)) for item in items if item not in self.jobs}
        twins = {
            item
            for item, (root, job) in self.jobs.items()
            if isinstance(target := job.ruleset.target, PytestModule)
            and (root / target.module, test_of(job.input)) in tests
        }
        items[:] = [item for item in items if item not in twins]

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
        file = RunFile(option.golden_outputs, option.golden_as, option.golden_map, option.golden_ignore_part)
        labels = list(dict.fromkeys(job.label for job in firsts))
        given = dict(zip(labels, draws_in(file, rulesets, labels, self._warnings), strict=True))
        return lambda job: list(jobs_of(job, given[job.label], file).values())

    def _runner(self, root: Path, mode: Mode) -> BatchRunner:
        if (root, mode) not in self._runners:
            checkout, own = self._checkouts[root], self._config.option.golden_max_calls
            cap = checkout.config.limits.max_calls if own is None else own
            if cap is not None and self._worker:
                cap //= self._worker["workercount"]
            runner = self._runners[root, mode] = BatchRunner(checkout.project, checkout.config, mode, cap)
            runner.resources.gateway.announce = self._lines.append
        return self._runners[root, mode]

    def slot(self, root: Path, mode: Mode) -> JobSlot:
        """For a test that uses `golden`, whose target is this process."""
        if all(root != known for known, _ in self._slots):
            self._unused += unused_goldens(self._config, self._checkouts[root])
        if (root, mode) not in self._slots:
            self._slots[root, mode] = JobSlot(self._runner(root, mode).resources)
        self._has_news = True
        return self._slots[root, mode]

    def advise(self, line: str) -> None:
        self._advice = line

    def wrote(self, written: Written) -> None:
        self._lines += [f"{entry.action:9} {entry.subject}" for entry in written.entries]
        self._lines += [f"warning   {indented(warning, 10)}" for warning in written.warnings]
        self._entries += len(written.entries)

    def settle_test(
        self, item: pytest.Item, root: Path, job: Job, draw: Finished, is_stored: bool
    ) -> tuple[Status, str]:
        """A test that has no fixture has no place in the batch. The rest follow the collected fixtures."""
        option = self._config.option
        if option.golden_repeat or option.golden_outputs:
            self._warnings.append("--golden-repeat and --golden-outputs are not for tests that use `golden`")
        if not is_stored:
            summary = summarize(job.label, [draw.result.status])
            return summary.status, fixture_text(summary, [draw.result], Paint())
        if not self._places:
            first = sum(len(jobs) for _, jobs in self._plan.values())
            self._places = {each: place for place, each in enumerate(item.session.items, first)}
        return self._settle(item, root, job, self._places[item], [draw])

    def run(self, item: pytest.Item) -> tuple[Status, str]:
        """The fixture's status, and what `goldentool run` prints for it."""
        if self._fault:
            raise self._fault
        (root, job), (position, jobs) = self.jobs[item], self._plan[item]
        mode = Mode.LIVE if self._config.option.golden_live else Mode.REPLAY
        ruleset, runner = job.ruleset, self._runner(root, mode)
        # Any target may write to the world that another fixture's check is looking at.
        with turn(job.touches_the_world) if self._shares_a_world else nullcontext():
            draws = [runner.run(draw) for draw in jobs]
            if self._worker and ruleset.target and ruleset.target.runs_alone:
                runner.rest()
        return self._settle(item, root, job, position, draws)

    def _settle(
        self, item: pytest.Item, root: Path, job: Job, position: int, draws: list[Finished]
    ) -> tuple[Status, str]:
        summary, draws = settle(job, draws)
        # An update changes the files while the controller reads them.
        is_compared = self._worker and not update_reason(self._config)
        warnings, self._warnings = self._warnings + drift_warnings(job), []
        self._outbox[item] = Delivery(
            root=os.path.relpath(root, self._config.rootpath),
            subject=job.subject,
            position=position,
            fixture=summary,
            draws=draws,
            warnings=warnings,
            stamp=stamp_of(job.ruleset.suite, job.subject) if is_compared else None,
            worker=self._name,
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
        if delivery or (self._has_news and report.when == "teardown"):
            vars(report)["goldentool_news"] = msgspec.json.encode(self._news()).decode()
        return report

    def _news(self) -> News:
        spent = [usage for runner in self._runners.values() if (usage := runner.usage)]
        usage = Usage.total(spent) if spent else None
        news = News(list(self._lines), self._entries, self._unused, self._advice, self._name, usage)
        self._lines.clear()
        self._entries, self._unused, self._has_news = 0, [], False
        return news

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        """What was sent by a test that was interrupted, and so has no report."""
        for line in self._lines:
            terminalreporter.write_line(line)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        for slot in self._slots.values():
            slot.close()
        for runner in self._runners.values():
            runner.close(at_once=exitstatus == pytest.ExitCode.INTERRUPTED)
