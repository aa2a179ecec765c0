"""The options of `prose` for one field. Each demand is first tried on draws that were left out."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from statistics import median

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.compare.rules.prose import Prose
from goldentool.compare.text.extraction import facts_within
from goldentool.compare.text.fact import Fact, FactIndex
from goldentool.core.values import equal
from goldentool.learning.proposal import WrittenRule
from goldentool.learning.retellings import Retellings
from goldentool.learning.rulebook import Rulebook
from goldentool.learning.samples import FieldDraws

_LONG = 400
# The share of left-out draws that a demand may fail before it is dropped.
_ALARMS = 0.25
_ALARMS_IN_CONVERSATION = 0.02
_ALARMS_FOR_AN_ANSWER = 0.1
_TRIALS_FOR_PROOF = 30
_STRICT = Prose()


def rule_for(options: Prose) -> WrittenRule:
    return "prose" if options == _STRICT else {"prose": options.plain()}


class Wording:
    def __init__(self, samples: Sequence[FieldDraws]) -> None:
        self._all = [Retellings(sample) for sample in samples]
        # Each draw of a conversation has its own turns, so its replies are about different things.
        self._conversation = any(
            not equal(draw.input, sample.draws[0].input)
            for sample in samples
            for draw in sample.draws[1:]
            if draw.input is not UNSET and sample.draws[0].input is not UNSET
        )
        self._long = self._conversation or median(len(texts.texts[0]) for texts in self._all) > _LONG
        self._draws = sum(len(texts.lost) for texts in self._all)
        self._novel = sum(texts.novel_draws for texts in self._all)
        self._negated = sum(sum(texts.negated) for texts in self._all)

    def shared_options(self) -> Prose:
        if self._conversation:
            proven = self._draws >= _TRIALS_FOR_PROOF
            allowed = _ALARMS_IN_CONVERSATION * self._draws
            return Prose(
                keep=[],
                may_add=not proven or self._novel > allowed,
                may_negate=not proven or self._negated > allowed,
            )
        return Prose(may_add=self._novel > max(2, _ALARMS * self._draws))

    def summary(self) -> str:
        lost = sum(bool(lost) for texts in self._all for lost in texts.lost)
        return (
            f"of {self._draws} further draws, {lost} left out a fact, "
            f"{self._novel} added one of their own and {self._negated} negated a statement"
        )

    @cached_property
    def _fixtures_stating(self) -> Counter[tuple[str, str | None]]:
        return Counter((fact.key, fact.unit) for texts in self._all for fact in texts.facts)

    def _group(self, texts: Retellings, fact: Fact) -> str:
        """Facts that are expected to be about as steady as each other."""
        if not self._conversation:
            return fact.kind
        if fact in texts.from_input:
            return f"given {fact.kind}"
        if fact in texts.from_tools:
            return f"looked-up {fact.kind}"
        stock = self._fixtures_stating[fact.key, fact.unit] > max(2, len(self._all) / 10)
        return "answer" if not stock and fact.kind in ("number", "amount", "percentage") else "stock"

    @cached_property
    def _trials(self) -> tuple[Counter[tuple[str, bool]], Counter[tuple[str, bool]]]:
        """How often a group was tried and failed, apart by whether several draws had vouched for it."""
        tried: Counter[tuple[str, bool]] = Counter()
        failed: Counter[tuple[str, bool]] = Counter()
        for texts in self._all:
            for kept, lacking in texts.left_out():
                for counter, found in ((tried, kept), (failed, lacking)):
                    counter.update({(self._group(texts, fact), len(texts.texts) > 2) for fact in found})
        return tried, failed

    def _holds(self, texts: Retellings, fact: Fact) -> bool:
        """Whether a fact that every draw kept can be expected of the next one."""
        draws = len(texts.texts)
        if fact in texts.omitted:
            return False
        if not self._conversation and draws >= (3 if self._long else 2):
            return True
        group = self._group(texts, fact)
        if not self._conversation and draws == 1:
            stated, omitted = self._omissions
            return omitted[group] <= max(1, _ALARMS * stated[group])
        tried, failed = (counter[group, draws > 1] for counter in self._trials)
        if not self._conversation:
            return failed <= _ALARMS * tried
        if group == "answer" and draws > 1:
            return failed <= _ALARMS_FOR_AN_ANSWER * tried
        return tried >= _TRIALS_FOR_PROOF and failed <= _ALARMS_IN_CONVERSATION * tried

    @cached_property
    def _omissions(self) -> tuple[Counter[str], Counter[str]]:
        """For each kind of fact, the further draws that could have left one out, and those that did."""
        stated: Counter[str] = Counter()
        omitted: Counter[str] = Counter()
        for texts in self._all:
            for lost in texts.lost:
                stated.update({fact.kind for fact in texts.facts})
                omitted.update({fact.kind for fact in lost})
        return stated, omitted

    def write(self, book: Rulebook, base: Prose | None) -> None:
        """Give each fixture what it needs beyond `base`, the options that it inherits, if any."""
        for texts in self._all:
            sample = texts.sample
            start = base or self.shared_options()
            options = self._options(texts, start)
            if texts.refused:
                self._ask(book, sample, "is a refusal in some draws only", None)
            elif (flip := self._flip(texts, start)) and self._ask(book, sample, flip, rule_for(options)):
                continue
            elif flip:
                options = replace(options, may_negate=start.may_negate, may_add=start.may_add)
                if texts.swaps_a_figure:
                    options = start
            if options != base:
                book.add(sample.fixture, sample.place, sample.path, rule_for(options), self._why(texts))

    def _flip(self, texts: Retellings, start: Prose) -> str | None:
        if self._conversation:
            return None
        if any(texts.negated) and not start.may_negate:
            return "is negated in some draws"
        return "gives different figures" if texts.swaps_a_figure and not self._long else None

    @staticmethod
    def _ask(book: Rulebook, sample: FieldDraws, what: str, allow: WrittenRule | None) -> bool:
        reason = f"the text {what}, over {len(sample.values)} approved draws"
        return book.ask(sample.disagreement(reason, allow))

    def _options(self, texts: Retellings, start: Prose) -> Prose:
        options = start
        if start.keep is None:
            loose = [fact for fact in texts.facts if not self._holds(texts, fact)]
            options = replace(options, may_omit=_joined(start.may_omit, loose))
        elif not start.keep:
            options = replace(options, keep=_joined([], [f for f in texts.facts if self._holds(texts, f)]))
        added = [fact for added in texts.added for fact in added]
        if added and start.may_add is not True:
            options = replace(options, may_add=_joined(start.may_add or [], added))
        return replace(options, may_negate=start.may_negate or any(texts.negated))

    def _why(self, texts: Retellings) -> str:
        held = [fact.text for fact in texts.facts if self._holds(texts, fact)]
        draws = len(texts.texts)
        basis = f"{draws} approved draws" if draws > 1 else "one approved draw and the other fixtures' draws"
        return f"going by {basis}, {len(held)} of the text's {len(texts.facts)} facts are steady"


def _joined(listed: list[str | int | float], found: list[Fact]) -> list[str | int | float]:
    known = FactIndex(facts_within(listed))
    return [*listed, *{(fact.key, fact.unit): fact.text for fact in found if fact not in known}.values()]
