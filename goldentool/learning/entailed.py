"""Whether the draws of a field that varies in wording all say the same, so that `meaning` can hold it."""

from collections.abc import Sequence
from itertools import islice

from goldentool.compare.rules.meaning import Meaning
from goldentool.compare.rules.prose import Prose
from goldentool.core.errors import NoVerdict
from goldentool.learning.proposal import WrittenRule
from goldentool.learning.rulebook import Rulebook
from goldentool.learning.samples import FieldDraws
from goldentool.learning.wording import Wording
from goldentool.providers import entailment

_FORMS: list[tuple[Meaning, WrittenRule]] = [
    (Meaning(), "meaning"),
    # Where anything may be added, `prose` still tells an invented fact.
    (Meaning(may_add=True), ["prose", {"meaning": {"may_add": True}}]),
]


def fit_meaning(book: Rulebook, samples: Sequence[FieldDraws], support: str) -> bool:
    """Adds the stricter form that over half of the fixtures with several wordings pass, if either."""
    tried = [sample for sample in samples if len(set(sample.values)) > 1]
    half = (len(tried) + 1) // 2
    for rule, written in _FORMS if entailment.is_at_hand() else ():
        misfits = list(islice((sample for sample in tried if not _passes(rule, sample)), half))
        if len(misfits) < half:
            summary = f"in {len(tried) - len(misfits)} of {len(tried)}, each draw says what the first does"
            book.add(None, "output", samples[0].general, written, f"{support}; {summary}")
            Wording(misfits).write(book, None)
            return True
    return False


def _passes(rule: Meaning, sample: FieldDraws) -> bool:
    pairs, enough = sample.pairs, rule.threshold_for(sample.values[0])
    if rule.may_add and any(map(Prose().differences, pairs)):
        return False
    try:
        return all(rule.support(pair, None, "", enough).score >= enough for pair in pairs)
    except NoVerdict:
        return False
