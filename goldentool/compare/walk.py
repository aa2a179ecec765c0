"""Holding a value against the approved one, node by node."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from msgspec import UNSET

from goldentool.compare.check import quoting_hint
from goldentool.compare.matching import Tries, pair_up, with_closest
from goldentool.compare.precedence import EXACT, IGNORE, Claim, Plan
from goldentool.compare.rule import Difference, ModelRule, Pair, Rule
from goldentool.compare.rules.unordered import Unordered
from goldentool.core.findings import Demand, Finding, Place
from goldentool.core.paths import format_path
from goldentool.core.values import Json, Location, brief, equal, kind

_EXACT, _UNORDERED = EXACT[0], Unordered()


class Spot(NamedTuple):
    """A node on each side, UNSET where that side lacks it. `here` is where the approved one is."""

    approved: Json
    actual: Json
    here: Location = ()
    there: Location = ()

    def item(self, left: int, right: int) -> "Spot":
        approved = self.approved[left] if left < len(self.approved) else UNSET
        actual = self.actual[right] if right < len(self.actual) else UNSET
        return Spot(approved, actual, (*self.here, left), (*self.there, right))


class Question(NamedTuple):
    """A comparison that needs a model. It is asked only if nothing else failed."""

    rule: ModelRule
    place: Place
    spot: Spot
    pair: Pair

    def finding(self, difference: Difference) -> Finding:
        return change(self.rule, self.place, self.spot, difference)


@dataclass(slots=True)
class Comparison:
    findings: list[Finding] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    unmatched: list[Claim] = field(default_factory=list)

    def extend(self, other: "Comparison") -> None:
        self.findings += other.findings
        self.questions += other.questions
        self.unmatched += other.unmatched


def change(rule: Rule, place: Place, spot: Spot, difference: Difference) -> Finding:
    demand = Demand("change", rule.technique, place, rule.requirement)
    expected = spot.approved if difference.expected is UNSET else difference.expected
    path = format_path(spot.there)
    return demand.broken(path, difference.message, expected, spot.actual, difference.figures)


class Walk:
    """Two whole values and the rules for them."""

    def __init__(
        self,
        claims: list[Claim],
        approved: Json,
        actual: Json,
        place: Place,
        grounds: Callable[[], list[Json]],
    ) -> None:
        self._claims, self._actual, self._place, self._grounds = claims, actual, place, grounds
        self.approved_plan = Plan(claims, approved)
        self._equal_passes = not any(rule.judges_equal_values for claim in claims for rule in claim.rules)

    @cached_property
    def actual_plan(self) -> Plan:
        return Plan(self._claims, self._actual)

    def unmatched(self) -> list[Claim]:
        return [claim for claim in self.approved_plan.unmatched if claim in self.actual_plan.unmatched]

    def compare(self, spot: Spot, inherited: tuple[Rule, ...] = EXACT) -> Comparison:
        out = Comparison()
        self._node(out, spot, inherited)
        return out

    def _report(self, out: Comparison, rule: Rule, spot: Spot, message: str) -> None:
        out.findings.append(change(rule, self._place, spot, Difference(message)))

    def _node(self, out: Comparison, spot: Spot, inherited: tuple[Rule, ...]) -> None:
        approved, actual, here, there = spot
        # The approved value decides which rule applies, so an output cannot slip into an ignore filter.
        claim = self.actual_plan.at.get(there) if approved is UNSET else self.approved_plan.at.get(here)
        rules = claim.rules if claim else inherited
        if rules == IGNORE and (approved is UNSET or here not in self.approved_plan.compared_below):
            return
        first = _EXACT if rules == IGNORE else rules[0]
        if approved is UNSET:
            self._report(out, first, spot, f"unexpected: {brief(actual)}")
            return
        if actual is UNSET:
            self._report(out, first, spot, f"missing: expected {brief(approved)}")
            return
        if self._equal_passes and equal(approved, actual):
            return
        for rule in rules:
            if rule.applies_to is None and (rule.judges_equal_values or not equal(approved, actual)):
                self._apply(out, rule, spot)
        unordered = _UNORDERED in rules
        below = tuple(rule for rule in rules if rule.applies_to not in (None, "array"))
        if not below:
            if not unordered and here not in self.approved_plan.compared_below:
                return
            below = EXACT if unordered else IGNORE
        if kind(approved) != kind(actual):
            first = first if first.applies_to else _EXACT
            wanted, got = (
                "null" if value is None else f"the {kind(value)} {brief(value)}"
                for value in (approved, actual)
            )
            self._report(out, first, spot, f"expected {wanted}, got {got}{quoting_hint(approved, actual)}")
        elif isinstance(approved, dict):
            for key in {**approved, **actual}:
                pair = approved.get(key, UNSET), actual.get(key, UNSET)
                self._node(out, Spot(*pair, (*here, key), (*there, key)), below)
        elif not isinstance(approved, list):
            self._leaf(out, spot, below)
        elif unordered:
            self._unordered(out, spot, below)
        else:
            self._ordered(out, spot, below)

    def _ordered(self, out: Comparison, spot: Spot, rules: tuple[Rule, ...]) -> None:
        if len(rules) == 1 and rules[0].shape_only and spot.approved and spot.actual:
            # A list of another length has the same shape, if each item is shaped like an approved one.
            models, tries = range(len(spot.approved)), Tries(len(spot.actual))
            for index in range(len(spot.actual)):
                best = self.compare(spot.item(first := index if index in models else 0, index), rules)
                for model in models:
                    if not best.findings or not tries.allow():
                        break
                    if model != first:
                        other = self.compare(spot.item(model, index), rules)
                        best = other if len(other.findings) < len(best.findings) else best
                tries.has_failed |= bool(best.findings)
                out.extend(best)
            return
        for index in range(max(len(spot.approved), len(spot.actual))):
            self._node(out, spot.item(index, index), rules)

    def _unordered(self, out: Comparison, spot: Spot, rules: tuple[Rule, ...]) -> None:
        approved, actual, here, there = spot

        def between(left: int, right: int) -> Comparison:
            return self.compare(spot.item(left, right), rules)

        def distance(left: int, right: int) -> int | None:
            both_objects = isinstance(approved[left], dict) and isinstance(actual[right], dict)
            return len(between(left, right).findings) if both_objects else None

        wanted = {i: item for i, item in enumerate(approved) if not self._skips(self.approved_plan, here, i)}
        given = {i: item for i, item in enumerate(actual) if not self._skips(self.actual_plan, there, i)}
        ruled = (
            rules != EXACT
            or here in self.approved_plan.claimed_below
            or there in self.actual_plan.claimed_below
        )
        fits = (lambda left, right: not between(left, right).findings) if ruled else None
        pairs = pair_up(wanted, given, fits, lambda left: self.musts(wanted[left], (*here, left), rules))
        pairs = with_closest(pairs, wanted, given, distance)
        for left, item in wanted.items():
            if left in pairs:
                out.extend(between(left, pairs[left]))
            else:
                self._report(out, _UNORDERED, Spot(item, UNSET, here, there), f"missing item: {brief(item)}")
        for right in sorted(given.keys() - pairs.values()):
            message = f"unexpected item: {brief(actual[right])}"
            self._report(out, _UNORDERED, Spot(UNSET, actual[right], here, (*there, right)), message)

    def musts(
        self, approved: Json, here: Location, inherited: tuple[Rule, ...], within: Location = ()
    ) -> Iterator[tuple[Location, Json]]:
        """Some of the scalars that only an equal one passes for, each with its place below `here`."""
        claim = self.approved_plan.at.get((*here, *within))
        rules = claim.rules if claim else inherited
        if rules == IGNORE or any(rule.applies_to is None or rule.shape_only for rule in rules):
            return
        below = tuple(rule for rule in rules if rule.applies_to != "array") or EXACT
        if isinstance(approved, dict | list):
            for step, item in approved.items() if isinstance(approved, dict) else enumerate(approved):
                yield from self.musts(item, here, below, (*within, step))
        elif all(rule.applies_to != kind(approved) for rule in below):
            yield within, approved

    @staticmethod
    def _skips(plan: Plan, parent: Location, index: int) -> bool:
        claim = plan.at.get((*parent, index))
        return claim is not None and claim.rules == IGNORE and (*parent, index) not in plan.compared_below

    def _leaf(self, out: Comparison, spot: Spot, rules: tuple[Rule, ...]) -> None:
        approved, actual = spot.approved, spot.actual
        is_equal, unfit = equal(approved, actual), []
        for rule in rules:
            if rule.applies_to != kind(approved):
                unfit += [] if rule.shape_only else [rule]
            elif rule.judges_equal_values or not is_equal:
                self._apply(out, rule, spot)
        if not is_equal and (_EXACT in unfit or len(unfit) == len(rules)):
            note = "" if _EXACT in unfit else f" ({unfit[0].technique} does not apply to a {kind(approved)})"
            [difference] = _EXACT.differences(Pair(approved, actual))
            self._report(out, _EXACT, spot, difference.message + note)

    def _apply(self, out: Comparison, rule: Rule, spot: Spot) -> None:
        pair = Pair(spot.approved, spot.actual, self._grounds)
        if isinstance(rule, ModelRule):
            out.questions.append(Question(rule, self._place, spot, pair))
        else:
            out.findings += [change(rule, self._place, spot, found) for found in rule.differences(pair)]
