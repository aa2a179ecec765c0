"""A JavaScript (ECMA-262) regular expression as a pattern that finds the same."""

import re

from goldentool.core.patterns import require_pattern

_ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|k<\w+>|c[A-Za-z]|[pPu]\{[\w=]+\}|.)"
_TOKEN = rf"{_ESCAPE}|\[\^?(?:\\.|[^\]\\])*\]|\(\?(?:[:=!]|<[=!]|<\w+>)?|(?:\{{\d+(?:,\d*)?\}}|[*+?])\+?|."
_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
# JavaScript's \d, \w and \b know ASCII only, and its \s is not quite Unicode's.
_CLASSES = {r"\d": "0-9", r"\w": "0-9A-Z_a-z", r"\s": _SPACE}
_DIFFERENT = {
    "$": r"\Z",
    ".": r"[^\n\r\u2028\u2029]",
    "{": r"\{",
    "[^]": r"[\s\S]",
    "[]": "(?!)",
    r"\b": r"(?a:\b)",
    r"\B": r"(?a:\B)",
    r"\d": r"(?a:\d)",
    r"\D": r"(?a:\D)",
    r"\w": r"(?a:\w)",
    r"\W": r"(?a:\W)",
    r"\s": f"[{_SPACE}]",
    r"\S": f"[^{_SPACE}]",
}
_SHARED_LETTERS = "bfnrtv"


def literal(text: str) -> str:
    return re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", text)


def translate(source: str, unicode: bool = False) -> str:
    """`unicode` is the flag u. Raises ValueError for what JavaScript would refuse, or read in another way."""
    pattern = "".join(_token(token, unicode) for token in re.findall(_TOKEN, source, re.DOTALL))
    require_pattern(pattern)
    return pattern


def _token(token: str, unicode: bool) -> str:
    if token in _DIFFERENT:
        return _DIFFERENT[token]
    if token == "(?" or (len(token) > 1 and token[0] in "{*+?" and token[-1] == "+"):
        raise ValueError(f"{token} here is not JavaScript's syntax, or sets a flag")
    if token[0] == "[" and len(token) > 1:
        return _set(token[1:-1], unicode)
    return f"(?P={token[3:-1]})" if token.startswith(r"\k<") else _escape(token, unicode)


def _set(inside: str, unicode: bool) -> str:
    negation = "^" if inside.startswith("^") else ""
    members = re.findall(rf"{_ESCAPE}|.", inside.removeprefix("^"), re.DOTALL)
    is_class = [member.lower() in _CLASSES for member in members]
    parts = []
    for index, member in enumerate(members):
        if member in "[^" or (member == "-" and any(is_class[max(index - 1, 0) : index + 2])):
            parts.append("\\" + member)
        elif member in _CLASSES or not is_class[index]:
            parts.append(_CLASSES.get(member) or _escape(member, unicode))
    # A set cannot hold a negated one, so \D, \S and \W stand beside it.
    others = [_DIFFERENT[member] for member in members if member in (r"\D", r"\S", r"\W")]
    if not others:
        return f"[{negation}{''.join(parts)}]"
    rest = f"|[{''.join(parts)}]" if parts else ""
    return rf"(?:(?{'!' if negation else '='}{'|'.join(others)}{rest})[\s\S])"


def _escape(token: str, unicode: bool) -> str:
    letter = token[1:2] if token[0] == "\\" else ""
    if letter == "c" and len(token) == 3:
        return f"\\x{ord(token[2]) % 32:02x}"
    if token.endswith("}") and letter in ("p", "P", "u") and unicode:
        return f"\\U{int(token[3:-1], 16):08x}" if letter == "u" else token
    is_whole = letter in ("x", "u") and len(token) > 2 and not token.endswith("}")
    if letter.isascii() and letter.isalpha() and letter not in _SHARED_LETTERS and not is_whole:
        raise ValueError(f"{token} means something else in JavaScript")
    return token
