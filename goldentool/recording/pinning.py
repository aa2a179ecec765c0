"""Whether a request is the recorded one, and if not, how it differs."""

import copy
import json
import re

from msgspec import UNSET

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
    if call.role not in ("target", "critic"):
        return call.request
    paths = volatile.ignore if call.role == "target" else []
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
    for pattern in volatile.ignore_patterns:
        request = map_text(request, lambda text, pattern=pattern: patterns.replace(pattern, "…", text))  # type: ignore[misc]
    return request


def match(recorded: Call, asked: Call, volatile: Volatile) -> dict[str, str] | None:
    """None on a miss. Otherwise, the value that each of the recording's placeholders has this time."""
    values: dict[str, str] = {}
    if (recorded.endpoint, recorded.method) != (asked.endpoint, asked.method):
        return None
    same = _fits([recorded.path, pinned(recorded, volatile)], [asked.path, pinned(asked, volatile)], values)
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


def describe_miss(asked: Call, candidates: list[Call], volatile: Volatile) -> str:
    """The differences from the nearest recorded request. `asked` is redacted, since values are cut here."""
    lines = min((_differences(recorded, asked, volatile) for recorded in candidates[:20]), key=len)
    return "\n".join(lines[:8] + ([f"and {len(lines) - 8} more"] if len(lines) > 8 else []))


def _differences(recorded: Call, asked: Call, volatile: Volatile) -> list[str]:
    routes = [f"{call.method} {call.endpoint}{call.path}" for call in (recorded, asked)]
    lines = [f"recorded {routes[0]}, sent {routes[1]}"] if routes[0] != routes[1] else []
    for edit in structural_edits(pinned(recorded, volatile), pinned(asked, volatile)):
        if edit.old is UNSET:
            lines.append(f"{edit.path}: added {brief(edit.new)}")
        elif edit.new is UNSET:
            lines.append(f"{edit.path}: removed {brief(edit.old)}")
        elif not _fits(edit.old, edit.new, {}):
            old, new = _near_first_difference(edit.old, edit.new)
            lines.append(f"{edit.path}: recorded {old}, sent {new}")
    return lines or [
        "values that were redacted are no longer equal, or no longer different, in the same places"
    ]


def _near_first_difference(old: Json, new: Json) -> tuple[str, str]:
    if isinstance(old, str) and isinstance(new, str):
        # Another clone made other placeholders for the same values, and that is no difference.
        left, right = (PLACEHOLDER.sub(lambda hole: "?" * len(hole[0]), text) for text in (old, new))
        differing = (i for i, (a, b) in enumerate(zip(left, right, strict=False)) if a != b)
        same = next(differing, min(len(old), len(new)))
        if (start := max(old.rfind(" ", 0, max(same - 30, 0)), same - 60)) > 20:
            old, new = "…" + old[start:], "…" + new[start:]
    return brief(old), brief(new)
