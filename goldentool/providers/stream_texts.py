"""Where an event holds a piece of a longer text, in each provider's stream."""

from collections.abc import Iterator
from typing import NamedTuple

from goldentool.core.values import Json, Location, nodes


class TextPiece(NamedTuple):
    """The pieces of one text have the same `owner`. After one that `is_last`, that owner starts another."""

    owner: str
    location: Location
    is_last: bool = False


_CHAT_TEXTS = (
    *("content", "refusal", "text", "transcript", "arguments", "input"),
    *("reasoning", "reasoning_content", "summary"),
)
_BLOCK_TEXTS = ("text", "thinking", "partial_json", "content")
_STEP_DELTAS = ("text", "arguments_delta", "thought_summary")
_ITEM_KEYS = ("type", "item_id", "output_index", "content_index", "summary_index", "command_index")


def pieces(event: object) -> Iterator[TextPiece]:
    if isinstance(event, dict):
        for find in (_chat, _responses, _anthropic, _gemini, _interactions, _bedrock, _completion):
            yield from find(event)


def _objects(holder: object, key: str) -> Iterator[tuple[int, dict[str, object]]]:
    items = holder.get(key) if isinstance(holder, dict) else None
    if isinstance(items, list):
        yield from ((position, item) for position, item in enumerate(items) if isinstance(item, dict))


def _chat(event: dict[str, object]) -> Iterator[TextPiece]:
    for position, choice in _objects(event, "choices"):
        owner = f"choice {choice.get('index', position)}"
        if isinstance(choice.get("text"), str):
            yield TextPiece(owner, ("choices", position, "text"))
        for location, node in nodes(choice.get("delta")):
            if location and isinstance(node, str) and location[-1] in _CHAT_TEXTS:
                text = f"{owner} {_by_index(choice['delta'], location)}"
                yield TextPiece(text, ("choices", position, "delta", *location))


def _by_index(node: Json, location: Location) -> list[object]:
    """A delta lists only the calls that it adds to, so a call is known by its index, not its position."""
    steps = []
    for step in location:
        node = node[step]
        steps.append(node.get("index", step) if isinstance(step, int) and isinstance(node, dict) else step)
    return steps


def _responses(event: dict[str, object]) -> Iterator[TextPiece]:
    if str(event.get("type")).endswith(".delta") and "event_type" not in event:
        owner = [event.get(key) for key in _ITEM_KEYS]
        for location, node in nodes(event.get("delta")):
            if isinstance(node, str):
                yield TextPiece(f"item {owner} {location}", ("delta", *location))


def _anthropic(event: dict[str, object]) -> Iterator[TextPiece]:
    if event.get("type") in ("content_block_start", "content_block_delta"):
        holder = "delta" if "delta" in event else "content_block"
        for key in _BLOCK_TEXTS:
            if isinstance(block := event.get(holder), dict) and isinstance(block.get(key), str):
                yield TextPiece(f"block {event.get('index')} {key}", (holder, key))


def _gemini(event: dict[str, object]) -> Iterator[TextPiece]:
    for position, candidate in _objects(event, "candidates"):
        for number, part in _objects(candidate.get("content"), "parts"):
            if isinstance(part.get("text"), str):
                owner = f"candidate {candidate.get('index', 0)} {bool(part.get('thought'))}"
                yield TextPiece(owner, ("candidates", position, "content", "parts", number, "text"))
            for place, arg in _objects(part.get("functionCall"), "partialArgs"):
                if isinstance(arg.get("stringValue"), str):
                    owner = f"candidate {candidate.get('index', 0)} argument {arg.get('jsonPath')}"
                    call = ("candidates", position, "content", "parts", number, "functionCall")
                    yield TextPiece(
                        owner, (*call, "partialArgs", place, "stringValue"), not arg.get("willContinue")
                    )


def _texts(owner: str, holder: object, start: Location, keys: tuple[str, ...]) -> Iterator[TextPiece]:
    for location, node in nodes(holder):
        if location and isinstance(node, str) and location[-1] in keys:
            yield TextPiece(f"{owner} {location}", (*start, *location))


def _interactions(event: dict[str, object]) -> Iterator[TextPiece]:
    owner, delta = f"step {event.get('index')}", event.get("delta")
    if event.get("event_type") == "step.start":
        for position, part in _objects(event.get("step"), "content"):
            yield from _texts(owner, part, ("step", "content", position), ("text",))
    elif "event_type" in event and isinstance(delta, dict) and delta.get("type") in _STEP_DELTAS:
        yield from _texts(owner, delta, ("delta",), ("text", "arguments"))


def _bedrock(event: dict[str, object]) -> Iterator[TextPiece]:
    if isinstance(block := event.get("contentBlockDelta"), dict):
        owner = f"block {block.get('contentBlockIndex')}"
        yield from _texts(owner, block.get("delta"), ("contentBlockDelta", "delta"), ("text", "input"))


def _completion(event: dict[str, object]) -> Iterator[TextPiece]:
    """InvokeModel on Llama, Titan, Cohere, Mistral or an early Claude: not read, but it must be redacted."""
    for key in ("generation", "outputText", "completion", "text"):
        if isinstance(event.get(key), str) and event.get("type", "completion") == "completion":
            yield TextPiece(key, (key,))
    for key in ("outputs", "generations"):
        for position, output in _objects(event, key):
            yield from _texts(f"{key} {position}", output, (key, position), ("text",))
