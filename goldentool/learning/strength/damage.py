"""The damaged copies of an approved run. They depend on the run and the seed, and never on the rules."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.compare.rules.normalized import normalize
from goldentool.compare.tool_names import is_named_as_lookup
from goldentool.compare.tools import has_failed, http_method
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.paths import find, format_path
from goldentool.core.rules import CompareTools
from goldentool.core.values import Json, Location, brief, equal, is_number, nodes
from goldentool.learning.strength.misstatements import is_sentence, misstatements, other_name, other_number

KINDS = (
    *("number", "name", "date", "drop", "negate", "reverse", "empty", "refuse", "swap"),
    *("drop_call", "repeat_call", "alter_call"),
)
_MOST_FIELDS = 60


class Damage(NamedTuple):
    """`location` is in the output or, with a `tool`, in the list of calls. It took away the words `lost`."""

    kind: str
    location: Location
    change: str
    outcome: Outcome
    tool: str | None = None
    lost: str = ""


class _Wrong(NamedTuple):
    """Another value for one node."""

    kind: str
    change: str
    value: Json
    lost: str = ""


def _may_have_changed_state(call: ToolCall, settings: CompareTools) -> bool:
    """By its method or name, and not by `free`: freeing a tool that writes is a weakness to be shown."""
    method = http_method(call)
    reads = method in ("GET", "HEAD") or (method is None and is_named_as_lookup(call.name))
    return not reads and not has_failed(call, settings.error_pattern, settings.common_errors)


def _change(old: Json, new: Json) -> str:
    return f"{brief(old, 70)} → {brief(new, 70)}"


def _put(whole: Json, location: Location, value: Json) -> Json:
    if not location:
        return value
    copy = whole.copy()
    copy[location[0]] = _put(whole[location[0]], location[1:], value)
    return copy


def _wrong_texts(text: str, is_answer: bool, others: Iterable[Json], random: Random) -> Iterator[_Wrong]:
    ways: dict[tuple[str, str], list[_Wrong]] = {}
    for kind, way, old, new, whole in misstatements(text, is_answer):
        if whole != text:
            change = _change(old, new) if new or kind == "empty" else f"without {brief(old, 70)}"
            ways.setdefault((kind, way), []).append(_Wrong(kind, change, whole, old))
    yield from map(random.choice, ways.values())
    if not is_sentence(text) and all(kind in ("empty", "refuse") for kind, _ in ways):
        # Another fixture's label is likelier than a made-up one, and a contract would allow it.
        labels = (other for other in others if isinstance(other, str) and normalize(other) != normalize(text))
        label = next(labels, other_name(text))
        yield _Wrong("name", _change(text, label), label, text)


def _wrong_values(value: Json, is_answer: bool, others: Iterable[Json], random: Random) -> Iterator[_Wrong]:
    if isinstance(value, str):
        yield from _wrong_texts(value, is_answer, others, random)
    elif isinstance(value, bool):
        yield _Wrong("negate", _change(value, not value), not value)
    elif is_number(value):
        number = (
            type(value)(other_number(repr(value))) if 1e-300 < abs(value) < 1e300 else type(value)(not value)
        )
        yield _Wrong("number", _change(value, number), number)
    elif isinstance(value, list) and value:
        at = random.randrange(len(value))
        yield _Wrong("drop", f"without {brief(value[at], 70)}", value[:at] + value[at + 1 :])


def _fields(value: Json, seed: str) -> list[tuple[Location, Json]]:
    """One node of each field: the items of a list are mostly under the same rules."""
    alike: dict[tuple[str | None, ...], list[tuple[Location, Json]]] = {}
    for location, node in nodes(value):
        if node is not None and not isinstance(node, dict):
            field = tuple(step if isinstance(step, str) else None for step in location)
            alike.setdefault(field, []).append((location, node))
    random = Random(seed)
    chosen = [random.choice(found) for found in alike.values()]
    return chosen if len(chosen) <= _MOST_FIELDS else random.sample(chosen, _MOST_FIELDS)


def _first_difference(approved: Json, other: Json) -> Location | None:
    for location, node in nodes(approved):
        if not (node and isinstance(node, dict | list)):
            found = [value for _, value in find(format_path(location), other)]
            if isinstance(node, str) and found and isinstance(found[0], str):
                if normalize(node) != normalize(found[0]):
                    return location
            elif not equal([node], found):
                return location
    return None


def _to_output(approved: Outcome, others: dict[str, Json], seed: str) -> Iterator[Damage]:
    output = approved.output
    for location, node in _fields(output, seed) if output is not UNSET else ():
        path = format_path(location)
        beside = (value for other in others.values() for _, value in find(path, other))
        for wrong in _wrong_values(node, not location, beside, Random(seed + path)):
            damaged = replace(approved, output=_put(output, location, wrong.value))
            yield Damage(wrong.kind, location, wrong.change, damaged, lost=wrong.lost)
    if approved.failure or (isinstance(output, dict) and output):
        yield Damage("empty", (), "an empty answer", replace(approved, output={}, failure=None))
    for name, other in others.items() if approved.failure or output is not UNSET else ():
        if (where := () if approved.failure else _first_difference(output, other)) is not None:
            yield Damage(
                "swap", where, f"the answer of {name}", replace(approved, output=other, failure=None)
            )
            break


def _to_calls(approved: Outcome, settings: CompareTools, seed: str) -> Iterator[Damage]:
    calls, by_tool = approved.tools or [], dict[str, list[int]]()
    for at, call in enumerate(calls):
        if _may_have_changed_state(call, settings):
            by_tool.setdefault(call.name, []).append(at)

    def in_place_of(at: int, made: Sequence[ToolCall]) -> Outcome:
        return replace(approved, tools=[*calls[:at], *made, *calls[at + 1 :]])

    for tool, places in by_tool.items():
        random = Random(seed + tool)
        call = calls[at := random.choice(places)]
        yield Damage("drop_call", (at,), f"{tool} is not called", in_place_of(at, []), tool)
        yield Damage("repeat_call", (at,), f"{tool} is called again", in_place_of(at, [call, call]), tool)
        for location, node in _fields(call.args, seed + tool):
            if wrongs := list(_wrong_values(node, False, (), random)):
                wrong = random.choice(wrongs)
                altered = in_place_of(at, [replace(call, args=_put(call.args, location, wrong.value))])
                yield Damage("alter_call", (at, "args", *location), f"{tool}: {wrong.change}", altered, tool)


def damages(approved: Outcome, others: dict[str, Json], settings: CompareTools, seed: str) -> list[Damage]:
    """`others` are the approved outputs of some other fixtures, by their names."""
    found = [*_to_output(approved, others, seed), *_to_calls(approved, settings, seed)]
    return sorted(found, key=lambda damage: KINDS.index(damage.kind))
