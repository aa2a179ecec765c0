"""Storing a session's fixtures as one batch, wherever they ran."""

from functools import cached_property
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import astuple, replace

from goldentool.core.errors import GoldenError
from goldentool.core.plain import Paint, count, indented, one_line
from goldentool.core.report import Usage, summarize
from goldentool.core.run import Finished, Remarks
from goldentool.pytest_plugin.checkout import Checkout
from goldentool.pytest_plugin.delivery import Delivery, News, stamp_of
from goldentool.pytest_plugin.registration import registered
from goldentool.runner.saving import ResultWriter, sweep_runs
from goldentool.runner.settling import BatchRemarks
from goldentool.runner.text import fixture_text, unsent_advice


def keeper_of(config: pytest.Config) -> "Keeper":
    return registered(config, "goldentool-keeper", Keeper)


class _Batch:
    def __init__(self, root: Path, live: bool) -> None:
        self.checkout, self._live = Checkout(root), live
        self.holds_erasable_runs = False

    @cached_property
    def writer(self) -> ResultWriter:
        return ResultWriter(self.checkout.project, self.checkout.config, "run", self._live)

    def agrees_with(self, delivery: Delivery) -> bool:
        try:
            return delivery.stamp is None or delivery.stamp == stamp_of(self.checkout.suite, delivery.subject)
        except GoldenError:
            return False

    def add(self, delivery: Delivery) -> None:
        for position, draw in enumerate(delivery.draws, delivery.position):
            self.writer.add(position, draw, delivery.fixture.status)
            self.holds_erasable_runs |= bool(draw.raw.derives_from)

    def close(self, finished: bool) -> None:
        self.writer.close(finished)
        if self.holds_erasable_runs:
            sweep_runs(self.checkout.project)


class Keeper:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._batches: dict[str, _Batch] = {}
        self._noticed = BatchRemarks()
        self._usage: dict[str, Usage] = {}
        self._remarks: dict[int, str] = {}
        self._reviewable = False
        self._unsent: set[str] = set()
        self._fault: str | None = None
        self._news: list[News] = []
        self._used: set[str] = set()
        self._was_stopped = False

    def take(self, report: pytest.TestReport) -> None:
        if told := vars(report).pop("goldentool_news", None):
            news = msgspec.json.decode(told, type=News)
            self._news += [news] if news.lines or news.unused or news.advice else []
            self._usage |= {news.worker: news.usage} if news.usage else {}
        if "goldentool" in vars(report):
            self._store(report)

    def _store(self, report: pytest.TestReport) -> None:
        delivery = msgspec.json.decode(vars(report).pop("goldentool"), type=Delivery)
        try:
            if delivery.root not in self._batches:
                root = (self._config.rootpath / delivery.root).resolve()
                self._batches[delivery.root] = _Batch(root, self._config.option.golden_live)
            batch = self._batches[delivery.root]
            if not batch.agrees_with(delivery):
                delivery = _from_another_state(delivery)
                report.outcome, report.longrepr = "failed", _text(delivery)
                vars(report).pop("wasxfail", None)
            batch.add(delivery)
        except (GoldenError, OSError) as error:
            self._fault = str(error)
        self._note(delivery)

    def _note(self, delivery: Delivery) -> None:
        for remarks in (Remarks(tuple(delivery.warnings)), *(draw.remarks for draw in delivery.draws)):
            self._noticed.add(delivery.subject.ruleset, remarks)
        fixture = delivery.fixture
        self._used.add(fixture.fixture)
        findings = [finding for draw in delivery.draws for finding in draw.result.findings]
        if fixture.status == "failed" and any(finding.is_unsent for finding in findings):
            self._unsent.add(fixture.fixture)
        elif fixture.status == "failed":
            self._reviewable |= any(finding.kind == "change" and finding.fails for finding in findings)
        elif fixture.status != "error" and (findings or fixture.runs > 1):
            self._remarks[delivery.position] = _text(delivery)

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        stopped = exitstatus == pytest.ExitCode.INTERRUPTED or session.shouldfail or session.shouldstop
        self._was_stopped = bool(stopped)
        for batch in self._batches.values():
            try:
                batch.close(finished=not (stopped or self._fault))
            except (GoldenError, OSError) as error:
                self._fault = str(error)
        if self._fault:
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        lines = [self._remarks[position] for position in sorted(self._remarks)]
        lines += [line for news in self._news for line in news.lines]
        lines += self._unused()
        lines += [f"warning   {indented(warning, 10)}" for warning in sorted(self._noticed.warnings())]
        if self._usage:
            calls, sent, received = astuple(Usage.total(self._usage.values()))
            used = f"{count(calls, 'live call')} used {sent} input and {received} output tokens"
            lines.append(used if calls else "no live model call")
        if entries := sum(news.entries for news in self._news):
            lines.append(f"Staged with {count(entries, 'audit entry', 'audit entries')}; commit when ready.")
        lines += {news.advice for news in self._news if news.advice}
        lines += [unsent_advice(sorted(self._unsent))] if self._unsent else []
        if self._fault:
            lines.append(f"error: the batch could not be stored: {indented(self._fault, 7)}")
        elif self._reviewable:
            lines.append("If the change is intended: goldentool review")
        if lines:
            terminalreporter.section("goldentool")
            terminalreporter.write_line("\n".join(lines))

    def _unused(self) -> list[str]:
        unused = sorted({label for news in self._news for label in news.unused} - self._used)
        if self._was_stopped or not unused:
            return []
        advice = 'No test uses these goldens. To remove one: goldentool rm RULESET/ID -m "REASON"'
        return [*(f"unused    {one_line(label)}" for label in unused), advice]


def _text(delivery: Delivery) -> str:
    return fixture_text(delivery.fixture, [draw.result for draw in delivery.draws], Paint())


def _from_another_state(delivery: Delivery) -> Delivery:
    error = (
        f"the checkout of the worker {delivery.worker} has another version of this fixture or its ruleset; "
        "bring both checkouts to one commit"
    )
    results = (replace(draw.result, status="error", findings=[], error=error) for draw in delivery.draws)
    raws = (replace(draw.raw, findings=[], error=error, digest=None) for draw in delivery.draws)
    draws = list(map(Finished, results, raws))
    summary = summarize(delivery.fixture.fixture, ["error"] * len(draws))
    return replace(delivery, fixture=summary, draws=draws)
