"""The third step: from a job to its outcome, by calling the target or taking the one that was given."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, cast

from msgspec import UNSET

from goldentool.compare.check import Layer, check_of
from goldentool.compare.evidence import Evidence
from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.outcome import Outcome
from goldentool.core.recording import Call
from goldentool.core.values import Json, to_json
from goldentool.recording.client import ModelClient
from goldentool.recording.observed import with_structure
from goldentool.runner.jobs import Job, JobContent
from goldentool.runner.slot import JobSlot
from goldentool.runner.world import JobWorld
from goldentool.targets.conversation import converse
from goldentool.targets.processes import Processes, how_it_ended
from goldentool.targets.target import Target, TargetCall


class Execution(NamedTuple):
    """Not yet redacted. Without an `error`, the outcome is an output or a registered failure."""

    outcome: Outcome = Outcome()
    calls: Sequence[Call] = ()
    before: Mapping[int, Json] = {}
    error: GoldenError | None = None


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


def execute(content: JobContent, slot: JobSlot) -> Execution:
    job, outcome, before, client = content.job, Outcome(), {}, None
    try:
        if job.given:
            _, outcome = content.datasets, job.given.outcome
        else:
            client = slot.resources.client_for(content)
            for check in (check for check in map(check_of, job.checks) if check.layer is Layer.EFFECTS):
                evidence = Evidence(job.input, outcome, JobWorld(content, slot, outcome))
                before[id(check)] = check.look_before(evidence)
            outcome = _call_target(content, slot, client)
            client.require_replayed()
            outcome = with_structure(outcome, client.calls, client.in_recorded_order())
        _require_an_ending(job, outcome)
    except GoldenError as error:
        return Execution(outcome, client.calls if client else (), before, error)
    return Execution(outcome, client.calls if client else (), before)


def _call_target(content: JobContent, slot: JobSlot, client: ModelClient) -> Outcome:
    job = content.job
    if job.ruleset.file.target is None:
        raise no_target(job.ruleset.name)
    target, site = cast(Target, job.ruleset.file.target.kind), slot.site(job.ruleset)
    expected = job.fixture.expect.tools if job.fixture.expect else None
    bounds = job.ruleset.bounds._replace(grace=lambda: client.waited)
    call = TargetCall(job.input, content.documents, content.datasets, expected or [], bounds, client)
    slot.client = client
    try:
        return converse(target, site, call) if site.is_conversation else target.call(site, call)
    except NoVerdict:
        # A model call that went wrong is the cause, whatever the target made of it.
        if client.faults:
            return Outcome()
        raise
    finally:
        slot.client = None


def _require_an_ending(job: Job, outcome: Outcome) -> None:
    if outcome.error:
        raise NoVerdict(outcome.error)
    if outcome.failure and outcome.failure not in job.ruleset.file.failure_codes:
        raise NoVerdict(f"the run failed with {outcome.failure}, which is not in the ruleset's failure_codes")
    if outcome.output is UNSET and not outcome.failure:
        source = f"line {job.given.line}" if job.given else "the target's outcome"
        raise NoVerdict(f"{source} has neither an output nor a failure")
