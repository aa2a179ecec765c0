"""`forbidden_words`: no such text anywhere in a run."""

import unicodedata
from collections.abc import Iterator
from typing import Self
from urllib.parse import unquote

from msgspec import UNSET

from goldentool.compare.check import Check, Violation
from goldentool.compare.evidence import Evidence
from goldentool.compare.pattern_doubts import pattern_in
from goldentool.compare.scope import DoubtScope
from goldentool.core.doubts import Doubt
from goldentool.core.errors import NoVerdict
from goldentool.core.findings import Place
from goldentool.core.paths import format_path
from goldentool.core.record import Texts
from goldentool.core.values import Json, Location, as_text, brief, json_or_text, nodes

_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u200c\u200d\u2060\ufeff"))


class ForbiddenWords(Check, frozen=True):
    needs_output = False

    words: Texts

    def violations(self, evidence: Evidence) -> Iterator[Violation]:
        from goldentool.providers.transport import expand

        # A finding names a word as it is written, so that one from the environment is not shown.
        words = {written: _folded(expand(written)) for written in self.words}
        if blank := next((written for written, word in words.items() if not word), None):
            raise NoVerdict(f"the forbidden word {blank!r} is blank")
        outcome = evidence.outcome
        # An output has the replies in it, and a run that ends in a failure has none.
        said = (
            [outcome.failure, *(turn.reply for turn in outcome.turns)] if outcome.turns else outcome.failure
        )
        roots: list[tuple[Place, Json, Location, str | None]] = [
            ("input", evidence.input, (), None),
            ("output", said if outcome.output is UNSET else outcome.output, (), None),
        ]
        for index, call in enumerate(outcome.known_tools()):
            parts = ("name", "args", "result", "error")
            roots += [("tools", getattr(call, part), (index, part), call.name) for part in parts]
        for place, value, root, tool in roots:
            for location, text in _texts(value):
                for written in (written for written, word in words.items() if word in text):
                    path = format_path(root + _before_any(location, list(words.values())))
                    named = None if tool and any(word in _folded(tool) for word in words.values()) else tool
                    yield Violation(
                        path, f"holds the forbidden word {brief(written)}", place=place, tool=named
                    )

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        for word in self.words:
            if "${" not in word and pattern_in(word):
                yield Doubt(f"looks for the very characters {brief(word)}, and takes no pattern")

    def implies(self, other: Self) -> bool:
        own = [_folded(word) for word in self.words if "${" not in word]
        return all(
            word in self.words or ("${" not in word and any(part in _folded(word) for part in own))
            for word in other.words
        )


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_INVISIBLE).casefold().split())


def _texts(value: Json) -> Iterator[tuple[Location, str]]:
    """Each node's key and text, folded, with what its escapes stand for."""
    for location, node in nodes(value):
        texts = [step for step in location[-1:] if isinstance(step, str)]
        if not isinstance(node, dict | list) and node is not None and node is not UNSET:
            texts.append(as_text(node))
        if isinstance(node, str) and "\\" in node and (inner := json_or_text(node)) != node:
            texts += [text for _, text in _texts(inner)]
        texts += [unquote(text) for text in texts if "%" in text]
        yield location, "\0".join(map(_folded, texts))


def _before_any(location: Location, words: list[str]) -> Location:
    """A path stops short of a key that holds a word."""
    for depth, step in enumerate(location):
        if isinstance(step, str) and any(word in _folded(unquote(step)) for word in words):
            return location[:depth]
    return location
