"""Users' regular expressions, which run under a time limit."""

import re
import warnings
from functools import cache
from typing import TYPE_CHECKING, cast

from goldentool.core.errors import NoVerdict
from goldentool.core.limits import PATTERN_SECONDS

if TYPE_CHECKING:
    import regex


class _Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> object:
        setattr(self, name, found := getattr(re.compile(*self._source), name))
        return found


def deferred(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """One of goldentool's own large patterns, compiled on first use: the hooks load rules and run none."""
    return cast(re.Pattern[str], _Deferred(pattern, flags))


@cache
def _compile(pattern: str) -> "regex.Pattern[str]":
    import regex

    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise NoVerdict(f"{pattern!r} is not a regular expression: {error}") from None


@cache
def require_pattern(pattern: str) -> None:
    """Raise ValueError unless the pattern is valid."""
    if "\b" in pattern:
        raise ValueError(r"in double quotes \b is a backspace; put the pattern in single quotes")
    try:
        # `regex` takes what `re` takes, and the commit hook is spared its import.
        with warnings.catch_warnings(action="error"):
            re.compile(pattern)
    except (re.error, Warning, RecursionError, OverflowError):
        try:
            _compile(pattern)
        except NoVerdict as error:
            raise ValueError(str(error)) from None


def _too_slow(pattern: str) -> NoVerdict:
    return NoVerdict(f"the pattern {pattern!r} ran for over {PATTERN_SECONDS:g} s; simplify it")


def find_all(pattern: str, text: str) -> list[str]:
    """Every match: the first group that took part, or else the whole match."""
    try:
        matches = _compile(pattern).finditer(text, timeout=PATTERN_SECONDS)
        return [next((group for group in m.groups() if group is not None), m[0]) for m in matches]
    except TimeoutError:
        raise _too_slow(pattern) from None


@cache
def _is_tame(pattern: str) -> bool:
    """With no group and one repeat, a search takes at worst the square of the text's length."""
    return "(" not in pattern and sum(map(pattern.count, "*+?{")) <= 1


def is_found(pattern: str, text: str) -> bool:
    # Reading the clock for the limit costs many times what a short search does.
    limit = None if len(text) < 1000 and _is_tame(pattern) else PATTERN_SECONDS
    try:
        return _compile(pattern).search(text, timeout=limit) is not None
    except TimeoutError:
        raise _too_slow(pattern) from None


def replace(pattern: str, replacement: str, text: str) -> str:
    try:
        return _compile(pattern).sub(lambda _: replacement, text, timeout=PATTERN_SECONDS)
    except TimeoutError:
        raise _too_slow(pattern) from None
