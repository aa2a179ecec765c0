"""How a job's execution ended, and the endings that allow no verdict."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import UNSET

from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.findings import Finding
from goldentool.core.outcome import Outcome
from goldentool.core.recording import Call
from goldentool.core.values import Json
from goldentool.runner.jobs import Job

NOTHING = Outcome()


class Execution(NamedTuple):
    """Not yet redacted. Without an `error`, the outcome is an output or a registered failure.

    Or else it is empty, since the target gave up over a request that was not sent, which is in `findings`.
    """

    outcome: Outcome = NOTHING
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


def require_a_whole_reply(job: Job, outcome: Outcome) -> None:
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


def require_an_ending(job: Job, outcome: Outcome) -> None:
    if outcome.error:
        raise NoVerdict(outcome.error)
    if outcome.failure and outcome.failure not in job.ruleset.file.failure_codes:
        raise NoVerdict(f"the run failed with {outcome.failure}, which is not in the ruleset's failure_codes")
    if outcome.output is UNSET and not outcome.failure:
        source = f"line {job.given.line}" if job.given else "the target's outcome"
        raise NoVerdict(f"{source} has neither an output nor a failure")
