"""Whether a request is the recorded one, and if not, how it differs."""

import copy
import json
import operator
import re
from fnmatch import fnmatchcase
from functools import partial

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core import patterns
from goldentool.core.differences import structural_edits
from goldentool.core.paths import find
from goldentool.core.recording import Call
from goldentool.core.ruleset import Volatile
from goldentool.core.values import Json, as_text, brief, equal, is_number, map_text, to_json
from goldentool.redaction.redactor import PLACEHOLDER, embedded, ungrouped
from goldentool.redaction.sensitive import CARD, EMAIL, IBAN

# What a placeholder may stand for. The bounds keep a changed prompt from hiding in one.
_STANDS_FOR = {
    EMAIL: r"[^\s@]{1,64}@[^\s@]{1,255}?",
    CARD: r"\d[\d -]{11,22}?\d",
    IBAN: r"[A-Z]{2}\d\d[A-Z0-9 ]{8,40}?",
    "KEY": r"-----BEGIN[\w\s+/=\\:,-]{1,8000}?|\S{1,4000}?",
    "SECRET": r"[^\n]{1,400}?",
    "ADDRESS": r"[\s\S]{1,200}?",
    "FIELD": r"[^\n]{1,2000}?",
}


def pinned(call: Call, volatile: Volatile) -> Json:
    """The request without its volatile parts."""
    # A judge's request is its question: with a part left out, an old answer would pass a new text.
    if call.role not in ("target", "world", "critic"):
        return call.request
    paths = volatile.ignore if call.by_target else []
    request = copy.deepcopy(call.request) if paths else call.request
    for location in sorted({at for path in paths for at, _ in find(path, request)}, key=len, reverse=True):
        if not location:
            return None
        holder = request
        for step in location[:-1]:
            holder = holder[step]
        if isinstance(holder, dict):
            del holder[location[-1]]
        else:
            holder[location[-1]] = None
    return _without_patterns(request, volatile)


def _without_patterns(value: Json, volatile: Volatile) -> Json:
    for pattern in volatile.ignore_patterns:
        value = map_text(value, partial(patterns.replace, pattern, "…"))
    return value


def _address(call: Call, other: Call, volatile: Volatile) -> dict[str, Json]:
    """What is pinned beside the body, as far as both calls have it."""
    if not call.by_target or call.query is None:
        return {"path": call.path, "query": call.query or {}, "header": {}}
    ignored = [name.lower() for name in volatile.ignore_parameters]
    query, headers = (
        {
            name: value
            for name, value in given.items()
            if not any(fnmatchcase(name.lower(), i) for i in ignored)
        }
        for given in (call.query, call.headers if call.role == other.role else {})
    )
    return dict(_without_patterns({"path": call.path, "query": query, "header": headers}, volatile))


def _at_the_same_place(recorded: Call, asked: Call) -> Call:
    """A model is reached by its endpoint's variable or by its own URL, as a .env file is there or not."""
    direct, named = (recorded, asked) if "://" in recorded.endpoint else (asked, recorded)
    is_either = (
        "://" in direct.endpoint and "://" not in named.endpoint and asked.role == recorded.role == "target"
    )
    if is_either and direct.path.endswith(named.path):
        return replace(asked, endpoint=recorded.endpoint, path=recorded.path)
    return asked


def match(recorded: Call, asked: Call, volatile: Volatile) -> dict[str, str] | None:
    """None on a miss. Otherwise, the value that each of the recording's placeholders has this time."""
    values: dict[str, str] = {}
    asked = _at_the_same_place(recorded, asked)
    same = (
        (recorded.endpoint, recorded.method) == (asked.endpoint, asked.method)
        and _fits(_address(recorded, asked, volatile), _address(asked, recorded, volatile), values)
        and _fits(pinned(recorded, volatile), pinned(asked, volatile), values)
    )
    return values if same and len(set(values.values())) == len(values) else None


def _fits(recorded: Json, asked: Json, values: dict[str, str]) -> bool:
    if isinstance(recorded, dict) and isinstance(asked, dict):
        # A key can be a placeholder too.
        renamed = [
            [[k, v] for k, v in a.items() if k not in b] for a, b in ((recorded, asked), (asked, recorded))
        ]
        return _fits(renamed[0], renamed[1], values) and all(
            _fits(v, asked[k], values) for k, v in recorded.items() if k in asked
        )
    if isinstance(recorded, list) and isinstance(asked, list):
        return len(recorded) == len(asked) and all(map(_fits, recorded, asked, [values] * len(asked)))
    if equal(recorded, asked):
        return True
    if not isinstance(recorded, str) or not (holes := list(PLACEHOLDER.finditer(recorded))):
        return False
    if holes[0][0] == recorded and (is_number(asked) or (asked and isinstance(asked, str))):
        asked = text = as_text(asked)
        if holes[0][1] not in (EMAIL, CARD, IBAN):
            return values.setdefault(recorded, text) == text
    if not isinstance(asked, str):
        return False
    if isinstance(inner := embedded(recorded), dict | list) and isinstance(
        other := embedded(asked), dict | list
    ):
        return _fits(inner, other, values)
    # Each hole takes the shortest text that the next literal part follows, and there is no going back.
    position = holes[0].start()
    if asked[:position] != recorded[:position]:
        return False
    for hole, following in zip(holes, [*holes[1:], None], strict=True):
        literal = re.escape(recorded[hole.end() : following.start() if following else None])
        shape = _shape(hole[1], values.get(hole[0]))
        found = re.compile(f"({shape}){literal}" + ("" if following else r"\Z")).match(asked, position)
        if found is None:
            return False
        values.setdefault(hole[0], found[1])
        position = found.end()
    return True


def _shape(kind: str, known: str | None) -> str:
    if known is None:
        return PLACEHOLDER.pattern + "|" + _STANDS_FOR.get(kind, r"[^\n]{1,120}?")
    if kind in (CARD, IBAN):
        return "[ -]?".join(map(re.escape, ungrouped(known)))
    return "|".join(map(re.escape, (known, to_json(known)[1:-1], json.dumps(known)[1:-1])))


def nearest(asked: Call, candidates: list[Call], volatile: Volatile) -> Call:
    def distance(recorded: Call) -> tuple[bool, ...]:
        mine, theirs = ((call.endpoint, call.tool, call.method, call.path) for call in (asked, recorded))
        return tuple(map(operator.ne, mine, theirs))

    closest = sorted(candidates, key=distance)[:20]
    return min(closest, key=lambda call: (distance(call), len(_differences(call, asked, volatile))))


def describe_miss(asked: Call, candidates: list[Call], volatile: Volatile) -> str:
    """The differences from the nearest recorded request. `asked` is redacted, since values are cut here."""
    recorded = nearest(asked, candidates, volatile)
    lines = _differences(recorded, asked, volatile) or [
        "it is made more often than it was recorded"
        if match(recorded, asked, volatile) is not None
        else "values that were redacted are no longer equal, or no longer different, in the same places"
    ]
    return "\n".join(lines[:8] + ([f"and {len(lines) - 8} more"] if len(lines) > 8 else []))


def _differences(recorded: Call, asked: Call, volatile: Volatile) -> list[str]:
    asked = _at_the_same_place(recorded, asked)
    routes = [f"{call.method} {call.endpoint}{call.path}" for call in (recorded, asked)]
    lines = [] if _fits(routes[0], routes[1], {}) else [f"recorded {routes[0]}, sent {routes[1]}"]
    old, new = _address(recorded, asked, volatile), _address(asked, recorded, volatile)
    beside = [] if lines else [edit for edit in structural_edits(old, new) if edit.location[0] != "path"]
    named = [(f"{edit.location[0]} {edit.location[1]}", edit) for edit in beside]
    named += [
        (edit.path, edit) for edit in structural_edits(pinned(recorded, volatile), pinned(asked, volatile))
    ]
    for name, edit in named:
        if edit.old is UNSET:
            lines.append(f"{name}: added {brief(edit.new)}")
        elif edit.new is UNSET:
            lines.append(f"{name}: removed {brief(edit.old)}")
        elif not _fits(edit.old, edit.new, {}):
            lines.append("{}: recorded {}, sent {}".format(name, *_near_first_difference(edit.old, edit.new)))
    return lines


def _near_first_difference(old: Json, new: Json) -> tuple[str, str]:
    if isinstance(old, str) and isinstance(new, str):
        # Another clone made other placeholders for the same values, and that is no difference.
        left, right = (PLACEHOLDER.sub(lambda hole: "?" * len(hole[0]), text) for text in (old, new))
        differing = (i for i, (a, b) in enumerate(zip(left, right, strict=False)) if a != b)
        same = next(differing, min(len(old), len(new)))
        if (start := max(old.rfind(" ", 0, max(same - 30, 0)), same - 60)) > 20:
            old, new = "…" + old[start:], "…" + new[start:]
    return brief(old), brief(new)
