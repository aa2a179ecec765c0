"""A trace's tool calls: those that models asked for, joined with the spans that carried them out."""

from collections.abc import Iterator

from msgspec import UNSET

from goldentool.core.limits import TOOL_SPANS
from goldentool.core.outcome import ToolCall
from goldentool.core.values import Json, as_text, equal
from goldentool.importers.conversations import joined
from goldentool.importers.spans.steps import Step
from goldentool.providers.call_log import CallLog
from goldentool.providers.calls import RequestedCall
from goldentool.providers.messages import Message


def ancestors(step: Step, steps: dict[str, Step]) -> Iterator[Step]:
    seen = {step.span.id}
    while (parent := step.span.parent) is not None and parent in steps and parent not in seen:
        seen.add(parent)
        yield (step := steps[parent])


def calls_of(steps: dict[str, Step]) -> list[ToolCall]:
    """`steps` is in the order of their starts."""
    if (made_here := sum(bool(step.call) for step in steps.values())) > TOOL_SPANS:
        # Each may have to be held against every call that a model asked for.
        raise ValueError(f"one trace has {made_here} spans of tool calls, and the limit is {TOOL_SPANS}")
    log, times = _requested(steps)
    tools = _with_executions(log, times, steps)
    # A span around the others, or a later request, may tell of a call that no span shows being asked for.
    told = [ToolCall(call.name, call.args) for call in log.calls]
    ids = {(call.id, call.name) for call in log.calls if call.id}
    for step in steps.values():
        for messages in (step.sent, step.received):
            again = CallLog(since_last_turn(messages))
            pairs = zip(again.calls, again.tool_calls(), strict=True)
            new = [made for call, made in pairs if (call.id, call.name) not in ids and not _is_in(made, told)]
            tools = joined(tools, new)
    return tools


def _is_in(call: ToolCall, calls: list[ToolCall]) -> bool:
    return any(call.name == other.name and equal(call.args, other.args) for other in calls)


def since_last_turn(messages: list[Message]) -> list[Message]:
    last = max((index for index, message in enumerate(messages) if message.is_user_turn), default=-1)
    return messages[last + 1 :]


def _requested(steps: dict[str, Step]) -> tuple[CallLog, list[float]]:
    """The calls that models asked for, and when. A span around a model's span only repeats it."""
    spoken = [step for step in steps.values() if step.speaks]
    wrappers = {above.span.id for step in spoken if step.received for above in ancestors(step, steps)}
    # Where two instrumentations trace one model call, the inner one may keep only its text.
    callers = {above.span.id for step in spoken if _asks(step) for above in ancestors(step, steps)}
    wrappers -= {s.span.id for s in spoken if s.kind == "model" and _asks(s) and s.span.id not in callers}
    log = CallLog(since_last_turn(spoken[0].sent) if spoken else ())
    times = [0.0] * len(log.calls)
    for step in spoken:
        if step.span.id not in wrappers:
            log.answer_from(step.sent)
            for message in since_last_turn(step.received) if step.kind == "model" else step.received:
                log.add(message)
            times += [step.span.start] * (len(log.calls) - len(times))
    return log, times


def _asks(step: Step) -> bool:
    return any(message.calls for message in step.received)


def _with_executions(log: CallLog, times: list[float], steps: dict[str, Step]) -> list[ToolCall]:
    tools = log.tool_calls()
    unclaimed = list(range(len(tools)))
    places: dict[str, int] = {}
    for step, made in ((step, step.call) for step in steps.values() if step.call):
        # A client and its server both trace one call.
        outer = (s.span.id for s in ancestors(step, steps) if s.call and s.call.name == made.name)
        index = next((places[id] for id in outer if id in places), None)
        if index is None:
            named = [i for i in unclaimed if log.calls[i].name == made.name]
            fitting = [i for i in named if _executes(step, made, log.calls[i])]
            # A function's own parameters need not be the arguments as the model gave them.
            fitting = fitting or [i for i in named if not step.is_gen_ai and not _is_alike(made, tools[i])]
            earlier = [i for i in fitting if times[i] <= step.span.start]
            index = max(earlier, key=times.__getitem__) if earlier else next(iter(fitting), len(tools))
            if fitting:
                unclaimed.remove(index)
            else:
                tools.append(ToolCall(made.name))
                times.append(step.span.start)
        places[step.span.id], known = index, tools[index]
        is_better = step.is_gen_ai or _is_alike(made, known) or (not known.args and index >= len(log.calls))
        args = made.args if made.args is not UNSET and is_better else known.args
        results = (made.result, known.result) if step.is_gen_ai else (known.result, made.result)
        result = next((result for result in results if result is not UNSET), UNSET)
        tools[index] = ToolCall(made.name, args, result, made.error or known.error)
    return [tools[index] for index in sorted(range(len(tools)), key=times.__getitem__)]


def _is_alike(made: ToolCall, asked: ToolCall) -> bool:
    """Whether the two give their arguments in one form, so that a difference is a real one."""
    if not isinstance(made.args, dict) or not isinstance(asked.args, dict):
        return isinstance(made.args, dict)
    return made.args.keys() == asked.args.keys()


def _executes(step: Step, made: ToolCall, call: RequestedCall) -> bool:
    if call.id and step.call_id:
        return step.call_id == call.id
    # Tracers turn numbers into text, and frameworks text into numbers.
    return made.args is UNSET or equal(made.args, call.args) or _as_texts(made.args) == _as_texts(call.args)


def _as_texts(args: Json) -> Json:
    return {key: as_text(value) for key, value in args.items()} if isinstance(args, dict) else [args]
