"""The sentences of a plain or Markdown text in any script, and those of a long one that bear on another."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from goldentool.core.patterns import deferred
from goldentool.core.values import shared_ends

_ITEM = deferred(r"[ \t>]*+(?:[-*+•]|\(?[0-9]{1,3}[.)])[ \t]+")
_HEADING = deferred(r" {0,3}#{1,6}[ \t]+")
_BOLD = deferred(r"\*\*(?=\S)([^*\n]{1,300})\*\*")
# A line that goes on in lower case was only wrapped.
_WRAPPED = deferred(r"(?<=[\w,]) ?\r?\n(?=[a-z])")
# A full stop after an initial or a title ends nothing.
_END = deferred(
    r"(?<=[。！？।؟])|(?:(?<=[.!?])|(?<=[.!?][\"'”’)]))"
    r"(?<!\b\w\.)(?<!\b(?:Mr|Ms|Dr|St|No|vs)\.)(?<!\b(?:Mrs|Inc|Ltd)\.) (?=[^a-z])"
)
# Chinese, Japanese and Thai put no space between words, so each of their characters counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff"
WORD = deferred(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
# Sizes are in bytes, which follow a model's tokens more closely than characters do.
_LONGEST, _LONGEST_TITLE, _PASSAGE = 700, 80, 1200
# A word that more sentences than this have says little about which one is meant.
_COMMON = 50
_MARGIN = 4


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def sentences(text: str) -> list[str]:
    """An item of a list begins with the line that introduces it, so that one under another title differs.

    Markers, bold type and rulers go. A sentence that is very long comes in pieces, and none of it is lost.
    """
    found: list[str] = []
    title, is_title_last = "", False
    for line in _BOLD.sub(r"\1", _WRAPPED.sub(" ", text)).splitlines():
        if not line.strip(" \t-*_=|:`~"):
            continue
        marker = _ITEM.match(line) or _HEADING.match(line)
        parts = [part for part in _END.split(" ".join(line[marker.end() if marker else 0 :].split())) if part]
        is_heading = bool(_HEADING.match(line))
        if parts and _size(parts[-1]) <= _LONGEST_TITLE and (is_heading or parts[-1].endswith(":")):
            title, is_title_last = f"{parts[-1].rstrip(':')}: ", True
        elif title and (marker or is_title_last):
            found[len(found) - is_title_last :] = []
            parts, is_title_last = [title + part for part in parts], False
        else:
            title = ""
        found += [piece for part in parts for piece in _pieces(part)]
    return found


def _pieces(sentence: str) -> Iterator[str]:
    """Cut after a clause where there is one, and else after a word."""
    if _size(sentence) <= _LONGEST:
        yield sentence
        return
    most = _LONGEST * len(sentence) // _size(sentence)
    cuts = rf".{{1,{most}}}$|.{{{most // 2},{most}}}[;,，；](?!\d)|.{{1,{most}}} |.{{{most}}}"
    yield from filter(None, map(str.strip, re.findall(cuts, sentence)))


def _words(sentence: str) -> set[str]:
    return set(WORD.findall(sentence.casefold()))


def around_the_edit(one: str, other: str) -> tuple[str, str]:
    """Both sentences without the opening and the ending that they share, but for a few words of each."""
    first, second = one.split(), other.split()
    head, tail = shared_ends(first, second)
    part = slice(max(head - _MARGIN, 0), min(_MARGIN - tail, 0) or None)
    return " ".join(first[part]), " ".join(second[part])


class Passages:
    """Finds the sentences of one text that a sentence of another is most likely about."""

    def __init__(self, parts: Iterable[str]) -> None:
        self._parts = list(parts)
        self._holding: dict[str, list[int]] = {}
        for index, part in enumerate(self._parts):
            for word in _words(part):
                self._holding.setdefault(word, []).append(index)

    def _ranked(self, sentence: str) -> list[int]:
        shared: Counter[int] = Counter()
        for word in _words(sentence):
            places = self._holding.get(word, ())
            shared.update({index: _COMMON // len(places) for index in places if len(places) <= _COMMON})
        return sorted(shared, key=lambda index: (-shared[index], index))

    def twin(self, sentence: str) -> str | None:
        """The one that looks like an edit of it: each has most of the other's words."""
        if not (ranked := self._ranked(sentence)):
            return None
        closest = self._parts[ranked[0]]
        own, theirs = _words(sentence), _words(closest)
        return closest if 2 * len(own & theirs) > max(len(own), len(theirs)) else None

    def about(self, sentence: str) -> str:
        """As many as fit, in their order: first those that share its rarer words, and then the opening."""
        chosen, left = [], _PASSAGE
        for index in dict.fromkeys([*self._ranked(sentence), *range(min(len(self._parts), _COMMON))]):
            if (needed := _size(self._parts[index])) <= left:
                chosen.append(index)
                left -= needed
        return " ".join(self._parts[index] for index in sorted(chosen))
