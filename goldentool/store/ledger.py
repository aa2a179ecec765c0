"""Each subject's files, digest and audit entries in one snapshot."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from goldentool.core import digest, layout
from goldentool.core.audit import Entry, Standing
from goldentool.core.errors import BadFile
from goldentool.core.layout import Kind, Role, Subject
from goldentool.core.values import Json
from goldentool.store.suite import Suite

_UNUSABLE = re.compile("[\x00-\x1f\ud800-\udfff]")


@dataclass(slots=True)
class Holding:
    """The paths that belong to one subject."""

    content: list[str] = field(default_factory=list)
    entries: list[str] = field(default_factory=list)
    tombstones: list[str] = field(default_factory=list)

    @property
    def paths(self) -> list[str]:
        return self.content + self.entries + self.tombstones


def hashed_value(suite: Suite, subject: Subject, path: str) -> Json:
    """The value that a file's digest is taken of, or its bytes where it is hashed as bytes."""
    is_document = subject.is_fixture and path.startswith(subject.documents + "/")
    if path.endswith(layout.PARSED) and not is_document:
        with suppress(BadFile):
            value = suite.value(path)
            unhashed: tuple[str, ...] = ()
            if subject.is_fixture and path != subject.recording:
                unhashed = ("drift",)
            elif not subject.is_fixture and subject.ruleset and subject.name == "ruleset.yaml":
                unhashed = ("version", "patch")
            if isinstance(value, dict) and not value.keys().isdisjoint(unhashed):
                return {key: item for key, item in value.items() if key not in unhashed}
            return value
    return suite.read(path)


def manifest(suite: Suite, subject: Subject, paths: Iterable[str]) -> dict[str, str]:
    digests = {}
    for path in paths:
        if _UNUSABLE.search(path):
            raise BadFile(path, "its name is not UTF-8, or holds a control character; rename it")
        value = hashed_value(suite, subject, path)
        relative = path.removeprefix(subject.home + "/")
        digests[relative] = digest.of_bytes(value) if isinstance(value, bytes) else digest.of_value(value)
    return digests


class Ledger:
    """Listing costs a git call, so ask `cover` for many subjects at once."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self._holdings: dict[Subject, Holding] = {}
        self.others: dict[str, Role] = {}

    def _group(self, places: Iterable[str]) -> dict[Subject, Holding]:
        found: dict[Subject, Holding] = {}
        for path in self.suite.snapshot.files(*places):
            role = layout.classify(path)
            if role and role.subject:
                holding = found.get(role.subject) or found.setdefault(role.subject, Holding())
                if role.kind is Kind.ENTRY:
                    holding.entries.append(path)
                else:
                    (holding.tombstones if role.kind is Kind.TOMBSTONE else holding.content).append(path)
            elif role:
                self.others[path] = role
        return found

    def cover(self, subjects: Iterable[Subject]) -> None:
        new = [subject for subject in subjects if subject not in self._holdings]
        if len(new) > 200:
            found = self._group({subject.home for subject in new})
        else:
            found = self._group(place for subject in new for place in subject.places) if new else {}
        self._holdings |= {subject: found.get(subject) or Holding() for subject in new}

    def survey(self, place: str = layout.ROOT) -> list[Subject]:
        """Every subject in golden/ or in one ruleset's folder, deleted ones too."""
        found = self._group([place])
        self._holdings |= found
        return sorted(found)

    def holding(self, subject: Subject) -> Holding:
        if subject not in self._holdings:
            self.cover([subject])
        return self._holdings[subject]

    def parts(self, subject: Subject) -> dict[str, Json]:
        return parts(self.suite, subject, self.holding(subject).content)

    def manifest(self, subject: Subject) -> dict[str, str]:
        return manifest(self.suite, subject, self.holding(subject).content)

    def digest(self, subject: Subject) -> str | None:
        return digest.of_manifest(self.manifest(subject))

    def entries(self, subject: Subject) -> dict[str, Entry]:
        found = {}
        for path in self.holding(subject).entries:
            entry = self.suite.load(path, Entry)
            if entry.subject != subject.label or not path.endswith(f"/{entry.id}.yaml"):
                cause = f"is the entry {entry.id} of {entry.subject}; entries stay where they were written"
                raise BadFile(path, f"{cause}. Move it back, and rename with `goldentool mv` (after `new`)")
            found[entry.id] = entry
        return found

    def standing(self, subject: Subject) -> Standing:
        buried = not subject.is_fixture or bool(self.holding(subject).tombstones)
        entries = self.entries(subject)
        return Standing(self.digest(subject), entries, buried)

    def is_abandoned(self, subject: Subject) -> bool:
        """A fixture's file has gone, and its documents or its recording have not."""
        content = self.holding(subject).content
        if not (subject.is_fixture and content) or any(path in subject.spellings for path in content):
            return False
        return any(tip.after for tip in self.standing(subject).tips)

    def ruleset_digest(self, ruleset: str) -> str | None:
        """What a request and its tag freeze: all of the folder but its history."""
        subjects = self.survey(layout.folder(ruleset))
        return digest.of_manifest({p: d for subject in subjects for p, d in self.manifest(subject).items()})


def parts(suite: Suite, subject: Subject, paths: list[str]) -> dict[str, Json]:
    """A subject's content under names that leave out its id: "", "recording" and "documents/NAME"."""

    def name(path: str) -> str:
        if path in subject.spellings:
            return ""
        return "recording" if path == subject.recording else f"documents/{path.rpartition('/')[2]}"

    return {name(path): hashed_value(suite, subject, path) for path in paths}
