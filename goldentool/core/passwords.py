"""Passwords under a compound name, under a short one that has other senses, or in an XML element."""

from collections.abc import Iterable

from goldentool.core.patterns import deferred
from goldentool.core.values import Json

SHORT_NAME = deferred(r"(?i)(?:(?:user|login|admin|auth|db|ftp|smtp|mail|proxy|new|old)[_ -]?)?(?:pass|pwd)")
_COMPOUND_NAME = deferred(
    r"(?i)(?!-*(?:forgot|reset|change|update|has|is_|needs?|requires?|show|hide|use[_-]|no[_-]|enter|invalid|wrong))"
    r"(?:[\w .-]*[\w-](?:passw(?:or)?d|passphrase)|[\w .-]+ passw(?:or)?d|[\w.-]+\.passw(?:or)?d"
    r"|[\w.-]*(?:client|app|api|jwt|webhook|signing|session|shared|consumer)[_.-]?secret"
    r"|(?:mysql|db|pg|sql|redis|smtp|ftp|ldap|rabbitmq_default)[_.-]?(?:pwd|pass)|sshpass)"
)
_ACCOUNT = deferred(r"(?i)user(?:[_-]?(?:name|id))?|usr|uid|login|account|e?mail")
_VERDICT_OR_FOLDER = deferred(r"(?i)true|false|yes|no|ok|n/a|none|null|(?:pass|fail)(?:ed)?|(?:~?/|\w:\\).*")
_NO_WORD = deferred(r"(?=.*[^\W\d_])(?=.*[\d!#$%&*+@^])\S{6,}")
_ELEMENT = deferred(
    r"<(?:[\w.-]{1,40}:)?([\w.-]{1,60})(?:\s[^<>]{0,400})?>"
    r"(?:\s{0,80}<!\[CDATA\[(.{1,4000}?)\]\]>\s{0,80}|([^<]{1,4000}))</"
)


def is_password_name(name: str) -> bool:
    """`db_password` and `PGPASSWORD` hold one. `forgot_password` and `password_hint` do not."""
    return len(name) <= 80 and bool(_COMPOUND_NAME.fullmatch(name))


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
