"""A test that uses `golden`, taken through the steps of a run with pytest's own process as its target."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import pytest

from goldentool.audit.rationales import require_rationale
from goldentool.authoring.from_test import MendingCassette, Revision, obstacle_to_writing
from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import Outcome
from goldentool.core.plain import one_line
from goldentool.core.values import Json, equal
from goldentool.pytest_plugin.comparisons import Comparisons, Rules, layered
from goldentool.pytest_plugin.naming import home_of
from goldentool.pytest_plugin.places import update_reason
from goldentool.pytest_plugin.runner import runner_of
from goldentool.pytest_plugin.sealing import sealed
from goldentool.pytest_plugin.turns import turn
from goldentool.pytest_plugin.watching import Mishap, failure
from goldentool.recording.mode import Mode
from goldentool.runner.calling import concluded, traffic_of
from goldentool.runner.endings import Execution
from goldentool.runner.evaluation import Evaluation, evaluate, load_plugins
from goldentool.runner.execution import look_before, staged
from goldentool.runner.expansion import load_job
from goldentool.runner.finishing import finished
from goldentool.runner.jobs import Job, JobContent
from goldentool.targets.kinds.pytest import UPDATE, declared_in, require_declared


def _is_expected_to_fail(item: pytest.Item) -> bool:
    """What such a test gives is known to be wrong, and is no golden."""
    marks = item.iter_markers("xfail")
    return any(any(mark.args or [mark.kwargs.get("condition", True)]) for mark in marks)


class InProcessRun:
    def __init__(self, item: pytest.Item) -> None:
        self._item, self._home, self._started = item, home_of(item), time.monotonic()
        self._runner, self._reason = runner_of(item.config), update_reason(item.config)
        if self._reason is not None:
            require_rationale(self._reason)
        if _is_expected_to_fail(item):
            self._reason = None
        self._checkout, subject = self._runner.checkout(self._home.root), self._home.subject
        ruleset = self._checkout.ruleset_of(self._home)
        self._exists = subject.name in ruleset.suite.fixture_paths(ruleset.name)
        blank = Job(ruleset, subject.name, FixtureFile(input={"test": self._home.test}))
        self._job = load_job(ruleset, subject.name) if self._exists else blank
        self._stored = ruleset.suite.value(ruleset.suite.fixture_path(subject)) if self._exists else {}
        if self._job.fixture.lineage:
            raise GoldenError(f"{subject.label} was made from a run, which a test's golden cannot be")
        is_live = self._exists and item.config.option.golden_live
        self._mode = Mode.FILL if self._reason else Mode.LIVE if is_live else Mode.REPLAY
        self._slot = self._runner.slot(self._home.root, self._mode)
        self._content = JobContent(self._job, self._slot.resources.redactor)
        self.comparisons = Comparisons(lambda: (ruleset.file, layered(self._stored)))
        self._errors: list[str] = []
        self._begin()

    def _begin(self) -> None:
        job, shared = self._job, self._slot.resources
        load_plugins(job)
        self._obstacle = None
        cassette = shared.client_for(self._content).cassette
        if self._reason:
            self._obstacle = obstacle_to_writing(shared.project, job.subject, not self._exists)
            cassette = MendingCassette(self._content, self._obstacle)
        with ExitStack() as stack:
            if job.touches_the_world:
                stack.enter_context(turn(alone=True))
            stack.enter_context(staged(job, shared.processes, self._errors))
            self._before = look_before(self._content, self._slot)
            self._traffic = traffic_of(job, self._slot, cassette)
            stack.callback(self._slot.carry, job.ruleset, None)
            self._environment = self._slot.environment(job.ruleset, {})
            self._open = stack.pop_all()

    @contextmanager
    def sealed(self) -> Iterator[None]:
        # An update needs no key for a test that its recording still serves.
        may_lack_keys = self._mode is Mode.REPLAY or (self._mode is Mode.FILL and self._exists)
        with sealed(self._item, self._environment, self._job.ruleset.config, may_lack_keys):
            yield

    def conclude(self, mishap: Mishap | None) -> BaseException | None:
        revision = None
        with self._open:
            self._traffic.finish(waits=mishap is None)
            was_refused = bool(self._traffic.faults or self._traffic.findings)
            if mishap and not (mishap.is_failure or was_refused):
                return None
            execution = self._execution(mishap)
            if self._reason and not execution.error:
                revision = Revision(self._content, self._with_rules(), execution, self._slot)
            evaluation = revision.evaluation if revision else evaluate(self._content, execution, self._slot)
        if self._errors:
            evaluation = evaluation._replace(error="\n".join(filter(None, [evaluation.error, *self._errors])))
        elif revision and revision.holds:
            self._write(revision)
        if self._exists or self._reason:
            ending = self._verdict(execution, evaluation)
        else:
            label = self._job.label
            ending = failure(f"ERROR  {label}\n  this test has no golden yet; to record it: {UPDATE}")
        if self._traffic.faults and self._exists and self._mode is Mode.REPLAY:
            self._runner.advise(f"To record what a test now sends, and nothing else: {UPDATE}")
        # A test that failed for a reason of its own keeps its traceback.
        is_own = mishap and not was_refused and str(execution.error).endswith(mishap.words)
        return None if is_own else ending

    def _execution(self, mishap: Mishap | None) -> Execution:
        home, error = self._home, None
        try:
            if mishap:
                raise NoVerdict(f"{home.module}::{home.test} {mishap.words}")
            if not self._reason:
                require_declared(self._job.input, self.comparisons.rules)
        except NoVerdict as fault:
            error = fault
        outcome = Outcome() if error else Outcome(output=self.comparisons.output)
        return concluded(self._job, self._traffic, outcome, error)._replace(before=self._before)

    def _with_rules(self) -> dict[str, Json]:
        """Rules that `review`, `learn` or an editor gave the fixture stay, unless the test has its own."""
        was, now, stored = declared_in(self._job.input), self.comparisons.rules, self._stored
        if self._exists and equal(was, now):
            return dict(stored)
        others: Rules = {
            "ignore": [path for path in stored.get("ignore", []) if path not in was.get("ignore", [])],
            "compare": {
                p: r for p, r in stored.get("compare", {}).items() if p not in was.get("compare", {})
            },
        }
        rest = {key: item for key, item in stored.items() if key not in others}
        return (
            rest
            | {"input": {"test": self._home.test} | ({"rules": now} if now else {})}
            | layered(others, now)
        )

    def _write(self, revision: Revision) -> None:
        cassette, job = self._traffic.cassette, revision.content.job
        assert self._reason and isinstance(cassette, MendingCassette)
        if self._obstacle and (cassette.is_outdated or job.fixture != self._job.fixture):
            raise GoldenError(f"{job.label} was not written: {self._obstacle}")
        written = revision.write(self._home.module, cassette.is_outdated, self._reason)
        self._runner.wrote(written)
        if written.entries:
            self._job = load_job(self._checkout.ruleset_of(self._home, again=True), job.subject.name)
            self._content, self._exists = JobContent(self._job, self._slot.resources.redactor), True

    def _verdict(self, execution: Execution, evaluation: Evaluation) -> BaseException | None:
        job, shared = self._job, self._slot.resources
        draw = finished(job, self._content, execution, evaluation, shared, False, self._started)
        status, text = self._runner.settle_test(self._item, self._home.root, job, draw, self._exists)
        if status == "known_failure" and job.fixture.known_failure:
            return pytest.xfail.Exception(one_line(job.fixture.known_failure.reason))
        if (
            status == "failed"
            and self.comparisons.place is None
            and self._stored.get("expect", {}).get("output") is not None
        ):
            text = f"{text.rstrip()}\n  the test reached no `== golden`, so its output is null"
        return None if status == "passed" else failure(text)
