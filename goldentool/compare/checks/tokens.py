"""`tokens`: the target's model calls used no more than so many."""

from typing import Literal, Self

from goldentool.compare.budget import Budget
from goldentool.core.record import Count
from goldentool.core.spending import Meter, Unmeasured


class TokenBudget(Budget, frozen=True):
    shorthand = Count

    max: Count
    of: Literal["all", "input", "output"] = "all"

    def spent(self, meter: Meter) -> int | Unmeasured:
        sent, made = meter.input_tokens(), meter.output_tokens()
        if isinstance(sent, Unmeasured):
            return sent
        if isinstance(made, Unmeasured):
            return made
        return {"all": sent + made, "input": sent, "output": made}[self.of]

    def excess(self, spent: float) -> str:
        return f"used {spent} {'' if self.of == 'all' else self.of + ' '}tokens, more than {self.max}"

    def implies(self, other: Self) -> bool:
        return self.of in ("all", other.of) and self.max <= other.max
