"""Following a test that uses `golden` to the end of its tear-down, where it gets its verdict."""

from collections.abc import Callable, Generator
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

import pytest
from _pytest.runner import runtestprotocol

from goldentool.core.errors import GoldenError
from goldentool.core.plain import safe
from goldentool.pytest_plugin.comparisons import Comparisons
from goldentool.pytest_plugin.places import FIXTURE_NAMES
from goldentool.pytest_plugin.registration import registered
from goldentool.pytest_plugin.threads import follower

AFTER_FIXTURE = pytest.StashKey[Callable[[], None]]()  # of a test, for as long as it is sealed


class Mishap(NamedTuple):
    """How a test ended, if not well. It reads on from the test's name."""

    words: str
    is_failure: bool = True


class Watched(Protocol):
    comparisons: Comparisons

    def sealed(self) -> AbstractContextManager[None]: ...

    def conclude(self, mishap: Mishap | None) -> BaseException | None:
        """What the test ends with, in place of what pytest made of it."""


def failure(text: str) -> BaseException:
    return pytest.fail.Exception(safe(text), pytrace=False)


def watcher_of(config: pytest.Config) -> "Watcher":
    return registered(config, "goldentool-watcher", Watcher)


class Watcher:
    def __init__(self, config: pytest.Config) -> None:
        self._watched: dict[pytest.Item, Watched] = {}
        self._mishaps: dict[pytest.Item, Mishap | None] = {}
        self._held: dict[pytest.Item, BaseException | None] = {}

    def watch(self, item: pytest.Item, watched: Watched) -> None:
        self._watched[item], self._mishaps[item] = watched, Mishap("was not run", is_failure=False)

    def run(self, item: pytest.Item, following: pytest.Item | None) -> None:
        """A tear-down may make requests too, so the reports wait for it, and the verdict is the call's."""
        hook, self._held[item] = item.ihook, None
        hook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        reports = runtestprotocol(item, log=False, nextitem=following)
        if ending := self._held.pop(item):
            own = reports[-2]

            def end() -> None:
                raise ending

            call = pytest.CallInfo.from_call(end, own.when)
            call.start, call.stop, call.duration = own.start, own.stop, own.duration
            report = reports[-2] = hook.pytest_runtest_makereport(item=item, call=call)
            if own.failed:
                crash = getattr(own.longrepr, "reprcrash", own.longrepr)
                report.sections.insert(0, ("how the test itself ended", str(crash)))
            elif report.failed:
                hook.pytest_exception_interact(node=item, call=call, report=report)
        for report in reports:
            hook.pytest_runtest_logreport(report=report)
        hook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        follower.is_in_open_test = FIXTURE_NAMES.isdisjoint(getattr(item, "fixturenames", ()))
        try:
            return (yield)
        finally:
            follower.is_in_open_test = False

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, request: pytest.FixtureRequest) -> Generator[None, object, object]:
        __tracebackhide__ = True
        value = yield
        if after := request.node.stash.get(AFTER_FIXTURE, None):
            after()
        return value

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if item not in self._watched or ((known := self._mishaps[item]) and known.is_failure):
            return report
        # Subtests come this way too, before the call that holds them.
        if call.excinfo and report.skipped and not hasattr(report, "wasxfail"):
            self._mishaps[item] = Mishap("was skipped", is_failure=False)
        elif call.excinfo:
            self._mishaps[item] = Mishap(f"failed: {call.excinfo.exconly(tryshort=True)}")
        elif call.when == "call":
            self._mishaps[item] = None
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        try:
            yield
        except (Exception, pytest.fail.Exception, pytest.skip.Exception) as error:
            if item in self._watched:
                self._mishaps[item] = self._mishaps[item] or Mishap(f"failed in its tear-down: {error!r}")
                self._conclude(item)
            raise
        if ending := self._conclude(item):
            raise ending

    def _conclude(self, item: pytest.Item) -> BaseException | None:
        """What has to be raised now, since another plugin runs this test and has reported its call."""
        if (watched := self._watched.pop(item, None)) is None:
            return None
        comparisons = watched.comparisons
        comparisons.is_open = False
        fault = Mishap(f"failed: {comparisons.fault}") if comparisons.fault else None
        mishap = self._mishaps.pop(item)
        try:
            ending = watched.conclude(mishap or fault)
        except GoldenError as error:
            ending = failure(str(error))
        if fault and not (ending or mishap):
            ending = failure(f"{item.name} {fault.words}")
        # With this traceback, --pdb stops in the test, at its last comparison.
        ending = ending and ending.with_traceback(comparisons.place)
        if item not in self._held:
            return ending
        self._held[item] = ending
        return None
