"""The facts that a text states."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal

from goldentool.compare.text import dates, identifiers, marks, quantities
from goldentool.compare.text.fact import Fact
from goldentool.core.memo import for_recent_texts
from goldentool.core.patterns import deferred
from goldentool.core.values import Json, is_number, nodes

_Reader = Callable[[re.Match[str]], Iterator[Fact]]

# What one reader takes is hidden from the later ones, so the 12 of a date is not also a number.
_READERS: tuple[tuple[re.Pattern[str], _Reader], ...] = (
    (identifiers.LINK, identifiers.read_link),
    (dates.NUMERIC, dates.read_numeric),
    (dates.SPELLED, dates.read_spelled),
    (dates.TIME, dates.read_time),
    (dates.WEEKDAY, dates.read_weekday),
    (identifiers.CODE, identifiers.read_code),
    (quantities.PATTERN, quantities.read),
)
_PLAIN_FORMS = str.maketrans("−‑‐’\xa0\u2009％＄￥￡：", "---' \u202f%$¥£:")
_FOREIGN_DIGIT = deferred(r"(?![0-9])\d")


def _take(pattern: re.Pattern[str], read: _Reader, text: str, found: list[Fact]) -> str:
    def hide(match: re.Match[str]) -> str:
        before = len(found)
        found.extend(read(match))
        return marks.HIDDEN if len(found) > before else match[0]

    return pattern.sub(hide, text)


@for_recent_texts
def _by_reader(paragraph: str) -> list[list[Fact]]:
    """No fact spans two paragraphs, and texts that are compared share most of theirs."""
    found: list[list[Fact]] = [[] for _ in _READERS]
    for (pattern, read), own in zip(_READERS, found, strict=True):
        paragraph = _take(pattern, read, paragraph, own)
    return found


@for_recent_texts
def facts(text: str) -> tuple[Fact, ...]:
    """Each fact once, in its first spelling."""
    if not text.isascii():
        text = marks.in_plain_digits(text.translate(_PLAIN_FORMS))
        text = _FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0])), text)
    paragraphs = map(_by_reader, marks.without_marks(text).split("\n\n"))
    found = [fact for of_reader in zip(*paragraphs, strict=True) for own in of_reader for fact in own]
    if any(fact.kind == "date" for fact in found):
        # Beside a date, a weekday adds nothing.
        found = [fact._replace(weak=True) if fact.kind == "weekday" else fact for fact in found]
    unique: dict[tuple[str, str | None, bool], Fact] = {}
    for fact in found:
        unique.setdefault((fact.key, fact.unit, fact.weak), fact)
    return tuple(unique.values())


def facts_within(values: Iterable[Json]) -> Iterator[Fact]:
    """The facts of every text, key and number in some JSON values."""
    texts: dict[str, None] = {}
    for value in values:
        for location, node in nodes(value):
            if location and isinstance(location[-1], str):
                texts[location[-1]] = None
            if isinstance(node, str):
                texts[node] = None
            elif is_number(node):
                texts[format(Decimal(repr(node)), "f")] = None
    for text in texts:
        yield from facts(text)
