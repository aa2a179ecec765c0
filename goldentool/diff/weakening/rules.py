"""Compare rules: which one governs each place, before and after, and whether it lets more through."""

import re
from collections.abc import Iterator

from msgspec import UNSET

from goldentool.compare.precedence import EXACT, IGNORE, Claim
from goldentool.compare.rule import Rule
from goldentool.compare.rules.unordered import Unordered
from goldentool.core.paths import find
from goldentool.core.plugins import Plugin
from goldentool.core.values import Json, Location, brief, equal
from goldentool.diff.changes import Weakening
from goldentool.diff.weakening.keys import is_orderable

_UNORDERED = Unordered()
_STEP = re.compile(r"""(\.\.)|([^.\[\]*]+)|\[(\d{1,3})\]|\[(?:'([^'\\]*)'|"([^"\\]*)")\]|\[[^\]]*\]+|\*""")


def loosened_paths(
    old: list[Claim], new: list[Claim], approved: Json, prefix: str = "", unruled: tuple[Rule, ...] = EXACT
) -> Iterator[Weakening]:
    """A path that matches nothing approved counts too: it can hide an unexpected field.

    `unruled` is what held, before, where no claim did.
    """
    if old == new:
        return
    real = Governors(old, approved), Governors(new, approved)
    reported: set[Location] = set()
    fresh_first = sorted([*new, *old], key=lambda claim: claim in old and claim in new)
    for query, path in {claim.query: claim.path for claim in fresh_first}.items():
        places, (before, after) = [] if approved is UNSET else find(query, approved), real
        if not places:
            location, probe = _probe(query)
            places = [(location, UNSET)]
            before, after = (Governors(claims, probe, (query, location)) for claims in (old, new))
        for location, value in places:
            was, now = before.rules(location) or unruled, after.rules(location) or EXACT
            if location not in reported and is_looser(was, now, value):
                reported |= {location for location, _ in places}
                if now == IGNORE:
                    yield Weakening("ignored", prefix + path, f"is now ignored (was {_name(was)})")
                else:
                    yield Weakening("rule_loosened", prefix + path, f"loosened: {_name(was)} → {_name(now)}")
                break


class Governors:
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
    if _UNORDERED in new and _UNORDERED not in old and not all(rule.shape_only for rule in old):
        return True
    return not all(any(_meets(now, was, approved) for now in _ordered(new)) for was in _ordered(old))


def _meets(new: Rule, old: Rule, approved: Json) -> bool:
    """What a plug-in lets through is not known here, so only the very same one meets it."""
    if isinstance(old, Plugin):
        return type(new) is type(old) and equal(new.plain(), old.plain())
    return is_orderable(old, new) and new.meets(old, approved)


def _name(rules: tuple[Rule, ...]) -> str:
    def options(rule: Rule) -> str:
        written = rule.spelt()
        return "" if written == {} else f" {written if isinstance(written, str) else brief(written)}"

    return " and ".join(rule.technique + options(rule) for rule in rules)
