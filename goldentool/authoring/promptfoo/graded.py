"""The assertions that a model grades, as `rubric` and `resembles` checks with the same model."""

import re
from itertools import count

from goldentool.authoring.promptfoo.omissions import Unconvertible
from goldentool.core.errors import BadFile
from goldentool.core.record import Record
from goldentool.core.ruleset import Embedding, Judge
from goldentool.core.values import Json, as_text, brief
from goldentool.judges.judge import STARTER_PROMPT
from goldentool.store.suite import RulesetFolder

_FACTUAL = ("factuality", "model-graded-factuality")
GRADED = ("llm-rubric", "g-eval", "model-graded-closedqa", *_FACTUAL, "similar", "similar:cosine")
# promptfoo's, where OPENAI_API_KEY is set.
_DEFAULTS = {"text": "openai:gpt-5.5-2026-04-23", "embedding": "openai:embedding:text-embedding-3-large"}
_PROVIDER = re.compile(
    r"(openai|anthropic|google):(?:(?:chat|responses|messages|embeddings?):)?([^:]+|ft:.+)"
)
_SETTINGS = ("temperature", "top_p", "seed", "max_tokens", "max_completion_tokens", "reasoning_effort")
# The keys of options.factuality: whether each passes by default, and what it says of the output.
_RELATIONS = {
    "subset": (True, "it states only part of what the reference does, and contradicts none of it"),
    "superset": (True, "it states all that the reference does and more, and contradicts none of it"),
    "agree": (True, "it states the same facts as the reference"),
    "differButFactual": (True, "it differs from the reference only in ways that do not bear on the facts"),
    "disagree": (False, "it contradicts the reference"),
}


class Graders:
    """`files` are those that the checks so far name, by their path beside ruleset.yaml."""

    def __init__(self, folder: RulesetFolder | None = None) -> None:
        self._folder = folder
        self.files: dict[str, Judge | Embedding] = {}

    def check(self, kind: str, value: Json, settings: dict[str, Json], options: dict[str, Json]) -> Json:
        """`settings` are the assertion's, and `options` its test's."""
        base, threshold = kind.removeprefix("not-"), settings.get("threshold")
        provider = settings.get("provider") or options.get("provider")
        if not value:
            raise Unconvertible("it has no value")
        if base.startswith("similar"):
            name = self._name("embeddings", _embedding(provider))
            cut = 0.75 if threshold is None else threshold
            return {"resembles": {"embedding": name, "text": value, "threshold": cut}}
        if settings.get("rubricPrompt") or options.get("rubricPrompt"):
            raise Unconvertible("it is graded by a rubricPrompt; put what that asks into a `rubric` check")
        if kind != base and base != "llm-rubric":
            raise Unconvertible("its negation has no sure meaning; write it as a `rubric` check")
        rubric: dict[str, Json] = {"text": as_text(value)}
        if base in _FACTUAL:
            rubric["text"] = _factual(as_text(value), options.get("factuality") or {})
        elif base == "g-eval":
            rubric["text"] = "\n".join(map(as_text, value if isinstance(value, list) else [value]))
            threshold = 0.7 if threshold is None else threshold
        rubric |= {"min_score": threshold} if threshold else {}
        rubric |= {} if base == "llm-rubric" else {"with_input": True}
        return {"rubric": {"judge": self._name("judges", _judge(provider))} | rubric}

    def _name(self, folder: str, grader: Judge | Embedding) -> str:
        stem = "-".join(re.findall(r"[a-z0-9]+", grader.model.lower()))[:60] or "promptfoo"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        name = next(name for name in names if self._holder(f"{folder}/{name}.yaml", grader) == grader)
        self.files[f"{folder}/{name}.yaml"] = grader
        return name

    def _holder(self, path: str, wanted: Record) -> Record | None:
        if path in self.files or not self._folder:
            return self.files.get(path, wanted)
        try:
            return self._folder.suite.load_optional(self._folder.path(path), type(wanted)) or wanted
        except BadFile:
            return None


def _factual(reference: str, scores: Json) -> str:
    if not isinstance(scores, dict) or scores.keys() - _RELATIONS.keys():
        raise Unconvertible(f"options.factuality takes {', '.join(_RELATIONS)}")
    cases = (
        f"- {'Met' if scores.get(key, passes) else 'Not met'}: {meaning}."
        for key, (passes, meaning) in _RELATIONS.items()
    )
    return "\n".join(
        [
            "Compare the output's facts with the reference, whatever its style.",
            *cases,
            f"Reference: {reference}",
        ]
    )


def _model(provider: Json, use: str) -> tuple[str, str, dict[str, Json]]:
    """The endpoint, the model and its settings."""
    if isinstance(provider, dict) and provider.keys() & _DEFAULTS.keys():
        provider = provider.get(use)
    given = provider if isinstance(provider, dict) else {"id": provider or _DEFAULTS[use]}
    parts, config = _PROVIDER.fullmatch(as_text(given.get("id"))), given.get("config") or {}
    if not parts or not isinstance(config, dict):
        raise Unconvertible(
            f"its grader {brief(given.get('id'), 50)} is not a model of openai, anthropic or google"
        )
    if unknown := [key for key in config if key not in _SETTINGS or parts[1] == "google"]:
        raise Unconvertible(f"its grader's {unknown[0]} has no place in a judge's file")
    return parts[1].replace("google", "gemini"), parts[2], config


def _judge(provider: Json) -> Judge:
    endpoint, model, settings = _model(provider, "text")
    return Judge(model, STARTER_PROMPT, endpoint, settings)


def _embedding(provider: Json) -> Embedding:
    # promptfoo, too, passes over a grader of texts here.
    endpoint, model, _ = _model(provider if "embedding" in as_text(provider) else None, "embedding")
    if endpoint != "openai":
        raise Unconvertible(f"{model} is not served by an OpenAI-compatible endpoint")
    return Embedding(model, endpoint)
