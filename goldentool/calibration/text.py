"""What a calibration measured."""

from collections import defaultdict

from goldentool.calibration.request import Measured
from goldentool.core.plain import Paint, indented, one_line, some_of, table

_ROWS = (("false alarms", "acceptable"), ("misses", "regressed"))
_CAUSES = 5


def calibration_text(name: str, measured: Measured, paint: Paint) -> str:
    held_out = sum(rate.total for rate in measured.rates)
    head = f"{name}: {measured.model}, on {held_out} held-out pairs"
    if measured.threshold is not None:
        head += f"; threshold {measured.threshold}, chosen on {measured.fitted} others"
    rows = []
    for index, ((label, kind), rate) in enumerate(zip(_ROWS, measured.rates, strict=True)):
        share = "{:.1%} (95% interval {:.1%} to {:.1%})".format(rate.value, *rate.interval)
        baseline = f"baseline {measured.baseline[index].value:.1%}" if measured.baseline else ""
        rows.append((f"  {label}", f"{rate.wrong} of {rate.total} {kind}", share, baseline))
    lines = [one_line(head), table(rows)]
    causes: defaultdict[str, list[str]] = defaultdict(list)
    for pair, cause in measured.unanswered:
        causes[cause].append(str(pair.line))
    if causes:
        lines.append(f"  no verdict on {len(measured.unanswered)}, counted as wrong above")
    for cause, places in list(causes.items())[:_CAUSES]:
        lines.append(f"    line {some_of(places, 1)}: {indented(cause, 6)}")
    lines += [f"{paint('FAIL', 'red')}  {one_line(fault)}" for fault in measured.faults]
    if measured.faults:
        lines.append("Nothing was written.")
    elif measured.baseline:
        lines.append("The judge holds to its baseline.")
    return "\n".join(lines)
