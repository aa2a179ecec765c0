"""The failures in groups that can be decided together. Each is in exactly one."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from msgspec import Struct

from goldentool.core.findings import Finding
from goldentool.core.plain import clipped, some_of
from goldentool.reports.causes import MANY, error_key, finding_key
from goldentool.review.decisions import Failure
from goldentool.runner.text import place_of, sentence


class ListedGroup(Struct, frozen=True):
    title: str
    members: list[int]


class _Likeness(NamedTuple):
    key: Hashable
    title: str


def _failing(failure: Failure) -> list[Finding]:
    return [finding for finding in failure.raw.findings if finding.fails] if failure.raw else []


def _same_cause(failure: Failure) -> _Likeness:
    """As `run` tells it."""
    findings = _failing(failure)
    if error := failure.raw.error if failure.raw else failure.obstacle:
        return _Likeness(error_key(error), error.partition("\n")[0])
    told = [f"{place_of(finding)}: {sentence(finding)}" for finding in findings]
    return _Likeness(frozenset(map(finding_key, findings)), some_of(told, 1))


def _same_fields(failure: Failure) -> _Likeness:
    places = sorted({f"{place_of(finding)} ({finding.technique})" for finding in _failing(failure)})
    return _Likeness(tuple(places), some_of(places, 3)) if places else _same_cause(failure)


def _any(_: Failure) -> _Likeness:
    return _Likeness(None, "Each with its own cause")


_WAYS: tuple[tuple[Callable[[Failure], _Likeness], int], ...] = (
    (_same_cause, MANY),
    (_same_fields, 2),
    (_any, 1),
)


def grouped(failures: list[Failure]) -> list[ListedGroup]:
    """The closest likeness first, and within it the largest group."""
    groups, left = [], dict(enumerate(failures))
    for likeness, fewest in _WAYS:
        found = defaultdict(list)
        for at, failure in left.items():
            found[likeness(failure).key].append(at)
        for members in sorted(found.values(), key=len, reverse=True):
            if len(members) >= fewest:
                groups.append(ListedGroup(clipped(likeness(left[members[0]]).title, 240), members))
                for at in members:
                    del left[at]
    return groups
