"""The options of `prose` for a field whose draws retell one text, such as a summary."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from goldentool.compare.rules.prose import Prose, emptied_or_refused, negated
from goldentool.compare.text.extraction import facts, facts_within
from goldentool.compare.text.fact import Fact, FactIndex
from goldentool.learning.proposal import WrittenRule
from goldentool.learning.rulebook import Rulebook
from goldentool.learning.samples import FieldDraws

_LONG = 400
# The share of draws that a demand may fail before it is dropped.
_ALARMS = 0.25
_STRICT = Prose()


def rule_for(options: Prose) -> WrittenRule:
    return "prose" if options == _STRICT else {"prose": options.plain()}


class _Retellings:
    """One fixture's text, and what each further draw changed in it."""

    def __init__(self, sample: FieldDraws) -> None:
        self.sample, first, pairs = sample, sample.values[0], sample.pairs
        self.facts = [fact for fact in facts(first) if not fact.weak]
        self.lost, self.added = list(map(_STRICT.lost, pairs)), list(map(_STRICT.invented, pairs))
        self.negated, self.refused = any(map(negated, pairs)), any(map(emptied_or_refused, pairs))
        self.is_long = len(first) > _LONG
        counts = Counter(key for added in self.added for key in {fact.key for fact in added})
        self.novel_draws = sum(any(counts[fact.key] == 1 for fact in added) for added in self.added)
        # One figure in place of another, as in "refund $50" and "refund $80".
        self.swaps_a_figure = any(
            len(lost) == len(added) == 1 and (lost[0].kind, lost[0].unit) == (added[0].kind, added[0].unit)
            for lost, added in zip(self.lost, self.added, strict=True)
        )


class Wording:
    def __init__(self, samples: Sequence[FieldDraws]) -> None:
        self._all = list(map(_Retellings, samples))
        further = [(texts, lost) for texts in self._all for lost in texts.lost]
        self._stated = Counter(kind for texts, _ in further for kind in {fact.kind for fact in texts.facts})
        self._omitted = Counter(kind for _, lost in further for kind in {fact.kind for fact in lost})
        novel = sum(texts.novel_draws for texts in self._all)
        self.shared = Prose(may_add=novel > max(2, _ALARMS * len(further)))
        self.summary = (
            f"of {len(further)} further draws, {sum(bool(lost) for _, lost in further)} left out a fact "
            f"and {novel} added one of their own"
        )

    def _holds(self, texts: _Retellings, fact: Fact) -> bool:
        """Where a fixture has too few draws to tell, the others' draws say which kinds of fact are steady."""
        if any(fact in lost for lost in texts.lost):
            return False
        is_proven = len(texts.lost) > texts.is_long
        return is_proven or self._omitted[fact.kind] <= max(1, _ALARMS * self._stated[fact.kind])

    def write(self, book: Rulebook, base: Prose | None) -> None:
        """Give each fixture what it needs beyond `base`, the options that it inherits, if any."""
        start = base or self.shared
        for texts in self._all:
            sample, held = texts.sample, [fact for fact in texts.facts if self._holds(texts, fact)]
            options = _options(texts, start, held)
            if texts.refused:
                ask_about_text(book, sample, "is a refusal in some draws only", None)
            elif flip := _flip(texts, start):
                if ask_about_text(book, sample, flip, rule_for(options)):
                    continue
                unloosened = replace(options, may_negate=start.may_negate, may_add=start.may_add)
                options = start if texts.swaps_a_figure else unloosened
            if options != base:
                basis = f"{len(sample.values)} approved draws" if texts.lost else "the other fixtures' draws"
                reason = f"going by {basis}, {len(held)} of the text's {len(texts.facts)} facts are steady"
                book.add(sample.fixture, "output", sample.path, rule_for(options), reason)


def ask_about_text(book: Rulebook, sample: FieldDraws, what: str, allow: WrittenRule | None) -> bool:
    return book.ask(sample.disagreement(f"the text {what}, over {len(sample.values)} approved draws", allow))


def _flip(texts: _Retellings, start: Prose) -> str | None:
    if texts.negated and not start.may_negate:
        return "is negated in some draws"
    return "gives different figures" if texts.swaps_a_figure and not texts.is_long else None


def _options(texts: _Retellings, start: Prose, held: list[Fact]) -> Prose:
    options = start
    if start.keep is None:
        options = replace(
            options, may_omit=_joined(start.may_omit, [f for f in texts.facts if f not in held])
        )
    elif not start.keep:
        options = replace(options, keep=_joined([], held))
    added = [fact for added in texts.added for fact in added]
    if added and start.may_add is not True:
        options = replace(options, may_add=_joined(start.may_add or [], added))
    return replace(options, may_negate=start.may_negate or texts.negated)


def _joined(listed: list[str | int | float], found: list[Fact]) -> list[str | int | float]:
    known = FactIndex(facts_within(listed))
    return [*listed, *{(fact.key, fact.unit): fact.text for fact in found if fact not in known}.values()]
