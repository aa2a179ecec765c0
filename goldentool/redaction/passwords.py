"""Credentials that have no form of their own, and are known by what stands around them."""

import binascii
from collections.abc import Iterator
from contextlib import suppress

from goldentool.core.passwords import is_password_name
from goldentool.core.patterns import deferred

_IN_URL = deferred(r"""://[^\s/:@"]{0,100}:(?!\d+[?#,;)])([^\s/"\\]{1,200})@""")
_AUTHORIZATION = deferred(
    r"""(?i)authorization[\\"' ]{0,9}[:=,][\\"' \[]{0,9}(?:basic|bearer|token|api-?key) +([\w.~+/-]{8,}=*)"""
)
_BASIC = deferred(r"(?i)basic(?: +|%20)([a-z0-9+/]{4,}={0,2})")
_SIGNED = ("sig", "hmac", "x-amz-", "x-goog-")
_MARK_OF_A_SIGNATURE = deferred(r"(?:sig|signature|hmac|-credential|-token)(?:=|%3d|\\u003d)")
_SIGNATURE = deferred(
    r"(?i)(?:[?&;]|\\u0026|%26|%3F)(?:[\w-]{0,20}signature|sig|hmac|x-(?:amz|goog)-credential"
    r"|x-amz-security-token)(?:=|%3D|\\u003d)((?![a-z]{1,15}(?![\w%+/=~-]))(?:(?!%26)[\w%+/=~-]){8,})"
)
_ASSIGNED = deferred(
    r"(?i)(?:pass(?:word|wd|phrase)?|pwd|secret)"
    r"(?P<sign>\*{0,2}[ \t]{0,3}(?:=>|:=|[=:])\*{0,2}[ \t]{0,3}| is | to | )"
    r"""(?=(?P<quote>\\{0,7}["'`])(?P<quoted>[^\n]{1,200}?)(?P=quote)|(?P<bare>[^\s"'`\\]{3,200}))"""
)
_NAME_START = deferred(r"(?<!\\)[\w.-]{0,60}\Z")
_END_OF_VALUE = deferred(r"[&,;].*|[.)\]}]+\Z")
_END_OF_COMMAND = deferred(r";.*|[.,)]\Z")
_END_OF_LINE = deferred(r" *(?:[\r\n]|\\+[nr]|\Z)")
_NO_WORD = deferred(r"(?=.*[^\W\d_])(?=.*[\d#$%&*+@^])\S{6,}")
# A variable, a mask or a word that stands where a password would.
_NO_VALUE = deferred(
    r"(?i)\$[{(]?[a-z_]+\b.*|[<{\[].*|%[s(].*|[*x•.…_=-]+|(?:~?/|https?:).*|[\w.]+[(\[].*|(?:self|os|args|settings|config)\..*"
    r"|[a-z_.]*(?:password|passwd|pwd|secret)|true|false|yes|no|none|null|nil|undefined|str(?:ing)?|required"
    r"|optional|hidden|redacted|incorrect|invalid|missing|unknown|changed|updated|expired|reset"
)


def carried_credentials(text: str, lowered: str) -> Iterator[str]:
    """In a URL or an Authorization header."""
    for match in _IN_URL.finditer(text) if "://" in text and "@" in text else ():
        if match[1][0] not in "<{" and not match[1].startswith("${") and match[1].strip("*"):
            # Two characters would be replaced nowhere, so they take their delimiters along.
            yield match[1] if len(match[1]) >= 3 else f":{match[1]}@"
    if "authorization" in lowered:
        yield from _AUTHORIZATION.findall(text)
    if "basic" in lowered:
        yield from filter(_is_user_and_password, _BASIC.findall(text))
    if any(map(lowered.__contains__, _SIGNED)) and _MARK_OF_A_SIGNATURE.search(lowered):
        yield from _SIGNATURE.findall(text)


def _is_user_and_password(encoded: str) -> bool:
    with suppress(ValueError):
        decoded = binascii.a2b_base64(encoded + "==").decode()
        return ":" in decoded and decoded.isprintable() and not encoded[1:].islower()
    return False


def assigned_passwords(text: str) -> Iterator[str]:
    """In a command, a settings file or a sentence."""
    for match in _ASSIGNED.finditer(text):
        start = _NAME_START.search(text, max(match.start() - 60, 0), match.start())
        name = text[start.start() if start else match.start() : match.start("sign")]
        value, sign = match["quoted"] or match["bare"], match["sign"]
        is_plain = name.lower() in ("password", "passwd", "passphrase")
        if not (is_plain or is_password_name(name)):
            continue
        if sign.strip() in ("", "is", "to") and not (name.startswith("--") and sign == " "):
            value = value if match["quoted"] else value.rstrip(".,;)")
            is_meant = sign != " " and bool(
                _NO_WORD.fullmatch(value) or (match["quoted"] and " " not in value)
            )
        elif match["quoted"] or (sign != "=" and _END_OF_LINE.match(text, match.end("bare"))):
            is_meant = True
        else:
            value = (_END_OF_COMMAND if name.isupper() else _END_OF_VALUE).sub("", value)
            is_meant = sign == "=" or not is_plain
        if is_meant and value and not value.startswith("--") and not _NO_VALUE.fullmatch(value):
            yield value
