"""What a check is, and how its violations become findings."""

from collections.abc import Iterable
from enum import IntEnum
from typing import ClassVar, NamedTuple, Self, cast

from msgspec import UNSET

from goldentool.compare.evidence import Evidence
from goldentool.core.checks import Assertion, CheckEntry
from goldentool.core.findings import Demand, Finding, Place
from goldentool.core.paths import require_path, wildcards
from goldentool.core.registry import Technique
from goldentool.core.values import Json, brief, is_number


class Layer(IntEnum):
    """Cheapest first. A run that fails one layer goes to no later one that asks a model."""

    DETERMINISTIC = 1
    EFFECTS = 2
    MODELS = 3


class Violation(NamedTuple):
    """`advisory` ones are shown, and do not count against the check."""

    path: str
    message: str
    expected: Json = UNSET
    actual: Json = UNSET
    place: Place | None = None
    tool: str | None = None
    figures: dict[str, Json] | None = None
    advisory: bool = False


class Check(Technique, frozen=True):
    """A requirement that a run must meet, whatever was approved. Its fields are its options.

    One that `needs_output` is left out for a run that ends with a coded failure.
    """

    place: ClassVar[Place] = "output"
    needs_output: ClassVar[bool] = True
    layer: ClassVar[Layer] = Layer.DETERMINISTIC

    def violations(self, evidence: Evidence) -> Iterable[Violation]:
        """Empty where it holds. Raises NoVerdict if it cannot tell."""
        raise NotImplementedError("a check needs the method violations")

    def look_before(self, evidence: Evidence) -> Json:
        """What it needs to know of the world before the target runs."""
        return UNSET

    def implies(self, other: Self) -> bool:
        """Whether all that passes this check passes `other`, which has different options."""
        return False


class AtPath(Check, frozen=True):
    path: str = "$"

    def __post_init__(self) -> None:
        require_path(self.path)

    def expects_a_value(self, inverted: bool) -> bool:
        """Whether it holds where the path has nothing, although it is not meant to."""
        return inverted


def nothing_at(path: str, expected: Json = UNSET) -> list[Violation]:
    return [Violation(path, f"the output has nothing at {path}", expected)]


def is_inside(new: tuple[int | None, int | None], old: tuple[int | None, int | None]) -> bool:
    """Of two ranges, each a least and a most."""
    return (new[0] or 0) >= (old[0] or 0) and (old[1] is None or (new[1] is not None and new[1] <= old[1]))


def check_of(entry: Assertion) -> Check:
    return cast(Check, entry.check)


def findings_of(entry: CheckEntry, evidence: Evidence) -> list[Finding]:
    check = check_of(entry)
    violations = list(check.violations(evidence))
    path = check.path if isinstance(check, AtPath) else "$"
    if entry.inverted and all(violation.advisory for violation in violations):
        found = evidence.at(path) if check.needs_output else []
        message = f"holds, and must not: {entry.describe(inverted=False)}"
        violations = [Violation(path, message, actual=found[0][1] if len(found) == 1 else UNSET)]
    elif entry.inverted:
        violations = []
    # A negative check passes for good on a misspelt path.
    may_be_idle = not violations and isinstance(check, AtPath) and check.expects_a_value(entry.inverted)
    if may_be_idle and not wildcards(path) and not evidence.at(path):
        message = "holds only because the output has nothing at this path"
        violations = [Violation(path, message, advisory=True)]
    technique = f"not {check.technique}" if entry.inverted else check.technique
    findings = []
    for path, message, expected, actual, place, tool, figures, advisory in violations:
        severity = "minor" if advisory else entry.severity
        demand = Demand("violation", technique, place or check.place, entry.requirement, severity, tool)
        findings.append(demand.broken(path, message, expected, actual, figures))
    return findings


def quoting_hint(written: Json, actual: Json) -> str:
    """YAML reads a bare 0123 as 123 and 1.10 as 1.1, which is rarely what was meant."""
    if not isinstance(actual, str) or isinstance(written, str):
        return ""
    try:
        meant = float(actual) == written if is_number(written) else actual.lower() == brief(written)
    except ValueError:
        return ""
    return f"; if text is meant, quote it in the fixture: '{actual}'" if meant else ""
