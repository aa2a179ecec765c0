"""Server-sent events: reading them, and changing what they carry."""

import copy
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TypeAlias

from msgspec import Struct

from goldentool.core.patterns import deferred
from goldentool.core.values import Json, Location, as_text, equal, json_or_text, nodes
from goldentool.providers.stream_texts import pieces

Change: TypeAlias = Callable[[Json], Json]
# The pieces of one text: the event's position, the place in it, and the piece.
_Text: TypeAlias = list[tuple[int, Location, str]]

# Not str.splitlines, which also splits at characters that JSON text may hold.
_LINE = deferred(r"([^\r\n]+|(?=[\r\n]))(\r\n|\r|\n|\Z)")
_DATA = deferred(r"\ufeff?data(?:: ?|\Z)")
_FRAMING = deferred(r"(?:event: ?[a-z_.]+)?")


class _Line(Struct, frozen=True):
    prefix: str
    content: str
    ending: str


def read_events(text: str) -> list[Json]:
    """The data of each event: its JSON, or its text where it is not JSON, as with [DONE] or a cut event."""
    lines = _lines(text)
    return [_value(lines, numbers) for numbers in _events(lines)]


def named_events(text: str) -> Iterator[tuple[str | None, str]]:
    """The name of each event, where the line before its data gives one, and its data as it was written."""
    lines = _lines(text)
    for numbers in _events(lines):
        before = lines[numbers[0] - 1].content if numbers[0] else ""
        name = before.removeprefix("event:").strip() if before.startswith("event:") else None
        yield name, "\n".join(lines[number].content for number in numbers)


def write_event(name: str | None, data: str) -> str:
    lines = [f"data: {line}\n" for line in re.split(r"\r\n|\r|\n", data)]
    return (f"event: {name}\n" if name else "") + "".join(lines) + "\n"


def stream_values(text: str) -> list[Json]:
    """All that a stream says: its events, with their pieces of text taken out, and those texts whole."""
    other_lines = (line.content for line in _lines(text) if line.content and not line.prefix)
    return [*chunk_values(read_events(text)), *other_lines]


def chunk_values(chunks: list[Json]) -> list[Json]:
    """The same for parsed events, or for a Gemini stream that came as one JSON array."""
    events = copy.deepcopy(chunks)
    texts = ["".join(piece for _, _, piece in found) for found in _take_texts(events)]
    return [*events, *texts]


def rewrite_stream(text: str, change: Change) -> str:
    """The stream with each whole text, and each event, put through `change`. The rest keeps its bytes."""
    lines = _lines(text)
    events = list(_events(lines))
    before = [_value(lines, numbers) for numbers in events]
    written = [
        line.prefix
        + (line.content if line.prefix or _FRAMING.fullmatch(line.content) else as_text(change(line.content)))
        + line.ending
        for line in lines
    ]
    for numbers, old, new in zip(events, before, rewrite_chunks(before, change), strict=True):
        if not equal(old, new):
            data = new if isinstance(new, str) else json.dumps(new, ensure_ascii=False, separators=(",", ":"))
            for number in numbers:
                written[number] = ""
            last = lines[numbers[-1]]
            written[numbers[-1]] = "data: " + data.replace("\n", "\ndata: ") + last.ending
    return "".join(written)


def rewrite_chunks(chunks: list[Json], change: Change) -> list[Json]:
    """The same for parsed events, or for a Gemini stream that came as one JSON array."""
    events = copy.deepcopy(chunks)
    # With the pieces out, `change` sees each text once and whole, and never mistakes a piece for a value.
    texts = _take_texts(events)
    events = [change(event) for event in events]
    changed = False
    for found in texts:
        old = "".join(piece for _, _, piece in found)
        new = as_text(change(old))
        changed |= new != old
        for number, (position, location, piece) in enumerate(found):
            _fill(events[position], location, piece if new == old else "" if number else new)
    if changed:
        drop_tokens(events)
    return events


def _lines(text: str) -> list[_Line]:
    lines = []
    for content, ending in _LINE.findall(text):
        prefix = match[0] if (match := _DATA.match(content)) else ""
        lines.append(_Line(prefix, content[len(prefix) :], ending))
    return lines


def _events(lines: list[_Line]) -> Iterator[list[int]]:
    """For each event, the positions of its data lines."""
    numbers: list[int] = []
    for number, line in enumerate(lines):
        if line.prefix:
            numbers.append(number)
        elif numbers and not line.content:
            yield numbers
            numbers = []
    if numbers:
        yield numbers


def _value(lines: list[_Line], numbers: list[int]) -> Json:
    return json_or_text("\n".join(lines[number].content for number in numbers))


def _take_texts(events: list[Json]) -> list[_Text]:
    """Gather the pieces of each text, and leave their places empty."""
    texts: dict[tuple[str, int], _Text] = {}
    finished: Counter[str] = Counter()
    for position, event in enumerate(events):
        for owner, location, is_last in list(pieces(event)):
            holder = _at(event, location[:-1])
            if piece := holder[location[-1]]:
                texts.setdefault((owner, finished[owner]), []).append((position, location, piece))
                holder[location[-1]] = ""
            finished[owner] += is_last
    return list(texts.values())


def _at(value: Json, location: Location) -> Json:
    for step in location:
        value = value[step]
    return value


def _fill(event: Json, location: Location, piece: str) -> None:
    try:
        vacant = _at(event, location) == ""
    except (LookupError, TypeError):
        return  # `change` replaced the field that held it
    if vacant:
        _at(event, location[:-1])[location[-1]] = piece


def drop_tokens(events: list[Json]) -> None:
    """Log probabilities spell the old text again, token by token."""
    for holder in [node for _, node in nodes(events) if isinstance(node, dict)]:
        for key in ("logprobs", "logprobsResult"):
            if holder.get(key):
                holder[key] = [] if isinstance(holder[key], list) else None
