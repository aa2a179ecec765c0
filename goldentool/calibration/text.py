"""What a calibration measured."""

from collections import defaultdict

from goldentool.calibration.rates import Rate
from goldentool.calibration.request import Measured
from goldentool.core.plain import Paint, indented, one_line, table

_ROWS = (("false alarms", "acceptable"), ("misses", "regressed"))
_CAUSES = 5


def _share(rate: Rate) -> str:
    low, high = rate.interval
    return f"{rate.value:.1%} (95% interval {low:.1%} to {high:.1%})"


def calibration_text(name: str, measured: Measured, paint: Paint) -> str:
    held_out = sum(rate.total for rate in measured.rates)
    head = f"{name}: {measured.model}, on {held_out} held-out pairs"
    if measured.threshold is not None:
        head += f"; threshold {measured.threshold}, chosen on {measured.fitted} others"
    rows: list[tuple[str, ...]] = [
        (
            f"  {label}",
            f"{rate.wrong} of {rate.total} {kind}",
            _share(rate),
            f"baseline {measured.baseline[index].value:.1%}" if measured.baseline else "",
        )
        for index, ((label, kind), rate) in enumerate(zip(_ROWS, measured.rates, strict=True))
    ]
    lines = [one_line(head), table(rows)]
    causes: defaultdict[str, list[int]] = defaultdict(list)
    for pair, cause in measured.unanswered:
        causes[cause].append(pair.line)
    if causes:
        lines.append(f"  no verdict on {len(measured.unanswered)}, counted as wrong above")
    for cause, places in list(causes.items())[:_CAUSES]:
        more = f" and {len(places) - 1} more" if len(places) > 1 else ""
        lines.append(f"    line {places[0]}{more}: {indented(cause, 6)}")
    lines += [f"{paint('FAIL', 'red')}  {one_line(fault)}" for fault in measured.faults]
    if measured.faults:
        lines.append("Nothing was written.")
    elif measured.baseline:
        lines.append("The judge holds to its baseline.")
    return "\n".join(lines)
