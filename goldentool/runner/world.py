"""Answering what a run's rules and checks ask of models and processes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import UNSET

from goldentool.compare.evidence import Critique, Ruling
from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome
from goldentool.core.recording import Call
from goldentool.core.report import CriticVerdict
from goldentool.core.ruleset import Critic, Embedding, Judge
from goldentool.core.values import Json
from goldentool.providers.model_names import floats
from goldentool.recording.mode import Mode
from goldentool.runner.jobs import JobContent
from goldentool.runner.slot import JobSlot
from goldentool.targets.processes import how_it_ended
from goldentool.targets.target import Site

if TYPE_CHECKING:
    from goldentool.recording.client import ModelClient
    from goldentool.targets.interpreter import Worker

# PYTHONOPTIMIZE strips every `assert`, and the check that is left passes.
_KEEP_ASSERTS = {"PYTHONOPTIMIZE": ""}


def _checker(site: Site) -> "Worker":
    """The process for `python` checks. It is not the target's, whose state a check must not share."""
    from goldentool.targets.interpreter import Worker

    return Worker(site, site.environment(None) | _KEEP_ASSERTS)


class JobWorld:
    """`acted` are the target's model calls. The world's own are in `client`, once it has made any."""

    def __init__(
        self, content: JobContent, slot: JobSlot, outcome: Outcome, acted: Sequence[Call] = ()
    ) -> None:
        self._content, self._slot, self._outcome, self._acted = content, slot, outcome, acted
        self._job, self._ruleset = content.job, content.job.ruleset
        self.folder, self.seconds = self._ruleset.schemas, self._ruleset.bounds.seconds
        self.root, self.input = slot.resources.project.root, self._job.input
        self.client: ModelClient | None = None
        self.warnings: list[str] = []
        self.critics: list[CriticVerdict] = []

    def _client(self) -> "ModelClient":
        self.client = self.client or self._slot.resources.client_for(self._content)
        return self.client

    def _outgoing(self, value: Json) -> Json:
        if not self._job.fixture_id and self._slot.resources.mode is Mode.REPLAY:
            raise NoVerdict("a trace has no recordings, so a check that asks a model needs --live")
        return self._content.conceal(value, self._outcome)

    def _note_floating(self, role: str, name: str, model: str) -> None:
        if floats(model):
            self.warnings.append(
                f"the {role} {name} uses {model}, which looks like a floating alias; pin a dated snapshot"
            )

    def _judge(self, name: str) -> Judge:
        judge = self.folder.named("judges", name, Judge)
        self._note_floating("judge", name, judge.model)
        return judge

    def run_command(self, argv: list[str], env: dict[str, str]) -> tuple[int, bytes]:
        ended = self._slot.resources.processes.run(argv, env | _KEEP_ASSERTS, b"", self._ruleset.bounds)
        if ended.code < 0:
            raise NoVerdict(how_it_ended(ended.code, ended.log))
        return ended.code, ended.output

    def call_python(self, function: str, value: Json, keywords: dict[str, Json]) -> Json:
        message = {"function": function, "input": value, "extras": keywords}
        if frozen := self._ruleset.frozen:
            message["frozen"] = modules = frozen.modules(function)
            if modules is None:
                self.warnings.append(f"{function} is not in {frozen.tag}, so the installed copy judges it")
        answer = self._slot.site(self._ruleset).kept(_checker).ask(message, self._ruleset.bounds)
        for name in sorted(keywords.keys() - {*answer["takes"], "input", "expected", "tools"}):
            if not name.endswith("?"):
                takes = ", ".join(answer["takes"][1:]) or "only the output"
                self.warnings.append(
                    f"{function} has no parameter {name}, so it is not given it; it takes {takes}"
                )
        return answer["value"]

    def similarity(self, embedding: Embedding, a: str, b: str) -> float:
        from goldentool.judges.similarity import cosine

        return cosine(self._client(), embedding, *(self._outgoing([a, b]) if embedding.endpoint else (a, b)))

    def judge(self, name: str, approved: str, actual: str, path: str) -> Ruling:
        from goldentool.judges.judge import rule_on

        judge = self._judge(name)
        values = self._outgoing({"approved": approved, "actual": actual, "input": self._job.input})
        return rule_on(self._client(), judge, name, values | {"path": path})

    @property
    def _may_send(self) -> bool:
        """A fixture is synthetic. A trace may not be."""
        return bool(self._job.fixture_id) or self._ruleset.config.redaction.allow_remote

    def grade(self, judge: str, rubric: str, text: str, input: Json) -> tuple[Ruling, float]:
        from goldentool.judges.judge import grade

        parts = ({} if input is UNSET else {"input": input}) | {"output": text, "requirement": rubric}
        return grade(self._client(), self._judge(judge), self._outgoing(parts), self._may_send)

    def extract(self, judge: str, question: str, schema: dict[str, Json], text: str) -> list[Json]:
        from goldentool.judges.judge import extract_values

        asked = self._judge(judge), question, self.folder.get(schema)
        return extract_values(self._client(), *asked, self._outgoing(text), self._may_send)

    def critique(self, name: str, run: dict[str, Json]) -> Critique:
        from goldentool.judges.critic import critique
        from goldentool.recording.observed import actor_models

        critic = self.folder.named("critics", name, Critic)
        self._note_floating("critic", name, critic.model)
        target, given = self._ruleset.file.target, self._job.given
        actors = actor_models(self._acted) | set(given.models if given else ())
        actors |= {model} if (model := target and getattr(target.kind, "model", None)) else set()
        secrets = set(self._slot.resources.redactor.secrets)
        said = critique(self._client(), critic, name, self._outgoing(run), actors, secrets)
        self.critics.append(
            CriticVerdict(name, said.risk, critic.model, critic.version, critic.prompt_digest)
        )
        return said
