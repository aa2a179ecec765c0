"""Whether a request is the recorded one, and if not, how it differs."""

import copy
import re

from goldentool.model import patterns
from goldentool.model.paths import find, format_path
from goldentool.model.recording import Call
from goldentool.model.redaction import PLACEHOLDER, embedded
from goldentool.model.ruleset import Volatile
from goldentool.model.sensitive import CARD, EMAIL, IBAN
from goldentool.model.values import Json, as_text, brief, equal, map_text

# What a placeholder may stand for. The bounds keep a changed prompt from hiding in one.
_STANDS_FOR = {
    EMAIL: r"[^\s@]{1,64}@[^\s@]{1,255}?",
    CARD: r"\d[\d -]{11,22}?\d",
    IBAN: r"[A-Z]{2}\d\d[A-Z0-9 ]{8,40}?",
    "KEY": r"\S{1,4000}?",
    "SECRET": r"[^\n]{1,400}?",
}


def pinned(call: Call, volatile: Volatile) -> Json:
    """The request without its volatile parts."""
    request = copy.deepcopy(call.request) if volatile.ignore else call.request
    for location in sorted(
        {at for path in volatile.ignore for at, _ in find(path, request)}, key=len, reverse=True
    ):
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
        return recorded.keys() == asked.keys() and all(
            _fits(v, asked[k], values) for k, v in recorded.items()
        )
    if isinstance(recorded, list) and isinstance(asked, list):
        return len(recorded) == len(asked) and all(map(_fits, recorded, asked, [values] * len(asked)))
    if equal(recorded, asked):
        return True
    if not isinstance(recorded, str) or not (holes := list(PLACEHOLDER.finditer(recorded))):
        return False
    if holes[0][0] == recorded and not isinstance(asked, dict | list):
        return values.setdefault(recorded, as_text(asked)) == as_text(asked)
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
        known = re.escape(values[hole[0]]) if hole[0] in values else None
        shape = known or PLACEHOLDER.pattern + "|" + _STANDS_FOR.get(hole[1], r"[^\n]{1,120}?")
        found = re.compile(f"({shape}){literal}" + ("" if following else r"\Z")).match(asked, position)
        if found is None:
            return False
        values[hole[0]], position = found[1], found.end()
    return True


def describe_miss(asked: Call, candidates: list[Call], volatile: Volatile) -> str:
    """The differences from the nearest recorded request."""
    lines = min((_differences(recorded, asked, volatile) for recorded in candidates[:20]), key=len)
    return "\n".join(lines[:8] + ([f"and {len(lines) - 8} more"] if len(lines) > 8 else []))


def _differences(recorded: Call, asked: Call, volatile: Volatile) -> list[str]:
    from deepdiff import DeepDiff

    routes = [f"{call.method} {call.endpoint}{call.path}" for call in (recorded, asked)]
    lines = [f"recorded {routes[0]}, sent {routes[1]}"] if routes[0] != routes[1] else []
    old, new = pinned(recorded, volatile), pinned(asked, volatile)
    tree = DeepDiff(old, new, view="tree", ignore_private_variables=False, threshold_to_diff_deeper=0)
    for report, levels in tree.items():
        for level in levels:
            path = format_path(tuple(level.path(output_format="list")))
            if report.endswith("added"):
                lines.append(f"{path}: added {brief(level.t2)}")
            elif report.endswith("removed"):
                lines.append(f"{path}: removed {brief(level.t1)}")
            elif not _fits(level.t1, level.t2, {}):
                lines.append(
                    "{}: recorded {}, sent {}".format(path, *_near_first_difference(level.t1, level.t2))
                )
    return lines or [
        "values that were redacted are no longer equal, or no longer different, in the same places"
    ]


def _near_first_difference(old: Json, new: Json) -> tuple[str, str]:
    if isinstance(old, str) and isinstance(new, str):
        same = next(
            (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new))
        )
        # From the start of a word, so that a sensitive value is whole and is recognised.
        if (start := old.rfind(" ", 0, max(same - 30, 0))) > 20:
            old, new = "…" + old[start:], "…" + new[start:]
    return brief(old), brief(new)
