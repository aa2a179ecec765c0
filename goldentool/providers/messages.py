"""Chat messages in one form, whichever provider, or OpenTelemetry, spelled them."""

from typing import Literal

from msgspec import UNSET, Struct

from goldentool.core.values import Json, brief, json_or_text

Role = Literal["user", "assistant", "system", "tool"]

_ROLES: dict[str, Role] = {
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
# Responses items that ask the application to act, and name no function.
_ACTIONS = ("computer_call", "local_shell_call", "shell_call", "apply_patch_call")


class RequestedCall(Struct, frozen=True):
    id: str | None
    name: str
    args: Json


class CallResult(Struct, frozen=True):
    id: str | None
    name: str | None
    value: Json
    error: Json = None


class Message(Struct, frozen=True):
    role: Role
    text: str = ""
    calls: tuple[RequestedCall, ...] = ()
    results: tuple[CallResult, ...] = ()

    @property
    def is_user_turn(self) -> bool:
        """Tool results travel in the user's role too, and are no turn."""
        return self.role == "user" and bool(self.text or not self.results)


def read_messages(items: object) -> list[Message]:
    """Raises ValueError, which names the message."""
    if not isinstance(items, list):
        raise ValueError(f"the messages must be a list, not {brief(items, 40)}")
    messages = []
    for number, item in enumerate(items, 1):
        try:
            messages.append(read_message(item))
        except ValueError as error:
            raise ValueError(f"message {number}: {error}") from None
    return messages


def read_message(item: object, role: Role | None = None) -> Message:
    """`role` stands in where the message names none."""
    if not isinstance(item, dict):
        raise ValueError(f"expected an object with a role, found {brief(item, 40)}")
    kind = label(item.get("type"))
    if named := item.get("role"):
        role = _ROLES.get(str(named).lower())
        if role is None:
            raise ValueError(f"the role {brief(named, 40)} is none of user, assistant, system and tool")
    elif kind in _ROLES:
        role = _ROLES[kind]
    elif kind and kind != "message":
        return _responses_item(kind, item)
    elif role is None:
        if "parts" not in item:
            raise ValueError("it has no role")
        role = "user"
    if role == "tool" and "parts" not in item:
        call_id = label(item.get("tool_call_id") or item.get("id"))
        failed = bool(item.get("is_error")) or item.get("status") == "error"
        result = CallResult(call_id, label(item.get("name")), item.get("content", UNSET), failed or None)
        return Message(role, results=(result,))
    parts = [_part(part) for part in _listed(item.get("parts", item.get("content")))]
    calls = [part for part in parts if isinstance(part, RequestedCall)]
    calls += map(_chat_call, _listed(item.get("tool_calls")) or _listed(item.get("function_call")))
    # A reply is split where its citations start and end; a user's blocks are separate texts.
    text = ("" if role == "assistant" else "\n").join(p for p in parts if p and isinstance(p, str))
    results = tuple(part for part in parts if isinstance(part, CallResult))
    return Message(role, text or label(item.get("refusal")) or "", tuple(calls), results)


def label(value: object) -> str | None:
    """An id or a name. Some servers send an empty one for none."""
    return str(value) if type(value) in (str, int) and value != "" else None


def arguments(value: object) -> Json:
    """Arguments that were sent as text are parsed; text that is not JSON stays as it is."""
    if value is None or value == "":
        return {}
    return json_or_text(value) if isinstance(value, str) else value


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _call(call_id: object, name: object, args: object) -> RequestedCall:
    if not name or not isinstance(name, str):
        raise ValueError("a tool call has no name")
    return RequestedCall(label(call_id), name, arguments(args))


def _object(value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        raise ValueError(f"expected an object, found {brief(value, 40)}")
    return value


def _chat_call(item: object) -> RequestedCall:
    item = _object(item)
    inner = _object(item.get("function") or item.get("custom") or item)
    args = inner.get("arguments", inner.get("input", inner.get("args")))
    return _call(item.get("id"), inner.get("name"), args)


def _part(part: object) -> str | RequestedCall | CallResult | None:
    if isinstance(part, str):
        return part
    part = _object(part)
    kind = part.get("type")
    if kind in ("tool_use", "mcp_tool_use", "tool_call"):
        return _chat_call(part)
    if kind in ("tool_result", "mcp_tool_result"):
        failed = True if part.get("is_error") else None
        return CallResult(label(part.get("tool_use_id")), None, part.get("content", UNSET), failed)
    if kind == "tool_call_response":
        value = part.get("response", part.get("result", UNSET))
        return CallResult(label(part.get("id")), label(part.get("name")), value)
    if call := part.get("functionCall") or part.get("function_call"):
        return _chat_call(call)
    if answer := part.get("functionResponse") or part.get("function_response"):
        answer = _object(answer)
        value = answer.get("response", UNSET)
        error = value.get("error") if isinstance(value, dict) else None
        return CallResult(label(answer.get("id")), label(answer.get("name")), value, error or None)
    if part.keys() & {"toolUse", "toolResult", "citationsContent"}:
        return _converse_part(part)
    if part.get("thought") or kind not in (None, "text", "input_text", "output_text", "refusal"):
        return None
    text = part.get("text", part.get("content", part.get("refusal")))
    if text is not None and not isinstance(text, str):
        raise ValueError(f"expected text, found {brief(text, 40)}")
    return text


def _converse_part(part: dict[str, object]) -> str | RequestedCall | CallResult:
    if "toolUse" in part:
        use = _object(part["toolUse"])
        return _call(use.get("toolUseId"), use.get("name"), use.get("input"))
    if "toolResult" in part:
        result = _object(part["toolResult"])
        blocks = map(_object, _listed(result.get("content")))
        values = [block.get("json", block.get("text", block)) for block in blocks]
        failed = True if result.get("status") == "error" else None
        return CallResult(
            label(result.get("toolUseId")), None, values[0] if len(values) == 1 else values, failed
        )
    return read_message({"content": _object(part["citationsContent"]).get("content")}, "assistant").text


def _responses_item(kind: str, item: dict[str, object]) -> Message:
    """The steps of Gemini's Interactions have much the same form."""
    call_id = label(item.get("call_id") or item.get("id"))
    if kind in ("function_call", "custom_tool_call", "mcp_call", "mcp_server_tool_call"):
        call = _call(call_id, item.get("name"), item.get("arguments", item.get("input")))
        result = CallResult(call_id, call.name, item.get("output"), item.get("error") or None)
        return Message("assistant", calls=(call,), results=(result,) if kind == "mcp_call" else ())
    if kind in _ACTIONS:
        action = item.get("action") or item.get("actions") or item.get("operation")
        return Message("assistant", calls=(_call(call_id, kind.removesuffix("_call"), action),))
    if kind.endswith("_call_output"):
        failed = True if item.get("status") == "failed" else None
        return Message("tool", results=(CallResult(call_id, None, item.get("output", UNSET), failed),))
    if kind in ("function_result", "mcp_server_tool_result"):
        failed = True if item.get("is_error") else None
        result = CallResult(call_id, label(item.get("name")), item.get("result", UNSET), failed)
        return Message("tool", results=(result,))
    return Message("system")
