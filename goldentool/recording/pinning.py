"""Whether a request is the recorded one, and if not, how it differs."""

import copy
import json
import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from urllib.parse import unquote

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core import patterns
from goldentool.core.differences import structural_edits
from goldentool.core.paths import find, format_path
from goldentool.core.recording import Call
from goldentool.core.ruleset import Volatile
from goldentool.core.values import (
    Json,
    as_text,
    brief,
    equal,
    is_number,
    json_or_text,
    map_text,
    nodes,
    to_json,
)
from goldentool.core.words import edit_lines
from goldentool.redaction.numbers import ACCOUNT, PHONE, SSN, WRITTEN
from goldentool.redaction.redactor import PLACEHOLDER, Redactor, embedded, ungrouped
from goldentool.redaction.sensitive import CARD, CREDENTIAL, EMAIL, IBAN, NUMBERS, SECRET, find_sensitive

# What a placeholder may stand for. The bounds keep a changed prompt from hiding in one.
_STANDS_FOR = {
    EMAIL: r"[^\s@]{1,64}@[^\s@]{1,255}?|[^\s@]{1,192}?%(?:25)?40[^\s@]{1,255}?",
    CARD: r"\d[\d -]{11,22}?\d",
    IBAN: r"[A-Za-z]{2}\d\d[A-Za-z0-9 -]{8,40}?",
    **dict.fromkeys((PHONE, SSN, ACCOUNT), WRITTEN),
    "KEY": r"-----BEGIN[\w\s+/=\\:,-]{1,8000}?|\S{1,4000}?",
    "SECRET": r"[^\n]{1,400}?",
    "ADDRESS": r"[\s\S]{1,200}?",
    "FIELD": r"[^\n]{1,2000}?",
}
# In "Mary Ann Lee", nothing tells where the first name ends.
_RUN_TOGETHER = re.compile(rf"(?!\[EMAIL){PLACEHOLDER.pattern}[\s,.'/-]{{0,3}}{PLACEHOLDER.pattern}")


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
    if equal(recorded, asked):
        return True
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
    if not isinstance(recorded, str) or not (holes := list(PLACEHOLDER.finditer(recorded))):
        return False
    if holes[0][0] == recorded and (is_number(asked) or (asked and isinstance(asked, str))):
        asked = text = as_text(asked)
        if holes[0][1] not in (EMAIL, *NUMBERS):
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
    if kind in NUMBERS:
        return r"\(?" + r"[ \xa0()./-]{0,3}".join(map(re.escape, ungrouped(known)))
    return "|".join(map(re.escape, (known, to_json(known)[1:-1], json.dumps(known)[1:-1])))


def _redacted_fields(call: Call, volatile: Volatile) -> Iterator[tuple[str, str, re.Match[str]]]:
    """Each placeholder that is no credential's in a request that acts, after its field's name and text."""
    if not call.acts:
        return
    fields = [
        ("path", call.path),
        *((f"query {k}", v) for k, v in _address(call, call, volatile)["query"].items()),
    ]
    fields += [(format_path(at), node) for at, node in nodes(pinned(call, volatile)) if isinstance(node, str)]
    for name, value in fields:
        for hole in PLACEHOLDER.finditer(text := as_text(value)):
            if hole[1] not in (CREDENTIAL, SECRET):
                yield name, text, hole


def other_values(
    recorded: Call,
    values: Mapping[str, str],
    earlier: Mapping[str, Sequence[str]],
    volatile: Volatile,
    redactor: Redactor | None,
) -> Iterator[str]:
    """Where a request that acts, and that `match` gave these values, is known not to have the recorded one.

    `earlier` are the values that placeholders have had in this run.
    """
    fields = list(_redacted_fields(recorded, volatile)) if values else []
    unsure = {hole[0] for _, text, hole in fields if _RUN_TOGETHER.search(text)}
    for name, _, hole in fields:
        kind, value = hole[1], values.get(hole[0], hole[0])
        has_form = kind in (EMAIL, CARD, IBAN)
        if "[" in unquote(value):
            # It came from a replayed reply. Of a name or an address, the target may have meant a part.
            differs = has_form and value != hole[0] and bool(PLACEHOLDER.fullmatch(value))
        elif hole[0] in unsure:
            differs = False
        elif redactor and redactor.key_name == recorded.redacted_by:
            spellings = (value, as_text(json_or_text(f'"{value}"')))
            differs = all(redactor.placeholder(text, kind) != hole[0] for text in spellings)
        else:
            known = [
                ungrouped(v) for v in earlier.get(hole[0], ()) if has_form and (v, kind) in find_sensitive(v)
            ]
            differs = bool(known) and ungrouped(value) not in known
        if differs:
            yield f"{name}: recorded {hole[0]}, sent another value"


def unpinned(calls: Sequence[Call], volatile: Volatile) -> Iterator[str]:
    """Warnings for a recording that is about to be stored."""
    for call in calls:
        names = dict.fromkeys(name for name, _, _ in _redacted_fields(call, volatile))
        if names and call.draw == 0:
            listed = ", ".join(list(names)[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
            yield (
                f"{call.line} is not pinned in other clones, such as CI's, at {listed}: the value is "
                "redacted, and another may pass there. To pin it, use a synthetic value, name it in the "
                "fixture's input or description, and record again"
            )


def nearest(asked: Call, candidates: list[Call], volatile: Volatile) -> Call:
    def distance(recorded: Call) -> tuple[bool, ...]:
        mine, theirs = ((call.endpoint, call.tool, call.method, call.path) for call in (asked, recorded))
        return tuple(map(operator.ne, mine, theirs))

    closest = sorted(candidates, key=distance)[:20]
    return min(closest, key=lambda call: (distance(call), len(_differences(call, asked, volatile))))


def describe_miss(asked: Call, candidates: list[Call], volatile: Volatile) -> str:
    """The differences from the nearest recorded request. `asked` is redacted, since values are cut here."""
    recorded = nearest(asked, candidates, volatile)
    lines = _differences(recorded, asked, volatile, in_words=True) or [
        "it is made more often than it was recorded"
        if match(recorded, asked, volatile) is not None
        else "values that were redacted are no longer equal, or no longer different, in the same places"
    ]
    return "\n".join(lines[:8] + ([f"and {len(lines) - 8} more"] if len(lines) > 8 else []))


def _differences(recorded: Call, asked: Call, volatile: Volatile, in_words: bool = False) -> list[str]:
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
            if in_words and isinstance(edit.old, str) and isinstance(edit.new, str):
                # Another clone made other placeholders for the same values.
                was, now = (PLACEHOLDER.sub(r"[\1]", text) for text in (edit.old, edit.new))
                lines[-1] = "\n".join([lines[-1], *edit_lines(was, now, 8)])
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
