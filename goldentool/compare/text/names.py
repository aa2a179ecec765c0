"""A name that has been put in the place of another, in English."""

import unicodedata
from collections.abc import Iterator

from goldentool.compare.text.extraction import facts
from goldentool.core.patterns import deferred

_TOKEN = deferred(r"\w+|:")
_ACCENT = deferred("[\u0300-\u036f]")


def _plain(word: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", word.casefold()))


def _unshared(parts: list[str], others: list[str]) -> dict[tuple[str, str], tuple[str, str]]:
    """Each name that the other text lacks, with its sentence, by the word before it and by the one after."""
    known = {_plain(word) for other in others for word in _TOKEN.findall(other)}
    found = {}
    for sentence in parts:
        words = [*_TOKEN.findall(sentence), "."]
        for before, word, after in zip(words, words[1:], words[2:], strict=False):
            # A title, an abbreviation and a month have capitals too.
            is_name = word[0].isupper() and not word.isupper() and ":" not in (before, after)
            if is_name and _plain(word) not in known and not facts(f"in {word}"):
                found[_plain(before), ""] = found["", _plain(after)] = sentence, word
    return found


def renamings(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """A sentence of `old` that has such a name, as in "the Basic plan", and what the name became."""
    successors = _unshared(new, old)
    for place, (sentence, _) in _unshared(old, new).items():
        if place in successors:
            yield sentence, successors[place][1]
