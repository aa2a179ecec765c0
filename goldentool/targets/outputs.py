"""Reading what a target gives back."""

import re

from goldentool.core.accounting import Account
from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.ruleset import RulesetFile, TargetKeys
from goldentool.core.signs import ARGUMENT_KEYS, NAME_KEYS, is_definition, says_error
from goldentool.core.values import Json, as_text, excerpt, json_or_text, parse_json, to_json
from goldentool.providers.calls import CALL_LISTS, listed_calls
from goldentool.providers.finish_reasons import stated_reply
from goldentool.providers.usage import usage_beside

# What an envelope has beside an output and its calls. Any other key may be the application's own answer.
_ABOUT_THE_RUN = re.compile(
    r"(.*_)?(usage|tokens?|costs?|usd|latency|duration|elapsed|time|timings?|timestamp|ms|seconds|model|provider"
    r"|meta|metadata|metrics|stats|debug|trace|version|id|turns|steps|iterations|status|error|success|messages)"
    r"|(finish|stop)_reason"
)


def reported_tools(calls: Json, key: str = "tools") -> list[ToolCall]:
    account = Account()
    try:
        tools = listed_calls(calls, f"$.{key}", account)
    except ValueError:
        shape = f"a list of {{name, args, result}}, not {excerpt(to_json(calls))}"
        raise NoVerdict(f"the target's {key} must be {shape}") from None
    _settle(account, Outcome(tools=tools))
    return tools


def _settle(account: Account, outcome: Outcome) -> None:
    if found := account.doubt(outcome):
        name, sign = found
        raise NoVerdict(
            f"the target's {name!r} is not understood, and could hold {sign.of} (at {sign.place}); "
            "leave it out, or report each call in tools as {name, args, result, error}"
        )


def _are_calls(value: Json) -> bool:
    return isinstance(value, list) and all(
        isinstance(call, dict) and not call.keys().isdisjoint(NAME_KEYS) and not is_definition(call)
        for call in value
    )


def is_envelope(value: Json) -> bool:
    """Whether it is an output with its tool calls, as opposed to an output that has such fields."""
    if not isinstance(value, dict) or ("output" in value) == ("final" in value):
        return False
    lists = [key for key in CALL_LISTS if key in value]
    if len(lists) != 1 or not _are_calls(value[lists[0]]):
        return False
    others = (
        re.sub("(?<=[a-z])(?=[A-Z])", "_", key).lower() for key in value.keys() - {"output", "final", *lists}
    )
    has_arguments = any(not call.keys().isdisjoint((*ARGUMENT_KEYS, "function")) for call in value[lists[0]])
    return has_arguments or all(map(_ABOUT_THE_RUN.fullmatch, others))


def returned(value: Json, keeps_whole: bool = False) -> Outcome:
    """With `keeps_whole`, the approved output is an envelope, so this one stays whole too."""
    is_plain = isinstance(value, dict) and value.keys() in ({"output", "tools"}, {"final", "tools"})
    if not is_plain and not is_envelope(value):
        has_output = isinstance(value, dict) and "output" in value
        return Outcome(output=value, usage=usage_beside(value) if has_output else [])
    account = Account()
    fields, key = account.fields(value, "$"), next(key for key in CALL_LISTS if key in value)
    output, tools = fields.take("output", "final"), reported_tools(fields.take(key), key)
    if says_error(error := fields.take("error")):
        return Outcome(error=f"the target reported an error: {excerpt(as_text(error))}", tools=tools)
    if keeps_whole and not is_plain:
        return Outcome(output=value, tools=tools, usage=usage_beside(value))
    reply = stated_reply(fields)
    fields.close()
    _settle(account, Outcome(tools=tools))
    # A field that is not about the run is a part of the answer, which would else go unchecked.
    is_bare = is_envelope({**value, key: []})
    return Outcome(output=output if is_bare else value, tools=tools, reply=reply, usage=usage_beside(value))


def printed(text: str, target: TargetKeys, keeps_whole: bool = False) -> Outcome:
    if target.output == "text":
        return Outcome(output=text)
    try:
        value = parse_json(text)
    except ValueError as error:
        if target.output == "json":
            raise NoVerdict(f"the target's output is not JSON ({error}): {excerpt(text)}") from None
        return Outcome(output=text)
    return returned(value, keeps_whole)


def coded_failure(body: bytes, ruleset: RulesetFile) -> Outcome | None:
    """A registered failure, as a command prints it or an endpoint sends it."""
    match json_or_text(body.decode(errors="replace")):
        case {"failure": str(code), **rest}:
            if code not in ruleset.failure_codes:
                raise NoVerdict(f"the target failed with {code}, which is not in the ruleset's failure_codes")
            key = next((key for key in CALL_LISTS if key in rest), None)
            return Outcome(failure=code, tools=reported_tools(rest[key], key) if key else None)
    return None


def utf8(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise NoVerdict("the target's output is not UTF-8") from None
