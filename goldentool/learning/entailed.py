"""Whether the draws of a field that varies in wording all say the same, so that `meaning` can hold it."""

from collections.abc import Sequence
from typing import NamedTuple

from goldentool.compare.rule import Pair
from goldentool.compare.rules.meaning import Meaning
from goldentool.compare.rules.prose import Prose
from goldentool.core.errors import NoVerdict
from goldentool.learning.proposal import WrittenRule
from goldentool.learning.samples import FieldDraws


class Fit(NamedTuple):
    """`misfits` have a draw that fails the rule, and need one of their own."""

    rule: WrittenRule
    misfits: list[FieldDraws]
    summary: str


def fit_meaning(samples: Sequence[FieldDraws]) -> Fit | None:
    """The stricter form that over half of the fixtures with several wordings pass, if either."""
    tried = [sample for sample in samples if len(set(sample.values)) > 1]
    forms: list[tuple[Meaning, WrittenRule]] = [
        (Meaning(), "meaning"),
        # Where anything may be added, `prose` still tells an invented fact.
        (Meaning(may_add=True), ["prose", {"meaning": {"may_add": True}}]),
    ]
    for rule, written in forms:
        misfits: list[FieldDraws] = []
        for sample in tried:
            if 2 * len(misfits) < len(tried) and not _passes(rule, sample):
                misfits.append(sample)
        if 2 * len(misfits) < len(tried):
            summary = f"in {len(tried) - len(misfits)} of {len(tried)}, each draw says what the first does"
            return Fit(written, misfits, summary)
    return None


def _passes(rule: Meaning, sample: FieldDraws) -> bool:
    first = sample.values[0]
    pairs = [Pair(first, text, draw.sources) for text, draw in zip(sample.values, sample.draws, strict=True)]
    if rule.may_add and any(map(Prose().differences, pairs)):
        return False
    enough = rule.threshold_for(first)
    try:
        return all(rule.support(pair, None, "", enough).score >= enough for pair in pairs)
    except NoVerdict:
        return False
