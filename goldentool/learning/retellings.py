"""One text field of one fixture, and what each further draw changed in it."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec import UNSET

from goldentool.compare.rule import Pair
from goldentool.compare.rules import prose
from goldentool.compare.rules.prose import Prose
from goldentool.compare.text.extraction import facts, facts_within
from goldentool.compare.text.fact import Fact, FactIndex
from goldentool.core.values import Json
from goldentool.learning.samples import FieldDraws

_STRICT = Prose()


class Retellings:
    def __init__(self, sample: FieldDraws) -> None:
        self.sample = sample
        self.texts: list[str] = list(sample.values)
        self.facts = [fact for fact in facts(self.texts[0]) if not fact.weak]
        pairs = [self._pair(0, index) for index in range(1, len(self.texts))]
        self.lost = [_STRICT.lost(pair) for pair in pairs]
        self.added = [_STRICT.invented(pair) for pair in pairs]
        self.negated = [bool(prose.negated(pair)) for pair in pairs]
        self.refused = any(map(prose.emptied_or_refused, pairs))
        self.omitted = {fact for lost in self.lost for fact in lost}

    def _pair(self, approved: int, actual: int) -> Pair:
        draw = self.sample.draws[actual]
        return Pair(self.texts[approved], self.texts[actual], lambda: _given([draw.input, *draw.results]))

    def left_out(self) -> Iterator[tuple[list[Fact], list[Fact]]]:
        """For each draw, the facts that all the others kept, and those of them that it lacks."""
        if len(self.texts) < 2:
            return
        others = [FactIndex(facts(text)) for text in self.texts[2:]]
        kept = [fact for fact in facts(self.texts[1]) if not fact.weak and all(fact in o for o in others)]
        missing = set(_STRICT.lost(self._pair(1, 0)))
        yield kept, [fact for fact in kept if fact in missing]
        losses = Counter(fact for lost in self.lost for fact in lost)
        always = [fact for fact in self.facts if not losses[fact]]
        for lost in self.lost:
            alone = [fact for fact in lost if losses[fact] == 1]
            yield always + alone, alone

    @property
    def novel_draws(self) -> int:
        """The draws that add a fact which no other draw adds."""
        counts = Counter(key for added in self.added for key in {fact.key for fact in added})
        return sum(any(counts[fact.key] == 1 for fact in added) for added in self.added)

    @cached_property
    def from_input(self) -> FactIndex:
        return FactIndex(facts_within(_given([draw.input for draw in self.sample.draws])))

    @cached_property
    def from_tools(self) -> FactIndex:
        return FactIndex(facts_within(result for draw in self.sample.draws for result in draw.results))

    @property
    def swaps_a_figure(self) -> bool:
        """Whether a draw gives one figure in place of another, as in "refund $50" and "refund $80"."""
        return any(
            len(lost) == len(added) == 1 and (lost[0].kind, lost[0].unit) == (added[0].kind, added[0].unit)
            for lost, added in zip(self.lost, self.added, strict=True)
        )


def _given(values: list[Json]) -> list[Json]:
    return [value for value in values if value is not UNSET]
