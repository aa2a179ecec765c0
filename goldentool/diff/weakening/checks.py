"""Checks: one that is gone, has a lower severity, or no longer demands what it did."""

import math
from collections.abc import Callable, Iterator

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.checks import (
    Check,
    Contains,
    FactCheck,
    Length,
    Matches,
    SchemaAt,
    ToolCalled,
    ToolOrder,
)
from goldentool.core.digest import canonical
from goldentool.core.record import Record
from goldentool.core.values import Json, brief, equal, includes
from goldentool.diff.changes import Weakening
from goldentool.diff.weakening.schemas import relaxations

_RANK = {"minor": 0, "major": 1, "critical": 2}


def weakened_checks(old: list[Check], new: list[Check]) -> Iterator[Weakening]:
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
            yield Weakening(f"check_{how}", path, f"was {how}: {_shown(was)} → {_shown(now)}")


def _successor(was: Check, fresh: list[Check]) -> Check | None:
    same_name = [check for check in fresh if check.name and check.name == was.name]
    alike = [check for check in fresh if not check.name and check.unwrap()[0] == was.unwrap()[0]]
    return next(iter(same_name + alike), None)


def _plain(settings: Json) -> Json:
    return settings.plain() if isinstance(settings, Record) else settings


def _shown(check: Check) -> str:
    technique, settings, inverted = check.unwrap()
    return f"{'not ' if inverted else ''}{technique} {brief(_plain(settings), 160)}"


def _meets(new: Check, old: Check) -> bool:
    """Whether all that passes `new` passes `old`."""
    (technique, now, inverted), (old_technique, was, old_inverted) = new.unwrap(), old.unwrap()
    if (technique, inverted) != (old_technique, old_inverted):
        return False
    if equal(_plain(now), _plain(was)):
        return True
    implies = _IMPLIES.get(technique)
    return implies is not None and (implies(was, now) if inverted else implies(now, was))


def _fact(new: FactCheck, old: FactCheck) -> bool:
    if (new.path, new.pattern, new.extract, new.absent) != (old.path, old.pattern, old.extract, old.absent):
        return False
    wider = new if new.absent else old
    return (wider.equals is UNSET or equal(new.equals, old.equals)) and new.only >= old.only


def _contains(*settings: str | list[str] | Contains) -> bool:
    new, old = (
        item if isinstance(item, Contains) else Contains(all=[item] if isinstance(item, str) else item)
        for item in settings
    )
    if new.path != old.path or new.ignore_case > old.ignore_case:
        return False
    if new.value is not UNSET or old.value is not UNSET:
        return equal(new.value, old.value)
    fold = str.casefold if old.ignore_case else str
    has, wants = ([fold(text) for text in c.all or c.any or [c.text or ""]] for c in (new, old))

    def suffices(texts: list[str]) -> bool:
        return (any if old.any else all)(any(wanted in text for text in texts) for wanted in wants)

    return all(suffices([text]) for text in has) if new.any else suffices(has)


def _matches(*settings: str | Matches) -> bool:
    new, old = (Matches(pattern=item) if isinstance(item, str) else item for item in settings)
    return new == old


def _inside(new: tuple[int | None, int | None], old: tuple[int | None, int | None]) -> bool:
    new_most, old_most = (math.inf if most is None else most for _, most in (new, old))
    return (new[0] or 0) >= (old[0] or 0) and new_most <= old_most


def _length(new: Length, old: Length) -> bool:
    return (new.path, new.unit) == (old.path, old.unit) and _inside((new.min, new.max), (old.min, old.max))


def _tool_called(*settings: str | ToolCalled) -> bool:
    def bounds(wanted: ToolCalled) -> tuple[int, int | None]:
        least = next(n for n in (wanted.times, wanted.min, int(wanted.max is None)) if n is not None)
        return least, wanted.max if wanted.times is None else wanted.times

    new, old = (ToolCalled(item) if isinstance(item, str) else item for item in settings)
    # More arguments count fewer calls, which is stricter only where there is no most.
    counts_enough = includes(new.args, old.args) if bounds(old)[1] is None else equal(new.args, old.args)
    return new.name == old.name and counts_enough and _inside(bounds(new), bounds(old))


def _tool_order(new: list[str] | ToolOrder, old: list[str] | ToolOrder) -> bool:
    def names(order: list[str] | ToolOrder) -> list[str]:
        return [order.before, order.after] if isinstance(order, ToolOrder) else order

    later = iter(names(new))
    same = set(getattr(old, "same", ())) <= set(getattr(new, "same", ()))
    return same and all(name in later for name in names(old))


def _schema(*settings: Json) -> bool:
    new, old = map(SchemaAt.of, settings)
    return new.path == old.path and not any(relaxations(old.source, new.source))


def _effect(new: Json, old: Json) -> bool:
    """The same observation, with more said about it."""
    now, was = new.plain(), old.plain()
    return replace(new, params=old.params) == new and all(
        key in now and canonical(now[key]) == canonical(value) for key, value in was.items()
    )


_IMPLIES: dict[str, Callable[[Json, Json], bool]] = {
    "fact": _fact,
    "contains": _contains,
    "matches": _matches,
    "length": _length,
    "forbidden_fields": lambda new, old: set(new) >= set(old),
    "tool_called": _tool_called,
    "tool_order": _tool_order,
    "schema": _schema,
    "effect": _effect,
}
