"""`python`: the user's own function passes the output."""

from msgspec import UNSET

from goldentool.compare.check import Check, Violation
from goldentool.compare.evidence import Evidence
from goldentool.core.errors import NoVerdict
from goldentool.core.record import FunctionName
from goldentool.core.values import Json, brief


class PythonCheck(Check, frozen=True):
    shorthand = FunctionName

    function: FunctionName
    args: dict[str, Json] = {}

    def violations(self, evidence: Evidence) -> list[Violation]:
        run, expected = evidence.plain(), None if evidence.expected is UNSET else evidence.expected
        keywords = {"input": run.get("input"), "tools": run["tools"], "expected": expected} | self.args
        if why := evidence.outcome.why_tools_unseen:
            keywords["tools?"] = why
        match evidence.world.call_python(self.function, run["output"], keywords):
            case True | [True, str()]:
                return []
            case False:
                return [Violation("$", f"{self.function} returned False", actual=evidence.outcome.output)]
            case [False, str(reason)]:
                return [Violation("$", reason, actual=evidence.outcome.output)]
            case other:
                advice = "return True, False or (False, reason)"
                raise NoVerdict(f"{self.function} returned {brief(other)}; {advice}")
