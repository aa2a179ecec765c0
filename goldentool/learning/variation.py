"""In what way a field differs between approved draws."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum
from functools import cached_property

from msgspec import UNSET

from goldentool.compare.rules.normalized import normalize
from goldentool.compare.text.extraction import facts_within
from goldentool.compare.tool_names import name_parts
from goldentool.core.values import Json, equal, is_number
from goldentool.learning.samples import FieldDraws, leaves
from goldentool.learning.volatile import ID_NAMES, INSTANT, is_clock, is_fresh_id


class Variation(Enum):
    """Each value completes the sentence "the field …"."""

    NONE = "is the same"
    CASE = "differs only in case or spacing"
    WORDING = "differs in wording"
    JITTER = "is a measurement that moves"
    ORDER = "has the same items in another order"
    VOLATILE = "is an id or a time that is new with each run"
    OPTIONAL = "is text that comes and goes"
    LENGTH = "is a list of sentences whose length varies"
    CHOICE = "flips between values"


_TEXT_NAMES = (
    "text title subject note notes comment query rationale reasoning explanation reply "
    "body content description message summary"
)
_CHOICE_NAMES = "action decision verdict status label category intent route outcome recommendation"
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]").findall


def word_count(text: str) -> int:
    return len(text.split()) + (0 if text.isascii() else len(_UNSPACED(text)) // 2)


def is_named_as_text(key: str) -> bool:
    return any(word in _TEXT_NAMES.split() for word in name_parts(key)[-1:])


def _differs(sample: FieldDraws) -> bool:
    first = sample.values[0]
    return any(not equal(first, value) for value in sample.values[1:])


class Field:
    """The samples of one path across the fixtures, which tell what one fixture's few draws cannot."""

    def __init__(self, samples: Sequence[FieldDraws]) -> None:
        self._samples = samples
        self._name = name_parts(samples[0].key)

    @cached_property
    def _share_varying(self) -> float:
        repeated = [sample for sample in self._samples if len(sample.values) > 1]
        return sum(map(_differs, repeated)) / len(repeated)

    @cached_property
    def _fixtures_with(self) -> Counter[str]:
        seen = {(s.fixture, text) for s in self._samples for text in s.values if isinstance(text, str)}
        return Counter(text for _, text in seen)

    @cached_property
    def _mostly_sentences(self) -> bool:
        texts = [value for sample in self._samples for value in sample.values if isinstance(value, str)]
        return 2 * sum(word_count(text) > 4 for text in texts) > len(texts)

    def variation(self, sample: FieldDraws) -> Variation:
        values = sample.values
        if len(values) == 1 or all(type(value) is dict for value in values):
            return Variation.NONE
        if all(type(value) is list for value in values):
            if len(set(map(len, values))) == 1:
                return Variation.ORDER if sample.reordered else Variation.NONE
            items = [item for value in values for item in value]
            worded = all(values) and all(isinstance(item, str) for item in items) and self._is_prose(items)
            return Variation.LENGTH if worded else Variation.CHOICE
        if not _differs(sample):
            return Variation.NONE
        if all(isinstance(value, str) and value.strip() for value in values):
            return self._of_text(sample)
        if all(map(is_number, values)):
            return self._of_number(sample)
        return Variation.OPTIONAL if self._is_optional_text(values) else Variation.CHOICE

    def is_free_text(self, sample: FieldDraws) -> bool:
        """Whether it is written in words, which one draw can tell."""
        return sample.is_text and self._is_prose(list(sample.values))

    def _of_text(self, sample: FieldDraws) -> Variation:
        texts: list[str] = list(sample.values)
        if len(set(map(normalize, texts))) == 1:
            return Variation.CASE
        if self._is_volatile(sample):
            return Variation.VOLATILE
        if all(map(INSTANT.fullmatch, texts)) or not self._is_prose(texts):
            return Variation.CHOICE
        extracted = max(map(word_count, texts)) <= 4 and all(sample.input_holds(text) for text in texts)
        return Variation.CHOICE if extracted and not self._named(_TEXT_NAMES) else Variation.WORDING

    def _named(self, names: str) -> bool:
        return bool(self._name) and self._name[-1] in names.split()

    def _is_prose(self, texts: list[str]) -> bool:
        longest = max(map(word_count, texts))
        if self._named(_CHOICE_NAMES):
            return longest > 8
        if longest > 4 or self._mostly_sentences:
            return True
        if self._named(_TEXT_NAMES):
            return longest > 1
        if longest > 2 and all(any(map(str.isdigit, text)) for text in texts):
            return True
        # Short phrases are labels until they are seen not to repeat.
        fresh = len(set(texts)) >= max(3, 0.6 * len(texts))
        return longest > 2 and fresh and all(self._fixtures_with[text] <= 1 for text in texts)

    def _is_volatile(self, sample: FieldDraws) -> bool:
        return is_clock(sample) or (is_fresh_id(sample) and self._share_varying > 0.5)

    def _of_number(self, sample: FieldDraws) -> Variation:
        if self._is_volatile(sample):
            return Variation.VOLATILE
        numbers = sample.values
        if all(number == int(number) for number in numbers) or max(map(abs, numbers)) > 1e300:
            return Variation.CHOICE
        spread = (max(numbers) - min(numbers)) / max(map(abs, numbers))
        if spread < 1e-6:
            return Variation.JITTER
        given = {fact.key for fact in facts_within([sample.draws[0].input])}
        if any(str(number) in given for number in numbers):
            return Variation.CHOICE
        if all(abs(number) <= 1 for number in numbers):
            return Variation.JITTER if max(numbers) - min(numbers) <= 0.4 else Variation.CHOICE
        # Two decimals may be money, which has one right value, unless it moves nearly everywhere.
        precise = any(round(number, 2) != number for number in numbers)
        restless = self._share_varying >= 2 / 3 and (len(self._samples) > 2 or len(set(numbers)) > 2)
        return Variation.JITTER if spread <= 0.25 and (precise or restless) else Variation.CHOICE

    def _is_optional_text(self, values: Sequence[Json]) -> bool:
        given = [value for value in values if value not in (UNSET, None, "")]
        scalars = leaves(given)
        if len(given) == len(values) or not all(leaf is None or isinstance(leaf, str) for leaf in scalars):
            return False
        if not self._name or self._named(_CHOICE_NAMES) or self._name[-1] in ID_NAMES:
            return False
        texts = [leaf for leaf in scalars if leaf]
        if not texts or self._named(_TEXT_NAMES) or self._is_prose(texts):
            return True
        # A label that comes and goes is a decision, and null beside a short value says "not found".
        return any(value is UNSET for value in values) and max(map(word_count, texts)) > 1
