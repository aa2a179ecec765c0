"""An evaluated run as it may be reported and kept: with a status, and redacted."""

import time
from collections.abc import Sequence

from msgspec.structs import replace

from goldentool.core import clock, digest
from goldentool.core.errors import GoldenError, TargetCrash
from goldentool.core.findings import Finding
from goldentool.core.fixture import Expect, FixtureFile
from goldentool.core.outcome import Outcome, user_turns
from goldentool.core.recording import Call, Recording
from goldentool.core.report import Result, Status
from goldentool.core.run import Finished, RawRun
from goldentool.recording.mode import Mode
from goldentool.redaction.redactor import Found
from goldentool.redaction.runs import changed_outcome, raw_values, redacted
from goldentool.runner.endings import Execution
from goldentool.runner.evaluation import Evaluation
from goldentool.runner.jobs import Job, JobContent
from goldentool.runner.slot import BatchResources
from goldentool.store.ledger import manifest


def raw_run(
    job: Job, execution: Execution, error: str | None, is_live: bool, findings: Sequence[Finding] = ()
) -> RawRun:
    """Not yet redacted."""
    return RawRun(
        id=clock.new_id(5),
        ruleset=job.ruleset.name,
        fixture=job.fixture_id,
        outcome=execution.outcome,
        input=job.input,
        draw=job.draw,
        derives_from=job.fixture.lineage,
        findings=list(findings),
        error=error,
        recording=Recording.fold(list(execution.calls)) if execution.calls else None,
        documents=tuple(job.fixture.documents),
        datasets=job.fixture.datasets,
        live=is_live,
        frozen_version=job.ruleset.version.version if job.ruleset.version else None,
        frozen_patch=job.ruleset.version.patch if job.ruleset.version else 0,
        rules=job.ruleset.digest,
        made_elsewhere=job.given is not None,
        trace_id=job.given.id if job.given and not job.fixture_id else None,
        crash=fault.kind
        if isinstance(fault := execution.error, TargetCrash) and error == str(fault)
        else None,
        latency=execution.latency,
    )


def erased(job: Job) -> Finished:
    raw = raw_run(job, Execution(), None, False)
    return Finished(Result(job.label, raw.id, job.draw, "erased", []), raw)


def finished(
    job: Job,
    content: JobContent,
    execution: Execution,
    evaluation: Evaluation,
    shared: BatchResources,
    keeps_digest: bool,
    started: float,
) -> Finished:
    """`job` has the fixture as it is tracked, and `content` has it unsealed."""
    findings, error, calls, remarks = evaluation
    status: Status = (
        "error" if error else "failed" if findings and any(f.fails for f in findings) else "passed"
    )
    execution = execution._replace(calls=[*execution.calls, *calls]) if calls else execution
    raw = raw_run(content.job, execution, error, shared.mode is not Mode.REPLAY, findings)
    known = job.fixture.known_failure
    if (not error or (known and known.excuses(raw.crash))) and (
        keeps_digest or status == "failed" or raw.live or job.draw > 0
    ):
        raw = replace(raw, digest=_digest(job))
    raw = replace(raw, critics=remarks.critics) if remarks.critics else raw
    try:
        if not _only_repeats_the_fixture(raw, execution.calls, content):
            own = content.owns if job.fixture_id else None
            found = shared.redactor.scan(raw_values(raw), own)
            raw = redacted(raw, found)
            if status == "failed" and (raw.outcome.turns or (job.given and user_turns(raw.input))):
                raw = _with_transcript(raw, content.job.fixture.expected, found)
    except GoldenError as fault:
        status = "error"
        raw = RawRun(raw.id, raw.ruleset, raw.fixture, Outcome(), error=f"cannot redact: {fault}")
    result = Result(
        fixture=job.label,
        run=raw.id,
        draw=job.draw,
        status=status,
        findings=raw.findings,
        error=raw.error,
        seconds=round(time.monotonic() - started, 4),
        models=job.given.models if job.given else _served(execution.calls),
        transcript=raw.transcript,
        critics=raw.critics,
        private="sealed" if job.fixture.sealed else "vault" if job.fixture.vault else "",
    )
    return Finished(result, raw, remarks)


def _served(calls: Sequence[Call]) -> tuple[str, ...]:
    if not calls:
        return ()
    from goldentool.recording.observed import served_models

    return served_models(calls)


def _with_transcript(raw: RawRun, expect: Expect, found: Found) -> RawRun:
    """It is made of redacted parts."""
    ways = [changed_outcome(Outcome(tools=way), found.apply).tools or [] for way in expect.ways]
    tools = None if expect.tools is None else ways[0]
    shown = replace(expect, output=found.apply(expect.output), tools=tools, or_tools=ways[1:])
    from goldentool.compare.transcripts import transcript_of

    return replace(raw, transcript=transcript_of(raw.input, shown, raw.outcome, raw.findings))


def _only_repeats_the_fixture(raw: RawRun, calls: Sequence[Call], content: JobContent) -> bool:
    """Then all of it is the fixture's own or its recording's, and there is nothing to redact."""
    fixture, outcome = content.job.fixture, raw.outcome
    if raw.findings or raw.error or not fixture.expect or outcome.turns:
        return False
    if outcome.output != fixture.expect.output or raw.input != fixture.input:
        return False
    if outcome.tools and outcome.tools != fixture.expect.tools:
        return False
    return not calls or (not raw.live and all(call in content.recorded for call in calls))


def _digest(job: Job) -> str | None:
    """The fixture as it was for this run, so that a later acceptance can tell that it has changed."""
    if job.fixture_id is None:
        return None
    suite, subject = job.ruleset.suite, job.subject
    paths = [suite.fixture_path(subject), *job.ruleset.content.attached(subject)]
    if suite.load(paths[0], FixtureFile) != job.fixture:
        return None  # It was edited while the batch ran.
    return digest.of_manifest(manifest(suite, subject, paths))
