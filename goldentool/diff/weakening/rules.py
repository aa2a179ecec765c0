"""Compare rules: which one governs each place, before and after, and whether it lets more through."""

import re
from collections.abc import Iterator

from msgspec import UNSET

from goldentool.compare.precedence import EXACT, IGNORE, Claim
from goldentool.core.paths import find
from goldentool.core.prose_options import ProseOptions
from goldentool.core.record import Record
from goldentool.core.rules import Rule
from goldentool.core.values import Json, Location, brief, equal, is_number
from goldentool.diff.changes import Weakening

_UNORDERED = Rule("unordered")
_STEP = re.compile(r"""(\.\.)|([^.\[\]*]+)|\[(\d{1,3})\]|\[(?:'([^'\\]*)'|"([^"\\]*)")\]|\[[^\]]*\]+|\*""")
# The other techniques whose requirement a technique meets.
_MEETS = {"normalized": ("prose", "shape", "similar", "judge"), "prose": ("shape",), "within": ("shape",)}


def loosened_paths(
    old: list[Claim], new: list[Claim], approved: Json, prefix: str = "", unruled: tuple[Rule, ...] = EXACT
) -> Iterator[Weakening]:
    """A path that matches nothing approved counts too: it can hide an unexpected field.

    `unruled` is what held, before, where no claim did.
    """
    if old == new:
        return
    real = _Governors(old, approved), _Governors(new, approved)
    reported: set[Location] = set()
    fresh_first = sorted([*new, *old], key=lambda claim: claim in old and claim in new)
    for query, path in {claim.query: claim.path for claim in fresh_first}.items():
        places, (before, after) = [] if approved is UNSET else find(query, approved), real
        if not places:
            location, probe = _probe(query)
            places = [(location, UNSET)]
            before, after = (_Governors(claims, probe, (query, location)) for claims in (old, new))
        for location, value in places:
            was, now = before.rules(location) or unruled, after.rules(location) or EXACT
            if location not in reported and is_looser(was, now, value):
                reported |= {location for location, _ in places}
                if now == IGNORE:
                    yield Weakening("ignored", prefix + path, f"is now ignored (was {_name(was)})")
                else:
                    yield Weakening("rule_loosened", prefix + path, f"loosened: {_name(was)} → {_name(now)}")
                break


class _Governors:
    """Precedence as a run applies it. A probe cannot satisfy a filter, so its own query is taken to match."""

    def __init__(self, claims: list[Claim], value: Json, probed: tuple[str, Location] | None = None) -> None:
        self._at: dict[Location, tuple[Rule, ...]] = {}
        for claim in sorted(claims, key=lambda claim: (claim.rank, claim.rules == IGNORE)):
            if probed and claim.query == probed[0]:
                self._at[probed[1]] = claim.rules
            elif value is not UNSET:
                self._at |= {location: claim.rules for location, _ in find(claim.query, value)}

    def rules(self, location: Location) -> tuple[Rule, ...] | None:
        for depth in range(len(location), -1, -1):
            if rules := self._at.get(location[:depth]):
                return rules if depth == len(location) else _ordered(rules)
        return None


def _probe(query: str) -> tuple[Location, Json]:
    """The smallest value that has a node where the query looks, and that node's location."""
    location = tuple(
        int(index) if index else name or single or double or "*"
        for _, name, index, single, double in _STEP.findall(query[1:])
    )
    value: Json = None
    for step in reversed(location):
        value = [None] * step + [value] if isinstance(step, int) else {step: value}
    return location, value


def _ordered(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    return tuple(rule for rule in rules if rule != _UNORDERED) or EXACT


def is_looser(old: tuple[Rule, ...], new: tuple[Rule, ...], approved: Json) -> bool:
    """Every rule of a list must pass, but `unordered` relaxes the others."""
    if old == IGNORE or new == IGNORE:
        return old != IGNORE
    if _UNORDERED in new and _UNORDERED not in old and old != (Rule("shape"),):
        return True
    return not all(any(_meets(now, was, approved) for now in _ordered(new)) for was in _ordered(old))


def _meets(new: Rule, old: Rule, approved: Json) -> bool:
    """Whether all that passes `new` passes `old`."""
    if new.technique == "exact" or new == Rule("within", 0):
        return True
    if new.technique == "one_of":
        allowed = old.option if old.technique == "one_of" else [approved]
        return all(any(equal(item, other) for other in allowed) for item in new.option)
    if new.technique != old.technique:
        return old.technique in _MEETS.get(new.technique, ())
    if new.technique == "within":
        if isinstance(new.option, str) != isinstance(old.option, str) and not is_number(approved):
            return False
        scale = abs(approved) if is_number(approved) and 0 < abs(approved) < 1e300 else float(approved != 0)
        return _tolerance(new.option, scale) <= _tolerance(old.option, scale)
    if new.technique == "prose":
        return _prose_meets(new.option or ProseOptions(), old.option or ProseOptions())
    return bool(new.option == old.option)


def _tolerance(option: float | str, scale: float) -> float:
    return float(option.rstrip(" %")) * scale / 100 if isinstance(option, str) else option


def _prose_meets(new: ProseOptions, old: ProseOptions) -> bool:
    def within(part: Json, whole: Json) -> bool:
        return whole is True or (part is not True and set(map(str, part or ())) <= set(map(str, whole or ())))

    keeps = new.keep is None or (old.keep is not None and within(old.keep, new.keep))
    return (
        keeps
        and within(new.may_omit, old.may_omit)
        and within(new.may_add, old.may_add)
        and new.may_negate <= old.may_negate
    )


def _name(rules: tuple[Rule, ...]) -> str:
    def option(value: Json) -> str:
        return (
            value if isinstance(value, str) else brief(value.plain() if isinstance(value, Record) else value)
        )

    return " and ".join(
        r.technique if r.option is None else f"{r.technique} {option(r.option)}" for r in rules
    )
