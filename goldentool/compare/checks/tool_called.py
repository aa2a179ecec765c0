"""`tool_called`: a tool was called, so many times, with these arguments."""

from goldentool.compare.evidence import Evidence, Violation
from goldentool.compare.tools import is_named
from goldentool.core.checks import ToolCalled
from goldentool.core.values import brief, includes


def violations(settings: str | ToolCalled, evidence: Evidence) -> list[Violation]:
    wanted = ToolCalled(settings) if isinstance(settings, str) else settings
    # A call that failed counts: under `not`, the attempt is what is forbidden.
    named = [call for call in evidence.outcome.tools or [] if is_named(call.name, [wanted.name])]
    count = sum(not wanted.args or includes(call.args, wanted.args) for call in named)
    least = next(n for n in (wanted.times, wanted.min, int(wanted.max is None)) if n is not None)
    most = wanted.max if wanted.times is None else wanted.times
    if least <= count and (most is None or count <= most):
        return []
    bound = str(least) if least == most else f"at least {least}" if count < least else f"at most {most}"
    arguments = f" with {brief(wanted.args)}" if wanted.args else ""
    message = f"calls to {wanted.name}{arguments}: {count}, expected {bound}"
    if wanted.args and named and not count:
        message += f"; it was called with {brief([call.args for call in named])}"
    return [Violation("$", message, wanted.plain(), count, tool=wanted.name)]
