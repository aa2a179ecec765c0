"""A fixture's verdict from all of its draws, and what the runs of a batch show of their rulesets."""

import datetime
from collections.abc import Sequence

from msgspec.structs import replace

from goldentool.core.doubts import Misgiving, told_once
from goldentool.core.findings import Demand, Finding
from goldentool.core.fixture import FixtureFile, KnownFailure
from goldentool.core.layout import Subject
from goldentool.core.report import FixtureResult, Status, summarize
from goldentool.core.run import Finished, Remarks
from goldentool.runner.jobs import Job
from goldentool.store.suite import Suite


class BatchRemarks:
    """A rule is idle only if it matched nothing in any run that compared an output."""

    def __init__(self) -> None:
        self._warnings: dict[str, None] = {}
        self._doubts: dict[Misgiving, None] = {}
        self._idle: dict[str, set[str]] = {}

    def add(self, ruleset: str, remarks: Remarks) -> None:
        if remarks.warnings or remarks.doubts:
            self._warnings |= dict.fromkeys(remarks.warnings)
            self._doubts |= dict.fromkeys(remarks.doubts)
        if remarks.idle_rules is not None:
            self._idle.setdefault(ruleset, set(remarks.idle_rules)).intersection_update(remarks.idle_rules)

    def warnings(self) -> list[str]:
        idle = (f"{name}: the rule {rule}" for name, rules in self._idle.items() for rule in sorted(rules))
        unused = (f"{rule} matches no approved value" for rule in idle)
        return [*self._warnings, *told_once(self._doubts), *unused]


def summary_of(suite: Suite, subject: Subject, fixture: FixtureFile, statuses: list[Status]) -> FixtureResult:
    rate = fixture.min_pass_rate or suite.ruleset(subject.ruleset).min_pass_rate
    excuse = f"{known.reason} (until {known.until})" if (known := fixture.known_failure) else None
    return summarize(
        subject.label,
        statuses,
        rate,
        excuse,
        suite.fixture_path(subject),
        tuple(fixture.tags),
        fixture.origin,
    )


def settle(job: Job, draws: Sequence[Finished]) -> tuple[FixtureResult, list[Finished]]:
    """A fixture's verdict from all of its draws, and those draws with any known failure applied."""
    if job.fixture.known_failure:
        draws = _with_known_failure(job.fixture.known_failure, draws, job.fixture.expect is not None)
    statuses = [draw.result.status for draw in draws]
    return summary_of(job.ruleset.suite, job.subject, job.fixture, statuses), list(draws)


def _with_known_failure(known: KnownFailure, draws: Sequence[Finished], has_expect: bool) -> list[Finished]:
    if known.until < datetime.date.today():
        message = f"the known failure expired on {known.until}: {known.reason}"
    elif all(draw.result.status == "passed" for draw in draws):
        message = "this passes now; remove its known_failure"
        if known.crash and not has_expect:
            message = "this no longer crashes; remove its known_failure, and give it an output to expect"
    else:
        excused = (d.result.status == "failed" or known.excuses(d.raw.crash) for d in draws)
        return [
            _restated(d, "known_failure") if is_so else d for d, is_so in zip(draws, excused, strict=True)
        ]
    requirement = "a known failure still fails, and has not expired"
    finding = Demand("violation", "known_failure", "fixture", requirement).broken("$.known_failure", message)
    draws = [_restated(d, "error", finding) if known.excuses(d.raw.crash) else d for d in draws]
    return [_restated(d, "failed", finding) if d.result.status in ("passed", "failed") else d for d in draws]


def _restated(draw: Finished, status: Status, *more: Finding) -> Finished:
    result = replace(draw.result, status=status, findings=[*draw.result.findings, *more])
    return replace(draw, result=result, raw=replace(draw.raw, findings=[*draw.raw.findings, *more]))
