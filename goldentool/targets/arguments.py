"""Making what a function asks for from JSON values: Pydantic models, dataclasses, and a turn's arguments.

Like the worker, it runs in the project's interpreter (3.8 or later): standard library only.
"""

from __future__ import annotations

import contextlib
import enum
import inspect
import json
import sys
import types
import typing
from typing import Any

_UNIONS = (typing.Union, getattr(types, "UnionType", typing.Union))
_FROM_TEXT = ("Decimal", "UUID", "Path", "PurePath")


class BadArgument(Exception):
    """The function was not called."""


def wanted_types(function: Any, parameters: list[inspect.Parameter]) -> dict[str, Any]:
    """The annotations that name a model or a dataclass, by parameter."""
    if hasattr(function, "raw_function"):  # under Pydantic's validate_call, which converts them itself
        return {}
    code = inspect.unwrap(getattr(function, "func", function))
    code = code if inspect.isroutine(code) or inspect.isclass(code) else type(code).__call__
    names = getattr(code, "__globals__", None) or getattr(inspect.getmodule(code), "__dict__", {})
    found = {p.name: _resolved(p.annotation, names) for p in parameters if p.annotation is not p.empty}
    return {name: kind for name, kind in found.items() if _has_model(kind) and not _used_as_dict(code, name)}


def _resolved(annotation: Any, names: dict[str, Any]) -> Any:
    """One by one, since a name that only a type checker imports must not hide the others."""
    old = {"list": typing.List, "dict": typing.Dict, "tuple": typing.Tuple, "set": typing.Set}
    holder: Any = types.SimpleNamespace(__annotations__={"it": annotation})
    try:
        return typing.get_type_hints(holder, names, old if sys.version_info < (3, 9) else {})["it"]
    except Exception:
        return Any


def _is_pydantic(kind: Any) -> bool:
    return any(base.__name__ == "BaseModel" and "pydantic" in base.__module__ for base in _bases(kind))


def _bases(kind: Any) -> tuple[type, ...]:
    return kind.__mro__ if inspect.isclass(kind) and not typing.get_origin(kind) else ()


def _has_model(kind: Any) -> bool:
    own = typing.get_origin(kind) or kind
    return (
        _is_pydantic(kind)
        or hasattr(own, "__dataclass_fields__")
        or any(map(_has_model, typing.get_args(kind)))
    )


def _used_as_dict(function: Any, name: str) -> bool:
    """Such a function works with a dict whatever its annotation says, and would break on anything else."""
    import ast

    try:
        source = inspect.getsource(function)
        nodes = list(ast.walk(ast.parse("if 1:\n" + source if source[0].isspace() else source)))
    except (OSError, TypeError, SyntaxError):
        return False
    names = {name}

    def is_it(node: Any) -> bool:
        while isinstance(node, ast.Subscript):
            node = node.value
        return isinstance(node, ast.Name) and node.id in names

    def is_text(node: Any) -> bool:
        node = node.value if type(node).__name__ == "Index" else node  # before Python 3.9
        return isinstance(node, ast.Constant) and isinstance(node.value, str)

    def called(call: ast.Call) -> str:
        return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))

    def needs_dict(node: Any) -> bool:
        if isinstance(node, ast.Subscript):
            return is_it(node.value) and is_text(node.slice) and not is_map
        if isinstance(node, ast.keyword):
            return node.arg is None and is_it(node.value)
        if not isinstance(node, ast.Call):
            return False
        if isinstance(node.func, ast.Attribute) and is_it(node.func.value):
            return called(node) in ("get", "items", "keys") and not is_map
        if not node.args or not is_it(node.args[0]):
            return False
        if called(node) == "isinstance":
            return getattr(node.args[-1], "id", "") == "dict"
        return called(node) in ("dumps", "model_validate", "parse_obj")

    written = str(getattr(function, "__annotations__", {}).get(name)).lower()
    is_map = "dict[" in written or "mapping[" in written
    for node in nodes:
        if isinstance(node, (ast.For, ast.comprehension)) and is_it(node.iter):
            names.add(getattr(node.target, "id", name))
    return any(map(needs_dict, nodes))


def converted(kind: Any, value: Any, where: str) -> Any:
    origin, args = typing.get_origin(kind), typing.get_args(kind)
    if origin in _UNIONS:
        return _one_of(args, value, where)
    if origin is typing.Literal:
        _require(value in args, "one of " + ", ".join(map(repr, args)), value, where)
        return value
    kind = origin or kind
    if not inspect.isclass(kind) or kind is Any:
        return value
    if _is_pydantic(kind):
        return _made(where, _pydantic_model, kind, value)
    if hasattr(kind, "__dataclass_fields__"):
        return _dataclass(kind, value, where)
    if issubclass(kind, enum.Enum):
        return _made(where, kind, value)
    if hasattr(kind, "fromisoformat") or kind.__name__ in _FROM_TEXT:
        text = str(value)
        if hasattr(kind, "fromisoformat"):
            return _made(where, kind.fromisoformat, text.replace("Z", "+00:00"))
        return _made(where, kind, text)
    if kind.__name__ in ("dict", "Mapping", "MutableMapping"):
        _require(isinstance(value, dict), "an object", value, where)
        return {key: converted(args[-1] if args else Any, v, f"{where}.{key}") for key, v in value.items()}
    if kind.__name__ in ("list", "tuple", "set", "frozenset", "Sequence", "Iterable", "Collection"):
        _require(isinstance(value, list), "a list", value, where)
        kinds = args if kind is tuple and args and args[-1] is not ... else (args[:1] or (Any,)) * len(value)
        _require(len(kinds) == len(value), f"a list of {len(kinds)}", value, where)
        items = [converted(k, item, f"{where}[{i}]") for i, (k, item) in enumerate(zip(kinds, value))]
        return _made(where, kind, items) if kind in (tuple, set, frozenset) else items
    if kind in (str, int, float, bool, type(None)):
        _require(type(value) is kind or (kind, type(value)) == (float, int), kind.__name__, value, where)
    return value


def _one_of(kinds: tuple[Any, ...], value: Any, where: str) -> Any:
    if value is None and type(None) in kinds:
        return None
    problems = []
    for kind in kinds:
        try:
            return converted(kind, value, where)
        except BadArgument as problem:
            problems += [] if kind is type(None) else [str(problem)]
    raise BadArgument("; or ".join(problems))


def _pydantic_model(kind: Any, value: Any) -> Any:
    # As JSON, since a strict model takes a date or a tuple only from there.
    return (getattr(kind, "model_validate_json", None) or kind.parse_raw)(json.dumps(value))


def _dataclass(kind: Any, value: Any, where: str) -> Any:
    _require(isinstance(value, dict), f"an object for {kind.__name__}", value, where)
    if hasattr(kind, "__pydantic_validator__"):
        return _made(where, kind.__pydantic_validator__.validate_json, json.dumps(value))
    hints = {
        name: _resolved(annotation, getattr(sys.modules.get(base.__module__), "__dict__", {}))
        for base in reversed(kind.__mro__)
        for name, annotation in getattr(base, "__annotations__", {}).items()
    }
    fields = {
        key: item
        if item is None and getattr(kind, key, ...) is None
        else converted(hints.get(key, Any), item, f"{where}.{key}")
        for key, item in value.items()
    }
    return _made(where, lambda: kind(**fields))


def _require(holds: bool, wanted: str, value: Any, where: str) -> None:
    if not holds:
        raise BadArgument(f"{where}: expected {wanted}, found {type(value).__name__}")


def _made(where: str, make: Any, *args: Any) -> Any:
    try:
        return make(*args)
    except (ValueError, TypeError, ArithmeticError) as error:
        lines = [f"{where}: {error}"]
        # Pydantic's own text quotes the input cut short, and half a value would slip past redaction.
        with contextlib.suppress(AttributeError):
            lines = [".".join(map(str, (where, *e["loc"]))) + f": {e['msg']}" for e in error.errors()]  # type: ignore[union-attr]
        raise BadArgument("; ".join(lines)) from None


def for_a_turn(
    parameters: list[inspect.Parameter], messages: list[Any], turn: dict[str, Any], extras: dict[str, Any]
) -> Any:
    """The messages, or a function's arguments by name if it asks for more. `turn` has what is on offer."""
    named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    if not named or named[0] is not parameters[0]:
        return messages
    offered = {"message": messages[-1]["content"], "session_id": turn["session_id"], **turn["context"]}
    first, *others = [p for p in named if p is named[0] or p.name not in extras]
    if not any(p.default is p.empty for p in others):
        # Its one parameter is for the messages, whatever it is called.
        offered.pop(first.name, None)
    given = {p.name: offered[p.name] for p in (first, *others) if p.name in offered}
    if any(p.kind is p.VAR_KEYWORD for p in parameters):
        given.update({key: item for key, item in turn["context"].items() if key != first.name})
    left = [p for p in (first, *others) if p.name not in given]
    holder = next((p for p in left if p is first or p.name in ("messages", "history")), None)
    holder = holder or next((p for p in left if p.default is p.empty), None)
    if lacking := [p.name for p in left if p is not holder and p.default is p.empty]:
        raise BadArgument(f"{lacking[0]} is not message, session_id or a key of the input")
    if not given:
        return messages
    return {**given, holder.name: messages} if holder else given
