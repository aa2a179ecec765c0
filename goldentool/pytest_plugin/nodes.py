"""A fixture's file as a collector, and the fixture as a test."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Kind
from goldentool.core.plain import one_line, safe
from goldentool.pytest_plugin.places import Place
from goldentool.pytest_plugin.runner import runner_of
from goldentool.runner.jobs import Job

# pytest or a common plugin acts on these. A tag must not skip a fixture, or retry it until it is green.
_ACTIVE_MARKERS = (
    *("skip", "skipif", "xfail", "parametrize", "usefixtures", "filterwarnings", "tryfirst", "trylast"),
    *("anyio", "asyncio", "flaky", "forked", "order", "repeat", "timeout", "xdist_group"),
)


def marker_name(tag: str) -> str:
    name = re.sub(r"[^\w.+-]", "_", tag)
    return f"tag_{name}" if name in _ACTIVE_MARKERS or name.startswith("_") else name


def collector(parent: pytest.Collector, path: Path, place: Place) -> pytest.Collector | None:
    role = layout.classify("/".join((layout.ROOT, *place.parts)))
    if role is None or role.kind not in (Kind.FIXTURE, Kind.STRAY):
        return None
    return FixtureCollector.from_parent(parent, path=path, place=place)


class FixtureCollector(pytest.File):
    def __init__(self, *, place: Place, **settings: Any) -> None:
        super().__init__(**settings)
        self._place = place

    def collect(self) -> Iterator[pytest.Item]:
        runner = runner_of(self.config)
        try:
            job = runner.checkout(self._place.root).job(self._place.parts)
        except GoldenError as error:
            raise self.CollectError(safe(str(error))) from None
        item = FixtureItem.from_parent(self, name=job.label, job=job)
        item.add_marker("golden")
        for name in map(marker_name, job.fixture.tags):
            runner.register_marker(name)
            item.add_marker(name)
        runner.jobs[item] = self._place.root, job
        yield item


class FixtureItem(pytest.Item):
    def __init__(self, *, job: Job, **settings: Any) -> None:
        super().__init__(**settings)
        self._known = job.fixture.known_failure

    def runtest(self) -> None:
        try:
            status, text = runner_of(self.config).run(self)
        except GoldenError as error:
            raise _NotHeld(safe(str(error))) from None
        if status == "known_failure" and self._known:
            pytest.xfail(one_line(self._known.reason))
        if status == "erased":
            pytest.skip("its content was erased, so it cannot run")
        if status != "passed":
            raise _NotHeld(text)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, _NotHeld):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class _NotHeld(Exception):
    pass
