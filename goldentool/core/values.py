"""JSON's data model, which every input, output and file is held to."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from goldentool.core.limits import NESTING
from goldentool.core.python_values import json_value

Json: TypeAlias = Any
Location: TypeAlias = tuple[str | int, ...]

_KINDS = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}


class NotJson(ValueError):
    """A value outside JSON's data model."""

    def __init__(self, cause: str, location: Location = ()) -> None:
        super().__init__(cause)
        self.location = location


def kind(value: Json) -> str:
    return _KINDS[type(value)]


def is_number(value: Json) -> bool:
    return type(value) in (int, float)


def equal(a: Json, b: Json) -> bool:
    """JSON equality: 1 is 1.0, but true is not 1."""
    return bool(a == b) and _same_booleans(a, b)


def _same_booleans(a: Json, b: Json) -> bool:
    if type(a) is dict:
        for key, value in a.items():  # A loop, as this is on every run's way.
            if type(value) is not str and not _same_booleans(value, b[key]):
                return False
        return True
    if type(a) is list:
        return all(map(_same_booleans, a, b))
    return (type(a) is bool) == (type(b) is bool)


def require_json(value: Json, depth: int = 0) -> None:
    """Raise NotJson unless the value can be stored and read back as it is."""
    cls = type(value)
    if cls is str:
        if not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError:
                raise NotJson("the text holds half of a surrogate pair, which is not Unicode") from None
    elif cls is dict or cls is list:
        if depth >= NESTING:
            raise NotJson(f"nested more than {NESTING} levels deep")
        for key, item in value.items() if cls is dict else enumerate(value):
            if cls is dict:
                if type(key) is not str:
                    raise NotJson(f"the key {json.dumps(key, default=str)} is not text; put it in quotes")
                if not key.isascii():
                    require_json(key)
            if type(item) is str and item.isascii():
                continue
            try:
                require_json(item, depth + 1)
            except NotJson as error:
                error.location = (key, *error.location)
                raise
    elif cls is float:
        if not math.isfinite(value):
            raise NotJson(f"{value} is not a JSON number; put it in quotes if it is text")
    elif cls not in _KINDS:
        raise NotJson(f"a {cls.__name__} is not a JSON value")


def as_json(value: object) -> Json:
    """A Python value as a target's result would become. Raises ValueError."""
    try:
        converted = json_value(value)
    except (TypeError, RecursionError) as error:
        raise NotJson(str(error)) from None
    require_json(converted)
    return converted


def _unique_keys(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    result = dict(pairs)
    if len(result) != len(pairs):
        keys = [key for key, _ in pairs]
        raise NotJson(f"the key {next(key for key in result if keys.count(key) > 1)!r} appears twice")
    return result


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys)


def parse_json(text: str) -> Json:
    """Strict JSON. Raises ValueError: json.JSONDecodeError has a position, NotJson a location."""
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise NotJson(f"nested more than {NESTING} levels deep") from None
    require_json(value)
    return value


def json_or_text(text: str) -> Json:
    """The value that the text spells in JSON, or else the text itself."""
    try:
        return parse_json(text)
    except ValueError:
        return text


def to_json(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else to_json(value)


def brief(value: Json, width: int = 120) -> str:
    """A value on one line, cut to fit a message."""
    text = to_json(value)
    return text if len(text) <= width else text[: width - 1] + "…"


def nodes(value: Json, location: Location = ()) -> Iterator[tuple[Location, Json]]:
    """Every node, parents first."""
    yield location, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from nodes(item, (*location, key))


def map_text(value: Json, change: Callable[[str], str]) -> Json:
    """A copy in which every string, keys included, has gone through `change`."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {change(key): map_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_text(item, change) for item in value]
    return value


def includes(whole: Json, part: Json) -> bool:
    """Equality, except that an object may have more keys than `part` names."""
    if isinstance(whole, dict) and isinstance(part, dict):
        return all(key in whole and includes(whole[key], item) for key, item in part.items())
    return equal(whole, part)


def excerpt(text: str, width: int = 300) -> str:
    """The start of a text, for a message. It ends on a whole word: half a secret would not be recognised."""
    text = " ".join(text[: width * 20].split())
    if len(text) <= width:
        return text
    backwards = text[:width][::-1]
    last_word = re.match(r"[^\s\"',]*(?: [A-Z0-9]{4,6}\b)*", backwards)
    return text[: width - (last_word.end() if last_word else 0)] + "…"


def texts_in(value: Json) -> list[str]:
    """The scalars below a value, so that a pattern never meets JSON's own quotes and escapes."""
    if isinstance(value, str):
        return [value]
    scalars = (node for _, node in nodes(value) if not isinstance(node, dict | list))
    return [as_text(node) for node in scalars if node is not None]


def shared_ends(old: Sequence[Json], new: Sequence[Json]) -> tuple[int, int]:
    """How many items two lists have in common at the start, and of the others, at the end."""
    head, tail, shortest = 0, 0, min(len(old), len(new))
    while head < shortest and equal(old[head], new[head]):
        head += 1
    while head + tail < shortest and equal(old[-1 - tail], new[-1 - tail]):
        tail += 1
    return head, tail
