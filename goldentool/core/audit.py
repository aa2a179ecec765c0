"""Audit entries, and the rule that ties each subject's content to them."""

from collections.abc import Mapping
from enum import Enum
from typing import Literal, NamedTuple, TypeAlias

from msgspec import UNSET

from goldentool.core.paths import format_path
from goldentool.core.record import Count, Record, Text
from goldentool.core.values import Json, Location, equal

Action: TypeAlias = Literal["create", "edit", "delete", "rename", "record", "adopt", "reconcile"]

_PLACEHOLDERS = (
    *("why this changed", "why this one changed", "why this branch changes them"),
    *("why this person may activate", "RATIONALE", "REASON", "WHY"),
)


class Entry(Record, frozen=True):
    """`changed` holds paths, never their values."""

    id: Text
    subject: Text
    action: Action
    rationale: str
    author: Text
    time: Text
    version: int | None
    parents: list[str]
    before: str | None
    after: str | None
    changed: list[str]
    renamed_from: str | None = None
    renamed_to: str | None = None
    patch: Count = 0


class ResultSummary(Record, frozen=True):
    """The runs that the deleting machine knew of."""

    runs: Count
    statuses: dict[str, Count] = {}
    last_status: str | None = None
    last_run: str | None = None


class Tombstone(Record, frozen=True):
    fixture: Text
    entry: Text
    rationale: str
    author: Text
    time: Text
    digest: str | None
    results: ResultSummary
    renamed_to: str | None = None


class Erasure(Record, frozen=True):
    """That a run's content was destroyed, by whom and why. It holds none of that content."""

    run: Text
    rationale: str
    author: Text
    time: Text
    fixtures: list[str] = []


def is_blank(rationale: str) -> bool:
    """Spaces, punctuation and invisible characters give no reason."""
    return not any(character.isalnum() for character in rationale)


def is_placeholder(rationale: str) -> bool:
    """What goldentool prints where a reason belongs."""
    words = " ".join(rationale.split()).strip(".\"'")
    return words in _PLACEHOLDERS or words.lower() in _PLACEHOLDERS


class Standing(NamedTuple):
    """A subject in one snapshot."""

    digest: str | None
    entries: Mapping[str, Entry]
    buried: bool  # it has a tombstone, or needs none

    @property
    def tips(self) -> list[Entry]:
        parents = {parent for entry in self.entries.values() for parent in entry.parents}
        return [entry for entry_id, entry in sorted(self.entries.items()) if entry_id not in parents]


class Lapse(Enum):
    UNEXPLAINED = "changed without a rationale"
    CREATED = "was added without a rationale"
    DELETED = "was deleted without a rationale"
    DIVERGED = "has audit entries that disagree, after a merge or a partial cherry-pick"


def lapse(now: Standing, base: Standing | None = None) -> Lapse | None:
    """Rules 1 and 2: every tip states the present digest, and a change brings a tip of its own."""
    tips = now.tips
    changed = base is not None and base.digest != now.digest
    if not now.entries and now.digest is None:
        # A branch may drop a subject of its own along with its entries; rule 3 guards the others.
        return Lapse.DELETED if changed and base and not base.entries else None
    stale = [tip for tip in tips if tip.after != now.digest]
    if stale and len(tips) > 1:
        return Lapse.DIVERGED
    repeated = changed and base is not None and all(tip in base.tips for tip in tips)
    if tips and not stale and not repeated and (now.digest or now.buried):
        return None
    if now.digest is None:
        return Lapse.DELETED
    existed = any(tip.after for tip in tips) or (base and base.digest)
    return Lapse.UNEXPLAINED if existed else Lapse.CREATED


class Edit(NamedTuple):
    """A place where two values differ. A side that lacks it is msgspec.UNSET."""

    location: Location
    old: Json
    new: Json

    @property
    def path(self) -> str:
        return format_path(self.location)


def edits(old: Json, new: Json, location: Location = ()) -> list[Edit]:
    if isinstance(old, dict) and isinstance(new, dict):
        pairs: list[tuple[str | int, Json, Json]] = [
            (key, old.get(key, UNSET), new.get(key, UNSET)) for key in {**old, **new}
        ]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        pairs = list(zip(range(len(old)), old, new, strict=True))
    else:
        return [] if equal(old, new) else [Edit(location, old, new)]
    return [edit for key, left, right in pairs for edit in edits(left, right, (*location, key))]


def parents_first(entries: dict[str, Entry]) -> list[Entry]:
    from graphlib import CycleError, TopologicalSorter

    parents = {entry.id: entry.parents for entry in entries.values()}
    try:
        order = list(TopologicalSorter(parents).static_order())
    except CycleError:
        order = sorted(entries)
    return [entries[entry_id] for entry_id in order if entry_id in entries]
