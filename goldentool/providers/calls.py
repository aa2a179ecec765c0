"""A tool call and its result, whoever spelled them."""

from msgspec import UNSET, Struct

from goldentool.core.accounting import Account, Fields, keys
from goldentool.core.outcome import ToolCall
from goldentool.core.signs import ARGUMENT_KEYS, ARGUMENTS, NAME_KEYS, is_bad_state, is_empty, says_error
from goldentool.core.values import Json, brief, json_or_text

CALL_LISTS = (
    *("tools", "tool_calls", "toolCalls", "tools_called", "toolsCalled", "function_calls", "functionCalls"),
    *("tool_invocations", "toolInvocations"),
)
CALL_IDS = ("call_id", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "callId", "id")
# What providers and frameworks hang on any part of a message.
TRIMMINGS = keys(
    "type part_kind id index status state name timestamp metadata extras internal cache_control cachePoint "
    "providerOptions providerMetadata providerExecuted callProviderMetadata resultProviderMetadata "
    "experimental_providerMetadata provider_name provider_details thoughtSignature thought_signature "
    "signature annotations citations logprobs caller server_label server_name approval_request_id namespace "
    "phase tool_kind extra_content partial_json view dynamic title step weight created_by description "
    "reasoning execution_id toolset_name turn ui_visibility answered_by retry timing metrics usage"
)
_OWN_KEYS = keys("name args result")


class RequestedCall(Struct, frozen=True):
    id: str | None
    name: str
    args: Json


class CallResult(Struct, frozen=True):
    id: str | None
    name: str | None
    value: Json
    error: Json = None


def label(value: object) -> str | None:
    """An id or a name. Some servers send an empty one for none."""
    return str(value) if type(value) in (str, int) and value != "" else None


def arguments(value: object) -> Json:
    """Arguments that were sent as text are parsed; text that is not JSON stays as it is."""
    if value is None or value == "":
        return {}
    return json_or_text(value) if isinstance(value, str) else value


def _is_name(name: Json) -> bool:
    return isinstance(name, str) and name[:1] not in ("", "{", "[")


def read_call(fields: Fields, name: Json = None) -> tuple[RequestedCall, CallResult | None]:
    """With its result, where the two are written as one. Closes `fields`. Raises ValueError."""
    call_id, parts = label(fields.take(*CALL_IDS)), [fields]
    for key in ("function", "custom"):
        if isinstance(fields.rest.get(key), dict):
            parts.insert(0, fields.inner(key))
    name = name or parts[0].take(*NAME_KEYS) or fields.take(*NAME_KEYS)
    if not _is_name(name):
        raise ValueError(f"the tool call at {fields.place} has no name")
    args = parts[0].take(*ARGUMENT_KEYS, "rawInput")
    if is_empty(args) and len(parts) > 1:
        args = fields.take(*ARGUMENT_KEYS)
    if isinstance(args, dict) and len(args) == 1:  # pydantic-ai's first form
        args = args.get("args_json", args.get("args_dict", args))
    call = RequestedCall(call_id, name, arguments(args))
    value, error = fields.take("result", "output", "response", default=UNSET), failure_of(fields)
    for part in parts:
        for key, rest in part.rest.items():
            is_structure = key not in TRIMMINGS and isinstance(arguments(rest), dict | list)
            if not is_empty(rest) and (key in ARGUMENT_KEYS or (is_structure and not call.args)):
                part.account.unknown(key, rest, part.at(key), ARGUMENTS)
        part.close(TRIMMINGS)
    has_result = value is not UNSET or error
    return call, CallResult(call_id, name, value, error) if has_result else None


def read_result(fields: Fields, *value_keys: str) -> CallResult:
    """Closes `fields`."""
    call_id, name = label(fields.take(*CALL_IDS)), label(fields.take(*NAME_KEYS))
    result = CallResult(call_id, name, fields.take(*value_keys, default=UNSET), failure_of(fields))
    fields.drop(("artifact", "additional_kwargs", "response_metadata", "source", *ARGUMENT_KEYS))
    fields.close(TRIMMINGS)
    return result


def failure_of(fields: Fields) -> Json:
    """What marks a call as failed, or None."""
    error = fields.take("error", "errorText", "parse_error")
    flagged = fields.take("is_error", "isError", "tool_call_error")
    states = [fields.word(key) for key in ("status", "state", "outcome")]
    if error and (isinstance(error, dict) or says_error(error)):
        return error
    failed = any(is_bad_state(s) or s in ("output-error", "output-denied", "denied") for s in states)
    return True if flagged or failed else None


def listed_calls(calls: Json, place: str, account: Account) -> list[ToolCall]:
    """A list of {name, args, result}, in any of their spellings. Raises ValueError."""
    if type(calls) is not list:
        raise ValueError(f"{place[2:]} is a list of {{name, args, result}}, not {brief(calls, 40)}")
    found = []
    for index, item in enumerate(calls):
        if type(item) is dict and item.keys() <= _OWN_KEYS and _is_name(item.get("name")):
            args = item.get("args")
            found.append(ToolCall(item["name"], {} if args is None else args, item.get("result", UNSET)))
            continue
        if not isinstance(item, dict) or not any(item.get(key) for key in (*NAME_KEYS, "custom")):
            shape = f"as in {{name, args, result}}: {brief(item, 60)}"
            raise ValueError(f"tool call {index + 1} needs a name, {shape}")
        call, result = read_call(account.fields(item, f"{place}[{index}]"))
        # goldentool's own `args` are a value, and never JSON in a text.
        args = item["args"] if isinstance(item.get("args"), str) else call.args
        found.append(ToolCall(call.name, args, *((result.value, result.error) if result else ())))
    return found
