"""Pairing approved items with actual ones, one to one."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import TypeAlias

from goldentool.core.digest import canonical
from goldentool.core.values import Json

_Fits: TypeAlias = Callable[[int, int], bool]
_Distance: TypeAlias = Callable[[int, int], int | None]


def pair_up(approved: Mapping[int, Json], actual: Mapping[int, Json], fits: _Fits | None) -> dict[int, int]:
    """The largest pairing {approved index: actual index}. Without `fits`, only equal items pair.

    Taking the first item that fits is not enough: under a tolerance it can be the only fit of another.
    """
    by_value: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, item in actual.items():
        by_value[canonical(item)].append(index)
    fits = cache(fits) if fits else None
    partner: dict[int, int] = {}
    for index, item in approved.items():
        same = by_value[canonical(item)]
        if same and (fits is None or fits(index, same[0])):
            partner[index] = same.popleft()
    if fits:
        owner = {right: left for left, right in partner.items()}
        for index in approved:
            if index not in partner and len(owner) < len(actual):
                _augment(index, sorted(actual, key=owner.__contains__), fits, partner, owner)
    return partner


def _augment(
    start: int, candidates: list[int], fits: _Fits, partner: dict[int, int], owner: dict[int, int]
) -> None:
    reached_from: dict[int, int] = {}
    queue = deque([start])
    while queue:
        left = queue.popleft()
        for right in candidates:
            if right in reached_from or not fits(left, right):
                continue
            reached_from[right] = left
            if right in owner:
                queue.append(owner[right])
                continue
            free: int | None = right
            while free is not None:
                left = reached_from[free]
                owner[free] = left
                partner[left], free = free, partner.get(left)
            return


def with_closest(
    paired: Mapping[int, int], approved: Iterable[int], actual: Iterable[int], distance: _Distance
) -> dict[int, int]:
    """Adds pairs among the leftovers, nearest first, so that a report can name the field that differs."""
    lefts, rights, pairs = set(approved) - paired.keys(), set(actual) - set(paired.values()), dict(paired)
    if len(lefts) * len(rights) > 2500:
        return pairs
    scored = ((distance(left, right), left, right) for left in sorted(lefts) for right in sorted(rights))
    for _, left, right in sorted(entry for entry in scored if entry[0] is not None):
        if left not in pairs and right in rights:
            pairs[left] = right
            rights.remove(right)
    return pairs
