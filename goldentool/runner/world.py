"""Answering what a run's rules and checks ask of models, processes and databases."""

from msgspec import UNSET

from goldentool.compare.contracts import Schema
from goldentool.compare.evidence import Critique, Evidence, Observation
from goldentool.compare.rule import Difference
from goldentool.compare.walk import Question
from goldentool.core.checks import Extract, PythonCheck
from goldentool.core.effects import Effect
from goldentool.core.errors import BadFile, NoVerdict
from goldentool.core.paths import format_path
from goldentool.core.ruleset import Calibration, Critic, Embedding, Judge
from goldentool.core.values import Json
from goldentool.recording.mode import Mode
from goldentool.runner.execution import Trial


class TrialWorld:
    def __init__(self, trial: Trial) -> None:
        self._trial, self._bench = trial, trial.case.bench

    def _outgoing(self, value: Json) -> Json:
        trial = self._trial
        if not trial.case.fixture_id and trial.engine.mode is Mode.REPLAY:
            raise NoVerdict("a trace has no recordings, so a check that asks a model needs --live")
        return trial.conceal(value)

    def _pinned(self, role: str, name: str, model: str) -> None:
        from goldentool.providers.endpoints import floats

        if floats(model):
            warning = (
                f"the {role} {name} uses {model}, which looks like a floating alias; pin a dated snapshot"
            )
            self._bench.warnings[warning] = None

    @property
    def _may_send(self) -> bool:
        """A fixture is synthetic. A trace may not be."""
        return bool(self._trial.case.fixture_id) or self._bench.config.redaction.allow_remote

    def answer(self, question: Question) -> Difference | None:
        suite, name = self._bench.suite, question.rule.option
        texts = {"approved": question.approved, "actual": question.actual}
        if question.rule.technique == "judge":
            from goldentool.judges.judge import rule_on

            judge = suite.named(self._bench.name, "judges", name, Judge)
            self._pinned("judge", name, judge.model)
            values = self._outgoing(texts | {"input": self._trial.input}) | {
                "path": format_path(question.location)
            }
            ruling = rule_on(self._trial.client, judge, name, values)
            return (
                None
                if ruling.passed
                else Difference(f"{ruling.model}: {ruling.reason}", {"judge": name, "model": ruling.model})
            )
        from goldentool.judges.similarity import cosine

        fix = f"run: goldentool calibrate {self._bench.name} --similar {name} PAIRS"
        try:
            embedding = suite.named(self._bench.name, "embeddings", name, Embedding)
            calibration = suite.named(self._bench.name, "calibrations", name, Calibration)
        except BadFile as error:
            raise NoVerdict(
                f"`similar` has no default threshold, and {name} has no calibration ({error}); {fix}"
            ) from None
        if calibration.model != embedding.model or calibration.threshold is None:
            raise NoVerdict(
                f"{name} was calibrated for {calibration.model}, not for {embedding.model}; {fix}"
            )
        score = round(
            cosine(
                self._trial.client,
                embedding,
                *(self._outgoing(texts) if embedding.endpoint else texts).values(),
            ),
            4,
        )
        figures = {"similarity": score, "threshold": calibration.threshold, "model": embedding.model}
        message = (
            f"similarity {score} is below the threshold of {calibration.threshold} for {embedding.model}"
        )
        return None if score >= calibration.threshold else Difference(message, figures)

    def schema(self, source: str | dict[str, Json]) -> Schema:
        return self._bench.schemas.get(source)

    def call_python(self, check: PythonCheck, evidence: Evidence) -> Json:
        run = evidence.plain()
        expected = self._trial.fixture.expect.output if self._trial.fixture.expect else UNSET
        extras = {
            "input": run.get("input"),
            "tools": run["tools"],
            "expected": None if expected is UNSET else expected,
        }
        message = {"function": check.function, "input": run["output"], "extras": extras | check.args}
        return self._trial.seat.checker(self._bench).ask(message, self._trial.bounds)["value"]

    def observed_before(self, effect: Effect) -> Observation:
        if id(effect) not in self._trial.before:
            raise NoVerdict(
                "this run was made elsewhere, so nobody looked before it: "
                "such an effect can only use after and rows"
            )
        return self._trial.before[id(effect)]

    def observe(self, effect: Effect, evidence: Evidence) -> Observation:
        return self._trial.look_at(effect, evidence.plain())

    def extract(self, extract: Extract, text: str) -> list[Json]:
        from goldentool.judges.judge import extract_values

        judge = self._bench.suite.named(self._bench.name, "judges", extract.judge, Judge)
        self._pinned("judge", extract.judge, judge.model)
        return extract_values(
            self._trial.client,
            judge,
            extract,
            self.schema(extract.schema),
            self._outgoing(text),
            self._may_send,
        )

    def critique(self, name: str, evidence: Evidence) -> Critique:
        from goldentool.judges.critic import critique
        from goldentool.recording.observed import actor_models

        critic = self._bench.suite.named(self._bench.name, "critics", name, Critic)
        self._pinned("critic", name, critic.model)
        target, given = self._bench.ruleset.target, self._trial.case.given
        actors = actor_models(self._trial.calls) | set(given.models if given else ())
        actors |= {target.prompt.model} if target and target.prompt else set()
        trace = self._outgoing(evidence.plain())
        return critique(
            self._trial.client, critic, name, trace, actors, tuple(self._trial.engine.redactor.secrets)
        )
