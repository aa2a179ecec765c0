"""`--map FIELD=PATH`: where a file of some other form keeps the parts of a run."""

from collections.abc import Iterable
from typing import NamedTuple

from goldentool.core.accounting import Account
from goldentool.core.errors import GoldenError
from goldentool.core.paths import find, quote, require_path, wildcards
from goldentool.core.signs import is_empty
from goldentool.core.values import Json, Location
from goldentool.importers.run_shapes import in_full

FIELDS = (
    *("id", "input", "output", "expected", "tools", "expected_tools", "messages", "error", "failure"),
    *("checks", "description", "tags", "model"),
)
_NESTED = ("input", "output", "expected")
_LISTS = ("tools", "expected_tools", "messages")


class FieldMap(NamedTuple):
    field: str
    path: str

    @classmethod
    def parse(cls, text: str) -> "FieldMap":
        field, _, path = (part.strip() for part in text.partition("="))
        root, dot, inner = field.partition(".")
        if not path or root not in FIELDS or (dot and (root not in _NESTED or not inner or "." in inner)):
            raise GoldenError(
                f"--map takes FIELD=PATH, as in input=$.question, not {text!r}; "
                f"the fields are {', '.join(FIELDS)}, input.NAME and output.NAME"
            )
        path = path if path.startswith("$") else f"$[{quote(path)}]"
        try:
            require_path(path)
        except ValueError as error:
            raise GoldenError(f"--map {text}: {error}; a name with a space is written $['a name']") from None
        return cls(field, path)

    def __str__(self) -> str:
        return f"--map {self.field}={self.path}"


def parse_maps(texts: Iterable[str]) -> tuple[FieldMap, ...]:
    maps = tuple(map(FieldMap.parse, texts))
    fields = [each.field for each in maps]
    for field in fields:
        if fields.count(field) > 1 or any(other.startswith(f"{field}.") for other in fields):
            raise GoldenError(f"--map fills {field} twice; keep one")
    return maps


def mapped(run: Json, maps: tuple[FieldMap, ...], account: Account, matched: set[FieldMap]) -> Json:
    """The run with each mapped part moved to its field, and the rest left to be accounted for."""
    if not isinstance(run, dict):
        return run
    moved: dict[str, Json] = {}
    taken: list[Location] = []
    for each in maps:
        if not (found := find(each.path, run)):
            continue
        matched.add(each)
        taken += [location for location, _ in found]
        value = [value for _, value in found] if wildcards(each.path) else found[0][1]
        if each.field in _LISTS and wildcards(each.path):
            value = [item for part in value for item in (part if isinstance(part, list) else [part])]
        value = in_full(value) if each.field == "tools" else value
        root, _, inner = each.field.partition(".")
        moved[root] = moved.get(root, {}) | {inner: value} if inner else value
    rest = _without(run, taken) or {}
    for field in {each.field.partition(".")[0] for each in maps} & rest.keys():
        if not is_empty(displaced := rest.pop(field)):
            account.unknown(field, displaced, f"$.{field}")
    return rest | moved


def _without(value: Json, locations: list[Location]) -> Json:
    """None where nothing is left."""
    if not locations:
        return value
    if () in locations:
        return None
    below: dict[str | int, list[Location]] = {}
    for step, *rest in locations:
        below.setdefault(step, []).append(tuple(rest))
    if isinstance(value, list):
        left = [_without(item, below.get(index, [])) for index, item in enumerate(value)]
        return None if all(map(is_empty, left)) else left
    pairs = ((key, _without(item, below.get(key, []))) for key, item in value.items())
    return {key: item for key, item in pairs if item is not None or key not in below} or None
