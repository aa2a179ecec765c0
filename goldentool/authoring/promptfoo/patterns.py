"""A JavaScript regular expression, with no flags, as a pattern that finds the same."""

import re

from goldentool.authoring.promptfoo.omissions import Unconvertible
from goldentool.core.patterns import require_pattern

_ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|k<\w+>|.)"
_TOKEN = re.compile(
    rf"{_ESCAPE}|\[\^?(?:\\.|[^\]\\])*\]|\(\?(?:[:=!]|<[=!]|<\w+>)?|(?:\{{\d+(?:,\d*)?\}}|[*+?])\+?|.",
    re.DOTALL,
)
_WIDE_SPACE = r"\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_DIFFERENT = {"$": r"\Z", ".": r"[^\n\r\u2028\u2029]", "{": r"\{", "[^]": r"[\s\S]", "[]": "(?!)"}
_SHARED_LETTERS = "bBdDfnrsStvwW"


def literal(text: str) -> str:
    return re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", text)


def translate(source: str) -> str:
    # JavaScript's \d, \w and \b know ASCII only, and its \s knows Unicode.
    narrow = any(escape[1] in "bBdDwW" for escape in re.findall(_ESCAPE, source, re.DOTALL))
    pattern = ("(?a)" if narrow else "") + "".join(_token(token, narrow) for token in _TOKEN.findall(source))
    try:
        require_pattern(pattern)
    except ValueError as error:
        raise Unconvertible(str(error)) from None
    return pattern


def _token(token: str, narrow: bool) -> str:
    if token in _DIFFERENT:
        return _DIFFERENT[token]
    if token == "(?" or (len(token) > 1 and token[0] in "{*+?" and token[-1] == "+"):
        raise Unconvertible(f"{token} here is not JavaScript's syntax, or sets a flag")
    if token[0] == "[" and len(token) > 1:
        members = re.findall(rf"{_ESCAPE}|.", token[1:-1], re.DOTALL)
        return f"[{''.join(_member(member, narrow) for member in members)}]"
    if narrow and token in (r"\s", r"\S"):
        return rf"[{'^' if token[1] == 'S' else ''}\s{_WIDE_SPACE}]"
    return f"(?P={token[3:-1]})" if token.startswith(r"\k<") else _shared(token)


def _member(member: str, narrow: bool) -> str:
    return r"\[" if member == "[" else _WIDE_SPACE + member if narrow and member == r"\s" else _shared(member)


def _shared(token: str) -> str:
    is_letter_escape = len(token) == 2 and token[0] == "\\" and token[1].isascii() and token[1].isalpha()
    if is_letter_escape and token[1] not in _SHARED_LETTERS:
        raise Unconvertible(f"{token} means something else in JavaScript")
    return token
