"""What a check is, and how its violations become findings."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import ClassVar, NamedTuple, Self

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.compare.evidence import Evidence
from goldentool.compare.near_misses import finds
from goldentool.compare.scope import DoubtScope
from goldentool.compare.turns import narrowed, turn_number
from goldentool.core.checks import Assertion, CheckEntry
from goldentool.core.doubts import Doubt
from goldentool.core.errors import NoVerdict
from goldentool.core.findings import Demand, Finding, Place
from goldentool.core.paths import find, require_path, wildcards
from goldentool.core.registry import Technique
from goldentool.core.values import Json, brief, is_number, json_or_text
from goldentool.providers.prompts import unfenced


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


class Excused(Exception):
    """A check that no run of this kind can be held to. That is shown, and is neither a pass nor an error."""


class Check(Technique, frozen=True):
    """A requirement that a run must meet, whatever was approved. Its fields are its options.

    One that `needs_output` is left out for a run that ends with a coded failure.
    """

    place: ClassVar[Place] = "output"
    needs_output: ClassVar[bool] = True
    layer: ClassVar[Layer] = Layer.DETERMINISTIC
    # Also where it is not inverted, its `doubts` look at what the values say, and not only at keys and types.
    doubts_values: ClassVar[bool] = False

    def violations(self, evidence: Evidence) -> Iterable[Violation]:
        """Empty where it holds. Raises NoVerdict if it cannot tell."""
        raise NotImplementedError("a check needs the method violations")

    def look_before(self, evidence: Evidence) -> Json:
        """What it needs to know of the world before the target runs."""
        return UNSET

    def implies(self, other: Self) -> bool:
        """Whether all that passes this check passes `other`, which has different options."""
        return False

    def doubts(self, scope: DoubtScope) -> Iterable[Doubt]:
        """Why it may pass without doing its job. The hooks ask, so it runs nothing and asks no model."""
        return ()

    def as_meant(self) -> Self | None:
        """The one thing that it can have meant, if that is not what it says."""
        return None


class AtPath(Check, frozen=True):
    path: str = "$"

    def __post_init__(self) -> None:
        require_path(self.path)

    def expects_a_value(self, inverted: bool) -> bool:
        """Whether it holds where the path has nothing, although it is not meant to."""
        return inverted

    def values_in(self, scope: DoubtScope) -> list[Json]:
        return [value for output in scope.outputs for _, value in find(self.path, output)]

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        for doubt in path_doubts(self.path, scope):
            yield doubt._replace(meant=doubt.meant and scope.spelling(replace(self, path=doubt.meant)))


def path_doubts(path: str, scope: DoubtScope) -> Iterator[Doubt]:
    """Of a path that finds nothing. Their `meant` is a path."""
    if path == "$" or finds(path, scope.outputs):
        return
    if meant := scope.meant_path(path):
        yield Doubt(f"finds nothing at {path}", meant)
    elif finds(path, (json_or_text(unfenced(text)) for text in scope.outputs if isinstance(text, str))):
        yield Doubt(f"finds nothing at {path}: the output is a text that holds JSON, so parse it first")


def each_node_doubts(path: str, scope: DoubtScope, meant: str = "") -> Iterator[Doubt]:
    """For a check that asks something of every node at its path."""
    if scope.inverted and wildcards(path):
        yield Doubt(f"fails only if the inner check holds for every value at {path}", meant)


def nothing_at(path: str, expected: Json = UNSET) -> list[Violation]:
    return [Violation(path, f"the output has nothing at {path}", expected)]


def is_inside(new: tuple[int | None, int | None], old: tuple[int | None, int | None]) -> bool:
    """Of two ranges, each a least and a most."""
    return (new[0] or 0) >= (old[0] or 0) and (old[1] is None or (new[1] is not None and new[1] <= old[1]))


def check_of(entry: Assertion) -> Check:
    return entry.check  # type: ignore[return-value]


def findings_of(entry: CheckEntry, evidence: Evidence) -> list[Finding]:
    if entry.turn is None:
        return _findings(entry, evidence)
    if check_of(entry).place in ("effects", "fixture"):
        raise NoVerdict(f"{entry.check.technique} is a check of the whole run, and takes no turn")
    number = turn_number(entry.turn, evidence)
    return [
        replace(
            found,
            message=f"turn {number}: {found.message}",
            figures={**(found.figures or {}), "turn": number},
        )
        for found in _findings(entry, narrowed(evidence, number))
    ]


def _findings(entry: CheckEntry, evidence: Evidence) -> list[Finding]:
    check = check_of(entry)
    try:
        violations = list(check.violations(evidence))
    except Excused as why:
        demand = Demand("violation", check.technique, check.place, entry.requirement, "minor")
        return [demand.broken("$", f"not checked: {why}", figures={"checked": False})]
    path = check.path if isinstance(check, AtPath) else "$"
    holds = all(violation.advisory for violation in violations)
    if holds != entry.inverted and (meant := check.as_meant()) and holds == any(meant.violations(evidence)):
        raise NoVerdict(f"{entry.describe()} passes only as it is written; it means {brief(meant.spelt())}")
    if entry.inverted and holds:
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
    if not violations:
        return []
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
