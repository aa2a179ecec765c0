"""The messages in a span's attributes and events, in each form that the conventions have had."""

import re

from goldentool.core.accounting import Fields
from goldentool.core.limits import NESTING
from goldentool.core.values import Json, as_text, json_or_text
from goldentool.importers.spans.span import SpanEvent

MESSAGE_EVENT = re.compile(r"gen_ai\.(?:(system|user|assistant|tool)\.message|choice)")
# OpenInference wraps each level in a key that names it.
_WRAPPING = ("message", "message_content", "tool_call")


def parsed(value: Json) -> Json:
    return json_or_text(value) if isinstance(value, str) else value


def sent_items(fields: Fields, events: list[SpanEvent]) -> list[Json]:
    """By OpenTelemetry's conventions. Raises ValueError."""
    roles = ((event, MESSAGE_EVENT.fullmatch(event.name)) for event in events)
    return (
        _listed(fields, "gen_ai.input.messages")
        or numbered(fields, "gen_ai.prompt")
        or _listed(fields, "gen_ai.prompt")
        or [_with_blocks({"role": role[1]} | _body(event)) for event, role in roles if role and role[1]]
    )


def received_items(fields: Fields, events: list[SpanEvent], is_agent: bool) -> list[Json]:
    """A model's output messages are alternatives; an agent's are the steps that it took."""
    items = _listed(fields, "gen_ai.output.messages")
    is_agent = is_agent and bool(items)
    items = (
        items
        or numbered(fields, "gen_ai.completion")
        or _listed(fields, "gen_ai.completion")
        or [_choice(event) for event in events if event.name == "gen_ai.choice"]
    )
    # Anthropic has no alternatives. Its instrumentation numbers the blocks of the one reply.
    thoughts = [item for item in items if isinstance(item, dict) and item.get("role") == "thinking"]
    source = [fields.rest.get(f"gen_ai.{key}") for key in ("system", "provider.name", "request.model")]
    if is_agent or thoughts or re.search("anthropic|claude", as_text(source), re.IGNORECASE):
        blocks = [
            item | {"role": "assistant", "content": None} if item in thoughts else item for item in items
        ]
        return blocks if is_agent or len(blocks) < 2 else [_as_one(blocks)]
    for index, other in enumerate(items[1:], 1):
        fields.account.unknown("other-choices", other, f"{fields.place}, choice {index}")
    return items[:1]


def _as_one(blocks: list[Json]) -> dict[str, Json]:
    whole: dict[str, Json] = {}
    for block in (block if isinstance(block, dict) else {"content": block} for block in blocks):
        for key, value in block.items():
            if key in ("content", "parts", "tool_calls") and value:
                whole[key] = whole.get(key, []) + (value if isinstance(value, list) else [value])
            elif value:
                whole[key] = value
    return whole


def _listed(fields: Fields, key: str) -> list[Json]:
    given = fields.take(key)
    if not given:
        return []
    value = parsed(given)
    if key.endswith(".messages"):
        if not isinstance(value, list):
            raise ValueError(f"{key} is not a JSON array; was it cut by OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT?")
        return [parsed(item) for item in value]
    if isinstance(value, dict) and "messages" in value:
        fields.account.search("json-text", value, fields.at(key), only_calls=True)
        value = value["messages"]
    if isinstance(value, list) and all(isinstance(item, dict) and "role" in item for item in value):
        return value
    fields.account.search("json-text", value, fields.at(key), only_calls=True)
    return [{"content": as_text(given)}]


def numbered(fields: Fields, prefix: str) -> list[Json]:
    """The messages that are spread over PREFIX.N.*."""
    tree: dict[str, Json] = {}
    for key in [key for key in fields.rest if key.startswith(f"{prefix}.")]:
        *steps, last = [step for step in key[len(prefix) + 1 :].split(".") if step not in _WRAPPING] or [""]
        if not steps or not steps[0].isdecimal() or len(steps) > NESTING // 10:
            continue
        node = tree
        for step in steps:
            node = node.setdefault(step, {}) if isinstance(node, dict) else None
        if isinstance(node, dict) and last not in node:
            node[last] = fields.take(key)
    return [_with_blocks(message) for message in _with_lists(tree) if isinstance(message, dict)]


def _with_lists(node: Json) -> Json:
    if not isinstance(node, dict):
        return node
    if all(key.isdecimal() and len(key) < 10 for key in node):
        return [_with_lists(node[key]) for key in sorted(node, key=int)]
    return {key: item if key == "arguments" else _with_lists(item) for key, item in node.items()}


def _with_blocks(message: dict[str, Json]) -> dict[str, Json]:
    """Attributes are flat, so a list of content blocks arrives as JSON text. Other JSON is just text."""
    message = message | {"tool_calls": parsed(message.get("tool_calls"))}
    if name := message.pop("function_call_name", None):
        message["function_call"] = {
            "name": name,
            "arguments": message.pop("function_call_arguments_json", None),
        }
    if "contents" in message and "parts" not in message:
        message["content" if message.get("content") is None else "parts"] = message.pop("contents")
        return message
    if "user" in message and "content" not in message:  # a completion's prompt
        message["content"] = message.pop("user")
    content = message.get("content")
    if message.get("role") == "tool" or content is None:
        return message
    blocks = parsed(content)
    is_list = isinstance(blocks, list) and any(map(_is_block, blocks))
    if is_list and all(_is_block(block) or (isinstance(block, dict) and "type" in block) for block in blocks):
        return message | {"content": blocks}
    return message | {"content": as_text(content)}


def _is_block(block: Json) -> bool:
    keys = ("text", "tool_use_id", "toolUse", "toolResult", "image_url", "source", "thinking", "input")
    is_typed = isinstance(block, dict) and ("type" in block or len(block) == 1)
    return is_typed and any(key in block for key in (*keys, "toolCallId", "functionCall", "function_call"))


def _body(event: SpanEvent) -> dict[str, Json]:
    body = parsed(event.fields.get("gen_ai.event.content"))
    fields = body if isinstance(body, dict) else event.fields
    noise = ("gen_ai.system", "gen_ai.provider.name", "timeUnixNano", "time_unix_nano")
    return {key: value for key, value in fields.items() if key not in noise}


def _choice(event: SpanEvent) -> Json:
    body = _body(event)
    given = body.pop("message", None)
    message = parsed(given)
    if not isinstance(message, dict):
        message = {} if given is None else {"content": given}
    return _with_blocks(body | {key: value for key, value in message.items() if value or key not in body})
