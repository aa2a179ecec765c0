"""`model_calls`: the target called a model no more than so many times."""

from goldentool.compare.budget import Budget
from goldentool.core.plain import count
from goldentool.core.record import Count
from goldentool.core.spending import Meter, Unmeasured


class CallBudget(Budget, frozen=True):
    shorthand = Count

    max: Count

    def spent(self, meter: Meter) -> int | Unmeasured:
        return meter.calls()

    def excess(self, spent: float) -> str:
        return f"made {count(int(spent), 'model call')}, more than {self.max}"
