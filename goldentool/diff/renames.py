"""Which deleted subject each added one continues."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from goldentool.audit.differences import identity
from goldentool.core import digest
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Subject
from goldentool.diff.sides import Side


def find_renames(old: Side, new: Side, subjects: list[Subject]) -> dict[Subject, Subject]:
    """{new name: old name}: as the audit entries say, else by equal content, else by an equal input."""
    # Outside a ruleset, a file's name is what gives it its meaning.
    subjects = [subject for subject in subjects if subject.ruleset]
    gone = {s.label: s for s in subjects if old.holding(s).content and not new.holding(s).content}
    added = [s for s in subjects if new.holding(s).content and not old.holding(s).content]
    if not gone or not added:
        return {}
    came_from: dict[str, str] = {}
    for subject in subjects:
        with suppress(GoldenError):
            known = old.entries(subject)
            fresh = (entry for id, entry in sorted(new.entries(subject).items()) if id not in known)
            came_from |= {entry.subject: entry.renamed_from for entry in fresh if entry.renamed_from}
    found: dict[Subject, Subject] = {}
    for subject in added:
        trail = [subject.label]
        while trail[-1] not in gone and (earlier := came_from.get(trail[-1])) and earlier not in trail:
            trail.append(earlier)
        if trail[-1] in gone:
            found[subject] = gone.pop(trail[-1])
    for key_of in (_content, _input):
        before = _by(key_of, old, list(gone.values()))
        for key, arrivals in _by(key_of, new, [s for s in added if gone and s not in found]).items():
            if key_of is _content or len(arrivals) == len(before[key]) == 1:
                found |= {now: gone.pop(was.label) for now, was in zip(arrivals, before[key], strict=False)}
    return found


def _by(
    key_of: Callable[[Side, Subject], str | None], side: Side, subjects: list[Subject]
) -> defaultdict[str, list[Subject]]:
    found: defaultdict[str, list[Subject]] = defaultdict(list)
    for subject in subjects:
        with suppress(GoldenError):
            if key := key_of(side, subject):
                found[key].append(subject)
    return found


def _content(side: Side, subject: Subject) -> str:
    return f"{subject.is_fixture} {identity(side.parts(subject))}"


def _input(side: Side, subject: Subject) -> str | None:
    if not subject.is_fixture or (fixture := side.suite.fixture(subject)).sealed or not fixture.input:
        return None
    return digest.of_value(fixture.input)
