"""The places where two values differ, with lists aligned so that one new item is one difference."""

from difflib import SequenceMatcher

from goldentool.compare.matching import with_closest
from goldentool.core.audit import Edit, edits
from goldentool.core.differences import ItemPairs, structural_edits
from goldentool.core.digest import canonical
from goldentool.core.values import Json
from goldentool.diff.changes import Area, FieldChange


def aligned_edits(old: Json, new: Json) -> list[Edit]:
    return structural_edits(old, new, _unequal_items)


def field_changes(area: Area, root: str, old: Json, new: Json) -> list[FieldChange]:
    return [FieldChange(area, dotted(root, edit), edit.old, edit.new) for edit in aligned_edits(old, new)]


def _unequal_items(old: list[Json], new: list[Json]) -> ItemPairs:
    """deepdiff's own pairing sees an insertion only among scalars."""

    def distance(left: int, right: int) -> int | None:
        a, b = old[left], new[right]
        return len(edits(a, b)) if isinstance(a, dict) and isinstance(b, dict) and a.keys() & b else None

    keys = [list(map(canonical, items)) for items in (old, new)]
    found: ItemPairs = []
    for tag, a, a_end, b, b_end in SequenceMatcher(None, keys[0], keys[1]).get_opcodes():
        lefts, rights = range(a, a_end), range(b, b_end)
        if tag != "equal":
            side_by_side = dict(zip(lefts, rights, strict=True)) if len(lefts) == len(rights) else {}
            pairs = with_closest(side_by_side, lefts, rights, distance)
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
