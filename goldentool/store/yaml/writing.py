"""Writing YAML that reads back equal, survives whitespace hooks, and is never rewrapped.

ruamel.yaml takes milliseconds a file, which is minutes for a large import, so new text is made here.
"""

import re

from goldentool.core.values import Json

# YAML 1.1's words are quoted too, for the other tools that read these files.
_WORDS = frozenset(("true", "false", "null", "yes", "no", "on", "off", "y", "n"))
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_FLOW_MARKS = re.compile(r"[,\[\]{}:?]")


def dump(value: Json) -> bytes:
    return (yaml_text(value) + "\n").encode()


def yaml_text(value: Json) -> str:
    return block(value, 0) if value and isinstance(value, dict | list) else flow(value)


def block(value: dict[str, Json] | list[Json], indent: int) -> str:
    """A non-empty collection. The first line is not indented: the caller is already there."""
    if isinstance(value, dict):
        lines = [pair(key, item, indent) for key, item in value.items()]
    else:
        lines = [list_item(item, indent) for item in value]
    return ("\n" + " " * indent).join(lines)


def pair(key: str, value: Json, indent: int) -> str:
    name = _scalar(key)
    if len(name) > 250:
        name = f"? {name}\n{' ' * indent}"
    if value and isinstance(value, dict | list):
        return f"{name}:\n{' ' * (indent + 2)}{block(value, indent + 2)}"
    return f"{name}: {_leaf(value, indent + 2)}"


def list_item(value: Json, indent: int) -> str:
    return "- " + (block if value and isinstance(value, dict | list) else _leaf)(value, indent + 2)


def flow(value: Json) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    return _quoted(value) if isinstance(value, str) and _FLOW_MARKS.search(value) else _scalar(value)


def _leaf(value: Json, indent: int) -> str:
    if isinstance(value, str) and "\n" in value and not value[0].isspace() and not value.endswith("\n\n"):
        lines = value.removesuffix("\n").split("\n")
        if all(line.isprintable() and not line.endswith(" ") for line in lines):
            header = "|" if value.endswith("\n") else "|-"
            return "\n".join([header, *(line and " " * indent + line for line in lines)])
    return flow(value) if isinstance(value, dict | list) else _scalar(value)


def _scalar(value: Json) -> str:
    if isinstance(value, str):
        plain = (
            (value[:1].isalpha() or value[:1] in ("$", "/"))
            and value[-1] not in ": "
            and ": " not in value
            and " #" not in value
            and value.isprintable()
            and value.lower() not in _WORDS
        )
        return value if plain else _quoted(value)
    if isinstance(value, float):
        text = repr(value)
        return text if "." in text else text.replace("e", ".0e")
    return "null" if value is None else str(value).lower()


def _quoted(text: str) -> str:
    if text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return '"' + "".join(map(_escape, text)) + '"'


def _escape(character: str) -> str:
    if character in _ESCAPES or character.isprintable():
        return _ESCAPES.get(character, character)
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
