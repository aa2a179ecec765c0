"""Where an event holds a piece of a longer text, in each provider's stream."""

from collections.abc import Iterator
from typing import TypeAlias

from goldentool.core.values import Json, Location, nodes

# What the pieces of one text have in common, and where this piece lies in its event.
Piece: TypeAlias = tuple[str, Location]

_CHAT_TEXTS = (
    *("content", "refusal", "text", "transcript", "arguments", "input"),
    *("reasoning", "reasoning_content", "summary"),
)
_BLOCK_TEXTS = ("text", "thinking", "partial_json", "content")
_ITEM_KEYS = ("type", "item_id", "output_index", "content_index", "summary_index", "command_index")


def pieces(event: object) -> Iterator[Piece]:
    if isinstance(event, dict):
        for find in (_chat, _responses, _anthropic, _gemini):
            yield from find(event)


def _objects(holder: object, key: str) -> Iterator[tuple[int, dict[str, object]]]:
    items = holder.get(key) if isinstance(holder, dict) else None
    if isinstance(items, list):
        yield from ((position, item) for position, item in enumerate(items) if isinstance(item, dict))


def _chat(event: dict[str, object]) -> Iterator[Piece]:
    for position, choice in _objects(event, "choices"):
        owner = f"choice {choice.get('index', position)}"
        if isinstance(choice.get("text"), str):
            yield owner, ("choices", position, "text")
        for location, node in nodes(choice.get("delta")):
            if location and isinstance(node, str) and location[-1] in _CHAT_TEXTS:
                text = f"{owner} {_by_index(choice['delta'], location)}"
                yield text, ("choices", position, "delta", *location)


def _by_index(node: Json, location: Location) -> list[object]:
    """A delta lists only the calls that it adds to, so a call is known by its index, not its position."""
    steps = []
    for step in location:
        node = node[step]
        steps.append(node.get("index", step) if isinstance(step, int) and isinstance(node, dict) else step)
    return steps


def _responses(event: dict[str, object]) -> Iterator[Piece]:
    if str(event.get("type")).endswith(".delta"):
        owner = [event.get(key) for key in _ITEM_KEYS]
        for location, node in nodes(event.get("delta")):
            if isinstance(node, str):
                yield f"item {owner} {location}", ("delta", *location)


def _anthropic(event: dict[str, object]) -> Iterator[Piece]:
    if event.get("type") in ("content_block_start", "content_block_delta"):
        holder = "delta" if "delta" in event else "content_block"
        for key in _BLOCK_TEXTS:
            if isinstance(block := event.get(holder), dict) and isinstance(block.get(key), str):
                yield f"block {event.get('index')} {key}", (holder, key)


def _gemini(event: dict[str, object]) -> Iterator[Piece]:
    for position, candidate in _objects(event, "candidates"):
        for number, part in _objects(candidate.get("content"), "parts"):
            if isinstance(part.get("text"), str):
                owner = f"candidate {candidate.get('index', 0)} {bool(part.get('thought'))}"
                yield owner, ("candidates", position, "content", "parts", number, "text")
