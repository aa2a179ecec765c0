"""How far a measurement may move."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Decimal

from goldentool.learning.proposal import WrittenRule
from goldentool.learning.samples import FieldDraws

# A few draws understate the range of the next ones.
_MARGIN = 2
# Doubling a wide spread would let a score pass anywhere between 0 and 1.
_WIDEST_MARGIN = Decimal("0.3")


def _rounded_up(size: Decimal) -> Decimal:
    return size.quantize(Decimal(1).scaleb(size.adjusted()), ROUND_CEILING)


def tolerance(samples: Sequence[FieldDraws]) -> WrittenRule:
    """A `within` rule for nine in ten of the samples, so that one wild fixture does not set it for all."""
    series = [[Decimal(str(value)) for value in sample.values] for sample in samples]
    relative = all(numbers[0] for numbers in series) and any(abs(numbers[0]) > 1 for numbers in series)
    spreads = sorted((max(each) - min(each)) / (abs(each[0]) if relative else 1) for each in series)
    spread = spreads[len(spreads) * 9 // 10]
    size = max(_rounded_up(spread), min(_rounded_up(spread * _MARGIN), _WIDEST_MARGIN), Decimal("1e-9"))
    return {"within": f"{(size * 100).normalize():f}%" if relative else float(size)}
