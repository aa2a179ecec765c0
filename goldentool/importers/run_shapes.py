"""One JSON object as a run: an input with its output, an agent's trace, or a conversation."""

from msgspec import UNSET

from goldentool.core.outcome import Outcome, ToolCall, Trace
from goldentool.core.values import Json, as_text, brief
from goldentool.providers.call_log import CallLog
from goldentool.providers.messages import arguments, read_messages


def to_trace(run: Json, line: int) -> Trace:
    """Raises ValueError if the object fits no shape."""
    if type(run) is not dict:
        raise ValueError(f"a run is a JSON object, not {brief(run, 40)}")
    chat = "messages" if "messages" in run else "contents" if "contents" in run else None
    tools: list[ToolCall] | None
    answer = None
    if "output" not in run and "final" not in run and chat:
        messages = read_messages(run[chat])
        given = {"turns": [message.text for message in messages if message.is_user_turn]}
        output: Json = "\n\n".join(m.text for m in messages if m.role == "assistant" and m.text.strip())
        answer = "\n\n".join(m.text for m in messages if m.role == "assistant" and not m.calls)
        if not output and (run.get("failure") or run.get("error")):
            output = UNSET
        tools, has_goal = CallLog(messages).tool_calls(), True
    elif "output" not in run and ("goal" in run or "final" in run):
        given, output = run.get("goal", UNSET), run.get("final", UNSET)
        tools, has_goal = _tools(run.get("tools")) or [], True
    elif "output" in run or "input" in run or run.get("failure") is not None or run.get("error"):
        given, output = run.get("input", UNSET), run.get("output", UNSET)
        tools, has_goal = _tools(run.get("tools")), False
    else:
        raise ValueError(
            "this fits no shape: a run has input with output or failure, or goal with final, or messages; "
            f"its keys are {brief(list(run), 80)}"
        )
    model, description, tags = run.get("model"), run.get("description"), run.get("tags")
    models = (model,) if model and type(model) is str else ()
    description = description if description and type(description) is str else None
    tags = tuple(tags) if type(tags) is list and all(tag and type(tag) is str for tag in tags) else ()
    id, outcome = _id(run.get("id")), _outcome(output, run.get("failure"), run.get("error"), tools)
    return Trace(line, id, given, outcome, has_goal, models, description, tags, answer)


def _id(value: Json) -> str | None:
    if value is None or type(value) is str:
        return value or None
    if type(value) is not int:
        raise ValueError(f"an id is text or an integer, not {brief(value, 40)}")
    return str(value)


def _outcome(output: Json, failure: Json, error: Json, tools: list[ToolCall] | None) -> Outcome:
    # Exporters write null into the columns that a run did not fill.
    has_output = output is not UNSET and output is not None
    if failure is not None:
        if type(failure) is not str or not failure.strip():
            raise ValueError(f'a failure is a code such as "EMPTY_TICKET", not {brief(failure, 40)}')
        if has_output:
            raise ValueError("a run has an output or a failure, not both; remove one")
        return Outcome(failure=failure, tools=tools)
    if error and not has_output:
        return Outcome(error=as_text(error), tools=tools)
    return Outcome(output, tools=tools)


def _tools(calls: Json) -> list[ToolCall] | None:
    if calls is None:
        return None
    if type(calls) is not list:
        raise ValueError(f"tools is a list of {{name, args, result}}, not {brief(calls, 40)}")
    return [_tool(call, number) for number, call in enumerate(calls, 1)]


def _tool(call: Json, number: int) -> ToolCall:
    name = call.get("name") if type(call) is dict else None
    if not name or type(name) is not str:
        raise ValueError(f"tool call {number} needs a name, as in {{name, args, result}}: {brief(call, 60)}")
    # Dropping the providers' own words for `args` would make any two calls look the same.
    args = call["args"] if "args" in call else arguments(call.get("arguments", call.get("input")))
    return ToolCall(name, {} if args is None else args, call.get("result", UNSET), call.get("error") or None)
