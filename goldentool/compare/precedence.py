"""Which compare rule governs which node."""

from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, cast

from goldentool.compare.rule import Rule
from goldentool.compare.rules.exact import Exact
from goldentool.core.errors import NoVerdict
from goldentool.core.fixture import Defaults
from goldentool.core.memo import once_for_each
from goldentool.core.paths import find, format_path, wildcards
from goldentool.core.rules import PathRules, RuleList
from goldentool.core.values import Json, Location


class _Ignore(Rule, frozen=True):
    technique = "ignore"
    applies_to = "leaf"


IGNORE: tuple[Rule, ...] = (_Ignore(),)
EXACT: tuple[Rule, ...] = (Exact(),)


def rules_of(written: RuleList) -> tuple[Rule, ...]:
    return cast(tuple[Rule, ...], written.rules)


class Claim(NamedTuple):
    """A path as the user wrote it, the query that it stands for, and its rules."""

    path: str
    query: str
    rules: tuple[Rule, ...]
    from_fixture: bool

    @property
    def rank(self) -> tuple[bool, int]:
        return self.from_fixture, -wildcards(self.query)


def claims(ruleset: PathRules | None, fixture: PathRules | None) -> list[Claim]:
    own = _claims_of(fixture, True) if fixture and (fixture.ignore or fixture.compare) else []
    return [*(_rulesets_claims(ruleset) if ruleset else ()), *own]


def _claims_of(layer: PathRules, own: bool = False) -> list[Claim]:
    ignored = [Claim(path, path, IGNORE, own) for path in layer.ignore]
    return ignored + [Claim(path, path, rules_of(rules), own) for path, rules in layer.compare.items()]


_rulesets_claims = once_for_each(_claims_of)


def all_rules(file: Defaults) -> list[Rule]:
    layers = filter(None, (file, file.compare_tools))
    return [rule for layer in layers for written in layer.compare.values() for rule in rules_of(written)]


class Plan:
    """The winning claim on each node of one value. Nodes below it follow it unless claimed themselves."""

    def __init__(self, all_claims: Iterable[Claim], value: Json) -> None:
        self.at: dict[Location, Claim] = {}
        self.unmatched: list[Claim] = []
        for claim in sorted(all_claims, key=attrgetter("rank"), reverse=True):
            matches = find(claim.query, value)
            if not matches:
                self.unmatched.append(claim)
            for location, _ in matches:
                winner = self.at.setdefault(location, claim)
                if winner is not claim and winner.rank == claim.rank and not _agree(winner, claim):
                    first, second = sorted(map(describe, (winner, claim)))
                    raise NoVerdict(
                        f"two rules tie on {format_path(location)}: {first} and {second}; "
                        "remove one, or make one path more specific"
                    )

    @cached_property
    def compared_below(self) -> set[Location]:
        return {
            location[:depth]
            for location, claim in self.at.items()
            if claim.rules != IGNORE
            for depth in range(len(location))
        }

    @cached_property
    def claimed_below(self) -> set[Location]:
        return {location[:depth] for location in self.at for depth in range(len(location))}

    def governing(self, location: Location) -> Claim | None:
        for depth in range(len(location), -1, -1):
            if claim := self.at.get(location[:depth]):
                return claim
        return None

    def ignores(self, location: Location) -> bool:
        claim = self.governing(location)
        return claim is not None and claim.rules == IGNORE


def _agree(a: Claim, b: Claim) -> bool:
    return all(rule in b.rules for rule in a.rules) and all(rule in a.rules for rule in b.rules)


def describe(claim: Claim) -> str:
    return f"{claim.path} ({', '.join(rule.technique for rule in claim.rules)})"
