"""Passwords that a name alone does not give away: under a short name, or in an XML element."""

from collections.abc import Iterable

from goldentool.core.patterns import deferred
from goldentool.core.values import Json

SHORT_NAME = deferred(r"(?i)(?:(?:user|login|admin|auth|db|ftp|smtp|mail|proxy|new|old)[_ -]?)?(?:pass|pwd)")
_ACCOUNT = deferred(r"(?i)user(?:[_-]?(?:name|id))?|usr|uid|login|account|e?mail")
_VERDICT_OR_FOLDER = deferred(r"(?i)true|false|yes|no|ok|n/a|none|null|(?:pass|fail)(?:ed)?|(?:~?/|\w:\\).*")
_NO_WORD = deferred(r"(?=.*[^\W\d_])(?=.*[\d!#$%&*+@^])\S{6,}")
_ELEMENT = deferred(
    r"<(?:[\w.-]{1,40}:)?([\w.-]{1,60})(?:\s[^<>]{0,400})?>"
    r"(?:\s{0,80}<!\[CDATA\[(.{1,4000}?)\]\]>\s{0,80}|([^<]{1,4000}))</"
)


def is_password(name: str, value: Json, beside: Iterable[str]) -> bool:
    """`pass` is also a verdict or a ticket, and `pwd` a folder. `beside` are the names around it."""
    if not (isinstance(value, str) and value and SHORT_NAME.fullmatch(name)):
        return False
    is_likely = _NO_WORD.fullmatch(value) or (" " not in value and any(map(_ACCOUNT.fullmatch, beside)))
    return bool(is_likely) and not _VERDICT_OR_FOLDER.fullmatch(value)


def xml_elements(text: str) -> list[tuple[str, str]]:
    """The name, without its prefix, and the text of each element that holds only text."""
    found = _ELEMENT.findall(text) if "</" in text else ()
    return [(name, value) for name, data, plain in found if (value := data or plain.strip())]
