"""What a CSV column's name says: where its cells go in a run, and how they become values."""

import re
import shlex
from collections.abc import Callable
from itertools import pairwise

from msgspec import UNSET, Struct

from goldentool.core.limits import NESTING
from goldentool.core.values import Json, brief, is_number, json_or_text, parse_json

NAMES = ("id", "input", "output", "expected", "failure", "error", "tools", "description", "tags", "model")
NESTED = ("input", "output", "expected")

_MEANT_AS_JSON = re.compile(r"""\s*(\[\s*)?\{\s*["'“]|\s*\[\s*["'“]""")


def text_or_structure(cell: str) -> Json:
    if _MEANT_AS_JSON.match(cell):
        return parse_json(cell)
    return json_or_text(cell) if cell.lstrip().startswith(("{", "[")) else cell


def _number(cell: str) -> Json:
    if not is_number(value := json_or_text(cell)):
        raise ValueError("write it as in 1234.5, with no grouping, unit or leading zero")
    return value


def _boolean(cell: str) -> bool:
    if cell.strip().lower() not in ("true", "false"):
        raise ValueError("write true or false")
    return cell.strip().lower() == "true"


_TYPES: dict[str, Callable[[str], Json]] = {
    "": text_or_structure,
    "text": str,
    "number": _number,
    "boolean": _boolean,
    "json": parse_json,
}


class Column(Struct, frozen=True):
    heading: str
    keys: tuple[str, ...]
    type: str

    def value(self, cell: str) -> Json:
        """UNSET for an empty cell of a type that has no empty value."""
        if not cell.strip() and self.type not in ("", "text"):
            return UNSET
        try:
            return _TYPES[self.type](cell)
        except ValueError as error:
            wanted = f"a {self.type}" if self.type in ("number", "boolean") else "JSON"
            advice = "" if self.type else f"; if it is text, name the column {self.heading}:text"
            raise ValueError(f"{self.heading}: {brief(cell, 40)} is not {wanted} ({error}){advice}") from None


def is_known(heading: str) -> bool:
    return re.split(r"[.:]", heading)[0].strip().lower() in NAMES


def read_columns(headings: list[str]) -> dict[int, Column]:
    """The columns to read, by position. Raises ValueError."""
    columns = {i: _column(heading) for i, heading in enumerate(headings) if heading and heading[0] != "#"}
    ordered = sorted(columns.values(), key=lambda column: column.keys)
    for one, other in pairwise(ordered):
        if other.keys[: len(one.keys)] == one.keys:
            both = f"{one.heading!r} and {other.heading!r}"
            raise ValueError(f"the columns {both} fill the same field; keep one")
    return columns


def _column(heading: str) -> Column:
    name, _, kind = heading.partition(":")
    root, *fields = (part.strip() for part in name.split("."))
    if root.lower() not in NAMES or ((fields or kind) and root.lower() not in NESTED):
        raise ValueError(
            f"unknown column {heading!r}; the columns are {', '.join(NAMES)}, input.FIELD and output.FIELD. "
            f"Rename it, read it with --map input={shlex.quote(heading)} or the like, "
            "or leave it out with --ignore-part or a # before its name"
        )
    if not all(fields) or len(fields) > NESTING // 2:
        raise ValueError(f"the column {heading!r} names no usable field; write it as in input.ticket")
    if kind.strip().lower() not in _TYPES:
        raise ValueError(f"the column {heading!r} has an unknown type; use :text, :number, :boolean or :json")
    if not root.islower():
        # The whole heading was capitalised. A field such as orderId was not, and keeps its spelling.
        fields = [f.lower() if f in (f.upper(), f.title(), f.capitalize()) else f for f in fields]
    return Column(heading, (root.lower(), *fields), kind.strip().lower())
