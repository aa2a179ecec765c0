"""A model that failed is no answer, whatever the target made of it."""

from collections.abc import Sequence

from goldentool.core.errors import NoVerdict
from goldentool.core.fixture import Expect
from goldentool.core.outcome import Outcome
from goldentool.core.recording import Call
from goldentool.core.values import as_text, excerpt
from goldentool.providers.wire import is_for_a_generation, is_for_a_model, reply_of


def _failure(call: Call) -> tuple[str, str] | None:
    """The finish reason by which a fixture would expect it, and what happened."""
    reply = reply_of(call)
    if call.status >= 400:
        return "error", f"was HTTP {call.status}: {excerpt(as_text(call.body), 200)}"
    # JSON of an unknown form may be a good answer, and the rules that need to read it will object.
    if reply and reply.error and not (reply.unreadable and as_text(call.body).startswith(("{", "["))):
        return reply.finish_reason or "error", f"was an error: {excerpt(reply.error, 200)}"
    if reply and reply.finish_reason == "length":
        return "length", "was cut off by its token limit"
    return None


def require_answers(calls: Sequence[Call], outcome: Outcome, expect: Expect | None) -> None:
    """A later call of the same kind that succeeds is a recovery: a retry, or a fallback to another model."""
    last = {
        is_for_a_generation(call): call
        for call in calls
        if call.role == "target" and (reply_of(call) or is_for_a_model(call))
    }
    for call in last.values():
        if (failure := _failure(call)) is None:
            continue
        reason, what = failure
        is_expected = expect and (
            (expect.reply and expect.reply.finish_reason == reason)
            or (expect.failure and expect.failure == outcome.failure)
        )
        if not is_expected:
            raise NoVerdict(
                f"the model's reply at {call.endpoint}{call.path} {what}\nno later call made up for it. "
                f"If the fixture is about that, give it expect.reply: {{finish_reason: {reason}}}"
            )
