"""JSONPath (RFC 9535): finding nodes, and printing their locations."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from goldentool.core.errors import NoVerdict
from goldentool.core.values import Json, Location, to_json

if TYPE_CHECKING:
    from jsonpath_rfc9535 import JSONPathQuery

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_IS_NAME = re.compile(_NAME).fullmatch
_STEP = re.compile(rf"\.({_NAME})|\[(0|[1-9][0-9]{{0,8}})\]|\.\*|\[\*\]")
_PLAIN = re.compile(rf"\$(?:{_STEP.pattern})*")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


@lru_cache(maxsize=4096)
def format_path(location: Location) -> str:
    """Dotted where it can be: $.items[0]['unit price']."""
    return "$" + "".join(map(format_step, location))


def format_step(step: str | int) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    return f".{step}" if _IS_NAME(step) else f"[{quote(step)}]"


def quote(name: str) -> str:
    """A string literal for use inside a path."""
    return "'" + to_json(name)[1:-1].replace('\\"', '"').replace("'", "\\'") + "'"


@cache
def _compile(path: str) -> "tuple[str | int | None, ...] | JSONPathQuery":
    # Names, indexes and * are nearly every path in use, and walking them here saves the library's import.
    if _PLAIN.fullmatch(path):
        return tuple(name or (int(index) if index else None) for name, index in _STEP.findall(path))
    from goldentool.core.path_library import compile_query

    return compile_query(path)


def require_path(path: str) -> None:
    """Raise ValueError unless the path is valid."""
    _compile(path)


@cache
def _names(path: str) -> tuple[str, ...] | None:
    """The steps of a path that has only names, as most have."""
    steps = _compile(path)
    names = tuple(step for step in steps if isinstance(step, str)) if isinstance(steps, tuple) else None
    return names if names == steps else None


def find(path: str, value: Json) -> list[tuple[Location, Json]]:
    if (names := _names(path)) is not None:
        for name in names:
            if type(value) is not dict or name not in value:
                return []
            value = value[name]
        return [(names, value)]
    steps = _compile(path)
    if not isinstance(steps, tuple):
        try:
            # The library would take a bare string for a document to parse.
            matches = steps.find(None if isinstance(value, str) else value)
        except RecursionError:
            raise NoVerdict(f"{path}: the value is nested too deeply") from None
        return [(node.location, node.value if node.location else value) for node in matches]
    found: list[tuple[Location, Json]] = [((), value)]
    for step in steps:
        below: list[tuple[Location, Json]] = []
        for location, node in found:
            if type(node) is dict:
                if step is None:
                    below += [((*location, key), item) for key, item in node.items()]
                elif step in node:
                    below.append(((*location, step), node[step]))
            elif type(node) is list:
                if step is None:
                    below += [((*location, index), item) for index, item in enumerate(node)]
                elif isinstance(step, int) and step < len(node):
                    below.append(((*location, step), node[step]))
        found = below
    return found


@cache
def wildcards(path: str) -> int:
    """How many of a path's steps can match more than one node."""
    return len(re.findall(r"\*|\.\.|\?|\[[^\]?]*[:,]", _QUOTED.sub("", path)))
