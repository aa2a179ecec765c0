"""`cost`: the target's model calls cost no more than so many US dollars."""

from goldentool.compare.budget import Budget
from goldentool.core.spending import Meter, Unmeasured, dollars


class CostBudget(Budget, frozen=True):
    def spent(self, meter: Meter) -> float | Unmeasured:
        return meter.cost()

    def excess(self, spent: float) -> str:
        return f"cost {dollars(spent)}, more than {dollars(self.max)}"
