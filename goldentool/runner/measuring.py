"""What can be known of a run's spending, which depends on how much of it goldentool saw."""

from goldentool.core.plugins import Plugin
from goldentool.core.spending import Unmeasured
from goldentool.providers.wire import is_for_a_model
from goldentool.recording.metering import CallMeter, UsageMeter
from goldentool.runner.endings import Execution
from goldentool.runner.jobs import Job


def meter_of(job: Job, execution: Execution) -> CallMeter:
    calls, usage = job.given.calls if job.given else execution.calls, execution.outcome.usage
    has_calls = any(call.role == "target" and is_for_a_model(call) for call in calls)
    if usage and not has_calls:
        return UsageMeter(usage, job.ruleset.config, execution.latency)
    unseen = None if has_calls else _why_unseen(job)
    return CallMeter(calls, job.ruleset.config, execution.latency, unseen)


def _why_unseen(job: Job) -> Unmeasured | None:
    """For a run that showed no model call. None where it cannot have made one."""
    target, seal = job.ruleset.target, job.ruleset.file.seal
    if job.given:
        return Unmeasured("the run was made elsewhere, and goldentool saw none of its model calls")
    if target and target.is_hidden:
        return Unmeasured("goldentool sees no model call of a service that it did not start")
    if seal is None:
        return Unmeasured("goldentool saw no model call, and only in a sealed ruleset does that mean none")
    if seal.allow or isinstance(target, Plugin):
        way = "network.allow" if seal.allow else "the plug-in"
        return Unmeasured(f"goldentool saw no model call, but {way} can let one by unseen", is_excused=True)
    return None
