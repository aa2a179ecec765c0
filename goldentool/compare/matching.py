"""Pairing approved items with actual ones, one to one."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from functools import cache

from goldentool.core.digest import canonical
from goldentool.core.values import Json


def pair_up(
    approved: Mapping[int, Json], actual: Mapping[int, Json], fits: Callable[[int, int], bool] | None
) -> dict[int, int]:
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
    start: int,
    candidates: list[int],
    fits: Callable[[int, int], bool],
    partner: dict[int, int],
    owner: dict[int, int],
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


def closest(
    approved: list[int], actual: list[int], distance: Callable[[int, int], int | None]
) -> dict[int, int]:
    """Pairs among the leftovers, nearest first, so that a report can name the field that differs."""
    if len(approved) * len(actual) > 2500:
        return {}
    scored = ((distance(left, right), left, right) for left in approved for right in actual)
    pairs: dict[int, int] = {}
    for _, left, right in sorted(entry for entry in scored if entry[0] is not None):
        if left not in pairs and right not in pairs.values():
            pairs[left] = right
    return pairs
