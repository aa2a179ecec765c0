"""Putting together a function call that Vertex AI streams as values, each with its JSON path."""

import copy
import re

from msgspec import Struct, convert

from goldentool.core.values import Json, parse_json

_STEP = re.compile(r"""\.([^.\[]+)|\[(\d{1,6})\]|\['((?:[^'\\]|\\.)*)'\]|\[("(?:[^"\\]|\\.)*")\]""")


class _PartialArg(Struct, rename="camel"):
    json_path: str
    string_value: str | None = None
    number_value: int | float | None = None
    bool_value: bool | None = None


class _CallPiece(Struct, rename="camel"):
    id: str | None = None
    name: str | None = None
    args: dict[str, Json] | None = None
    partial_args: list[_PartialArg] = []
    will_continue: bool = False


def with_whole_calls(parts: list[dict[str, object]]) -> list[dict[str, object]]:
    """A piece with a name starts a call. The pieces without one add to it, until one says it is the last."""
    joined: list[dict[str, object]] = []
    args: Json = None
    for part in parts:
        if part.get("functionCall") is None:
            joined.append(part)
            continue
        piece = convert(part["functionCall"], _CallPiece)
        if piece.name:
            args = {}
            joined.append({"functionCall": {"id": piece.id, "name": piece.name, "args": args}})
        elif args is None:
            if piece.args or piece.partial_args:
                raise ValueError("a tool call has no name")
            continue
        args |= copy.deepcopy(piece.args or {})
        for arg in piece.partial_args:
            _put(args, arg)
        args = args if piece.will_continue else None
    return joined


def _steps(path: str) -> list[str | int]:
    found = list(_STEP.finditer(path))
    if not found or "$" + "".join(step[0] for step in found) != path:
        raise ValueError("a streamed argument's path names no single place")
    return [
        int(index) if index else parse_json(double) if double else name or re.sub(r"\\(.)", r"\1", single)
        for name, index, single, double in (step.groups() for step in found)
    ]


def _put(holder: Json, arg: _PartialArg) -> None:
    steps = _steps(arg.json_path)
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        if isinstance(holder, list) and isinstance(step, int):
            holder += [None] * (step + 1 - len(holder))
        elif isinstance(holder, dict) and isinstance(step, str):
            holder.setdefault(step, None)
        else:
            raise ValueError("the paths of a call's streamed arguments contradict each other")
        old = holder[step]
        if following is not None:
            holder[step] = ([] if isinstance(following, int) else {}) if old is None else old
            holder = holder[step]
        elif arg.string_value is not None:
            holder[step] = (old if isinstance(old, str) else "") + arg.string_value
        elif old is None:
            holder[step] = arg.bool_value if arg.number_value is None else arg.number_value
