"""What the checks on a run's spending share."""

from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta

from goldentool.compare.check import Check, Excused, Violation
from goldentool.compare.evidence import Evidence
from goldentool.core.errors import NoVerdict
from goldentool.core.spending import Meter, Unmeasured

Amount = Annotated[float, Meta(ge=0)]


class Budget(Check, frozen=True):
    """It is written as its `max`, or as an object."""

    shorthand: ClassVar[Any] = Amount
    place = "fixture"
    needs_output = False

    max: Amount

    @classmethod
    def spelling(cls) -> Any:
        return cls.shorthand | cls

    def spent(self, meter: Meter) -> float | Unmeasured:
        raise NotImplementedError

    def excess(self, spent: float) -> str:
        raise NotImplementedError

    def violations(self, evidence: Evidence) -> list[Violation]:
        spent = self.spent(evidence.meter()) if evidence.meter else Unmeasured("nothing measured this run")
        if isinstance(spent, Unmeasured):
            if spent.is_excused:
                raise Excused(spent.why)
            raise NoVerdict(f"the {self.technique} budget cannot be checked: {spent.why}")
        return [Violation("$", self.excess(spent), self.max, spent)] if spent > self.max else []

    def implies(self, other: Self) -> bool:
        return self.max <= other.max
