"""Users' regular expressions, which run under a time limit."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from goldentool.model.errors import NoVerdict
from goldentool.model.limits import PATTERN_SECONDS

if TYPE_CHECKING:
    import regex


@cache
def _compile(pattern: str) -> "regex.Pattern[str]":
    import regex

    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None


def require_pattern(pattern: str) -> None:
    """Raise ValueError unless the pattern is valid."""
    _compile(pattern)


@contextmanager
def _limited(pattern: str) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise NoVerdict(f"the pattern {pattern!r} ran for over {PATTERN_SECONDS:g} s; simplify it") from None


def find_all(pattern: str, text: str) -> list[str]:
    """Every match: the first group that took part, or else the whole match."""
    with _limited(pattern):
        return [
            next((group for group in match.groups() if group is not None), match[0])
            for match in _compile(pattern).finditer(text, timeout=PATTERN_SECONDS)
        ]


def replace(pattern: str, replacement: str, text: str) -> str:
    with _limited(pattern):
        return _compile(pattern).sub(lambda _: replacement, text, timeout=PATTERN_SECONDS)
