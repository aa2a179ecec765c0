"""A fixture's verdict from all of its draws, and what the runs of a batch show of their rulesets."""

import datetime
from collections.abc import Sequence

from msgspec.structs import replace

from goldentool.core.findings import Finding
from goldentool.core.fixture import KnownFailure
from goldentool.core.report import FixtureResult, summarize
from goldentool.core.run import Finished, Remarks
from goldentool.runner.jobs import Job


class BatchRemarks:
    """A rule is idle only if it matched nothing in any run that compared an output."""

    def __init__(self) -> None:
        self._warnings: dict[str, None] = {}
        self._idle: dict[str, set[str]] = {}

    def add(self, ruleset: str, remarks: Remarks) -> None:
        self._warnings |= dict.fromkeys(remarks.warnings)
        if remarks.idle_rules is not None:
            self._idle.setdefault(ruleset, set(remarks.idle_rules)).intersection_update(remarks.idle_rules)

    def warnings(self) -> list[str]:
        idle = ((name, rule) for name, rules in self._idle.items() for rule in sorted(rules))
        return [
            *self._warnings,
            *(f"{name}: the rule {rule} matches no approved value" for name, rule in idle),
        ]


def settle(job: Job, draws: Sequence[Finished]) -> tuple[FixtureResult, list[Finished]]:
    """A fixture's verdict from all of its draws, and those draws with any known failure applied."""
    fixture, known = job.fixture, job.fixture.known_failure
    if known:
        draws = _with_known_failure(known, draws)
    summary = summarize(
        job.label,
        [draw.result.status for draw in draws],
        fixture.min_pass_rate or job.ruleset.file.min_pass_rate,
        f"{known.reason} (until {known.until})" if known else None,
        job.ruleset.suite.fixture_path(job.subject),
        tuple(fixture.tags),
    )
    return summary, list(draws)


def _with_known_failure(known: KnownFailure, draws: Sequence[Finished]) -> list[Finished]:
    if known.until < datetime.date.today():
        message = f"the known failure expired on {known.until}: {known.reason}"
    elif all(draw.result.status == "passed" for draw in draws):
        message = "this passes now; remove its known_failure"
    else:
        return [
            replace(draw, result=replace(draw.result, status="known_failure"))
            if draw.result.status == "failed"
            else draw
            for draw in draws
        ]
    finding = Finding(
        kind="violation",
        technique="known_failure",
        place="fixture",
        path="$.known_failure",
        severity="major",
        requirement="a known failure still fails, and has not expired",
        message=message,
    )
    return [
        replace(
            draw,
            result=replace(draw.result, status="failed", findings=[*draw.result.findings, finding]),
            raw=replace(draw.raw, findings=[*draw.raw.findings, finding]),
        )
        if draw.result.status in ("passed", "failed")
        else draw
        for draw in draws
    ]
