"""Checks: one that is gone, has a lower severity, or no longer demands what it did."""

from collections.abc import Iterator

from goldentool.compare.check import check_of
from goldentool.core.checks import CheckEntry
from goldentool.core.values import equal
from goldentool.diff.changes import Weakening
from goldentool.diff.weakening.keys import is_orderable

_RANK = {"minor": 0, "major": 1, "critical": 2}


def weakened_checks(old: list[CheckEntry], new: list[CheckEntry]) -> Iterator[Weakening]:
    for was in old:
        meeting = [now for now in new if _meets(now, was)]
        if any(_RANK[now.severity] >= _RANK[was.severity] for now in meeting):
            continue
        path = f'check "{was.requirement}"'
        now = next(iter(meeting), None) or _successor(was, [check for check in new if check not in old])
        if now is None:
            yield Weakening("check_removed", path, "was removed")
            continue
        if _RANK[now.severity] < _RANK[was.severity]:
            yield Weakening("severity_lowered", path, f"severity lowered: {was.severity} → {now.severity}")
        if not meeting:
            how = "loosened" if _meets(was, now) else "rewritten"
            yield Weakening(f"check_{how}", path, f"was {how}: {was.describe(160)} → {now.describe(160)}")


def _successor(was: CheckEntry, fresh: list[CheckEntry]) -> CheckEntry | None:
    same_name = [entry for entry in fresh if entry.name and entry.name == was.name]
    alike = [entry for entry in fresh if not entry.name and entry.check.technique == was.check.technique]
    return next(iter(same_name + alike), None)


def _meets(new: CheckEntry, old: CheckEntry) -> bool:
    """Whether all that passes `new` passes `old`."""
    now, was = check_of(new), check_of(old)
    if (type(now), new.inverted, new.turn) != (type(was), old.inverted, old.turn):
        return False
    if equal(now.plain(), was.plain()):
        return True
    return is_orderable(was, now) and (was.implies(now) if new.inverted else now.implies(was))
