"""The places where two values differ, as deepdiff finds them. Only a mismatch pays for its import."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

from msgspec import UNSET

from goldentool.core.audit import Edit
from goldentool.core.values import Json, equal

# The items of two lists that differ, as an index in each. None is for a list that lacks the item.
ItemPairs: TypeAlias = list[tuple[int | None, int | None]]
Pairing: TypeAlias = Callable[[list[Json], list[Json]], ItemPairs]


class _JsonOperator:
    """deepdiff asks it about each pair of nodes, before looking into them."""

    def __init__(self, pairing: Pairing | None) -> None:
        self._pairing = pairing

    def match(self, level: Any) -> bool:
        return True

    def give_up_diffing(self, level: Any, diff_instance: Any) -> bool:
        old, new = level.t1, level.t2
        if equal(old, new):  # To deepdiff, 1 is not 1.0.
            return True
        if not _are_branches(old, new):  # It would run difflib over two texts, for a result that is not used.
            diff_instance.custom_report_result("values_changed", level)
            return True
        if self._pairing and isinstance(old, list):
            # Its own hook for pairing tries every item on every other, so it gets the pairs as two mappings.
            pairs = enumerate(self._pairing(old, new))
            keyed = {(rank, (a or 0) if b is None else b): (a, b) for rank, (a, b) in pairs}
            level.t1 = {key: old[a] for key, (a, _) in keyed.items() if a is not None}
            level.t2 = {key: new[b] for key, (_, b) in keyed.items() if b is not None}
        return False


def _are_branches(old: Json, new: Json) -> bool:
    return type(old) is type(new) and isinstance(old, dict | list)


def structural_edits(old: Json, new: Json, pairing: Pairing | None = None) -> list[Edit]:
    """In the order of the document, and empty only for equal values.

    Under a `pairing`, an item has its index in the new list, or in the old one if it was removed.
    """
    if equal(old, new):
        return []
    if not _are_branches(old, new):
        return [Edit((), old, new)]
    from deepdiff import DeepDiff
    from deepdiff.helper import notpresent

    @cache
    def ranks(parent: Any) -> dict[str, int]:
        return {key: rank for rank, key in enumerate(parent.t1 | parent.t2)}

    def position(level: Any) -> tuple[object, ...]:
        if level.up is None:
            return ()
        step = (level.up.t1_child_rel or level.up.t2_child_rel).param
        return *position(level.up), ranks(level.up)[step] if isinstance(step, str) else step

    def edit(level: Any) -> Edit:
        steps = (step[1] if isinstance(step, tuple) else step for step in level.path(output_format="list"))
        return Edit(tuple(steps), *(UNSET if side is notpresent else side for side in (level.t1, level.t2)))

    tree = DeepDiff(
        old,
        new,
        view="tree",
        custom_operators=[_JsonOperator(pairing)],
        ignore_private_variables=False,
        threshold_to_diff_deeper=0,
    )
    levels = sorted((level for report in tree.values() for level in report), key=position)
    return list(map(edit, levels)) or [Edit((), old, new)]
