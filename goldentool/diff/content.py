"""The differences between two states of one file: a fixture, a document, or any other."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec import UNSET

from goldentool.core import digest
from goldentool.core.outcome import ToolCall
from goldentool.core.values import Json, equal
from goldentool.diff.changes import Area, FieldChange
from goldentool.diff.tool_calls import call_differences
from goldentool.diff.values import aligned_edits, dotted, field_changes


def fixture_differences(old: Json, new: Json) -> Iterator[FieldChange]:
    if not all(value is UNSET or isinstance(value, dict) for value in (old, new)):
        yield from file_differences(old, new)
        return
    before, after = (dict(value or {}) for value in (old, new))
    yield from field_changes("input", "input", before.pop("input", UNSET), after.pop("input", UNSET))
    yield from field_changes("output", "$", *(_take(side, "expect", "output") for side in (before, after)))
    yield from _tools(_take(before, "expect", "tools"), _take(after, "expect", "tools"))
    vaults = [_take(value, "source", "vault") or {} for value in (before, after)]
    yield from field_changes("vault", "vault", *vaults)
    yield from setting_differences(before, after)


def _take(value: dict[str, Json], parent: str, key: str) -> Json:
    if not isinstance(value.get(parent), dict):
        return UNSET
    value[parent] = dict(value[parent])
    return value[parent].pop(key, UNSET)


def _tools(old: Json, new: Json) -> list[FieldChange]:
    with suppress(msgspec.ValidationError):
        before, after = (msgspec.convert(value or [], list[ToolCall]) for value in (old, new))
        if found := list(call_differences(before, after)):
            return found
    return field_changes("tools", "expect.tools", old, new)


def setting_differences(old: Json, new: Json, path: str = "") -> Iterator[FieldChange]:
    """Settings are named without an index, so that the same edit reads the same in every file."""
    if old is UNSET and isinstance(new, dict | list) and new:
        old = type(new)()
    elif new is UNSET and isinstance(old, dict | list) and old:
        new = type(old)()
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            pair = old.get(key, UNSET), new.get(key, UNSET)
            if key == "checks" and not path:
                yield from _checks(*pair)
            elif path.endswith("compare"):
                yield from [] if equal(*pair) else [FieldChange("settings", f"{path} {key}", *pair)]
            elif path or key not in ("expect", "source") or any(pair):
                yield from setting_differences(*pair, f"{path}.{key}".removeprefix("."))
        return
    for edit in aligned_edits(old, new):
        name = path if len(edit.location) == 1 else dotted(path, edit)
        yield FieldChange("settings", name, edit.old, edit.new)


def _checks(old: Json, new: Json) -> Iterator[FieldChange]:
    def split(checks: Json) -> tuple[dict[str, Json], list[Json]]:
        listed = checks if isinstance(checks, list) else [] if checks is UNSET else [checks]
        named = {c["name"]: c for c in listed if isinstance(c, dict) and isinstance(c.get("name"), str)}
        bodies = {name: {k: v for k, v in check.items() if k != "name"} for name, check in named.items()}
        return bodies, [check for check in listed if check not in named.values()]

    (before, old_rest), (after, new_rest) = split(old), split(new)
    for name in {**before, **after}:
        pair = before.get(name, UNSET), after.get(name, UNSET)
        yield from field_changes("settings", f'check "{name}"', *pair)
    yield from setting_differences(old_rest, new_rest, "checks")


def file_differences(old: Json, new: Json, area: Area = "file", name: str = "") -> list[FieldChange]:
    """Each side is a parsed value, bytes, or UNSET."""
    if all(value is UNSET or isinstance(value, dict) for value in (old, new)):
        return list(setting_differences(old, new))
    before, after = _readable(old), _readable(new)
    if isinstance(old, bytes) or isinstance(new, bytes):
        return [] if old == new else [FieldChange(area, name or "content", before, after)]
    return field_changes(area, "$", before, after)


def _readable(value: Json) -> Json:
    if not isinstance(value, bytes):
        return value
    if b"\0" not in value:
        with suppress(UnicodeDecodeError):
            return value.decode()
    return {"bytes": len(value), "digest": digest.of_bytes(value)}
