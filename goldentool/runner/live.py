"""What a live batch is expected to spend, and which models it found changed."""

from collections import Counter

from goldentool.core.errors import GoldenError
from goldentool.core.recording import Call
from goldentool.core.report import ModelChange, Result
from goldentool.recording.mode import Mode
from goldentool.runner.jobs import Job


def _recorded(case: Job) -> list[Call]:
    try:
        calls = case.bench.content.calls(case.subject, case.fixture)
    except GoldenError:
        return []  # The run itself reports why.
    return [call for call in calls if call.draw == case.draw] or [call for call in calls if call.draw == 0]


def forecast(cases: list[Job], mode: Mode, max_calls: int | None) -> str:
    counts = [_recorded(case) for case in cases]
    unknown = sum(not calls or calls[0].draw != case.draw for case, calls in zip(cases, counts, strict=True))
    if mode is Mode.FILL:
        expected = f"at least {unknown} live calls, for the runs that have no recording"
    else:
        expected = f"about {sum(len(calls) or 1 for calls in counts)} live calls, going by the recordings"
    cap = cases[0].bench.config.limits.max_calls if cases and max_calls is None else max_calls
    return f"expecting {expected}" + ("" if cap is None else f"; at most {cap}")


def model_changes(cases: list[Job], results: dict[int, Result]) -> list[ModelChange]:
    from goldentool.recording.observed import served_models

    pairs = Counter((served_models(_recorded(cases[at])), result.models) for at, result in results.items())
    return [ModelChange(old, new, count) for (old, new), count in pairs.items() if old and new and old != new]
