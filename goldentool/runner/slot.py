"""One worker's place in a batch: its proxy URL, its target processes, and the run that it is on."""

from functools import cached_property
from typing import TYPE_CHECKING

from goldentool.core.errors import GoldenError
from goldentool.recording.mode import Mode
from goldentool.runner.jobs import LoadedRuleset

if TYPE_CHECKING:
    from goldentool.providers.transport import Request, Response
    from goldentool.recording.client import ModelClient
    from goldentool.runner.batch_runner import BatchRunner
    from goldentool.targets.kinds.python import Worker
    from goldentool.targets.target import Runner


class JobSlot:
    def __init__(self, engine: "BatchRunner") -> None:
        self._engine = engine
        self._runners: dict[LoadedRuleset, Runner] = {}
        self._checkers: dict[LoadedRuleset, Worker] = {}
        self.client: ModelClient | None = None

    def _answer(self, endpoint: str, request: "Request") -> "Response":
        from goldentool.recording.proxy import refusal

        client = self.client
        return client.for_target(endpoint, request) if client else refusal("no run is under way")

    @cached_property
    def _url(self) -> str:
        return self._engine.proxy().register(self._answer)

    def _proxy_env(self) -> dict[str, str]:
        from goldentool.providers.endpoints import target_environment

        gateway = self._engine.gateway()
        return target_environment(gateway.upstreams, self._url, gateway.mode is not Mode.REPLAY)

    def runner(self, bench: LoadedRuleset) -> "Runner":
        if bench not in self._runners:
            from goldentool.targets.conversation import open_runner
            from goldentool.targets.target import Site

            engine, target = self._engine, bench.ruleset.target
            if target is None:
                raise GoldenError(no_target(bench.name))
            site = Site(
                bench.suite,
                bench.name,
                bench.ruleset,
                target,
                engine.processes,
                self._proxy_env,
                engine.scratch,
            )
            self._runners[bench] = open_runner(site)
        return self._runners[bench]

    def checker(self, bench: LoadedRuleset) -> "Worker":
        """The process for `python` checks. It is not the target's, whose state a check must not share."""
        if bench not in self._checkers:
            from goldentool.targets.kinds.python import Worker

            self._checkers[bench] = Worker(
                self._engine.processes, bench.name, bench.ruleset.target, self._proxy_env()
            )
        return self._checkers[bench]

    def close(self) -> None:
        for runner in self._runners.values():
            runner.close()
        for checker in self._checkers.values():
            checker.close()


def no_target(ruleset: str) -> str:
    return (
        f"{ruleset} has no target: add one to its ruleset.yaml, "
        "or judge outputs made elsewhere with --outputs"
    )
