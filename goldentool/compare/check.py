"""The checks. Each is a module, named for its key, whose `violations` is empty when the check holds."""

from enum import IntEnum
from importlib import import_module
from typing import NamedTuple

from goldentool.compare.evidence import Evidence, Violation
from goldentool.core.checks import AtPath, Check, FactCheck
from goldentool.core.findings import Finding, Place
from goldentool.core.paths import wildcards


class Layer(IntEnum):
    """Cheapest first. A run that fails one layer goes to no later one that asks a model."""

    DETERMINISTIC = 1
    EFFECTS = 2
    MODELS = 3


class Technique(NamedTuple):
    place: Place
    needs_output: bool = True
    layer: Layer = Layer.DETERMINISTIC


TECHNIQUES = {
    "fact": Technique("output"),
    "contains": Technique("output"),
    "matches": Technique("output"),
    "schema": Technique("output"),
    "length": Technique("output"),
    "python": Technique("output"),
    "forbidden_fields": Technique("output", needs_output=False),
    "tool_called": Technique("tools", needs_output=False),
    "tool_order": Technique("tools", needs_output=False),
    "effect": Technique("effects", needs_output=False, layer=Layer.EFFECTS),
    "critic": Technique("output", needs_output=False, layer=Layer.MODELS),
}


class Prepared:
    """A check, with what can be worked out before any run."""

    def __init__(self, check: Check) -> None:
        self.check = check
        self.technique, self.settings, self.inverted = check.unwrap()
        self.place, self.needs_output, self.layer = TECHNIQUES[self.technique]
        if self.technique == "fact" and self.settings.extract:
            self.layer = Layer.MODELS
        self._violations = import_module(f"goldentool.compare.checks.{self.technique}").violations

    def findings(self, evidence: Evidence) -> list[Finding]:
        violations: list[Violation] = self._violations(self.settings, evidence)
        if self.inverted:
            held = all(violation.advisory for violation in violations)
            violations = [self._should_not_hold(evidence)] if held else []
        if not violations and self._looks_at_nothing(evidence):
            message = "holds only because the output has nothing at this path"
            violations = [Violation(self.settings.path, message, advisory=True)]
        return [
            Finding(
                kind="violation",
                technique=f"not {self.technique}" if self.inverted else self.technique,
                place=violation.place or self.place,
                path=violation.path,
                severity="minor" if violation.advisory else self.check.severity,
                requirement=self.check.requirement,
                expected=violation.expected,
                actual=violation.actual,
                message=violation.message,
                tool=violation.tool,
                figures=violation.figures,
            )
            for violation in violations
        ]

    def _looks_at_nothing(self, evidence: Evidence) -> bool:
        """A negative check passes for good on a misspelt path. One that asks for no such field means to."""
        settings = self.settings
        if not isinstance(settings, AtPath) or not (self.inverted or getattr(settings, "absent", False)):
            return False
        asks_for_no_field = isinstance(settings, FactCheck) and settings == FactCheck(
            settings.path, absent=settings.absent
        )
        return not asks_for_no_field and not wildcards(settings.path) and not evidence.at(settings.path)

    def _should_not_hold(self, evidence: Evidence) -> Violation:
        path = getattr(self.settings, "path", "$")
        positive = Check(**{self.technique: self.settings}).requirement
        violation = Violation(path, f"holds, and must not: {positive}")
        found = evidence.at(path) if self.needs_output else []
        return violation._replace(actual=found[0][1]) if len(found) == 1 else violation
