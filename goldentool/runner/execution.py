"""The third step: from a job to its outcome, by calling the target or taking the one that was given."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.compare.check import Layer, check_of
from goldentool.compare.evidence import Evidence
from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.findings import Finding
from goldentool.core.outcome import Outcome
from goldentool.core.recording import Call
from goldentool.core.signs import holds_other_calls
from goldentool.core.stopwatch import Stopwatch
from goldentool.core.values import Json, to_json
from goldentool.providers.transport import warm_up
from goldentool.recording.cassette import Cassette
from goldentool.recording.failures import require_answers
from goldentool.recording.mode import Mode
from goldentool.recording.observed import with_structure
from goldentool.recording.traffic import Traffic
from goldentool.runner.jobs import Job, JobContent
from goldentool.runner.slot import JobSlot
from goldentool.runner.world import JobWorld
from goldentool.targets.conversation import converse
from goldentool.targets.outputs import is_envelope
from goldentool.targets.processes import Bounds, Processes, how_it_ended
from goldentool.targets.target import TargetCall


class Execution(NamedTuple):
    """Not yet redacted. Without an `error`, the outcome is an output or a registered failure.

    Or else it is empty, since the target gave up over a request that was not sent, which is in `findings`.
    """

    outcome: Outcome = Outcome()
    calls: Sequence[Call] = ()
    before: Mapping[int, Json] = {}
    error: GoldenError | None = None
    findings: Sequence[Finding] = ()
    warnings: Sequence[str] = ()
    unrecorded: tuple[str, ...] = ()
    latency: float | None = None


def no_target(ruleset: str) -> GoldenError:
    return GoldenError(
        f"{ruleset} has no target: add one to its ruleset.yaml, "
        "or judge outputs made elsewhere with --outputs"
    )


@contextmanager
def staged(job: Job, processes: Processes, errors: list[str]) -> Iterator[None]:
    """Set-up, and the tear-down that follows it whatever happens. A tear-down's fault goes in `errors`."""

    def step(name: str, argv: list[str] | None) -> None:
        if argv and job.given is None:
            env, input = {"GOLDENTOOL_FIXTURE": job.label}, to_json(job.input).encode()
            try:
                ended = processes.run(argv, env, input, job.ruleset.bounds, keep_children=True)
            except NoVerdict as error:
                raise NoVerdict(f"{name}: {error}") from None
            if ended.code:
                raise NoVerdict(f"{name} {how_it_ended(ended.code, ended.log)}")

    try:
        step("setup", job.fixture.setup or job.ruleset.file.setup)
        yield
    finally:
        try:
            step("teardown", job.fixture.teardown or job.ruleset.file.teardown)
        except NoVerdict as error:
            errors.append(str(error))


def look_before(content: JobContent, slot: JobSlot) -> dict[int, Json]:
    """The world as each effect check finds it, before the target runs."""
    job, outcome = content.job, Outcome()
    return {
        id(check): check.look_before(Evidence(job.input, outcome, JobWorld(content, slot, outcome)))
        for check in map(check_of, job.checks)
        if check.layer is Layer.EFFECTS
    }


def execute(content: JobContent, slot: JobSlot) -> Execution:
    job = content.job
    outcome = job.ruleset.file.shaped(job.given.outcome, job.input) if job.given else Outcome()
    try:
        if job.given:
            _ = content.datasets
            slot.resources.gateway.learn(job.given.secrets)
            _require_an_ending(job, outcome)
            _require_a_whole_reply(job, outcome)
            return Execution(outcome)
        before = look_before(content, slot)
        return _call_target(content, slot)._replace(before=before)
    except GoldenError as error:
        return Execution(outcome, error=error)


def _call_target(content: JobContent, slot: JobSlot) -> Execution:
    job, target = content.job, content.job.ruleset.target
    if target is None:
        raise no_target(job.ruleset.name)
    site, client = slot.site(job.ruleset), slot.resources.client_for(content)
    expected = job.fixture.expect.tools if job.fixture.expect else None
    if target.runs_alone:
        slot.close(keeping=job.ruleset)

    def call(bounds: Bounds, watch: Stopwatch) -> Outcome:
        attached = content.documents, content.datasets
        asked = TargetCall(job.input, *attached, expected or [], bounds, client, watch=watch)
        asked = asked._replace(keeps_whole=is_envelope(job.fixture.expected.output))
        return converse(target, site, asked) if site.is_conversation else target.call(site, asked)

    execution = observed(job, slot, client.cassette, call, target.lingers)
    if site.reports_calls and execution.outcome.tools is None and not execution.outcome.unread.tools:
        execution = execution._replace(outcome=replace(execution.outcome, tools=[]))
    if client.cassette.mode is not Mode.REPLAY and any(made.role == "world" for made in execution.calls):
        # A process that remembers a token or a session would leave it out of the next fixture's recording.
        site.close()
    return execution


def observed(
    job: Job,
    slot: JobSlot,
    cassette: Cassette,
    call: Callable[[Bounds, Stopwatch], Outcome],
    lingers: float = 0,
) -> Execution:
    """What `call` gives, and what it did on the network meanwhile."""
    outcome, error = Outcome(), None
    with slot.carrying(job.ruleset, cassette) as traffic:
        if cassette.mode.is_all_live:
            warm_up()
        watch = Stopwatch()
        try:
            outcome = call(job.ruleset.bounds._replace(grace=traffic.waited), watch)
        except NoVerdict as fault:
            error = fault
        latency = round(watch.seconds - traffic.waited(), 4) if cassette.mode.is_all_live else None
        traffic.finish(0 if error else lingers, waits=error is None)
    return concluded(job, traffic, outcome, error)._replace(latency=latency)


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
            _require_a_whole_reply(job, outcome)
            outcome = _with_calls_seen(
                job, outcome, with_structure(outcome, calls, cassette.in_recorded_order())
            )
            _require_an_ending(job, outcome)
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


def _require_a_whole_reply(job: Job, outcome: Outcome) -> None:
    """As for a run that calls the model here."""
    approved = job.fixture.expected.reply
    if (
        outcome.reply
        and outcome.reply.finish_reason == "length"
        and not (approved and approved.finish_reason)
    ):
        raise NoVerdict(
            "the model's reply was cut off by its token limit; "
            "a fixture can expect that, with expect.reply: {finish_reason: length}"
        )


def _require_an_ending(job: Job, outcome: Outcome) -> None:
    if outcome.error:
        raise NoVerdict(outcome.error)
    if outcome.failure and outcome.failure not in job.ruleset.file.failure_codes:
        raise NoVerdict(f"the run failed with {outcome.failure}, which is not in the ruleset's failure_codes")
    if outcome.output is UNSET and not outcome.failure:
        source = f"line {job.given.line}" if job.given else "the target's outcome"
        raise NoVerdict(f"{source} has neither an output nor a failure")
