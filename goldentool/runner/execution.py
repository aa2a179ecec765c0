"""One run: its content, its model calls, and the producing of its outcome."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import UNSET

from goldentool.compare.evidence import Observation
from goldentool.core.effects import Effect
from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import Outcome
from goldentool.core.recording import Call
from goldentool.core.values import Json, to_json
from goldentool.redaction.redactor import places, ungrouped
from goldentool.redaction.runs import outcome_values
from goldentool.runner.jobs import Job
from goldentool.runner.slot import JobSlot
from goldentool.targets.processes import Bounds, how_it_ended

if TYPE_CHECKING:
    from goldentool.recording.client import ModelClient
    from goldentool.runner.batch_runner import BatchRunner


class Trial:
    def __init__(self, engine: "BatchRunner", seat: JobSlot, case: Job) -> None:
        self.engine, self.seat, self.case, self._bench = engine, seat, case, case.bench
        self.fixture: FixtureFile = case.fixture
        self.outcome = Outcome()
        self.before: dict[int, Observation] = {}

    @property
    def input(self) -> Json:
        """An output made elsewhere answers the input that came with it."""
        given = self.case.given
        return given.input if given and given.input is not UNSET else self.fixture.input

    @cached_property
    def documents(self) -> dict[str, bytes]:
        return self._bench.content.documents(self.case.subject, self.fixture) if self.case.fixture_id else {}

    @cached_property
    def datasets(self) -> dict[str, Json]:
        return {name: self._bench.content.datasets.data(item) for name, item in self.fixture.datasets.items()}

    @cached_property
    def recorded(self) -> list[Call]:
        return self._bench.content.calls(self.case.subject, self.fixture) if self.case.fixture_id else []

    @cached_property
    def client(self) -> "ModelClient":
        from goldentool.recording.client import ModelClient

        volatile = self._bench.ruleset.requests
        return ModelClient(
            self.engine.gateway(), self.recorded, self.case.draw, volatile, self._bench.timeout, self.conceal
        )

    @property
    def calls(self) -> list[Call]:
        return self.client.calls if "client" in self.__dict__ else []

    @property
    def bounds(self) -> Bounds:
        return Bounds(self._bench.timeout, self._bench.config.limits.output_bytes)

    @cached_property
    def _own_text(self) -> str:
        documents = (data.decode(errors="replace") for data in self.__dict__.get("documents", {}).values())
        return "\n".join([to_json([self.fixture.plain(), self.__dict__.get("datasets")]), *documents])

    def owns(self, value: str) -> bool:
        """A fixture's values are synthetic and in git already, and it has to be able to test them."""
        own = self._own_text
        if any(next(places(spelling, own), None) is not None for spelling in (value, to_json(value)[1:-1])):
            return True
        number = ungrouped(value)
        return len(number) >= 15 and number.isalnum() and number in ungrouped(own)

    def conceal(self, value: Json) -> Json:
        """The value as it may be shown or sent away, redacted in step with the rest of the run."""
        values = [value, self.input, *outcome_values(self.outcome)]
        return self.engine.redactor.scan(values, self.owns if self.case.fixture_id else None).apply(value)

    @contextmanager
    def staged(self) -> Iterator[None]:
        """Set-up, and the tear-down that follows it whatever happens."""
        if self.case.given is not None:
            yield
            return
        ruleset, errors = self._bench.ruleset, []
        try:
            self._step("setup", self.fixture.setup or ruleset.setup)
            yield
        except GoldenError as error:
            errors.append(str(error))
            raise
        finally:
            try:
                self._step("teardown", self.fixture.teardown or ruleset.teardown)
            except NoVerdict as error:
                raise NoVerdict("\n".join([*errors, str(error)])) from None

    def _step(self, name: str, argv: list[str] | None) -> None:
        if argv:
            env = {"GOLDENTOOL_FIXTURE": self.case.label}
            try:
                ended = self.engine.processes.run(
                    argv, env, to_json(self.input).encode(), self.bounds, keep_children=True
                )
            except NoVerdict as error:
                raise NoVerdict(f"{name}: {error}") from None
            if ended.code:
                raise NoVerdict(f"{name} {how_it_ended(ended.code, ended.log)}")

    def produce(self) -> None:
        """Set `outcome`. Raises NoVerdict unless it is an output or a registered failure."""
        if self.case.given is None:
            return self._call_target()
        _ = self.datasets
        self.outcome = outcome = self.case.given.outcome
        if outcome.error:
            raise NoVerdict(outcome.error)
        if outcome.failure and outcome.failure not in self._bench.ruleset.failure_codes:
            raise NoVerdict(
                f"the run failed with {outcome.failure}, which is not in the ruleset's failure_codes"
            )
        if outcome.output is UNSET and not outcome.failure:
            raise NoVerdict(f"line {self.case.given.line} has neither an output nor a failure")
        return None

    def _call_target(self) -> None:
        from goldentool.targets.conversation import converse
        from goldentool.targets.target import TargetCall

        ruleset, client = self._bench.ruleset, self.client
        for check in self._bench.checks(self.fixture):
            if check.technique == "effect" and check.settings.looks_before:
                self.before[id(check.settings)] = self.look_at(check.settings, {"input": self.input})
        expected = self.fixture.expect.tools if self.fixture.expect else None
        bounds = self.bounds._replace(grace=lambda: client.waited)
        job = TargetCall(self.input, self.documents, self.datasets, expected or [], bounds, client)
        runner = self.seat.runner(self._bench)
        self.seat.client = client
        try:
            is_conversation = ruleset.conversation or (ruleset.target and ruleset.target.conversation)
            self.outcome = converse(runner, job) if is_conversation else runner.call(job)
        except NoVerdict:
            if not client.faults:
                raise
        finally:
            self.seat.client = None
        if client.faults:
            raise NoVerdict(client.faults[0])
        if client.unused:
            raise NoVerdict(
                f"the target never made {len(client.unused)} of its recorded model calls, the first to "
                f"{client.unused[0].endpoint}{client.unused[0].path}; "
                "if that is intended: goldentool record --again"
            )
        if client.calls:
            from goldentool.recording.observed import with_structure

            self.outcome = with_structure(self.outcome, client.calls, client.in_recorded_order())

    def look_at(self, effect: Effect, run: dict[str, Json]) -> Observation:
        from goldentool.runner.effects import observe

        return observe(effect, run, self.engine.processes, self.bounds)
