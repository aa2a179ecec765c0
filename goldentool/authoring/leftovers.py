"""The documents and recording that `git rm` or `git mv` of a fixture leaves behind."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from goldentool.audit.precedents import Precedents
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Subject
from goldentool.core.values import Json, equal
from goldentool.store.ledger import Ledger


class Leftovers(NamedTuple):
    """`heir` is the new fixture that they go to. Without one they are deleted."""

    subject: Subject
    heir: Subject | None
    files: dict[str, bytes | None]


def find_leftovers(now: Ledger, subjects: list[Subject], precedents: Precedents) -> Iterator[Leftovers]:
    abandoned = [subject for subject in subjects if now.is_abandoned(subject)]
    arrivals = {}
    for subject in subjects if abandoned else ():
        if subject.is_fixture and not any(tip.after for tip in now.standing(subject).tips):
            with suppress(GoldenError):
                arrivals[subject] = now.suite.value(now.suite.fixture_path(subject))
    for subject in abandoned:
        paths = now.holding(subject).content
        heir = _heir(_last_value(now, subject, precedents), arrivals)
        files: dict[str, bytes | None] = dict.fromkeys(paths)
        if heir:
            del arrivals[heir]
            moved = {subject.counterpart(path, heir): now.suite.read(path) for path in paths}
            files |= {path: data for path, data in moved.items() if not now.suite.has(path)}
        yield Leftovers(subject, heir, files)


def _last_value(now: Ledger, subject: Subject, precedents: Precedents) -> Json:
    for tip in now.standing(subject).tips:
        if tip.after and (then := precedents.with_digest(subject, tip.after)):
            return then.suite.value(then.suite.fixture_path(subject))
    return None


def _heir(old: Json, arrivals: dict[Subject, Json]) -> Subject | None:
    """One that is the same, or else the only one with the same input, or with the same documents."""
    if not isinstance(old, dict):
        return None
    values = {subject: new for subject, new in arrivals.items() if isinstance(new, dict)}
    if same := next((subject for subject, new in values.items() if equal(old, new)), None):
        return same
    for key in ("input", "documents"):
        alike = [subject for subject, new in values.items() if key in old and equal(old[key], new.get(key))]
        if len(alike) == 1:
            return alike[0]
    return None
