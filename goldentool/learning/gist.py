"""What a text that an agent wrote has to pass on, whatever else it says."""

import re
from collections.abc import Iterable, Iterator, Sequence

from goldentool.compare.precedence import Claim
from goldentool.compare.rule import Pair
from goldentool.compare.rules.prose import Prose, words_of
from goldentool.compare.text.extraction import facts, facts_within
from goldentool.compare.text.fact import Fact, FactIndex
from goldentool.core.values import Json, as_text
from goldentool.learning.samples import FieldDraws, leaves
from goldentool.learning.variation import word_count

FREE_TEXT = "it is free text, held to the facts that it passes on"


def text_of(values: Iterable[Json]) -> str:
    return "\n".join(map(as_text, leaves(values)))


def shared_facts(texts: Sequence[str], sources: list[Json]) -> list[Fact]:
    """A year only repeats its date, and a currency that no source gives is the agent's guess."""
    units = {fact.unit for fact in facts_within(sources)}
    others = [FactIndex(facts(text)) for text in texts[1:]]
    found: dict[str, Fact] = {}
    for fact in facts(texts[0]):
        is_guess = fact.kind == "amount" and fact.unit not in units
        for each in facts(fact.key) if is_guess else [fact]:
            if not each.weak and each.kind != "year" and all(each in other for other in others):
                found.setdefault(each.key, each)
    return list(found.values())


def shared_names(texts: Sequence[str], sources: list[Json]) -> Iterator[str]:
    """Words of the sources that every text has, and that are never written in lower case."""
    given, said = {*re.findall(r"\w+", text_of(sources))}, list(map(words_of, texts))
    written = given.union(*(re.findall(r"\w+", text) for text in texts))
    for word in dict.fromkeys(re.findall(r"\b[^\W\d_]{3,}\b", texts[0])):
        is_name = not word.islower() and word in given and word.lower() not in written
        if is_name and not facts(f"in {word}") and all(words_of(word) in text for text in said):
            yield word


def gist(draws: int, kept: Sequence[Fact] = (), names: Sequence[str] = ()) -> Prose:
    """Requires most of a few items and few of many, and more of them the more draws agree on them."""
    total = len(kept) + len(names)
    spare = total - round(total ** (draws / (draws + 1)))
    keep: list[str | int | float] = [fact.text for fact in kept]
    return Prose(keep=keep, mention=list(names), may_miss=spare, may_add=True, may_negate=True)


def passed_on(sample: FieldDraws) -> Prose:
    """For a text that is not the reply, such as a note. One that the user dictated has to stay."""
    first, sources = sample.values[0], sample.draws[0].sources()
    is_dictated = words_of(first).strip() and first.strip(" .") in text_of(sources[:1])
    if is_dictated and len(set(map(words_of, sample.values))) == 1:
        return gist(sample.draw_count, names=[first])
    given = FactIndex(facts_within(sources))
    kept = [fact for fact in shared_facts(sample.values, sources) if sample.draw_count > 1 or fact in given]
    # In a message a name comes and goes. In a title, one that the user gave says what it is the title of.
    is_title = sample.draw_count > 1 and all(word_count(text) <= 4 for text in sample.values)
    names = shared_names(sample.values, sources[:1]) if is_title else ()
    return gist(sample.draw_count, kept, list(names))


def is_outgrown(claim: Claim, texts: Iterable[Json]) -> bool:
    """Whether this is a fixture's starting rule, and an approved text fails it. It is then learned again."""
    match claim.rules:
        case [Prose(keep=list(), may_add=True, may_negate=True) as rule] if claim.from_fixture:
            return any(rule.differences(Pair(text, text)) for text in texts if isinstance(text, str))
    return False
