"""Where each batch stands in the chart of pass rates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from goldentool.reports.comparison import Point

_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 504, 10, 100


class Mark(NamedTuple):
    """`low` and `high` are the heights of the interval's ends."""

    point: Point
    x: float
    y: float
    low: float
    high: float


class Chart(NamedTuple):
    marks: list[Mark]
    ticks: list[tuple[float, str]]


def chart(points: Sequence[Point]) -> Chart | None:
    """The axis starts below the lowest interval, so that a fall from 100% to 98% can be seen."""
    if not points:
        return None
    floor = min(math.floor(min(point.interval[0] for point in points) * 50) / 50, 0.98)
    floor = floor if floor >= 0.9 else math.floor(floor * 5) / 5

    def height(rate: float) -> float:
        return round(_BOTTOM - (rate - floor) / (1 - floor) * (_BOTTOM - _TOP), 1)

    step = (_RIGHT - _LEFT) / max(len(points) - 1, 1)
    marks = [
        Mark(point, round(_RIGHT - step * back, 1), height(point.rate), *map(height, point.interval))
        for back, point in zip(range(len(points) - 1, -1, -1), points, strict=True)
    ]
    return Chart(marks, [(height(rate), f"{rate:.0%}") for rate in (floor, (floor + 1) / 2, 1)])
