"""Names of several words in which one word has been put for another."""

from collections.abc import Iterable, Iterator

from goldentool.compare.text.sentences import WORD
from goldentool.core.patterns import deferred

# One that opens a sentence, or ends at a colon, may only be a title.
_NAME = deferred(r"(?<=[a-z,] )[A-Z]\w*+(?: [A-Z]\w*+){1,8}+(?!:)")


def _unshared(parts: Iterable[str], other: str) -> Iterator[tuple[str, str, set[str]]]:
    """Each name that has a word which the other text lacks, with its sentence and its remaining words."""
    known = set(WORD.findall(other.casefold()))
    for sentence in parts:
        for name in _NAME.findall(sentence):
            if not (words := set(WORD.findall(name.casefold()))) <= known:
                yield sentence, name, words & known


def renamings(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Each sentence of `old` that has such a name, as "the Basic Plan", with what the name became."""
    successors = {word: name for _, name, kept in _unshared(new, " ".join(old)) for word in kept}
    for sentence, _, kept in _unshared(old, " ".join(new)):
        if shared := kept & successors.keys():
            yield sentence, successors[min(shared)]
