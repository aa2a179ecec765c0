"""`meaning`: each text follows from the other, by an entailment model on this machine."""

import os
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from msgspec import UNSET, Meta

from goldentool.compare.evidence import World
from goldentool.compare.rule import Difference, ModelRule, Pair, Rule
from goldentool.compare.text.extraction import facts
from goldentool.compare.text.fact import Fact, FactIndex
from goldentool.compare.text.names import renamings
from goldentool.compare.text.negation import reversals
from goldentool.compare.text.sentences import Passages, around_the_edit, sentences
from goldentool.core.errors import NoVerdict
from goldentool.core.paths import find, require_path
from goldentool.core.record import Text
from goldentool.core.values import Json, brief, to_json
from goldentool.providers import entailment

# The model doubts a bare phrase, such as "Ukraine", far more than a sentence that is as true.
_FOR_SENTENCES, _FOR_PHRASES = 0.2, 0.01
# A test should stop for a slight chance that the opposite is said, sooner than for a doubt.
_CONTRADICTION_WEIGHT = 50
_Sentences = dict[str, None]  # in order, and each once
_BATCH, _MOST_SENTENCES, _QUESTION_LENGTH = 4, 500, 400


class Support(NamedTuple):
    """How well the sentence that fares worst follows from the other text, from 0 to 1, and what is amiss."""

    score: float
    fault: Difference | None = None


class _Statement(NamedTuple):
    """`fate` is what became of the sentence, unless it follows from the other text.

    `focus` is a premise and a hypothesis with little but what changed, since the rest distracts the model
    and takes its time. `context` is for where it cannot tell from those, as when "she" stands for a name.
    """

    fate: str
    sentence: str
    focus: tuple[str, str]
    context: str


class Meaning(ModelRule, frozen=True):
    """With `may_add`, only the approved text must follow. `question` is the path of one in the input."""

    requirement = "says what the approved text says"
    cost = 0

    may_add: bool = False
    question: Text | None = None
    model: Text = entailment.DEFAULT
    threshold: Annotated[float, Meta(gt=0, le=1)] | None = None

    def __post_init__(self) -> None:
        if self.question:
            require_path(self.question)
        if not entailment.is_folder(self.model):
            entailment.pinned(self.model)

    def ask(self, pair: Pair, path: str, world: World) -> Difference | None:
        threshold = self.threshold_for(pair.approved)
        score, fault = self.support(pair, world.input, world.root, threshold)
        if fault is None or score >= threshold:
            return None
        return fault._replace(figures=(fault.figures or {}) | {"entailment": score, "threshold": threshold})

    def threshold_for(self, approved: str) -> float:
        is_phrase = len(sentences(approved)) == 1 and approved.rstrip()[-1] not in ".!?。"
        return self.threshold or (_FOR_PHRASES if self.question and is_phrase else _FOR_SENTENCES)

    def support(self, pair: Pair, given: Json, root: str, enough: float = 0) -> Support:
        """`given` is the run's input. It stops at a score below `enough`."""
        asked = self._question(given)
        old, new = (dict.fromkeys(sentences(text)) for text in (pair.approved, pair.actual))
        statements = [
            *self._statements("lost", old, new),
            *(() if self.may_add else self._statements("added", new, old)),
        ]
        if plain := _missing_fact(pair, asked, statements) or self._contradiction(pair, old, new):
            return Support(0, plain)
        if len(statements) > _MOST_SENTENCES:
            raise NoVerdict(f"{len(statements)} sentences differ, and `meaning` reads {_MOST_SENTENCES}")
        model = os.path.join(root, self.model) if entailment.is_folder(self.model) else self.model
        # What is added often looks a little like a contradiction.
        worst, weight = Support(1), 0 if self.may_add else _CONTRADICTION_WEIGHT
        while statements and worst.score >= enough:
            batch, statements = statements[:_BATCH], statements[_BATCH:]
            for statement, found in zip(batch, _inferred(model, asked, batch), strict=True):
                score = round(found.entailed / (1 + weight * found.contradicted), 4)
                # The first that fails is quoted, which is the approved sentence where both do.
                if enough <= worst.score > score:
                    is_denied = found.contradicted > 0.5 and statement.fate == "lost"
                    worst = Support(score, _fault("contradicted" if is_denied else statement.fate, statement))
        return worst

    def _statements(self, fate: str, own: _Sentences, other: _Sentences) -> Iterator[_Statement]:
        """One for each sentence that the other text lacks."""
        gone, fresh = [part for part in own if part not in other], [part for part in other if part not in own]
        whole, changed, unshared = Passages(other), Passages(fresh or other), Passages(gone)
        for part in gone:
            # Parts that follow from each other can trade places anywhere. One way, a "no" could turn them.
            twin = changed.twin(part) if fresh and not self.may_add else None
            if twin and unshared.twin(twin) == part:
                focus = around_the_edit(twin, part)
            else:
                focus = changed.about(part), part
            yield _Statement(fate, part, focus, whole.about(part))

    def _contradiction(self, pair: Pair, old: _Sentences, new: _Sentences) -> Difference | None:
        """Two kinds that the model lets by: a kept sentence that is taken back, and a like-sounding name."""
        if self.may_add:
            fresh = " ".join(sentence for sentence in new if sentence not in old)
            found = [(said, by) for said, by in reversals(pair.approved, fresh) if said in pair.actual]
        else:
            found = list(renamings([*old], [*new])) if entailment.is_english(self.model) else []
        for said, by in found[:1]:
            return Difference(f"contradicted: {to_json(said)}, by {to_json(by)}", {"contradicted": said})
        return None

    def _question(self, given: Json) -> str:
        """What goes before both texts. Of a long one, that is its end."""
        if not self.question:
            return ""
        found = [] if given is UNSET else [value for _, value in find(self.question, given)]
        if not found or not all(isinstance(text, str) and text.strip() for text in found):
            what = f"is {brief(found[0], 60)}, and not text" if found else "matches nothing in the input"
            raise NoVerdict(f"the question of `meaning`, {self.question}, {what}")
        question = " ".join(" ".join(found).split())[-_QUESTION_LENGTH:]
        return question + ("? " if question[-1].isalnum() else " ")

    def forgone(self, pair: Pair) -> list[str]:
        """Without `may_add`, a sentence that is no longer approved may not be said at all."""
        before, after = sentences(pair.approved), sentences(pair.actual)
        is_shorter = self.may_add and len(after) < len(before)
        return [brief(sentence, 80) for sentence in before if is_shorter and sentence not in after]

    def meets(self, other: Rule, approved: Json) -> bool:
        if not isinstance(other, Meaning):
            return other.shape_only
        texts = [approved] if isinstance(approved, str) and approved.strip() else ["A phrase", "A sentence."]
        return (
            (self.model, self.question) == (other.model, other.question)
            and self.may_add <= other.may_add
            and all(self.threshold_for(text) >= other.threshold_for(text) for text in texts)
        )


def _inferred(model: str, asked: str, batch: list[_Statement]) -> list[entailment.Inference]:
    def infer(pairs: list[tuple[str, str]]) -> list[entailment.Inference]:
        return entailment.infer(model, [(asked + one, asked + other) for one, other in pairs])

    found = dict(zip(batch, infer([s.focus for s in batch]), strict=True))
    unsure = [s for s in batch if max(found[s]) < 0.5 and s.focus != (s.context, s.sentence)]
    for statement, again in zip(unsure, infer([(s.context, s.sentence) for s in unsure]), strict=True):
        found[statement] = max(found[statement], again)
    return list(found.values())


def _missing_fact(pair: Pair, asked: str, statements: list[_Statement]) -> Difference | None:
    """The model reads 4471 and 4417 as much the same, so it is not asked about facts."""
    known = {
        fate: FactIndex(facts(asked + text), with_parts=True)
        for fate, text in (("lost", pair.actual), ("added", pair.approved))
    }
    for statement in statements:
        missing = [f for f in facts(statement.sentence) if not f.weak and f not in known[statement.fate]]
        if missing or not statement.context:
            return _fault(statement.fate, statement, *missing[:1])
    return None


def _fault(fate: str, statement: _Statement, fact: Fact | None = None) -> Difference:
    what = f" the {fact.kind} {fact.text}" if fact else ""
    return Difference(f"{fate}{what}: {to_json(statement.sentence)}", {fate: statement.sentence})
