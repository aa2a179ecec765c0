"""English statements that come back with the opposite sense."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from goldentool.compare.text.numerals import CARDINALS
from goldentool.core.memo import for_recent_texts
from goldentool.core.patterns import deferred


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SENTENCE = deferred(r"(?>(?:[^.!?\n]++|\.(?=\w))+)[.!?]?")
_CLAUSE = deferred(
    r"[;:()—–]|,(?![0-9])| - |\b(?:and|but|because|so|however|although|though|while|which|since)\b"
    r"|\bas (?=it|they)"
    # A condition asserts nothing, so it is dropped as a whole.
    r"|\b(?:if|unless|whether|when|provided)\b[^,;:]*",
    re.IGNORECASE,
)
_WORD = deferred(r"[^\W_]+(?:['.][^\W_]+)*")
_IDIOM = deferred(
    r"\bnot (?:only|just)\b|\bno (?:problem|worries|doubt|matter)\b|\bor not\b|\bno(?=\W*$| [0-9]{3})"
    r"|\b(?:no|not) (?:later|more|less|fewer|earlier|longer) than\b"
    r"|\b(?:do not|don't) (?:hesitate|worry|forget)\b"
)
_NEGATORS = _words("not no never cannot none neither nothing nobody non unable")
_OPPOSITES = {
    **{
        f"un{word}": word
        for word in _words("available successful paid confirmed supported safe likely changed")
    },
    **{f"in{word}": word for word in _words("eligible valid correct complete active sufficient")},
    **dict.fromkeys(_words("denied rejected declined refused"), "approved"),
    **dict.fromkeys(_words("prohibited forbidden disallowed"), "allowed"),
    "impossible": "possible",
    "nonrefundable": "refundable",
    "disabled": "enabled",
    "failed": "successful",
}
# "Not after 30 days" says what "within 30 days" says, so such words make two clauses incomparable.
_BOUNDS = _words("after beyond past outside until without except only over exceed more later older before")
# These carry a negation on to the next word: "not allowed to return" denies "return".
_CARRIERS = _words(
    "able allowed permitted possible accepted accept eligible entitled successful successfully"
)
_FILLERS = _words(
    "a an the i we you he she it they me us them my our your his her its their this that these those there "
    "is are was were be been being am do does did have has had will would can could may might must "
    "shall should to of in on at for by with from as within any all yet longer also still "
    "now currently please or unfortunately sorry get got"
)
_ENDING = deferred(r"(?<=\w{3})(?:ing|ed|es|s|e)$")
_DOUBLED = deferred(r"([a-z])\1$")
# Bounds the work on a text whose clauses all share their words.
_CANDIDATES = 40


class _Clause(NamedTuple):
    text: str
    words: tuple[str, ...]  # sorted, and each once: a set takes four times the memory
    bounds: tuple[str, ...]
    denied: str | None


def _stem(word: str) -> str:
    return str(CARDINALS[word]) if word in CARDINALS else _DOUBLED.sub(r"\1", _ENDING.sub("", word))


def _clause(text: str) -> _Clause | None:
    tokens = _WORD.findall(_IDIOM.sub("", text.lower()))
    words: list[str] = []
    negations: list[int] = []
    for token in tokens:
        if token in _NEGATORS or token.endswith("n't") or token in _OPPOSITES:
            negations.append(len(words))
            if token not in _OPPOSITES:
                continue
        word = _OPPOSITES.get(token) or token.partition("'")[0]
        if word not in _FILLERS and word not in _CARRIERS and word not in _BOUNDS:
            words.append(sys.intern(_stem(word)))
    if not words:
        return None
    denied = words[min(negations[0], len(words) - 1)] if len(negations) % 2 else None
    bounds = tuple(sorted(_BOUNDS.intersection(tokens)))
    return _Clause(text.strip(" \t*-.!"), tuple(sorted(set(words))), bounds, denied)


@for_recent_texts
def _clauses_of(sentence: str) -> dict[str, _Clause]:
    return {part: clause for part in _CLAUSE.split(sentence) if (clause := _clause(part))}


def _clauses(text: str) -> list[_Clause]:
    sentences = (match[0] for match in _SENTENCE.finditer(text.replace("’", "'")) if match[0][-1] != "?")
    return list({part: c for sentence in sentences for part, c in _clauses_of(sentence).items()}.values())


def _likeness(a: _Clause, b: _Clause) -> float:
    return 2 * len(set(a.words).intersection(b.words)) / (len(a.words) + len(b.words))


def _contradict(a: _Clause, b: _Clause) -> bool:
    if (a.denied is None) == (b.denied is None) or a.bounds != b.bounds:
        return False
    shared = set(a.words).intersection(b.words)
    return (a.denied or b.denied) in shared and (
        _likeness(a, b) >= 0.7
        or (len(shared) >= 2 and len(shared) in (len(a.words), len(b.words)) and _likeness(a, b) >= 0.5)
    )


class _Index:
    def __init__(self, clauses: list[_Clause]) -> None:
        self._holding: dict[str, list[_Clause]] = {}
        for clause in clauses:
            for word in clause.words:
                self._holding.setdefault(word, []).append(clause)
        self._senses = [{c.words for c in clauses if (c.denied is None) == sense} for sense in (False, True)]

    def near(self, clause: _Clause) -> list[_Clause]:
        postings = sorted(filter(None, map(self._holding.get, clause.words)), key=len)
        return list(dict.fromkeys(other for posting in postings[:4] for other in posting[:_CANDIDATES]))

    def agrees(self, clause: _Clause, likeness: float) -> bool:
        """Whether a clause of the same sense is at least this much like it."""
        return clause.words in self._senses[clause.denied is None] or any(
            (other.denied is None) == (clause.denied is None) and _likeness(clause, other) >= likeness
            for other in self.near(clause)
        )


def reversals(approved: str, actual: str) -> Iterator[tuple[str, str]]:
    """Each approved clause that the other text contradicts, with the clause that does so."""
    before, after = _clauses(approved), _clauses(actual)
    old, new = _Index(before), _Index(after)
    for clause in before:
        if new.agrees(clause, 1):
            continue
        for other in new.near(clause):
            if _contradict(clause, other):
                likeness = _likeness(clause, other)
                if not new.agrees(clause, likeness) and not old.agrees(other, likeness):
                    yield clause.text, other.text
                    break
