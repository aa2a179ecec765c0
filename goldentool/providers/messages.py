"""Chat messages in one form, whichever provider, framework or tracer spelled them."""

from typing import Literal

from msgspec import UNSET, Struct

from goldentool.core.accounting import OF_A_REPLY, Account, Fields, keys
from goldentool.core.outcome import Reply
from goldentool.core.patterns import deferred
from goldentool.core.signs import ANSWER, CALL, is_bad_state, is_empty, says_error
from goldentool.core.values import Json, as_text, brief, equal
from goldentool.providers.calls import (
    CALL_LISTS,
    TRIMMINGS,
    CallResult,
    RequestedCall,
    label,
    read_call,
    read_result,
)
from goldentool.providers.finish_reasons import FINISH_KEYS, finish_reason
from goldentool.providers.parts import Crash, Part, is_item, read_part

Role = Literal["user", "assistant", "system", "tool"]

ROLES: dict[str, Role] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "model": "assistant",
    "ai": "assistant",
    "system": "system",
    "developer": "system",
    "tool": "tool",
    "function": "tool",
}
_SPEAKERS = ("user", "assistant", "system")
_PYDANTIC_ROLES: dict[str, Role] = {"request": "user", "response": "assistant"}
_LANGCHAIN_CLASS = deferred(r"(human|ai|system|tool|function|chat)message(chunk)?")
_HARMLESS = TRIMMINGS | keys(
    "kind model model_name model_id usage usage_metadata example source createdAt created_at stop_sequence "
    "stop_details container context_management instructions run_id conversation_id request_timestamp "
    "duration provider_url provider_response_id pricing_provider canonical_system vendor_id vendor_details "
    "scope tool_call_id tool_call_chunks chunk_position experimental_attachments revisionId object "
    "event.name gen_ai.system gen_ai.message.index content_filter_results from_history stop_after_tool_call "
    "metrics parsed user_id retrieval_context additional_metadata safetyRatings safety_ratings finishMessage "
    "finish_message citationMetadata citation_metadata"
)
_THOUGHTS = ("reasoning", "reasoning_content", "reasoning_details", "thinking", "thinking_blocks")


class Message(Struct, frozen=True):
    """`finish` is why the model stopped, in its provider's words. `error` says that the run broke here."""

    role: Role
    text: str = ""
    calls: tuple[RequestedCall, ...] = ()
    results: tuple[CallResult, ...] = ()
    finish: str | None = None
    refusal: bool = False
    error: str | None = None

    @property
    def is_user_turn(self) -> bool:
        """Tool results travel in the user's role too, and are no turn."""
        return self.role == "user" and bool(self.text or not self.results)

    def structure(self, finish: str | None = None) -> Reply | None:
        """As far as it is told. `finish` is a reason that was kept apart from the message."""
        finish = finish or self.finish
        reason = finish_reason(finish, called_tools=bool(self.calls))
        is_refusal = self.refusal or finish == "refusal"
        return Reply(reason or UNSET, is_refusal) if reason or is_refusal else None


def read_messages(items: object, account: Account = OF_A_REPLY, place: str = "$") -> list[Message]:
    """Raises ValueError, which names the message."""
    if not isinstance(items, list):
        raise ValueError(f"the messages must be a list, not {brief(items, 40)}")
    messages = []
    for index, item in enumerate(items):
        try:
            messages.append(read_message(item, None, account, f"{place}[{index}]"))
        except ValueError as error:
            raise ValueError(f"message {index + 1}: {error}") from None
    return messages


def is_message(item: Json) -> bool:
    if _is_pair(item):
        return True
    if not isinstance(item, dict):
        return False
    if isinstance(item.get("parts"), list) or is_item(item) or _class_role(item):
        return True
    role = item.get("role") or item.get("type")
    has_body = item.keys() & {"content", "data", "text", "function_call", *CALL_LISTS[1:]}
    return isinstance(role, str) and role.lower() in ROLES and bool(has_body)


def _is_pair(item: Json) -> bool:
    """LangChain's short form, as in ["user", "Hi"]."""
    return isinstance(item, list) and len(item) == 2 and isinstance(item[0], str) and item[0] in ROLES


def _class_role(item: dict[str, Json]) -> str | None:
    path = item.get("id") if "lc" in item else None
    name = path[-1] if path and isinstance(path, list) else item.get("type")
    found = _LANGCHAIN_CLASS.fullmatch(name.lower()) if isinstance(name, str) else None
    return found[1] if found else None


def read_message(
    item: Json, role: Role | None = None, account: Account = OF_A_REPLY, place: str = "$"
) -> Message:
    """`role` stands in where the message names none."""
    if _is_pair(item):
        item = {"role": item[0], "content": item[1]}
    if not isinstance(item, dict):
        raise ValueError(f"expected an object with a role, found {brief(item, 40)}")
    if len(item) == 2 and type(item.get("content")) is str and item.get("role") in _SPEAKERS:
        return Message(item["role"], item["content"])
    fields = account.fields(item, place)
    kind = _class_role(item) or label(item.get("type"))
    wrapper = "kwargs" if "lc" in item else "data" if kind in (*ROLES, "chat") else ""
    if isinstance(item.get(wrapper), dict):
        outer, fields = fields, fields.inner(wrapper)
        outer.close(("lc", "type", "id"))
    elif is_item(item):
        item = {key: value for key, value in item.items() if key != "role"}
        return _made_of("assistant", [list(read_part(item, place, account, True))])
    if named := fields.take("role"):
        if str(named) in account.ignored:
            return Message("system")
        role = ROLES.get(str(named).lower())
        if role is None:
            raise ValueError(f"the role {brief(named, 40)} is none of user, assistant, system and tool")
    elif kind in ROLES:
        role = ROLES[kind]
    elif kind and kind != "message":
        return _standing_alone(list(read_part(item, place, account, True)))
    elif label(item.get("kind")) in _PYDANTIC_ROLES:
        role = _PYDANTIC_ROLES[item["kind"]]
    elif role is None:
        if "parts" not in item:
            raise ValueError("it has no role")
        role = "user"
    if role == "tool" and "parts" not in item and not _holds_results(fields.rest):
        fields.drop(("event.name", "gen_ai.system", "gen_ai.message.index", "metrics", "created_at"))
        return Message(role, results=(read_result(fields, "content"),))
    return _spoken(fields, role)


def _holds_results(message: dict[str, Json]) -> bool:
    """The AI SDK puts several in one message, each with its own id."""
    content = message.get("content")
    parts = content if isinstance(content, list) and "tool_call_id" not in message else ()
    ids = ("toolCallId", "tool_use_id", "toolResult", "approvalId")
    return any(isinstance(part, dict) and key in part for part in parts for key in ids)


def _standing_alone(parts: list[Part]) -> Message:
    is_said = any(not isinstance(part, CallResult) for part in parts)
    return _made_of("assistant" if is_said else "tool" if parts else "system", [parts])


def _spoken(fields: Fields, role: Role) -> Message:
    account, is_reply = fields.account, role == "assistant"
    is_pydantic = "kind" in fields.rest

    def content(key: str) -> list[Part]:
        return [part for item in fields.each(key) for part in read_part(*item, account, is_reply)]

    sources = [content(key) for key in ("parts", "content", "text") if key in fields.rest]
    extra, facts = (
        fields.inner(key) if isinstance(fields.rest.get(key), dict) else None
        for key in ("additional_kwargs", "response_metadata")
    )
    holders = [holder for holder in (fields, extra, facts) if holder]
    refusal = finish = error = None
    for holder in holders:
        for key in (*CALL_LISTS[1:], "function_call", "invalid_tool_calls"):
            if key in holder.rest:
                calls = [read_call(account.fields(*item)) for item in holder.each(key) if item[0]]
                sources.append([part for pair in calls for part in pair if part])
        refusal, finish = label(holder.take("refusal")) or refusal, label(holder.word(*FINISH_KEYS)) or finish
        holder.drop(_THOUGHTS)
    if says_error(fault := fields.take("error")):
        error = as_text(fault)
    for state in (finish, fields.word("status"), fields.word("state")):
        error = error or (f"a message ended as {state}" if is_bad_state(state) else None)
    said = _made_of(role, sources)
    if is_reply and not (said.text or said.calls or refusal):
        for key, value in fields.rest.items():
            if key not in _HARMLESS and not is_empty(value) and isinstance(value, str | list | dict):
                account.unknown(key, value, fields.at(key), ANSWER)
    for key, value in fields.rest.items() if is_reply and not said.calls else ():
        if _addresses_a_tool(key, value):
            account.unknown(key, value, fields.at(key), CALL)
    fields.close(_HARMLESS)
    for holder in holders[1:]:
        holder.close(holder.rest)
    if is_pydantic and role == "user" and not (said.text or said.results):
        role = "system"
    text = said.text or refusal or ""
    return Message(role, text, said.calls, said.results, finish, bool(refusal), said.error or error)


def _addresses_a_tool(key: str, value: Json) -> bool:
    """By its name alone. OpenAI's harmony format has the arguments as the message's text."""
    name = value[0] if value and isinstance(value, list) else value
    if not name or not isinstance(name, str):
        return False
    return key in ("tool", "tools") or (key == "recipient" and name.startswith("functions."))


def _made_of(role: Role, sources: list[list[Part]]) -> Message:
    """A framework states a text or a call once in its own form, and once in the provider's."""
    calls: list[RequestedCall] = []
    texts: list[str] = []
    for source in sources:
        earlier = list(range(len(calls)))
        for call in (part for part in source if isinstance(part, RequestedCall)):
            twin = next((index for index in earlier if _is_twin(calls[index], call)), None)
            if twin is None:
                calls.append(call)
            else:
                earlier.remove(twin)
                calls[twin] = calls[twin] if calls[twin].args else call
        # A reply is split where its citations start and end; a user's blocks are separate texts.
        text = ("" if role == "assistant" else "\n").join(p for p in source if p and isinstance(p, str))
        texts += [text] if text and not any(text in said for said in texts) else []
    parts = [part for source in sources for part in source]
    results = tuple(part for part in parts if isinstance(part, CallResult))
    error = next((part.cause for part in parts if isinstance(part, Crash)), None)
    return Message(role, "\n".join(texts), tuple(calls), results, error=error)


def _is_twin(one: RequestedCall, other: RequestedCall) -> bool:
    if one.name != other.name or (one.id and other.id and one.id != other.id):
        return False
    return equal(one.args, other.args) or (bool(one.id and other.id) and not (one.args and other.args))
