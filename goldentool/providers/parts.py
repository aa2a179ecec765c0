"""The parts of a message's content, and the items that the Responses API has in place of messages."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.accounting import Account, Fields, keys
from goldentool.core.patterns import deferred
from goldentool.core.signs import ANSWER, ERROR, is_empty
from goldentool.core.values import Json, as_text, brief
from goldentool.providers.calls import (
    CALL_IDS,
    TRIMMINGS,
    CallResult,
    RequestedCall,
    label,
    read_call,
    read_result,
)


class Crash(NamedTuple):
    cause: str


Part: TypeAlias = str | RequestedCall | CallResult | Crash

_TEXTS = keys("text input_text output_text refusal user-prompt")
_CALLS = keys(
    "tool_use mcp_tool_use tool_call tool-call function_call custom_tool_call mcp_call mcp_server_tool_call "
    "function dynamic-tool invalid_tool_call tool_call_chunk"
)
# Responses items that ask the application to act, and name no function.
_ACTIONS = keys("computer_call local_shell_call shell_call apply_patch_call")
_RESULTS = keys(
    "tool_result mcp_tool_result tool_call_response tool-result tool-return tool-error function_result "
    "mcp_server_tool_result function_call_result"
)
_THOUGHTS = keys(
    "thinking redacted_thinking reasoning redacted-reasoning reasoning_content reasoningContent thought "
    "system-prompt instruction instruction-delta instruction-digest instruction-baseline retry-feedback "
    "tool-availability-delta capability-load-delta model-settings-delta capability compaction mcp_list_tools "
    "mcp_approval_response tool-approval-request tool-approval-response"
)
_BESIDE_THE_POINT = keys(
    "image image_url input_image image-url audio input_audio audio-url video video-url file input_file "
    "document document-url binary blob uri media inlineData inline_data fileData file_data search_result "
    "container_upload step-start source source-url source-document cachePoint cache-point guardContent"
)
_BUILT_IN = deferred(
    r"server_tool_\w+|builtin-tool-\w+|\w+_tool_result|executable_?[cC]ode|code_?[eE]xecution_?[rR]esult"
    r"|(web_search|file_search|code_interpreter|image_generation|tool_search|google_search|google_maps"
    r"|url_context|code_execution)_(call|result|output)"
)
_WRAPPED_CALLS = ("functionCall", "function_call", "toolUse", "toolInvocation")
_WRAPPED_RESULTS = ("functionResponse", "function_response", "toolResult")


def read_part(value: Json, place: str, account: Account, is_reply: bool) -> Iterator[Part]:
    """Raises ValueError."""
    if isinstance(value, str):
        if place.endswith("]"):  # in a list of parts, it could be one that was made into text
            account.search("json-text", value, place, only_calls=True)
        yield value
        return
    part = account.fields(value, place)
    kind = label(part.rest.get("part_kind") or part.rest.get("type"))
    if kind in account.ignored:
        return
    if kind is None or kind == "tool-invocation":
        yield from _untyped(part, is_reply)
    elif kind in _TEXTS:
        yield from _text(part, is_reply)
    elif kind in _CALLS:
        yield from _call(part)
    elif kind in _RESULTS or kind.endswith("_call_output"):
        yield _result(part, kind)
    elif kind in _ACTIONS:
        action = part.take("action", "actions", "operation")
        part.drop(["pending_safety_checks", "environment"])
        part.rest["arguments"] = action
        yield from _call(part, kind.removesuffix("_call"))
    elif kind == "retry-prompt":
        if part.rest.get("tool_name"):
            yield replace(read_result(part, "content"), error=True)
    elif kind == "error":
        yield Crash(as_text(part.take("error", "errorText", "message", "text", "content") or "an error"))
    elif kind in _THOUGHTS or kind in _BESIDE_THE_POINT:
        part.drop(("content", "text", "thinking", "reasoning", "summary", "tools", "source", "data"))
        account.harmless(kind, part.rest, place)
    elif _BUILT_IN.fullmatch(kind):
        _not_counted(account, kind)
    elif kind.startswith("tool-") and "toolCallId" in value:
        yield from _call(part, kind.removeprefix("tool-"))
    elif kind == "non_standard":  # LangChain's wrapper for a provider's own block
        yield from read_part(part.take("value"), part.at("value"), account, is_reply)
        part.close(TRIMMINGS)
    else:
        says_more = is_reply and not kind.startswith("data-") and part.rest.keys() - {"type", "part_kind"}
        is_error = re.search("error|exception|fail|abort|crash", kind, re.IGNORECASE)
        account.unknown(kind, value, place, ERROR if is_error else ANSWER if says_more else None)


def _not_counted(account: Account, kind: str) -> None:
    account.note(kind, "calls to a provider's built-in tools, such as web search, are not counted")


def _call(part: Fields, name: str | None = None) -> Iterator[Part]:
    part.drop(["approval", "tool_type", "context"])
    call, result = read_call(part, name)
    yield call
    if result:
        yield result


def _result(part: Fields, kind: str) -> CallResult:
    part.drop(["acknowledged_safety_checks", "max_output_length"])
    result = read_result(part, "content", "response", "result", "output")
    value = result.value
    if kind == "tool-result" and isinstance(value, dict) and "type" in value and len(value) <= 2:
        failed = str(value["type"]).startswith(("error-", "execution-denied")) or None
        return replace(result, value=value.get("value", value), error=result.error or failed)
    return replace(result, error=result.error or True) if kind == "tool-error" else result


def _text(part: Fields, is_reply: bool) -> Iterator[Part]:
    text, is_thought = part.take("text", "content", "refusal"), part.take("thought")
    if isinstance(text, list):  # pydantic-ai's prompt with attachments
        yield from (item for item in text if isinstance(item, str))
        part.account.harmless("content", text, part.at("content"))
    elif text is not None and not isinstance(text, str):
        raise ValueError(f"expected text, found {brief(text, 40)}")
    elif text and not is_thought:
        yield text
    if part.rest.get("state") == "streaming":
        yield Crash("the reply had not finished when it was saved")
    if is_reply and is_empty(text):
        for key, value in part.rest.items():
            if key not in TRIMMINGS and not is_empty(value):
                part.account.unknown(key, value, part.at(key), ANSWER)
    part.close(TRIMMINGS)


def _untyped(part: Fields, is_reply: bool) -> Iterator[Part]:
    """Gemini and Converse say what a part is by its key."""
    rest = part.rest
    if rest.keys() & {"toolName", "tool_name"}:
        yield from _call(part)
        return
    for key in [key for key in rest if rest[key] is not None]:
        if key in _WRAPPED_CALLS:
            inner = part.inner(key)
            inner.drop(["willContinue", "partialArgs"])
            yield from _call(inner)
        elif key in _WRAPPED_RESULTS:
            yield _wrapped_result(part.inner(key))
        elif key == "citationsContent":
            cited = part.inner(key)
            for item, place in cited.each("content"):
                yield from read_part(item, place, part.account, is_reply)
            cited.close(TRIMMINGS)
        elif key != "thought" and (key in _THOUGHTS or key in _BESIDE_THE_POINT):
            part.drop([key])
        elif _BUILT_IN.fullmatch(key):
            _not_counted(part.account, key)
            del rest[key]
    yield from _text(part, is_reply)


def _wrapped_result(fields: Fields) -> CallResult:
    if "toolUseId" not in fields.rest and "content" not in fields.rest:
        result = read_result(fields, "response")
        error = result.value.get("error") if isinstance(result.value, dict) else None
        return replace(result, error=result.error or error or None)
    blocks = [fields.account.fields(*item).rest for item in fields.each("content")]
    values = [block.get("json", block.get("text", block)) for block in blocks]
    return replace(read_result(fields), value=values[0] if len(values) == 1 else values)


def is_item(value: dict[str, Json]) -> bool:
    """Whether it is a call or a result that stands by itself, whatever role it was given."""
    kind = value.get("type")
    if isinstance(kind, str) and (kind in _CALLS or kind in _ACTIONS or kind.endswith("_call_output")):
        return value.get("content", UNSET) in (UNSET, None) and value.get("role") not in ("tool", "function")
    return "role" not in value and "toolName" in value and any(key in value for key in CALL_IDS)
