"""An agent's reply. It is held to what the agent found out, since its calls show what it did."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from goldentool.compare.rules.prose import emptied_or_refused, words_of
from goldentool.compare.text.extraction import facts_within
from goldentool.compare.text.fact import FactIndex
from goldentool.compare.tool_names import name_parts
from goldentool.compare.tools import is_compared, settings_for
from goldentool.core.rules import CompareTools
from goldentool.core.values import equal
from goldentool.learning.gist import (
    FREE_TEXT,
    gist,
    is_outgrown,
    passed_on,
    shared_facts,
    shared_names,
    text_of,
)
from goldentool.learning.proposal import Approved, Draw
from goldentool.learning.rulebook import Rulebook
from goldentool.learning.samples import FieldDraws, by_field
from goldentool.learning.variation import Field
from goldentool.learning.wording import ask_about_text, rule_for

_REPLY_NAMES = {"reply", "answer", "response", "message", "output", "final", "content", "text"}


def learn_replies(
    book: Rulebook, agents: Mapping[str, Approved], samples: Iterable[FieldDraws]
) -> Iterator[FieldDraws]:
    """Yields the fields that are left to be learned like those of any output."""
    ruleset = book.ruleset()
    for group in by_field(samples):
        field, has_draws = Field(group), any(len(sample.values) > 1 for sample in group)
        for sample in group:
            is_open = sample.claim is None or is_outgrown(sample.claim, sample.values)
            is_text = is_open and field.is_free_text(sample)
            if not is_text or sample.fixture not in agents:
                yield sample
            elif len(sample.location) < 2 and _REPLY_NAMES.issuperset(name_parts(sample.key)[-1:]):
                _learn(book, sample, settings_for(ruleset, agents[sample.fixture].fixture))
            elif sample.claim or not has_draws:
                book.add(sample.fixture, "output", sample.path, rule_for(passed_on(sample)), FREE_TEXT)
            else:
                yield sample


def _learn(book: Rulebook, sample: FieldDraws, settings: CompareTools) -> None:
    draws, gone = sample.draws, any(map(emptied_or_refused, sample.pairs))
    if gone and ask_about_text(book, sample, "is empty or a refusal in some draws only", "ignore"):
        return
    texts = [draw.answer or text for draw, text in zip(draws, sample.values, strict=True)]
    changes = [call for draw in draws for call in draw.outcome.tools or () if is_compared(call, settings)]
    known = [part for call in changes for part in (call.args, call.plain().get("result"))]
    known += [draw.sources()[0] for draw in draws]
    sources = draws[0].sources()
    if wanders(draws):
        # The user's turns differ from run to run, and with them what is looked up and repeated.
        known += [source for draw in draws for source in draw.sources()]
        figures = shared_facts(texts, sources) if draws[1:] else []
        kept, names = [fact for fact in figures if fact.kind in ("number", "amount")], []
    else:
        said = words_of(text_of(known))
        kept = shared_facts(texts, sources)
        names = [name for name in shared_names(texts, sources) if words_of(name) not in said]
    old = FactIndex(facts_within(known), with_parts=True)
    kept = [fact for fact in kept if fact not in old]
    # Beside other facts, a single digit is mostly a passing count, as in "I found two emails".
    kept = [fact for fact in kept if len(fact.key) > 1] or kept
    if changes and len(draws) == len(kept) + len(names) == 1:
        # The reply confirms a change, and one draw cannot tell its only other fact from a passing remark.
        kept, names = [], []
    options, total = gist(len(draws), kept, names), len(kept) + len(names)
    reason = f"the reply must give {total - options.may_miss} of {total} facts and names that the agent found"
    if not total:
        reason = "the reply has no steady fact of its own, so it fails only if it is empty or a refusal"
    book.add(sample.fixture, "output", sample.path, rule_for(options), reason)


def wanders(draws: Sequence[Draw]) -> bool:
    """Whether this is a conversation, and its draws do not show that the user's turns are fixed."""
    first, *others = (draw.sources()[0] for draw in draws)
    if not isinstance(first, dict) or not isinstance(first.get("turns"), list):
        return False
    return not all(equal(first, other) for other in others) if others else len(first["turns"]) > 1
