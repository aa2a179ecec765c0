"""The messages on a span, in each form that the GenAI conventions have had."""

import re

from msgspec import Struct

from goldentool.core.values import Json, as_text, json_or_text
from goldentool.importers.otel.span import Span, SpanEvent
from goldentool.providers.messages import Message, label, read_message

_NUMBERED = re.compile(r"gen_ai\.(prompt|completion)\.([0-9]{1,9})\.(?:tool_calls\.([0-9]{1,9})\.)?(.+)")
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")


class SpanContent(Struct, frozen=True):
    sent: list[Message]
    received: list[Message]
    finish_reason: str | None
    refusal: bool


def read_content(span: Span) -> SpanContent | None:
    """None for a span without messages. Raises ValueError."""
    attributes = dict(span.attributes)
    for event in span.events:
        attributes |= event.fields
    sent = (
        _listed(attributes, "gen_ai.input.messages")
        or _numbered(attributes, "prompt")
        or _listed(attributes, "gen_ai.prompt")
        or [_sent_event(e, match[1]) for e in span.events if (match := _MESSAGE_EVENT.fullmatch(e.name))]
    )
    received = (
        _listed(attributes, "gen_ai.output.messages")
        or _numbered(attributes, "completion")[:1]
        or _listed(attributes, "gen_ai.completion")[:1]
        or [_choice_event(event) for event in span.events if event.name == "gen_ai.choice"][:1]
    )
    # A model's output messages are alternatives; an agent's are the steps that it took.
    if attributes.get("gen_ai.operation.name") not in ("invoke_agent", "invoke_workflow"):
        received = received[:1]
    asked = [read_message(item, "user") for item in sent]
    answered = [read_message(item, "assistant") for item in received]
    if not any(message.text or message.calls for message in asked + answered):
        return None
    last = received[-1] if received else {}
    reasons = _parsed(attributes.get("gen_ai.response.finish_reasons"))
    reason = last.get("finish_reason") or (reasons[0] if reasons and isinstance(reasons, list) else reasons)
    return SpanContent(asked, answered, label(reason), bool(last.get("refusal")) or reason == "refusal")


def _parsed(value: Json) -> Json:
    return json_or_text(value) if isinstance(value, str) else value


def _listed(attributes: dict[str, Json], key: str) -> list[Json]:
    given = attributes.get(key)
    if not given:
        return []
    value = _parsed(given)
    if key.endswith(".messages"):
        if not isinstance(value, list):
            raise ValueError(f"{key} is not a JSON array; was it cut by OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT?")
        return [_parsed(item) for item in value]
    if isinstance(value, dict) and "messages" in value:
        value = value["messages"]
    if isinstance(value, list) and all(isinstance(item, dict) and "role" in item for item in value):
        return value
    return [{"content": as_text(given)}]


def _numbered(attributes: dict[str, Json], side: str) -> list[Json]:
    messages: dict[int, dict[str, Json]] = {}
    calls: dict[tuple[int, int], dict[str, Json]] = {}
    for key, value in attributes.items():
        if (match := _NUMBERED.fullmatch(key)) and match[1] == side:
            message, name = messages.setdefault(int(match[2]), {}), match[4]
            if match[3] or name.startswith("function_call."):
                calls.setdefault((int(match[2]), int(match[3] or 0)), {})[name.rpartition(".")[2]] = value
            else:
                message[name] = value
    for number, message in messages.items():
        if made := [calls[key] for key in sorted(calls) if key[0] == number]:
            message["tool_calls"] = made
    return [_with_blocks(messages[number]) for number in sorted(messages)]


def _with_blocks(message: dict[str, Json]) -> dict[str, Json]:
    """Attributes are flat, so a list of content blocks arrives as JSON text. Other JSON is just text."""
    message = message | {"tool_calls": _parsed(message.get("tool_calls"))}
    content = message.get("content")
    if message.get("role") == "tool" or content is None:
        return message
    blocks = _parsed(content)
    if blocks and isinstance(blocks, list) and all(map(_is_block, blocks)):
        return message | {"content": blocks}
    return message | {"content": as_text(content)}


def _is_block(block: Json) -> bool:
    keys = ("text", "tool_use_id", "toolUse", "toolResult", "image_url", "source", "thinking", "input")
    is_typed = isinstance(block, dict) and ("type" in block or len(block) == 1)
    return is_typed and any(key in block for key in keys)


def _event_body(event: SpanEvent) -> dict[str, Json]:
    body = _parsed(event.fields.get("gen_ai.event.content"))
    return body if isinstance(body, dict) else event.fields


def _sent_event(event: SpanEvent, role: str) -> Json:
    return _with_blocks({"role": role} | _event_body(event))


def _choice_event(event: SpanEvent) -> Json:
    body = _event_body(event)
    message = _parsed(body.get("message"))
    if not isinstance(message, dict):
        message = {"content": body.get("message")}
    return _with_blocks(body | message)
