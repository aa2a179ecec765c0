"""From parsed values to typed records, with messages that name the place and suggest the key."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

from goldentool.core.paths import format_path
from goldentool.core.values import Json, Location

T = TypeVar("T")


class Misfit(ValueError):
    """A value that is not of its type. `key` is the unknown key at `location`, if that is the cause."""

    def __init__(self, cause: str, location: Location, key: Location = ()) -> None:
        super().__init__(f"{format_path(location)}: {cause}" if location else cause)
        self.cause, self.location, self.key = cause, location, key


def _convert(value: Json, model: type[T]) -> T:
    # A class that msgspec does not know parses its own part of the value.
    return msgspec.convert(value, model, dec_hook=lambda kind, part: kind(part))


def parse(value: Json, model: type[T]) -> T:
    try:
        return _convert(value, model)
    except msgspec.ValidationError as error:
        cause, _, where = str(error).partition(" - at `")
        location = _locate(value, model, where, str(error))
        if isinstance(inner := error.__cause__, Misfit):
            raise Misfit(inner.cause, location + inner.location, inner.key) from None
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        cause = f"unknown key {unknown[1]!r}" + _suggest(unknown[1], model, location, "keys")
    elif choice := re.fullmatch(r"Invalid enum value '(.*)'", cause):
        cause = f"unknown value {choice[1]!r}" + _suggest(choice[1], model, location, "values")
    elif re.fullmatch(r"Expected `str[^`]*`, got `(int|float|bool)`", cause):
        cause += "; put it in quotes"
    elif "RFC3339" in cause:
        cause = "write the date as YYYY-MM-DD"
    cause = re.sub("^(Expected|Object|Invalid)", lambda word: word[0].lower(), cause).replace("`", "")
    raise Misfit(cause, location, (unknown[1],) if unknown else ())


def _locate(value: Json, model: type, where: str, message: str) -> Location:
    """msgspec writes [...] for a mapping's key; it is the key that fails the same way on its own."""
    location: list[str | int] = []
    node = value
    for name, index in re.findall(r"\.(\w+)|\[(\d+|\.\.\.)\]", where):
        step: str | int = name or (int(index) if index.isdigit() else "")
        if index == "...":
            whole = dict(node)
            for key, item in whole.items():
                node.clear()
                node[key] = item
                try:
                    _convert(value, model)
                except msgspec.ValidationError as error:
                    if str(error) == message:
                        step = key
                        break
            node.clear()
            node.update(whole)
        location.append(step)
        node = node[step]
    return tuple(location)


def _alternatives(kind: Any) -> Iterator[Any]:
    if isinstance(kind, msgspec.inspect.UnionType):
        for member in kind.types:
            yield from _alternatives(member)
    else:
        yield getattr(kind, "type", kind)


def _suggest(word: str, model: type, location: Location, what: str) -> str:

    from difflib import get_close_matches

    kinds = [msgspec.inspect.type_info(model)]
    for step in location:
        below = []
        for kind in (option for union in kinds for option in _alternatives(union)):
            below += [field.type for field in getattr(kind, "fields", ()) if field.encode_name == step]
            below += [getattr(kind, name) for name in ("item_type", "value_type") if hasattr(kind, name)]
        kinds = below
    options = [option for kind in kinds for option in _alternatives(kind)]
    if what == "keys":
        known = [field.encode_name for option in options for field in getattr(option, "fields", ())]
    else:
        known = [value for option in options for value in getattr(option, "values", ())]
    nearest = get_close_matches(word.lower(), known, 1, 0.5)
    return f"; did you mean {nearest[0]!r}?" if nearest else f"; the {what} here are {', '.join(known)}"
