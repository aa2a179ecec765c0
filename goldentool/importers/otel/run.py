"""The spans of one trace as a run: its goal, its tool calls and its final reply."""

from collections.abc import Iterator

from msgspec import UNSET

from goldentool.core.outcome import Outcome, Reply, ToolCall, Trace
from goldentool.core.values import equal
from goldentool.importers.otel.content import SpanContent, read_content
from goldentool.importers.otel.span import Span
from goldentool.providers.call_log import CallLog
from goldentool.providers.finish_reasons import finish_reason
from goldentool.providers.messages import Message, RequestedCall, arguments, label


def to_trace(trace_id: str, spans: dict[str, Span], line: int) -> Trace | None:
    """None where the trace has no GenAI content. Raises ValueError."""
    ordered = sorted(spans.values(), key=lambda span: span.start)
    executed = [span for span in ordered if _tool_name(span)]
    spoken = [(s, content) for s in ordered if not _tool_name(s) and (content := read_content(s))]
    captured = {"gen_ai.tool.call.arguments", "gen_ai.tool.call.result"}
    if not spoken and not any(captured & span.attributes.keys() for span in executed):
        return None
    # A model that a tool consults speaks to that tool, not to the user.
    own = [pair for pair in spoken if not any(map(_tool_name, _ancestors(pair[0], spans)))] or spoken
    turns = next((turns for _, content in own if (turns := [m for m in content.sent if m.is_user_turn])), [])
    tools = _with_executions(*_requested(spoken, spans), executed, spans)
    served = [label(span.attributes.get("gen_ai.response.model")) for span in ordered]
    asked = [label(span.attributes.get("gen_ai.request.model")) for span in ordered]
    models = tuple(dict.fromkeys(filter(None, served + asked)))
    return Trace(line, trace_id, turns[-1].text if turns else UNSET, _outcome(own, tools), True, models)


def _outcome(spoken: list[tuple[Span, SpanContent]], tools: list[ToolCall]) -> Outcome:
    for span, content in sorted(spoken, key=lambda pair: pair[0].end)[::-1]:
        if replies := [message for message in content.received if message.role == "assistant"]:
            reason = finish_reason(content.finish_reason, called_tools=bool(replies[-1].calls))
            reply = Reply(reason, content.refusal) if reason else None
            return Outcome(replies[-1].text, tools=tools, reply=reply)
        if span.error:
            return Outcome(error=span.error, tools=tools)
    return Outcome(tools=tools)


def _tool_name(span: Span) -> str | None:
    if span.attributes.get("gen_ai.operation.name", "execute_tool") == "execute_tool":
        return label(span.attributes.get("gen_ai.tool.name"))
    return None


def _ancestors(span: Span, spans: dict[str, Span]) -> Iterator[Span]:
    seen = {span.id}
    while span.parent is not None and span.parent in spans and span.parent not in seen:
        span = spans[span.parent]
        seen.add(span.id)
        yield span


def _requested(spoken: list[tuple[Span, SpanContent]], spans: dict[str, Span]) -> tuple[CallLog, list[float]]:
    """The calls that models asked for, and when. A span around a model's span only repeats it."""
    wrappers = {above.id for span, content in spoken if content.received for above in _ancestors(span, spans)}
    log = CallLog(_since_last_turn(spoken[0][1].sent) if spoken else ())
    times = [0.0] * len(log.calls)
    for span, content in spoken:
        if span.id not in wrappers:
            log.answer_from(content.sent)
            for message in content.received:
                log.add(message)
            times += [span.start] * (len(log.calls) - len(times))
    return log, times


def _since_last_turn(messages: list[Message]) -> list[Message]:
    last = max((index for index, message in enumerate(messages) if message.is_user_turn), default=-1)
    return messages[last + 1 :]


def _with_executions(
    log: CallLog, times: list[float], executed: list[Span], spans: dict[str, Span]
) -> list[ToolCall]:
    tools = log.tool_calls()
    unclaimed = list(range(len(tools)))
    places: dict[str, int] = {}
    for span in executed:
        name, given = _tool_name(span) or "", span.attributes
        # A client and its server both trace one call.
        outer = (s.id for s in _ancestors(span, spans) if _tool_name(s) == name)
        index = next((places[id] for id in outer if id in places), None)
        if index is None:
            fitting = [i for i in unclaimed if _executes(span, log.calls[i])]
            earlier = [i for i in fitting if times[i] <= span.start]
            index = max(earlier, key=times.__getitem__) if earlier else next(iter(fitting), len(tools))
            if fitting:
                unclaimed.remove(index)
            else:
                tools.append(ToolCall(name))
                times.append(span.start)
        places[span.id], known = index, tools[index]
        args = arguments(given.get("gen_ai.tool.call.arguments", known.args))
        result = given.get("gen_ai.tool.call.result", known.result)
        tools[index] = ToolCall(name, args, result, span.error or known.error)
    return [tools[index] for index in sorted(range(len(tools)), key=times.__getitem__)]


def _executes(span: Span, call: RequestedCall) -> bool:
    if _tool_name(span) != call.name:
        return False
    if call.id and (call_id := label(span.attributes.get("gen_ai.tool.call.id"))):
        return call_id == call.id
    return equal(arguments(span.attributes.get("gen_ai.tool.call.arguments", call.args)), call.args)
