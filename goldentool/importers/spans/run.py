"""The spans of one trace as a run: its goal, its tool calls and its final reply."""

import re

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.accounting import Account
from goldentool.core.outcome import Outcome, Reply, TokenCounts, ToolCall, Trace, Unread
from goldentool.core.signs import is_empty, names_an_answer
from goldentool.core.values import Json
from goldentool.importers.conversations import SPELT_OUT, UNSHOWN_CALL, spells_out_calls
from goldentool.importers.naming import portable
from goldentool.importers.spans.calls import ancestors, calls_of, since_last_turn
from goldentool.importers.spans.span import Span
from goldentool.importers.spans.steps import Step, read_step
from goldentool.providers.call_log import CallLog
from goldentool.providers.finish_reasons import finish_reason
from goldentool.providers.messages import Message

_OBJECT = re.compile(r"[A-Z]\w+\(\w+=|<[\w.]+ object at 0x")
NO_CONTENT = (
    "no span holds messages or tool calls; turn on content capture in the instrumentation "
    "(OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT)"
)


def to_trace(trace_id: str, spans: dict[str, Span], line: int, account: Account) -> Trace | None:
    """None for a trace that has nothing to do with a model. Raises ValueError."""
    if not any(span.has_content for span in spans.values()):
        return None
    ordered = sorted(spans.values(), key=lambda span: span.start)
    steps = {span.id: read_step(span, account) for span in ordered}
    # A model that a tool consults speaks to that tool, not to the user.
    own = [
        s for s in steps.values() if not any(a.kind in ("tool", "side") for a in (s, *ancestors(s, steps)))
    ]
    spoken = [step for step in own if step.speaks] or [step for step in steps.values() if step.speaks]
    replying = [step for step in spoken if _replies(step.received)]
    last = max(reversed(replying), key=lambda step: step.span.end, default=None)
    outer = _outer(own, last, steps)
    teller = next((step for step in outer if _output(step) is not UNSET), None)
    goal = next((g for step in (*outer, *spoken) if (g := _goal(step)) is not UNSET), UNSET)

    outcome = _calls(steps)
    if error := _crash(last, own, steps):
        outcome = replace(outcome, error=error)
    elif teller or last:
        output = _output(teller) if teller else _replies(last.received)[-1].text if last else UNSET
        reply = _reply(last, outer) if last else None
        outcome = replace(outcome, output=output, reply=reply, usage=_usage(steps))
    elif goal is UNSET and not outcome.tools:
        outcome = Outcome(error=NO_CONTENT)
    messages = (message for step in steps.values() for message in step.sent + step.received)
    account.settle(outcome, (ToolCall(c.name, c.args) for m in messages for c in m.calls))
    if outcome.error == NO_CONTENT and not any(step.kind == "model" for step in steps.values()):
        return None
    served, asked = zip(*(step.models for step in steps.values()), strict=True)
    return Trace(
        line, portable(trace_id), goal, outcome, True, tuple(dict.fromkeys(filter(None, served + asked)))
    )


def _replies(messages: list[Message]) -> list[Message]:
    return [message for message in messages if message.role == "assistant"]


def _outer(own: list[Step], last: Step | None, steps: dict[str, Step]) -> list[Step]:
    """The steps that could hold the application's own input and output, the outermost first."""
    summaries = [step for step in own if step.span.is_summary]
    if last is None:
        around = sorted(own, key=lambda step: (len(list(ancestors(step, steps))), -step.span.end))
        depth = min((len(list(ancestors(s, steps))) for s in around if s.output is not UNSET), default=0)
        return summaries + [step for step in around if len(list(ancestors(step, steps))) <= depth]
    around = list(ancestors(last, steps))[::-1]
    # OpenTelemetry's conventions put the answer in messages. A tracer's own fields come on top of them.
    return summaries + [
        s for s in around if not last.is_gen_ai or "openinference.span.kind" in s.span.attributes
    ]


def _goal(step: Step) -> Json:
    if turns := [message for message in step.sent if message.is_user_turn]:
        return turns[-1].text
    if isinstance(step.input, dict) and step.input.keys() <= {
        "prompt",
        "system",
        "model",
        "contents",
        "input",
    }:
        texts = [step.input.get(key) for key in ("prompt", "contents", "input")]
        return next((text for text in texts if isinstance(text, str)), step.input or UNSET)
    is_blank = is_empty(step.input) or step.input == {"args": [], "kwargs": {}}
    if is_blank or step.sent:
        return UNSET
    match step.input:  # as a tracer's decorator keeps a function's arguments
        case {"args": [only], "kwargs": {}, **others} if not others and not step.input["kwargs"]:
            return only
        case {"args": [], "kwargs": dict(named), **others} if not others:
            return named
    if isinstance(step.input, dict):  # a framework's own objects, as Python prints them, are no input
        return {k: v for k, v in step.input.items() if not (isinstance(v, str) and _OBJECT.match(v))} or UNSET
    return step.input


def _output(step: Step) -> Json:
    """A graph's state is its last message, unless it keeps an answer beside its messages."""
    state = step.output if isinstance(step.output, dict) and "messages" in step.output else {}
    replies = _replies(step.received)
    texts = [reply.text for reply in replies[-1:]]
    rest = {key: value for key, value in state.items() if key != "messages"}
    if any(
        names_an_answer(key) and not is_empty(value) and value not in texts for key, value in rest.items()
    ):
        return rest
    if step.received:
        return texts[0] if texts else UNSET
    return UNSET if step.output in ({}, []) else step.output


def _reply(last: Step, outer: list[Step]) -> Reply | None:
    """A tracer may drop the finish reason from a model's span, and keep it in a graph's state."""
    said = _replies(last.received)[-1]
    copies = (copy for step in outer for copy in _replies(step.received)[-1:] if copy.text == said.text)
    return said.structure(last.finish or next((copy.finish for copy in copies if copy.finish), None))


def _crash(last: Step | None, own: list[Step], steps: dict[str, Step]) -> str | None:
    """A failure that the run did not get over: in the step of its last reply, around it, or after it."""
    spans = [step.span for step in steps.values() if not step.span.is_summary]
    roots = [span.id for span in spans if span.parent not in steps]
    chain = {step.span.id for step in (last, *ancestors(last, steps))} if last else set()
    chain |= set(roots if len(roots) == 1 else ())
    ended = last.span.end if last else max((span.end for span in spans if not span.error), default=0)
    inner = {step.span.id for step in own}
    for step in sorted((step for step in steps.values() if step.span.error), key=lambda step: step.span.end):
        span = step.span
        if span.is_summary or span.id in chain or (not last and step.kind == "model" and span.id in inner):
            return span.error
        is_late = span.end > ended or (span.end == ended and span.id in inner)
        is_inside = any(above is last for above in ancestors(step, steps))
        if is_late and not is_inside and (span.has_content or span.id in roots):
            return span.error
    return None


def _usage(steps: dict[str, Step]) -> list[TokenCounts]:
    """Of every model call, or of none. A span around a model's only repeats its counts."""
    calls = [step for step in steps.values() if step.is_a_model_call and not step.span.error]
    around = {above.span.id for step in calls for above in ancestors(step, steps)}
    counted = [step.usage for step in calls if step.span.id not in around]
    return list(filter(None, counted)) if all(counted) and not _lacks_parts(steps) else []


def _lacks_parts(steps: dict[str, Step]) -> bool:
    return any(step.span.is_cut or not steps.keys() >= set(step.span.children) for step in steps.values())


def _calls(steps: dict[str, Step]) -> Outcome:
    tools = calls_of(steps)
    has_history = (any(m.is_user_turn for m in step.received) for step in steps.values())
    is_seen = bool(tools) or any(step.speaks and step.received for step in steps.values()) or any(has_history)
    around = {above.span.id for step in steps.values() if step.received for above in ancestors(step, steps)}
    doubts = [_doubt(step, tools) for step in steps.values() if step.span.id not in around]
    if _lacks_parts(steps):
        doubts.append("the export lacks some of a trace's spans, attributes or events")
    return Outcome(tools=tools if is_seen else None, unread=Unread(next(filter(None, doubts), None)))


def _doubt(step: Step, tools: list[ToolCall]) -> str | None:
    """Why a call could be missing."""
    reason = finish_reason(step.finish)
    if step.kind == "model" and not step.received and not step.span.error and reason != "stop":
        return "a model's reply was not captured"
    if step.speaks and reason == "tool_calls" and not tools:
        return UNSHOWN_CALL
    if step.speaks and spells_out_calls(step.sent + step.received, tools):
        return SPELT_OUT
    if step.speaks and not tools and CallLog(since_last_turn(step.sent)).has_stray_results:
        return "a tool gave a result to a call that no span holds"
    return None
