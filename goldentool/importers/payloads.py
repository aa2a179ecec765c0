"""The messages in a request to a model or its reply, in the wrappers that providers and frameworks use."""

from msgspec.structs import replace

from goldentool.core.accounting import Account, Fields
from goldentool.core.signs import is_bad_state, is_definition, is_empty, says_error
from goldentool.core.values import Json, as_text
from goldentool.providers.calls import CALL_LISTS, label
from goldentool.providers.finish_reasons import FINISH_KEYS, finish_reason
from goldentool.providers.messages import Message, Role, is_message, read_message

_ALTERNATIVES = ("choices", "candidates", "generations")
_WRAPPERS = ("messages", "contents", "message", "new_message", "newMessage", "content", "output", "input")
# Where a request has its text bare.
_PROMPTS = ("contents", "input", "prompt")
_OF_AN_ERROR = frozenset(("error", "type", "request_id", "user_id"))


def holds_messages(value: Json) -> bool:
    if is_message(value):
        return True
    if isinstance(value, list):
        return any(is_message(item) or _is_batch(item) for item in value)
    return isinstance(value, dict) and bool(_wrapper(value))


def is_response(value: dict[str, Json]) -> bool:
    """Of OpenAI's Responses API, whose `output` is no run's."""
    return value.get("object") == "response" and holds_messages(value.get("output"))


def _is_batch(item: Json) -> bool:
    return isinstance(item, list) and any(map(is_message, item))


def _wrapper(value: dict[str, Json]) -> str | None:
    for key in _ALTERNATIVES:
        first = value.get(key)
        while first and isinstance(first, list):
            first = first[0]
        if isinstance(first, dict) and first.keys() & {"message", "content", "text", *FINISH_KEYS}:
            return key
    return next((key for key in _WRAPPERS if key in value and holds_messages(value[key])), None)


def model_messages(value: Json, role: Role, account: Account, place: str) -> list[Message]:
    """Of a model's request or reply. One of no known form is its text. Raises ValueError."""
    if is_empty(value):
        return []
    if is_message(value):
        is_offer = (
            isinstance(value, dict) and value.get("role") == "tool" and is_definition(value.get("content"))
        )
        return [] if is_offer else [read_message(value, role, account, place)]
    if isinstance(value, list) and holds_messages(value):
        found = []
        for index, item in enumerate(value):
            at = f"{place}[{index}]"
            if is_message(item) or _is_batch(item) or _has_odd_role(item):
                found += model_messages(item, role, account, at)
            else:
                found.append(read_message(item, role, account, at))
        return found
    if _has_odd_role(value):  # LangChain's tracers put a tool's name there, or an agent's
        is_reply = role == "assistant" or not value.keys().isdisjoint(CALL_LISTS)
        named = {"role": "assistant"} if is_reply else {"role": "tool", "name": value["role"]}
        return [read_message(value | named, role, account, place)]
    if isinstance(value, dict) and (key := _wrapper(value)):
        return _unwrapped(account.fields(value, place), key, role)
    if role == "assistant" and (ending := _in_place_of_a_reply(value)):
        return [ending]
    if isinstance(value, dict) and role == "assistant" and _is_bare_reply(value):
        return [read_message(value, role, account, place)]
    if isinstance(value, dict) and role == "user":
        value = next((value[key] for key in _PROMPTS if isinstance(value.get(key), str)), value)
    kinds = [part.get("type") for part in value if isinstance(part, dict)] if isinstance(value, list) else []
    if any(kind in ("text", "tool_use", "tool-call") for kind in kinds):
        return [read_message({"content": value}, role, account, place)]
    account.search("json-text", value, place, only_calls=True)
    return [Message(role, as_text(value))]


def _in_place_of_a_reply(value: Json) -> Message | None:
    """A provider's error, or its word that it blocked the prompt."""
    match value:
        case {"error": {"message": str(), **details}} if details and value.keys() <= _OF_AN_ERROR:
            from goldentool.providers.apis.reply import error_text

            return Message("assistant", error=error_text(value))
        case {"promptFeedback": {"blockReason": str()}} | {"prompt_feedback": {"block_reason": str()}}:
            return Message("assistant", finish="content_filter")
    return None


def _has_odd_role(value: Json) -> bool:
    return isinstance(value, dict) and "content" in value and isinstance(value.get("role"), str)


def _is_bare_reply(value: dict[str, Json]) -> bool:
    marks = value.keys() & {*FINISH_KEYS, *CALL_LISTS[1:]}
    return bool(marks) or (
        len(value) == 1 and isinstance(value.get("content", value.get("text")), str | list)
    )


def _unwrapped(fields: Fields, key: str, role: Role) -> list[Message]:
    account, value, place = fields.account, fields.take(key), fields.at(key)
    if key in _ALTERNATIVES:
        while isinstance(value, list):
            for index, other in enumerate(value[1:], 1):
                account.unknown("other-choices", other, f"{place}[{index}]")
            value, place = value[0], f"{place}[0]"
        choice = account.fields(value, place)
        if inner := _wrapper(value):
            choice.drop(["text"])
            messages = _unwrapped(choice, inner, role)
        else:
            body = choice.take("message")
            if isinstance(content := choice.rest.get("content"), dict) and "role" in content:
                body = choice.take("content")  # Gemini's, when it stopped before its first part
            choice.rest |= body if isinstance(body, dict) else {"content": body} if body else {}
            messages = [read_message(choice.rest, role, account, place)]
    else:
        messages = model_messages(value, role, account, place)
    if role == "assistant" and messages:
        messages[-1] = _ended(messages[-1], fields)
    fields.drop(("tools", "functions", "config", "toolConfig", "llm_output"))
    fields.close(fields.rest)
    return messages


def _ended(last: Message, wrapper: Fields) -> Message:
    """A wrapper says why the reply ended."""
    details = [wrapper.take(key) for key in ("generation_info", "incomplete_details")]
    reasons = [d.get("finish_reason") or d.get("reason") for d in details if isinstance(d, dict)]
    finish = next(filter(None, map(label, [wrapper.take(*FINISH_KEYS), *reasons])), last.finish)
    fault, status = wrapper.take("error", "error_message"), wrapper.take("status")
    from goldentool.providers.apis.reply import error_text

    error = error_text(fault) if says_error(fault) else None
    if not error and (is_bad_state(finish) or (is_bad_state(status) and not finish)):
        error = f"the reply ended as {finish or status}"
    if not error and status in ("in_progress", "queued"):
        error = "the reply had not finished when it was saved"
    finish = finish or ("stop" if status == "completed" else None)
    is_cut = finish_reason(finish) == "length"  # then the message calls itself incomplete
    return replace(last, finish=finish, error=error or (None if is_cut else last.error))
