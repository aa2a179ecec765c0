"""`latency`: with a live model, the target answered within so many seconds."""

from goldentool.compare.budget import Budget
from goldentool.core.record import Seconds
from goldentool.core.spending import Meter, Unmeasured, duration


class LatencyBudget(Budget, frozen=True):
    shorthand = Seconds

    max: Seconds

    def spent(self, meter: Meter) -> float | Unmeasured:
        return meter.latency()

    def excess(self, spent: float) -> str:
        return f"took {duration(spent)}, more than {duration(self.max)}"
