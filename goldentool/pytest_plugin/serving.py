"""The process of a `pytest` target. It collects one module, and runs each test that it is asked for."""

import json
import os
import sys
import tempfile
from collections.abc import Generator
from contextlib import AbstractContextManager
from typing import IO

import pytest

from goldentool.core.ruleset import RulesetFile
from goldentool.core.values import Json
from goldentool.pytest_plugin.checkout import Checkout
from goldentool.pytest_plugin.comparisons import Comparisons, Rules, layered
from goldentool.pytest_plugin.naming import home_of, name_in_module
from goldentool.pytest_plugin.places import SERVER
from goldentool.pytest_plugin.sealing import sealed
from goldentool.pytest_plugin.watching import Mishap

# What a project's `addopts` may say for a whole session, and must not say here.
_OPTIONS: dict[str, Json] = {
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "markexpr": "",
    "keyword": "",
    "deselect": None,
    "maxfail": 0,
    "usepdb": False,
    "xmlpath": None,
    "goldentool_update": None,
}


class _ServedRun:
    """The process that asked for it has the recording, and reaches the verdict."""

    def __init__(self, item: pytest.Item, checkout: Checkout, environment: dict[str, str]) -> None:
        self._home, self._checkout, self._environment = home_of(item), checkout, environment
        self._item, self.comparisons = item, Comparisons(self._standing)
        self.mishap: Mishap | None = None

    def _standing(self) -> tuple[RulesetFile, Rules]:
        suite, subject = self._checkout.suite, self._home.subject
        stored: Rules = next((suite.value(path) for path in subject.spellings if suite.has(path)), {})
        return self._checkout.ruleset_of(self._home).file, layered(stored)

    def sealed(self) -> AbstractContextManager[None]:
        return sealed(self._item, self._environment, self._checkout.config, may_lack_keys=False)

    def conclude(self, mishap: Mishap | None) -> None:
        self.mishap = mishap


class _TestServer:
    __name__ = SERVER

    def __init__(self, asked: IO[bytes], answers: IO[bytes]) -> None:
        self._asked, self._answers = asked, answers
        self._environment: dict[str, str] = {}
        self._checkout: Checkout | None = None
        self._run: _ServedRun | None = None
        self._trouble: str | None = None

    def start(self, item: pytest.Item) -> _ServedRun:
        self._checkout = self._checkout or Checkout(home_of(item).root)
        self._run = _ServedRun(item, self._checkout, self._environment)
        return self._run

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, object, object]:
        vars(config.option).update(_OPTIONS)
        return (yield)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._trouble = f"could not be collected:\n{report.longreprtext}"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.passed:
            self._trouble = "was skipped" if report.skipped else f"failed:\n{report.longreprtext}"

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items, uncollected = {name_in_module(item): item for item in session.items}, self._trouble
        for line in self._asked:
            message = json.loads(line)
            self._environment, self._run, self._trouble = message["environment"], None, None
            if item := items.get(message["test"]):
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
            self._answers.write(json.dumps(self._answer(item, uncollected)).encode() + b"\n")
        return True

    def _answer(self, item: pytest.Item | None, uncollected: str | None) -> dict[str, Json]:
        advice = "if that is intended, remove its golden with `goldentool rm`, or rename it with the test"
        if item is None:
            return {"error": uncollected or f"is no test; {advice}"}
        if self._run is None:
            return {"error": self._trouble or f"does not use `golden`; {advice}"}
        if self._run.mishap:
            return {"error": self._run.mishap.words}
        return {"output": self._run.comparisons.output, "rules": self._run.comparisons.rules}


def main(module: str) -> int:
    """The two pipes are taken before pytest, or anything that it imports, can use them."""
    server = _TestServer(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", 0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for name in [name for name in os.environ if name.startswith(("PYTEST_XDIST_", "PYTEST_CURRENT_"))]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="goldentool-") as cache:
        quiet = "ignore:Module already imported:pytest.PytestAssertRewriteWarning"
        options = ["-qq", "--no-summary", "--tb=short", "-o", f"cache_dir={cache}", "-W", quiet]
        return pytest.main([*options, os.path.abspath(module)], [server])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
