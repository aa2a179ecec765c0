"""Holding a value against the approved one, node by node."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import UNSET

from goldentool.compare import rules as leaf_rules
from goldentool.compare.matching import closest, pair_up
from goldentool.compare.precedence import EXACT, IGNORE, Claim, Plan
from goldentool.compare.rule import Difference, Pair
from goldentool.core.findings import Finding, Place
from goldentool.core.paths import format_path
from goldentool.core.rules import Rule
from goldentool.core.values import Json, Location, brief, equal, is_number, kind

_ASK_A_MODEL = ("similar", "judge")
_REQUIREMENTS = {
    "exact": "equals the approved value",
    "normalized": "equals the approved text, apart from case and spacing",
    "within": "is close to the approved number",
    "unordered": "has the approved items, in any order",
    "one_of": "is one of the allowed values",
    "shape": "has the approved shape",
    "prose": "keeps the approved facts and invents none",
    "similar": "is similar to the approved text",
    "judge": "means the same as the approved text",
}


@dataclass(frozen=True, slots=True)
class Question:
    """A comparison that needs a model. It is asked only if nothing else failed."""

    rule: Rule
    place: Place
    location: Location
    approved: str
    actual: str

    def finding(self, difference: Difference) -> Finding:
        return change(self.rule.technique, self.place, self.location, self.approved, self.actual, difference)


@dataclass(slots=True)
class Comparison:
    findings: list[Finding] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    unmatched: list[Claim] = field(default_factory=list)

    def extend(self, other: "Comparison") -> None:
        self.findings += other.findings
        self.questions += other.questions
        self.unmatched += other.unmatched


def change(
    technique: str, place: Place, location: Location, approved: Json, actual: Json, difference: Difference
) -> Finding:
    return Finding(
        kind="change",
        technique=technique,
        place=place,
        path=format_path(location),
        severity="major",
        requirement=_REQUIREMENTS[technique],
        expected=approved,
        actual=actual,
        message=difference.message,
        figures=difference.figures,
    )


class Walk:
    """Two whole values and the rules for them. `here` is an approved location, `there` an actual one."""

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
        # Only one_of can fail a value that equals the approved one.
        self._equal_passes = not any(rule.technique == "one_of" for claim in claims for rule in claim.rules)

    @cached_property
    def actual_plan(self) -> Plan:
        return Plan(self._claims, self._actual)

    def unmatched(self) -> list[Claim]:
        return [claim for claim in self.approved_plan.unmatched if claim in self.actual_plan.unmatched]

    def compare(
        self,
        approved: Json,
        actual: Json,
        here: Location = (),
        there: Location = (),
        inherited: tuple[Rule, ...] = EXACT,
    ) -> Comparison:
        out = Comparison()
        self._node(out, approved, actual, here, there, inherited)
        return out

    def _report(
        self, out: Comparison, technique: str, at: Location, approved: Json, actual: Json, message: str
    ) -> None:
        out.findings.append(change(technique, self._place, at, approved, actual, Difference(message)))

    def _node(
        self,
        out: Comparison,
        approved: Json,
        actual: Json,
        here: Location,
        there: Location,
        inherited: tuple[Rule, ...],
    ) -> None:
        # The approved value decides which rule applies, so an output cannot slip into an ignore filter.
        claim = self.actual_plan.at.get(there) if approved is UNSET else self.approved_plan.at.get(here)
        rules = claim.rules if claim else inherited
        if rules == IGNORE and (approved is UNSET or here not in self.approved_plan.compared_below):
            return
        technique = "exact" if rules == IGNORE else rules[0].technique
        if approved is UNSET:
            self._report(out, technique, there, UNSET, actual, f"unexpected: {brief(actual)}")
            return
        if actual is UNSET:
            self._report(out, technique, there, approved, UNSET, f"missing: expected {brief(approved)}")
            return
        if self._equal_passes and equal(approved, actual):
            return
        for rule in rules:
            if rule.technique == "one_of" and not any(equal(actual, item) for item in rule.option):
                message = f"expected one of {brief(rule.option)}, got {brief(actual)}"
                self._report(out, "one_of", there, rule.option, actual, message)
        unordered = Rule("unordered") in rules
        below = tuple(rule for rule in rules if rule.technique not in ("one_of", "unordered"))
        if not below:
            if not unordered and here not in self.approved_plan.compared_below:
                return
            below = EXACT if unordered else IGNORE
        if kind(approved) != kind(actual):
            technique = technique if technique != "one_of" else "exact"
            self._report(out, technique, there, approved, actual, _other_type(approved, actual))
        elif isinstance(approved, dict):
            for key in {**approved, **actual}:
                pair = approved.get(key, UNSET), actual.get(key, UNSET)
                self._node(out, *pair, (*here, key), (*there, key), below)
        elif not isinstance(approved, list):
            self._leaf(out, approved, actual, there, below)
        elif unordered:
            self._unordered(out, approved, actual, here, there, below)
        else:
            self._ordered(out, approved, actual, here, there, below)

    def _ordered(
        self,
        out: Comparison,
        approved: list[Json],
        actual: list[Json],
        here: Location,
        there: Location,
        rules: tuple[Rule, ...],
    ) -> None:
        if rules == (Rule("shape"),) and approved and actual:
            # A list of another length has the same shape, if each item is shaped like an approved one.
            for index, item in enumerate(actual):
                attempts = []
                for model in sorted(range(len(approved)), key=lambda model: model != index):
                    attempts.append(
                        self.compare(approved[model], item, (*here, model), (*there, index), rules)
                    )
                    if not attempts[-1].findings:
                        break
                out.extend(min(attempts, key=lambda attempt: len(attempt.findings)))
            return
        for index in range(max(len(approved), len(actual))):
            left, right = (items[index] if index < len(items) else UNSET for items in (approved, actual))
            self._node(out, left, right, (*here, index), (*there, index), rules)

    def _unordered(
        self,
        out: Comparison,
        approved: list[Json],
        actual: list[Json],
        here: Location,
        there: Location,
        rules: tuple[Rule, ...],
    ) -> None:
        def between(left: int, right: int) -> Comparison:
            return self.compare(approved[left], actual[right], (*here, left), (*there, right), rules)

        def distance(left: int, right: int) -> int | None:
            both_objects = isinstance(approved[left], dict) and isinstance(actual[right], dict)
            return len(between(left, right).findings) if both_objects else None

        wanted = {i: item for i, item in enumerate(approved) if not self._skips(self.approved_plan, here, i)}
        given = {i: item for i, item in enumerate(actual) if not self._skips(self.actual_plan, there, i)}
        ruled = rules != EXACT or any(
            len(location) > len(root) and location[: len(root)] == root
            for plan, root in ((self.approved_plan, here), (self.actual_plan, there))
            for location in plan.at
        )
        pairs = pair_up(wanted, given, (lambda i, j: not between(i, j).findings) if ruled else None)
        spare = sorted(given.keys() - pairs.values())
        pairs |= closest([i for i in wanted if i not in pairs], spare, distance)
        for left, item in wanted.items():
            if left in pairs:
                out.extend(between(left, pairs[left]))
            else:
                self._report(out, "unordered", there, item, UNSET, f"missing item: {brief(item)}")
        for right in sorted(given.keys() - pairs.values()):
            message = f"unexpected item: {brief(actual[right])}"
            self._report(out, "unordered", (*there, right), UNSET, actual[right], message)

    @staticmethod
    def _skips(plan: Plan, parent: Location, index: int) -> bool:
        claim = plan.at.get((*parent, index))
        return claim is not None and claim.rules == IGNORE and (*parent, index) not in plan.compared_below

    def _leaf(
        self, out: Comparison, approved: Json, actual: Json, there: Location, rules: tuple[Rule, ...]
    ) -> None:
        if equal(approved, actual):
            return
        unfit = []
        for rule in rules:
            if rule.technique in _ASK_A_MODEL and isinstance(approved, str):
                out.questions.append(Question(rule, self._place, there, approved, actual))
            elif leaf_rules.APPLIES_TO.get(rule.technique) == kind(approved):
                pair = Pair(approved, actual, rule.option, self._grounds)
                for difference in leaf_rules.differences(rule.technique, pair):
                    out.findings.append(
                        change(rule.technique, self._place, there, approved, actual, difference)
                    )
            elif rule.technique != "shape":
                unfit.append(rule.technique)
        if "exact" in unfit or len(unfit) == len(rules):
            note = "" if "exact" in unfit else f" ({unfit[0]} does not apply to a {kind(approved)})"
            message = f"expected {brief(approved)}, got {brief(actual)}{note}"
            self._report(out, "exact", there, approved, actual, message)


def _other_type(approved: Json, actual: Json) -> str:
    return f"expected the {kind(approved)} {brief(approved)}, got the {kind(actual)} {brief(actual)}" + (
        quoting_hint(approved, actual)
    )


def quoting_hint(written: Json, actual: Json) -> str:
    """YAML reads a bare 0123 as 123 and 1.10 as 1.1, which is rarely what was meant."""
    if not isinstance(actual, str) or isinstance(written, str):
        return ""
    try:
        meant = float(actual) == written if is_number(written) else actual.lower() == brief(written)
    except ValueError:
        return ""
    return f"; if text is meant, quote it in the fixture: '{actual}'" if meant else ""
