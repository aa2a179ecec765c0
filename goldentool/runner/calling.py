"""Calling a job's target, and what its traffic shows of the run."""

from collections.abc import Callable

from msgspec.structs import replace

from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome
from goldentool.core.signs import holds_other_calls
from goldentool.core.stopwatch import Stopwatch
from goldentool.providers.transport import warm_up
from goldentool.recording.cassette import Cassette
from goldentool.recording.failures import require_answers
from goldentool.recording.mode import Mode
from goldentool.recording.observed import with_structure
from goldentool.recording.traffic import Traffic
from goldentool.runner.endings import NOTHING, Execution, no_target, require_a_whole_reply, require_an_ending
from goldentool.runner.jobs import Job, JobContent
from goldentool.runner.slot import JobSlot
from goldentool.targets.conversation import converse
from goldentool.targets.outputs import is_envelope
from goldentool.targets.processes import Bounds
from goldentool.targets.target import TargetCall


def call_target(content: JobContent, slot: JobSlot) -> Execution:
    job, target = content.job, content.job.ruleset.target
    if target is None:
        raise no_target(job.ruleset.name)
    site, client = slot.site(job.ruleset), slot.resources.client_for(content)
    expected = job.fixture.expect.tools if job.fixture.expect else None
    if target.runs_alone:
        slot.close(keeping=job.ruleset)

    def call(bounds: Bounds, watch: Stopwatch) -> Outcome:
        attached = content.documents, content.datasets
        whole = is_envelope(job.fixture.expected.output)
        asked = TargetCall(
            job.input, *attached, expected or [], bounds, client, watch=watch, keeps_whole=whole
        )
        return converse(target, site, asked) if site.is_conversation else target.call(site, asked)

    execution = observed(job, slot, client.cassette, call, target.lingers)
    if site.reports_calls and execution.outcome.tools is None and not execution.outcome.unread.tools:
        execution = execution._replace(outcome=replace(execution.outcome, tools=[]))
    if client.cassette.mode is not Mode.REPLAY and any(made.role == "world" for made in execution.calls):
        # A process that remembers a token or a session would leave it out of the next fixture's recording.
        site.close()
    return execution


def traffic_of(job: Job, slot: JobSlot, cassette: Cassette) -> Traffic:
    """The slot carries it until it is told otherwise."""
    traffic = Traffic(slot.resources.gateway, cassette, job.ruleset.file.seal, job.ruleset.bounds.seconds)
    slot.carry(job.ruleset, traffic)
    return traffic


def observed(
    job: Job,
    slot: JobSlot,
    cassette: Cassette,
    call: Callable[[Bounds, Stopwatch], Outcome],
    lingers: float = 0,
) -> Execution:
    """What `call` gives, and what it did on the network meanwhile."""
    outcome, error, bounds, is_timed = NOTHING, None, job.ruleset.bounds, cassette.mode.is_all_live
    traffic = traffic_of(job, slot, cassette)
    try:
        if is_timed:
            warm_up()
        watch = Stopwatch()
        try:
            outcome = call(Bounds(bounds.seconds, bounds.output_bytes, traffic.waited), watch)
        except NoVerdict as fault:
            error = fault
        latency = round(watch.seconds - traffic.waited(), 4) if is_timed else None
        traffic.finish(0 if error else lingers, waits=error is None)
    finally:
        slot.carry(job.ruleset, None)
    execution = concluded(job, traffic, outcome, error)
    return execution._replace(latency=latency) if is_timed else execution


def concluded(job: Job, traffic: Traffic, outcome: Outcome, error: NoVerdict | None) -> Execution:
    """A request that went wrong is the cause, whatever the target made of it."""
    cassette, findings, warnings = traffic.cassette, traffic.findings, []
    calls, unsent = cassette.calls, [finding for finding in findings if finding.is_unsent]
    try:
        if traffic.faults:
            raise NoVerdict(traffic.faults[0])
        if cassette.mode is not Mode.REPLAY:
            require_answers(calls, outcome, job.fixture.expect)
        if error and not unsent:
            raise error
        if not error:
            cassette.require_used()
            require_a_whole_reply(job, outcome)
            seen = with_structure(outcome, calls, cassette.in_recorded_order()) if calls else outcome
            outcome = _with_calls_seen(job, outcome, seen)
            require_an_ending(job, outcome)
    except NoVerdict as fault:
        return Execution(outcome, calls, error=fault, findings=unsent)
    if cassette.mode is Mode.LIVE and not any(call.role == "target" for call in calls):
        warnings.append(f"{job.ruleset.name}: a live run made no model call that goldentool could see")
    return Execution(
        outcome, calls, findings=findings, warnings=warnings, unrecorded=tuple(traffic.unrecorded)
    )


def _with_calls_seen(job: Job, reported: Outcome, outcome: Outcome) -> Outcome:
    """Silence means no call only from a target whose model calls are known to pass through goldentool."""
    if reported.tools is not None or outcome.unread.tools:
        return outcome
    is_asked = job.checks or job.fixture.expected.tools is not None
    if outcome.tools is None and is_asked and job.ruleset.shows_model_calls:
        outcome = replace(outcome, tools=[])
    if outcome.tools is not None and holds_other_calls(outcome.output, outcome.tools):
        return replace(outcome, tools=None)
    return outcome
