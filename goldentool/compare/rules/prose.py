"""The `prose` rule: wording is free, facts are not."""

import re
from collections import Counter
from collections.abc import Iterator

from goldentool.compare.rule import Difference, Pair, Rule
from goldentool.compare.rules.normalized import normalize
from goldentool.compare.scope import DoubtScope
from goldentool.compare.text.extraction import facts, facts_within
from goldentool.compare.text.fact import Fact, FactIndex
from goldentool.compare.text.negation import reversals
from goldentool.compare.text.refusal import became_refusal, ceased_to_refuse
from goldentool.compare.text.sentences import WORD
from goldentool.core.doubts import Doubt
from goldentool.core.errors import NoVerdict
from goldentool.core.limits import PROSE_CHARACTERS
from goldentool.core.record import Count, Text
from goldentool.core.values import Json, brief
from goldentool.store.yaml.writing import flow


class Prose(Rule, frozen=True):
    """`keep` names the facts that must be there, in place of all those of the approved text.

    `mention` has names and phrases that must be there too. `may_miss` of all these may be absent.
    """

    requirement = "keeps the approved facts and invents none"
    applies_to = "string"

    may_omit: list[str | int | float] = []
    keep: list[str | int | float] | None = None
    may_add: list[str | int | float] | bool = False
    may_negate: bool = False
    mention: list[Text] = []
    may_miss: Count = 0

    def differences(self, pair: Pair) -> list[Difference]:
        if pair.approved == pair.actual and not self.keep and not self.mention:
            return []
        if (size := max(len(pair.approved), len(pair.actual))) > PROSE_CHARACTERS:
            raise NoVerdict(f"the text has {size} characters, and `prose` reads {PROSE_CHARACTERS}")
        if gone := emptied_or_refused(pair):
            return [gone]
        found = [Difference(f"lost the {f.kind} {f.text}", {"lost": f.text}) for f in self.lost(pair)]
        found += [Difference(f"does not mention {name}", {"lost": name}) for name in self.unsaid(pair.actual)]
        if len(found) <= self.may_miss:
            found = []
        for fact in self.invented(pair):
            why = "not in the input, a tool result or the approved text"
            found.append(Difference(f"invented the {fact.kind} {fact.text}: {why}", {"invented": fact.text}))
        return found if self.may_negate else found + negated(pair)

    def lost(self, pair: Pair) -> list[Fact]:
        """The facts that the text must keep, and does not."""
        if self.keep is None:
            required = [fact for fact in facts(pair.approved) if not fact.weak]
        else:
            required = list(facts_within(self.keep))
        stated = facts(pair.actual)
        present, excused = FactIndex(stated), FactIndex(facts_within(self.may_omit))
        # A month is still there when the text gives a day of it.
        implied = FactIndex(stated, with_parts=True)
        missing = (fact for fact in required if fact not in (implied if fact.kind == "date" else present))
        return [fact for fact in missing if fact not in excused]

    def forgone(self, pair: Pair) -> list[str]:
        """A fact that gave way to another of its kind was changed, and not dropped."""
        if self.keep is not None:
            return []
        lost, gained = self.lost(pair), self.lost(Pair(pair.actual, pair.approved))
        fewer = Counter(fact.kind for fact in lost) - Counter(fact.kind for fact in gained)
        return [fact.text for fact in lost if fact.kind in fewer]

    def unsaid(self, text: str) -> list[str]:
        said = words_of(text) if self.mention else ""
        return [name for name in self.mention if words_of(name) not in said]

    def invented(self, pair: Pair) -> list[Fact]:
        """The facts that the run had no source for."""
        if self.may_add is True:
            return []
        allowed = [pair.approved, self.may_add, self.may_omit, self.keep]
        known = FactIndex(facts_within(allowed), with_parts=True)
        new = [fact for fact in facts(pair.actual) if not fact.weak and fact not in known]
        if not new:
            return []
        grounds = FactIndex(facts_within(pair.grounds()), with_parts=True)
        return [fact for fact in new if fact not in grounds]

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        words = [item for item in self.keep or () if not re.search(r"[\d@/]", str(item))]
        if idle := [word for word in words if not any(facts_within([word]))]:
            yield Doubt(f"finds no fact in {flow(idle)}, so keep does not keep it", f"mention: {flow(idle)}")
        if self.keep is not None and self.may_miss >= len(self.keep) + len(self.mention) > 0:
            yield Doubt("may miss all that it is to keep and mention", "a lower may_miss")

    def doubts_alone(self, approved: str, ruleset: str) -> Iterator[Doubt]:
        if not self.keep and not self.mention and all(fact.weak for fact in facts(approved)):
            yield Doubt(
                'prose finds no fact, so almost any text passes there, even "TBD". '
                f"Add meaning, a contains check or a judge; see: goldentool strength {ruleset}"
            )

    def meets(self, other: Rule, approved: Json) -> bool:
        if not isinstance(other, Prose):
            return other.shape_only

        def among(part: Json, whole: Json) -> bool:
            return whole is True or (part is not True and {*map(str, part or ())} <= {*map(str, whole or ())})

        return (
            (self.keep is None or (other.keep is not None and among(other.keep, self.keep)))
            and among(self.may_omit, other.may_omit)
            and among(self.may_add, other.may_add)
            and self.may_negate <= other.may_negate
            and among(other.mention, self.mention)
            and self.may_miss <= other.may_miss
        )


def words_of(text: str) -> str:
    """One text mentions another if this form of it holds the other's, whatever the case and punctuation."""
    return f" {' '.join(WORD.findall(normalize(text)))} "


def emptied_or_refused(pair: Pair) -> Difference | None:
    if _is_empty(pair.actual) and not _is_empty(pair.approved):
        return Difference("the text has become empty")
    return Difference("the text has become a refusal") if became_refusal(pair.approved, pair.actual) else None


def negated(pair: Pair) -> list[Difference]:
    if ceased_to_refuse(pair.approved, pair.actual):
        return [Difference("the approved text is a refusal, and this one is not")]
    return [
        Difference(f"negated: {brief(old, 80)} became {brief(new, 80)}", {"negated": old, "by": new})
        for old, new in reversals(pair.approved, pair.actual)
    ]


def _is_empty(text: str) -> bool:
    return not text.strip(" \t\r\n\xa0\u200b\ufeff.…-")
