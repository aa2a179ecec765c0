"""The places where two values differ, with lists aligned so that one new item is one difference."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from msgspec import UNSET

from goldentool.compare.matching import closest
from goldentool.core.audit import Edit, edits
from goldentool.core.digest import canonical
from goldentool.core.values import Json, Location, equal


def aligned_edits(old: Json, new: Json, location: Location = ()) -> Iterator[Edit]:
    """An item has its index in the new list, or in the old one if it was removed."""
    if equal(old, new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from aligned_edits(old.get(key, UNSET), new.get(key, UNSET), (*location, key))
    elif isinstance(old, list) and isinstance(new, list):
        for left, right in _unequal_items(old, new):
            yield from aligned_edits(
                UNSET if left is None else old[left],
                UNSET if right is None else new[right],
                (*location, (left or 0) if right is None else right),
            )
    else:
        yield Edit(location, old, new)


def _unequal_items(old: list[Json], new: list[Json]) -> list[tuple[int | None, int | None]]:
    def distance(left: int, right: int) -> int | None:
        a, b = old[left], new[right]
        return len(edits(a, b)) if isinstance(a, dict) and isinstance(b, dict) and a.keys() & b else None

    keys = [list(map(canonical, items)) for items in (old, new)]
    found: list[tuple[int | None, int | None]] = []
    for tag, a, a_end, b, b_end in SequenceMatcher(None, keys[0], keys[1]).get_opcodes():
        lefts, rights = list(range(a, a_end)), list(range(b, b_end))
        if tag != "equal":
            same_length = len(lefts) == len(rights)
            pairs = dict(zip(lefts, rights, strict=True)) if same_length else closest(lefts, rights, distance)
            found += [(left, pairs.get(left)) for left in lefts]
            found += [(None, right) for right in sorted(set(rights) - set(pairs.values()))]
    if len(old) == len(new):
        in_place = [index for index in range(len(old)) if keys[0][index] != keys[1][index]]
        if len(in_place) <= len(found):
            return [(index, index) for index in in_place]
    return found


def dotted(root: str, edit: Edit) -> str:
    """The edit's path, with a name in place of $."""
    return (root + edit.path[1:]).removeprefix(".")
