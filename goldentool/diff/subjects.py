"""One subject on the two sides: what differs, what is weaker, what drifted, and the reasons given."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core import layout
from goldentool.core.audit import is_blank, lapse
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import RECORDING
from goldentool.core.layout import Subject
from goldentool.core.recording import Call
from goldentool.core.values import Json, equal
from goldentool.diff.changes import FieldChange, Reason, SubjectChange, Weakening, action_between
from goldentool.diff.content import file_differences, fixture_differences
from goldentool.diff.recordings import recording_differences
from goldentool.diff.sides import Side
from goldentool.diff.weakening.files import weakened_file
from goldentool.diff.weakening.fixtures import Test, overrides, weakened_defaults, weakened_test
from goldentool.diff.weakening.requests import changed_requests
from goldentool.store.content import parse_recording, recorded_erasures
from goldentool.store.datasets import parse_dataset
from goldentool.store.project import Project

_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_ERASED = FieldChange("vault", "", note="its values are not shown: they came from a run that was erased")


class Comparer:
    def __init__(self, project: Project, old: Side, new: Side) -> None:
        self._project, self._old, self._new = project, old, new
        self._said = cache(self._said_of_ruleset)

    @cached_property
    def _erased_runs(self) -> set[str]:
        return recorded_erasures(self._project, self._old.suite, self._new.suite)

    def change(self, was: Subject, now: Subject) -> SubjectChange | None:
        """`was` is another subject for a rename. None where only the layout differs."""
        existed, exists = self._old.holding(was).content, self._new.holding(now).content
        if not existed and not exists:
            return None
        change = SubjectChange(
            subject=now.label,
            kind=_kind(now),
            action="renamed" if was != now and exists else action_between(existed, exists),
            file=next((path for path in exists or existed if path in now.spellings), now.path),
            renamed_from=was.label if was != now else None,
        )
        if odd := next((path for path in existed + exists if _NOT_UTF8.search(path)), None):
            return replace(change, problem=f"{odd}: its name is not UTF-8; rename it")
        try:
            before, after = self._old.parts(was), self._new.parts(now)
            if was == now and equal(before, after):
                if now.is_fixture:
                    return self.affected(now)
                return replace(change, differences=version) if (version := self._version(now)) else None
            change = self._explained(change, was, now)
            if now.is_fixture:
                change = replace(change, differences=list(self._fixture_parts(was, now, before, after)))
                change = self._judged(change, was if "" in before else None, now if "" in after else None)
                if "" in before and "" in after and any(d.area == "recording" for d in change.differences):
                    change = replace(change, weakened=self._requests(was, now) + change.weakened)
            else:
                change = replace(change, differences=self._file(now, before, after))
                if was == now:
                    weakened = weakened_file(now, self._old.suite, self._new.suite)
                    change = replace(change, weakened=list(weakened))
                if exists and now.path.endswith(layout.PARSED):
                    self._new.suite.value(now.path)
        except GoldenError as error:
            return replace(change, problem=str(error))
        if change.action == "changed" and not change.differences:
            note = "only the order of its checks, or an empty key, changed"
            return replace(change, differences=[FieldChange("settings", "", note=note)])
        return change

    def affected(self, subject: Subject) -> SubjectChange | None:
        """A fixture whose own content is the same on both sides."""
        change = SubjectChange(subject=subject.label, kind="fixture", action="affected", file=subject.path)
        try:
            change = self._judged(change, subject, subject)
        except GoldenError as error:
            return replace(change, problem=str(error))
        return change if change.weakened or change.drift or change.drift_resolved else None

    def _version(self, subject: Subject) -> list[FieldChange]:
        """The number is outside the digest, and needs no rationale."""
        if subject.path == layout.ruleset_file(subject.ruleset):
            with suppress(GoldenError):
                was, now = (side.suite.ruleset(subject.ruleset).number for side in (self._old, self._new))
                parts = zip(was._fields, was, now, strict=True)
                return [FieldChange("settings", key, old, new) for key, old, new in parts if old != new]
        return []

    def _explained(self, change: SubjectChange, was: Subject, now: Subject) -> SubjectChange:
        reasons: dict[tuple[str, str], Reason] = {}
        unexplained = False
        for subject in dict.fromkeys((was, now)):
            base, head = self._old.standing(subject), self._new.standing(subject)
            fresh = [entry for id, entry in head.entries.items() if base.entries.get(id) != entry]
            for entry in sorted(fresh, key=lambda entry: (entry.time, entry in head.tips)):
                if not is_blank(entry.rationale):
                    reasons[entry.rationale, entry.author] = Reason(entry.rationale, entry.author, entry.time)
            if subject.needs_entry(bool(head.entries)):
                is_mute = any(is_blank(entry.rationale) for entry in fresh)
                unexplained |= is_mute or not fresh or lapse(head, base) is not None
        return replace(change, reasons=list(reasons.values()), unexplained=unexplained)

    def _fixture_parts(
        self, was: Subject, now: Subject, before: dict[str, Json], after: dict[str, Json]
    ) -> Iterator[FieldChange]:
        for name in sorted(before.keys() | after.keys()):
            old, new = before.get(name, UNSET), after.get(name, UNSET)
            if equal(old, new):
                continue
            if not name:
                yield from fixture_differences(old, new)
            elif name == "recording":
                yield from recording_differences(_calls(self._old, was), _calls(self._new, now))
            else:
                yield from file_differences(old, new, "documents", name)

    def _requests(self, was: Subject, now: Subject) -> list[Weakening]:
        old, ruleset = _calls(self._old, was), self._new.suite.ruleset(now.ruleset)
        # A call without `query` was recorded before there were seals.
        could_see = self._old.suite.ruleset(was.ruleset).seal and any(c.query is not None for c in old)
        is_first = not could_see and all(call.role != "world" for call in old)
        if is_first or RECORDING in self._new.suite.fixture(now).vault:
            return []
        return changed_requests(old, _calls(self._new, now), ruleset.volatile, ruleset.seal)

    def _file(self, subject: Subject, before: dict[str, Json], after: dict[str, Json]) -> list[FieldChange]:
        old, new = (next(iter(content.values()), UNSET) for content in (before, after))
        if subject.is_dataset and (old is UNSET) != (new is UNSET):
            side = self._old if new is UNSET else self._new
            data = parse_dataset(side.suite.read(subject.path), subject.path)
            size = len(data) if isinstance(data, list | dict) else 1
            return [FieldChange("file", "rows", *((size, UNSET) if new is UNSET else (UNSET, size)))]
        return self._version(subject) + file_differences(old, new)

    def _judged(self, change: SubjectChange, was: Subject | None, now: Subject | None) -> SubjectChange:
        old = self._old.suite.fixture(was) if was else None
        new = self._new.suite.fixture(now) if now else None
        lineage = [run for fixture in (old, new) if fixture for run in fixture.lineage]
        is_erased = bool(lineage) and not self._erased_runs.isdisjoint(lineage)
        if is_erased and change.differences:
            kept = [d for d in change.differences if d.area in ("settings", "vault")]
            change = replace(change, differences=[_ERASED, *kept])
        if not now or not new:
            return replace(change, weakened=[Weakening("deleted", "", "fixture deleted")] if old else [])
        test = Test(self._new.suite.ruleset(now.ruleset), new)
        if was and old:
            found = weakened_test(Test(self._old.suite.ruleset(was.ruleset), old), test)
            said = self._said(now.ruleset) if was.ruleset == now.ruleset else set()
            change = replace(change, weakened=[weakening for weakening in found if weakening not in said])
        else:
            change = replace(change, weakened=list(overrides(test)))
        if is_erased:
            return change
        present, earlier = self._new.schemas(now.ruleset).drift(new), []
        if was and old:
            with suppress(GoldenError):  # A contract that this change mends had no drift to speak of.
                earlier = self._old.schemas(was.ruleset).drift(old)
        newly_stored = [line for line in new.drift if old and line not in old.drift]
        shown = [line for line in present if change.action != "affected" or line not in earlier]
        resolved = [line for line in earlier if line not in present]
        return replace(change, drift=list(dict.fromkeys(shown + newly_stored)), drift_resolved=resolved)

    def _said_of_ruleset(self, ruleset: str) -> set[Weakening]:
        """What the ruleset's own change reports, which its fixtures need not repeat."""
        return set(weakened_defaults(self._old.suite.ruleset(ruleset), self._new.suite.ruleset(ruleset)))


def _calls(side: Side, subject: Subject) -> list[Call]:
    path = subject.recording
    return parse_recording(side.suite.read(path), path) if path in side.holding(subject).content else []


def _kind(subject: Subject) -> str:
    return "fixture" if subject.is_fixture else "dataset" if subject.is_dataset else "file"
