"""`python`: the user's own function passes the output."""

from goldentool.compare.evidence import Evidence, Violation
from goldentool.core.checks import PythonCheck
from goldentool.core.errors import NoVerdict
from goldentool.core.values import brief


def violations(settings: str | PythonCheck, evidence: Evidence) -> list[Violation]:
    check = PythonCheck(settings) if isinstance(settings, str) else settings
    match evidence.world.call_python(check, evidence):
        case True | [True, str()]:
            return []
        case False:
            return [Violation("$", f"{check.function} returned False", actual=evidence.outcome.output)]
        case [False, str(reason)]:
            return [Violation("$", reason, actual=evidence.outcome.output)]
        case other:
            raise NoVerdict(
                f"{check.function} returned {brief(other)}; return True, False or (False, reason)"
            )
