"""A Python function, run in a worker process under the project's own interpreter."""

from typing import TYPE_CHECKING

from goldentool.core.outcome import Outcome
from goldentool.core.record import FunctionName
from goldentool.targets.target import Site, Target, TargetCall

if TYPE_CHECKING:
    from goldentool.targets.interpreter import Worker


def _worker(site: Site) -> "Worker":
    from goldentool.targets.interpreter import Worker

    return Worker(site, site.env, fork=site.fork)


class PythonFunction(Target, frozen=True):
    function: FunctionName

    def call(self, site: Site, call: TargetCall) -> Outcome:
        from goldentool.targets.outputs import reported_tools, returned

        with call.watch.paused():
            worker, cassette = site.kept(_worker), call.client.cassette
        if (site.ruleset.seal or cassette.mode.is_all_live) and not worker.is_running:
            with call.watch.paused():
                worker.ask({"function": self.function}, call.bounds)
            if site.ruleset.seal:
                cassette.mark_start_up()
        with site.laid_out(call.documents) as documents:
            message = {
                "function": self.function,
                "input": call.input,
                "extras": {
                    "documents": documents,
                    "datasets": call.datasets,
                    "tool_results": call.tool_results(),
                },
                "codes": list(site.ruleset.failure_codes),
            }
            if call.session_id:
                message["turn"] = {"session_id": call.session_id, "context": call.context}
            answer = worker.ask(message, call.bounds)
        site.reports_calls = site.reports_calls or not {"tool_calls", "tool_results"}.isdisjoint(
            answer["takes"]
        )
        outcome = (
            Outcome(failure=answer["failure"])
            if "failure" in answer
            else returned(answer["value"], call.keeps_whole)
        )
        if outcome.tools is None and answer.get("tools"):
            return Outcome(outcome.output, outcome.failure, tools=reported_tools(answer["tools"]))
        return outcome
