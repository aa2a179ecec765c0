"""Digits that only number a list or cite a source, told from the numbers that are written like them."""

import re
import unicodedata

from goldentool.core.patterns import deferred

HIDDEN = "\0"
_MARKER = deferred(
    r"(?:(?P<line>^[ \t>#*_-]{0,12})|(?<=\s))\(?(?P<n>[0-9]{1,3})[.)][*_]{0,2}(?=[ \t]+\S)", re.MULTILINE
)
_LABEL = deferred(
    r"^[ \t>#*_-]{0,12}(?:step|option|part|tip) [0-9]{1,2}\b(?=[*_]{0,2} ?[:.)–—-])|\[\^[0-9]{1,2}\]",
    re.MULTILINE | re.IGNORECASE,
)
_BRACKET = r"\[[0-9]{1,2}(?:[,–-] ?[0-9]{1,2}){0,9}\]"
_BRACKETS = deferred(rf"{_BRACKET}(?:(?:,? ?| and | or ){_BRACKET}){{0,20}}")
_BEFORE_A_SOURCE = deferred(
    r"(?:[.!?][\"”)]?|\b(?:source|reference|citation)s?[*_]*:?)[ *_]*\Z", re.IGNORECASE
)
_BEFORE_A_VALUE = deferred(
    r"(?:[:=\[`→]|\b(?:is|are|was|were|be|equals?|returns?|returned|gives?|becomes?))[\s*_]*\Z", re.IGNORECASE
)
# An answer numbers its sources from 1, and seldom has more than this.
_MOST_SOURCES = 20

# Raised digits after a word or a year are a footnote's mark, and those after a length are part of its unit.
_POWER = deferred(
    r"(?:(?<=[0-9])(?<!\b(?:19|20)[0-9]{2})|(?<=\b[a-ln-z])(?<!'[a-z])|(?<=\bmc)|(?<=[-+ ][a-z0-9]\)))"
    r"[⁺⁻]?[⁰¹²³⁴-⁹]+"
)
_SMALL_TYPE = deferred(r"(?P<lowered>[₀-₉]+)|(?P<fraction>[¼-¾⅐-⅞])|[①-⑳]")


def in_plain_digits(text: str) -> str:
    """10³ as 10^3, H₂O as H2O, ½ as 1/2 and ① as (1)."""

    def plain(match: re.Match[str]) -> str:
        return unicodedata.normalize("NFKC", match[0]).replace("⁄", "/")

    def spaced(match: re.Match[str]) -> str:
        return ("{}" if match["lowered"] else " {}" if match["fraction"] else " ({}) ").format(plain(match))

    text = _POWER.sub(lambda power: "^" + plain(power).replace("−", " -"), text)
    return _SMALL_TYPE.sub(spaced, text)


def _cites(match: re.Match[str]) -> bool:
    text, (start, end) = match.string, match.span()
    before = text[max(0, start - 24) : start]
    if _BEFORE_A_SOURCE.search(before):
        return True
    if not before.rpartition("\n")[2].strip(" \t*-"):
        # At the start of a line it lists a source, if one follows.
        return bool(text[end : end + 8].partition("\n")[0].strip(" \t*.,]"))
    groups = ([int(n) for n in re.findall("[0-9]+", group)] for group in match[0].split("]")[:-1])
    return not _BEFORE_A_VALUE.search(before) and all(
        group == sorted(set(group)) and group[0] > 0 and group[-1] <= _MOST_SOURCES for group in groups
    )


def without_marks(text: str) -> str:
    numbers = {int(match["n"]) for match in _MARKER.finditer(text)}

    def numbering(match: re.Match[str]) -> str:
        n = int(match["n"])
        if match["line"] is not None:
            listed = n == 1 or n - 1 in numbers or n + 1 in numbers
        else:
            listed = n < 20 and numbers.issuperset(range(1, max(n, 2) + 1))
        return HIDDEN if listed else match[0]

    # In a list, a comma is no decimal mark.
    text = _BRACKETS.sub(lambda match: HIDDEN if _cites(match) else match[0].replace(",", ", "), text)
    return _LABEL.sub(HIDDEN, _MARKER.sub(numbering, text) if numbers else text)
