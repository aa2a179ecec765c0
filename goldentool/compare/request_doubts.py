"""Whether a ruleset's `requests` leaves so much out that a changed prompt would replay an old reply."""

from collections.abc import Iterator

from goldentool.core import patterns
from goldentool.core.doubts import Doubt
from goldentool.core.paths import find
from goldentool.core.ruleset import Volatile
from goldentool.core.values import Json, nodes

_QUESTIONS = ("Where is my parcel?", "Cancel an old order?")
_CAUSE = "leaves out whatever the user says, so a changed prompt gets the old reply"


def _requests(question: str) -> list[Json]:
    """Of each API. A system message comes first, since its date is often left out on purpose."""
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": question}]
    contents = [{"role": "user", "parts": [{"text": question}]}]
    return [{"messages": messages}, {"input": messages}, {"contents": contents}]


def request_doubts(volatile: Volatile) -> Iterator[tuple[str, Doubt]]:
    """Each with the entry that it is about."""
    for path in volatile.ignore:
        found = (value for request in _requests(_QUESTIONS[0]) for _, value in find(path, request))
        if any(node == _QUESTIONS[0] for value in found for _, node in nodes(value)):
            yield f"requests.ignore {path}", Doubt(_CAUSE, "ignore_patterns, for the text that changes")
    for pattern in volatile.ignore_patterns:
        left = [patterns.replace(pattern, "", question) for question in _QUESTIONS]
        if not any(character.isalpha() for text in left for character in text):
            yield f"requests.ignore_patterns '{pattern}'", Doubt(_CAUSE)
