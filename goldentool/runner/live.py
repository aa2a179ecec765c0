"""What a batch is expected to spend and to touch, and which models it found changed."""

from collections import Counter
from collections.abc import Iterable

from goldentool.core.errors import GoldenError
from goldentool.core.plain import count
from goldentool.core.recording import Call
from goldentool.core.report import ModelChange, Result
from goldentool.recording.mode import Mode
from goldentool.runner.jobs import Job, LoadedRuleset


def _recorded(job: Job) -> list[Call]:
    try:
        calls = job.ruleset.content.calls(job.subject, job.fixture)
    except GoldenError:
        return []  # The run itself reports why.
    return [call for call in calls if call.draw == job.draw] or [call for call in calls if call.draw == 0]


def forecast(jobs: list[Job], mode: Mode, max_calls: int | None) -> str:
    counts = [_recorded(job) for job in jobs]
    if mode is Mode.FILL:
        unknown = sum(
            not calls or any(call.draw != job.draw and call.role != "world" for call in calls)
            for job, calls in zip(jobs, counts, strict=True)
        )
        expected = f"at least {count(unknown, 'live model call')}, for the runs that have no recording"
    else:
        total = sum(sum(call.role != "world" for call in calls) if calls else 1 for calls in counts)
        expected = f"about {count(total, 'live model call')}, going by the recordings"
    cap = jobs[0].ruleset.config.limits.max_calls if jobs and max_calls is None else max_calls
    return f"expecting {expected}" + ("" if cap is None else f"; at most {cap}")


def model_changes(jobs: dict[int, Job], results: dict[int, Result]) -> list[ModelChange]:
    from goldentool.recording.observed import served_models

    pairs = Counter((served_models(_recorded(jobs[at])), result.models) for at, result in results.items())
    return [ModelChange(old, new, count) for (old, new), count in pairs.items() if old and new and old != new]


def seal_notices(rulesets: Iterable[LoadedRuleset], mode: Mode) -> list[str]:
    """For a batch that calls its targets: whose requests it will not see."""
    called = [ruleset for ruleset in rulesets if ruleset.target]
    notices = [
        f"{ruleset.name} calls a service that goldentool did not start, so that service's own requests are "
        "not recorded, replayed or held back; give its http target `start` and `ready`"
        for ruleset in called
        if ruleset.target and ruleset.target.is_hidden and (ruleset.file.seal or mode.acts)
    ]
    if names := [ruleset.name for ruleset in called if ruleset.file.network is None]:
        notices.append(
            f"not sealed: {', '.join(names)}. Requests other than model calls go out for real; to record and "
            "replay them too, put `network: {mode: sealed}` in ruleset.yaml"
        )
    return notices
