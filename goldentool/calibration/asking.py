"""Putting every pair to a model, live, through the one client."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from msgspec import UNSET

from goldentool.calibration.rates import LabelledPair
from goldentool.calibration.request import CalibrationRequest
from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.ruleset import Volatile
from goldentool.core.values import Json
from goldentool.recording.cassette import Cassette
from goldentool.recording.client import ModelClient
from goldentool.recording.gateway import Gateway
from goldentool.recording.mode import Mode
from goldentool.redaction.runs import redactor_for
from goldentool.store.project import Project

T = TypeVar("T")


class Asker:
    """`endpoint` is None for a model in this process."""

    def __init__(self, project: Project, request: CalibrationRequest, endpoint: str | None) -> None:
        config = project.work_tree().config
        self._limits, self._request, self._endpoint = config.limits, request, endpoint
        self._redactor = redactor_for(project, config)
        self.gateway = Gateway(config, Mode.LIVE, request.max_calls, self._redactor.secrets)
        if endpoint is not None and endpoint not in self.gateway.upstreams:
            raise GoldenError(
                f"there is no endpoint {endpoint!r}; name its URL under endpoints in golden/goldentool.yaml "
                f"(there are: {', '.join(self.gateway.upstreams)})"
            )

    def message(self, error: NoVerdict) -> str:
        return self._redactor.scan([str(error)]).message(str(error))

    def ask_all(
        self, pairs: Sequence[LabelledPair], ask: Callable[[ModelClient, dict[str, Json]], T]
    ) -> list[T | None]:
        """None for a pair of equal texts, which needs no model."""
        request, limits = self._request, self._limits
        if self._endpoint:
            calls = sum(not pair.is_equal for pair in pairs)
            cap = limits.max_calls if request.max_calls is None else request.max_calls
            if cap is not None and calls > cap:
                raise GoldenError(
                    f"these pairs need {calls} live calls, over the cap of {cap}; raise --max-calls"
                )
            request.announce(f"{len(pairs)} pairs; expecting {calls} live calls to {self._endpoint}")

        def one(pair: LabelledPair) -> T | None:
            if pair.is_equal:
                return None
            values = {"approved": pair.approved, "actual": pair.actual}
            values |= {} if pair.input is UNSET else {"input": pair.input}
            sent = self._redactor.scan([values]).apply(values) if self._endpoint else values
            return ask(ModelClient(self.gateway, Cassette([], Mode.LIVE, 0, Volatile())), sent)

        jobs = request.jobs or (4 if self._endpoint else 1)
        if jobs == 1:
            return list(map(one, pairs))
        with ThreadPoolExecutor(jobs) as pool:
            return list(pool.map(one, pairs))
