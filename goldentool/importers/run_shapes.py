"""One JSON object as a run: an input with its output, an agent's trace, or a conversation."""

import re

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.accounting import Account, Fields, keys
from goldentool.core.fixture import expectation_of
from goldentool.core.outcome import Outcome, ToolCall, Trace, Unread
from goldentool.core.signs import (
    ANSWER,
    ARGUMENT_KEYS,
    holds_other_calls,
    is_definition,
    is_empty,
    mentions_calls,
    says_error,
)
from goldentool.core.values import Json, as_text, brief, json_or_text
from goldentool.importers.conversations import UNSHOWN_CALL, Conversation, conversation, joined
from goldentool.importers.payloads import holds_messages, model_messages
from goldentool.providers.calls import CALL_LISTS, listed_calls
from goldentool.providers.finish_reasons import stated_reply
from goldentool.providers.messages import read_messages
from goldentool.providers.usage import USAGE_KEYS, usage_beside

EXPECTED = ("expected", "expected_output", "expectedOutput")
_NAME = re.compile(r"[\w.-]+")
_PLAIN = frozenset(("id", "input", "output"))
_MARKS = frozenset(("input", "output", "goal", "final", "messages", "contents"))
_RULES = ("checks", "ignore", "compare", "compare_tools")
# What a request to a model has beside its messages.
_SETTINGS = keys(
    "system systemInstruction functions parallel_tool_calls tool_choice toolConfig temperature top_p seed "
    "max_tokens max_completion_tokens response_format stream generationConfig inferenceConfig"
)


def is_run(value: dict[str, Json]) -> bool:
    return not _MARKS.isdisjoint(value) or value.get("failure") is not None or bool(value.get("error"))


def to_trace(run: Json, line: int, account: Account | None = None, place: str = "$") -> Trace:
    """Raises ValueError if the object fits no shape, or has an unknown part that matters."""
    if type(run) is not dict:
        raise ValueError(f"a run is a JSON object, not {brief(run, 40)}")
    if "output" in run and run.keys() <= _PLAIN and not (account and account.has_doubts):
        return Trace(line, _id(run.get("id")), run.get("input", UNSET), Outcome(run["output"]))
    if not is_run(run):
        raise ValueError(
            "this fits no shape: a run has input with output or failure, or goal with final, or messages; "
            f"its keys are {brief(list(run), 80)}"
        )
    fields = (account or Account()).fields(run, place)
    trace = _run(fields, line)
    if usage := usage_beside(fields.rest):
        trace = replace(trace, outcome=replace(trace.outcome, usage=usage))
        for key in USAGE_KEYS:
            fields.account.search(key, fields.take(key), fields.at(key))
    trace = _labelled(trace, fields)
    outcome = trace.outcome
    fields.close(lacks_answer=is_empty(outcome.output) and not outcome.failure and not trace.stated)
    fields.account.settle(outcome)
    return trace


def _run(fields: Fields, line: int) -> Trace:
    rest, talk = fields.rest, _conversation(fields)
    is_trace = "output" not in rest and ("final" in rest or ("goal" in rest and not talk))
    is_talk = talk is not None and "output" not in rest and not is_trace
    tools = _tools(fields, offers_too=is_talk)
    if talk and is_talk:
        given, outcome = talk.input, talk.outcome
        _doubt_other_answers(fields, talk)
    else:
        given = fields.take(*("goal", "input")[not is_trace :], default=UNSET)
        outcome = Outcome(fields.take("final" if is_trace else "output", default=UNSET))
        # Messages that hold no reply are only the prompt, and show nothing of the calls.
        if talk and (talk.outcome.output is not UNSET or talk.outcome.error):
            outcome = replace(talk.outcome, output=outcome.output)
    if tools is not None:
        outcome = replace(outcome, tools=joined(tools, outcome.tools) if outcome.tools else tools)
    elif is_trace and outcome.tools is None and not _may_tell_of_calls(rest):
        outcome = replace(outcome, tools=[])
    if not is_talk and outcome.tools is not None and holds_other_calls(outcome.output, outcome.tools):
        outcome = replace(outcome, tools=None)
    if reply := stated_reply(fields):
        outcome = replace(outcome, reply=reply)
        if reply.finish_reason == "tool_calls" and outcome.tools == []:
            outcome = replace(outcome, unread=Unread(UNSHOWN_CALL))
    has_goal = is_trace or is_talk
    if given is UNSET and talk and talk.input["turns"]:
        given, has_goal = talk.input, True
    if is_talk and not outcome.output and rest.get("failure"):
        outcome = replace(outcome, output=UNSET)
    outcome = _ended(outcome, fields.take("failure"), fields.take("error"))
    if talk and is_talk and len(talk.turns) > 1 and outcome.output and outcome.tools == talk.outcome.tools:
        outcome = replace(outcome, turns=talk.turns)
    return Trace(line, None, given, outcome, has_goal, answer=talk.answer if talk and is_talk else None)


def _doubt_other_answers(fields: Fields, talk: Conversation) -> None:
    """LangGraph keeps a typed answer beside its messages, and a log the reply to the last of them."""
    is_open = talk.turns and talk.turns[-1].reply is UNSET
    for key in ("structured_response", *(("response", "reply", "completion") if is_open else ())):
        if not is_empty(value := fields.rest.get(key)):
            fields.account.unknown(key, value, fields.at(key), ANSWER)


def _may_tell_of_calls(rest: dict[str, Json]) -> bool:
    known = ("tags", "expected_tools", *EXPECTED, *_RULES)
    has_list = any(value and type(value) is list and key not in known for key, value in rest.items())
    return has_list or any(map(mentions_calls, rest, rest.values()))


def _conversation(fields: Fields) -> Conversation | None:
    rest, account = fields.rest, fields.account
    is_converse = "stopReason" in rest and holds_messages(rest.get("output"))
    stands_alone = "output" not in rest and "final" not in rest
    key = next(
        (k for k in ("messages", "contents") if k in rest and (stands_alone or holds_messages(rest[k]))), ""
    )
    if not key and not is_converse:
        return None
    messages = read_messages(fields.take(key), account, fields.at(key)) if key else []
    if is_converse:
        reply = {name: fields.take(name) for name in ("output", "stopReason")}
        messages += model_messages(reply, "assistant", account, fields.place)
    fields.drop(_SETTINGS)
    return conversation(messages)


def _tools(fields: Fields, offers_too: bool) -> list[ToolCall] | None:
    """Beside messages, `tools` is as a rule what the model was offered."""
    found = None
    for key in [key for key in CALL_LISTS if key in fields.rest]:
        if key != "tools" and type(fields.rest[key]) is int and fields.rest[key]:
            continue  # a count
        calls = fields.take(key) if key == "tools" else in_full(fields.take(key))
        if key == "tools" and calls:
            items = calls if type(calls) is list else [calls]
            names = [item for item in items if offers_too and not is_definition(item) and _is_bare(item)]
            if names:
                fields.account.note(key, "tools names no arguments, so it was taken for the tools on offer")
            if len(made := [i for i in items if not is_definition(i) and i not in names]) < len(items):
                calls = made or None
        if calls is not None:
            listed = listed_calls(calls, fields.at(key), fields.account)
            found = joined(found, listed) if found else listed
    return found


def in_full(calls: Json) -> Json:
    """A list of calls that a log has as JSON text, by their names alone, or as a count of 0."""
    calls = json_or_text(calls) if isinstance(calls, str) else [] if calls == 0 else calls
    if not isinstance(calls, list):
        return calls
    return [{"name": call} if isinstance(call, str) and _NAME.fullmatch(call) else call for call in calls]


def _is_bare(tool: Json) -> bool:
    return not isinstance(tool, dict) or tool.keys().isdisjoint(
        (*ARGUMENT_KEYS, "function", "result", "error")
    )


def _ended(outcome: Outcome, failure: Json, error: Json) -> Outcome:
    if failure is not None:
        if type(failure) is not str or not failure.strip():
            raise ValueError(f'a failure is a code such as "EMPTY_TICKET", not {brief(failure, 40)}')
        # Exporters write null into the columns that a run did not fill.
        if outcome.output is not UNSET and outcome.output is not None:
            raise ValueError("a run has an output or a failure, not both; remove one")
        return replace(outcome, output=UNSET, failure=failure)
    if says_error(error) or outcome.error:
        return replace(outcome, output=UNSET, error=outcome.error or as_text(error))
    return outcome


def _labelled(trace: Trace, fields: Fields) -> Trace:
    rest = fields.rest

    def text(key: str) -> str | None:
        return fields.take(key) or None if type(rest.get(key)) is str else None

    def texts(key: str) -> tuple[str, ...]:
        are_texts = type(rest.get(key)) is list and all(item and type(item) is str for item in rest[key])
        return tuple(fields.take(key)) if are_texts else ()

    return replace(
        trace,
        id=_id(fields.take("id")),
        models=(model,) if (model := text("model")) else texts("models"),
        description=text("description"),
        tags=texts("tags"),
        stated=_stated(fields) if rest and fields.account.wants_expectations else {},
    )


def _stated(fields: Fields) -> dict[str, Json]:
    """What the file itself asks of the run."""
    expect = fields.inner("expect").rest
    if (output := fields.take(*EXPECTED)) is not None:
        expect["output"] = output
    if (calls := fields.take("expected_tools", "expectedTools")) is not None:
        listed = listed_calls(calls, fields.at("expected_tools"), fields.account)
        expect |= expectation_of(Outcome(tools=listed))
    stated = {"expect": expect} | {key: fields.take(key) for key in _RULES}
    return {key: value for key, value in stated.items() if not is_empty(value)}


def _id(value: Json) -> str | None:
    if value is None or type(value) is str:
        return value or None
    if type(value) is not int:
        raise ValueError(f"an id is text or an integer, not {brief(value, 40)}")
    return str(value)
