"""Recognising credentials and personal data in text."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from goldentool.core.patterns import deferred
from goldentool.redaction.numbers import ACCOUNT, PHONE, SSN, may_hold_numbers, personal_numbers
from goldentool.redaction.passwords import assigned_passwords, carried_credentials

CREDENTIAL, SECRET, EMAIL, CARD, IBAN = "KEY", "SECRET", "EMAIL", "CARD", "IBAN"
NUMBERS = (CARD, IBAN, PHONE, SSN, ACCOUNT)

_CREDENTIAL = deferred(
    r"""(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(
        sk-(?=[\w-]{0,200}[0-9A-Z]|ant-|proj-|[a-z]{20})[\w-]{16,} | [sr]k_(?:live|test)_\w{16,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,} | ya29\.[\w-]{20,}
      | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{22,} | glpat-[\w-]{20,} | xox[abprs]-[\w-]{10,}
      | (?:hf_|gsk_|xai-|pplx-|npm_)[A-Za-z0-9]{30,} | eyJ[\w-]{8,2000}\.eyJ[\w-]{4,}\.[\w-]*
    )
    | (-----BEGIN[ A-Z]*\ PRIVATE\ KEY(?:\ BLOCK)?-----[\w+/=\s\\:,-]*?
       (?:-----END[ A-Z]*-----|(?![\w+/=\s\\:,-])))
    | [Bb]earer\ ((?=[\w.~+/-]{0,200}[0-9])[\w.~+/-]{16,}=*)
    | ://[^\s/:@"]{1,100}:((?!\$\{)[^\s/@"]{3,200})@
    """,
    re.VERBOSE | re.ASCII,
)
_ASSIGNED = deferred(
    r"(?i)(?:pass(?:word|wd|phrase)|\b(?:pass|pwd)(?==[^/])|secret|api[_-]?key|token(?!\W{1,4}\d+\b))"
    r"\s{0,3}[=:]\s{0,3}['\"]?"
    r"((?=[^\s'\"]{0,99}\d)[^\s'\"&,;\[\\]{6,})"
)
_EMAIL = deferred(
    r"(?:(?<=\\[nrt])|(?<![\w.%+-])(?!(?<=\\)[nrt]))"
    r"[\w.%+-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}(?![\w-])"
)
_ENCODED_EMAIL = deferred(
    r"(?i)(?:(?<=\\[nrt])|(?<=%[0-9a-f]{2})|(?<![\w.%+-])(?!(?<=\\)[nrt]))(?:[\w.+-]|%(?:25)?(?:2[bde]|5f)){1,64}"
    r"%(?:25)?40(?:[\w-]{1,63}(?:\.|%2e)){1,8}[^\W\d_]{2,24}(?![\w-])"
)
_CARD = deferred(
    r"(?:(?<![\w-])|(?<=\\[nrt]))(?<!\d\.)"
    r"(?:[2-6]\d{3}([ -]?)\d{4}\1\d{4}\1\d{4}|3\d{3}[ -]?\d{6}[ -]?\d{4,5})(?!\w)",
    re.ASCII,
)
_IBAN = deferred(
    r"(?:\b|(?<=\\[nrt]))(?=([A-Za-z]{2}\d\d(?:[ -]?[A-Za-z0-9]{4}){2,7}(?:[ -]?[A-Za-z0-9]{1,3})?)\b)",
    re.ASCII,
)
# Beside the stand-ins, the phone numbers that North America and Britain keep for fiction.
_STAND_IN = deferred(
    r"40000000000\d{5}|GB\d\dTEST\d{14}|example-\d+|000-00-\d{4}|000000\d{4}"
    r"|(?:\+?1\W?)?\(?\d{3}\W{0,2}555\W?01\d\d|(?:\+44 ?|0)7700 ?900\d{3}"
)
_ANY_STAND_IN = deferred(
    r"\b(?:person\d+@example\.com|Person\d+|\d+ Example Street|example-\d+|40000000000\d{5}|GB\d\dTEST\d{14}"
    r"|1-\d{3}-555-01\d\d|000-00-\d{4}|000000\d{4})\b"
)
# What goldentool writes in a value's place, also after a client has put it in a URL.
_WRITTEN = deferred(r"(?:\[|%5[Bb])[A-Z_]+(?::|%3[Aa])[0-9a-f]{12}(?:\]|%5[Dd])|(?<=:)\*{3,}(?=@)")
_GAP = "\ufffc"
_RESERVED_DOMAIN = deferred(r"(?i)[@.](?:example\.(?:com|org|net)|example|test|invalid|localhost)$")

# Most text holds nothing of the kind, and these tell so far sooner than the patterns above.
_OF_A_CREDENTIAL = (
    *("k-", "k_", "AKIA", "ASIA", "AIza", "ya29", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_"),
    *("glpat", "xox", "hf_", "xai-", "pplx", "npm_", "eyJ", "-----B", "earer "),
)
_OF_A_NUMBER = deferred(r"\d\d(?:\d\d[ -]?\d\d\d\d[ -]?\d\d|(?<=[A-Z][A-Z]\d\d) ?[A-Z0-9]{4} ?[A-Z0-9]{4})")
_OF_A_PASSWORD = ("passw", "passphrase", "pass=", "pwd", "_pass", "secret", "key", "token")
_OF_ANOTHER = ("authorization", "basic", "sig", "hmac", "-credential", "@", "%40", "%2540")


def _has(text: str, marks: tuple[str, ...]) -> bool:
    return any(map(text.__contains__, marks))


def _may_hold_credentials(text: str) -> bool:
    return _has(text, _OF_A_CREDENTIAL) or ("@" in text and "://" in text)


def may_hold_any(text: str) -> bool:
    if _may_hold_credentials(text) or _has(text.lower(), _OF_A_PASSWORD + _OF_ANOTHER):
        return True
    return bool(_OF_A_NUMBER.search(text)) or may_hold_numbers(text)


def _without_placeholders(text: str) -> str:
    """A placeholder has a colon, so in a URL it would read as a user and a password."""
    return _WRITTEN.sub(_GAP, text) if "]" in text or "%5" in text or "***@" in text else text


def _formed_credentials(text: str) -> Iterator[str]:
    for match in _CREDENTIAL.finditer(text) if _may_hold_credentials(text) else ():
        yield match[match.lastindex or 0]


def credentials(text: str) -> Iterator[str]:
    """Those whose form leaves no doubt."""
    return (value for value in _formed_credentials(_without_placeholders(text)) if _GAP not in value)


def find_sensitive(text: str, name: str = "") -> Iterator[tuple[str, str]]:
    """Each value with its kind. `name` is that of the field which holds the text."""
    return _find(text, name, CREDENTIAL, with_passwords=True)


def suspect_values(text: str) -> Iterator[tuple[str, str]]:
    """For the scan of tracked files, which rejects a CREDENTIAL. A SECRET is one that commits may hold."""
    return _find(text, "", SECRET, with_passwords=False)


def _find(text: str, name: str, carried: str, with_passwords: bool) -> Iterator[tuple[str, str]]:
    if len(text) < 6 or (len(text) < 19 and text.replace("_", "").isalpha()):
        return iter(())
    text = _without_placeholders(text)
    lowered, found = text.lower(), dict.fromkeys(_formed_credentials(text), CREDENTIAL)
    for value in carried_credentials(text, lowered):
        found.setdefault(value, carried)
    if with_passwords and _has(lowered, _OF_A_PASSWORD):
        for value in (*_ASSIGNED.findall(text), *assigned_passwords(text)):
            found.setdefault(value, SECRET)
    found = dict(_by_form(text)) | found
    checked = " ".join(value for value, kind in found.items() if kind in NUMBERS)
    for value, kind in personal_numbers(text, name):
        if value not in checked:
            found.setdefault(value, kind)
    return (pair for pair in found.items() if _GAP not in pair[0])


def _by_form(text: str) -> Iterator[tuple[str, str]]:
    """Card numbers and IBANs count only if their checksum holds."""
    for word in (word for word in text.split(" ") if "@" in word) if "@" in text else ():
        yield from ((address, EMAIL) for address in _EMAIL.findall(word))
    if "%40" in text or "%2540" in text:
        yield from ((address, EMAIL) for address in _ENCODED_EMAIL.findall(text))
    if not _OF_A_NUMBER.search(text):
        return
    for match in _CARD.finditer(text):
        from stdnum import luhn

        if luhn.is_valid(re.sub("[ -]", "", match[0])):
            yield match[0], CARD
    for candidate in _IBAN.findall(text):
        # The pattern may have run on into a following word, such as a currency.
        while len(candidate) >= 15 and not _is_iban(candidate):
            candidate = candidate[: max(candidate.rfind(" "), candidate.rfind("-"), 0)]
        if len(candidate) >= 15:
            yield candidate, IBAN


def _is_iban(candidate: str) -> bool:
    """Many a hexadecimal id has the form, and the sum spares nearly all of them the library's import."""
    plain = re.sub("[ -]", "", candidate)
    if int("".join(str(int(sign, 36)) for sign in plain[4:] + plain[:4])) % 97 != 1:
        return False
    from stdnum import iban

    return bool(iban.is_valid(plain, check_country=False))


def decoded(value: str) -> str:
    """A link inside a link is percent-encoded twice."""
    return unquote(unquote(value))


def is_synthetic(value: str) -> bool:
    """An address at a domain that is reserved for examples, or one of `stand_in`'s values."""
    value = decoded(value)
    return bool(_RESERVED_DOMAIN.search(value) if "@" in value else _STAND_IN.fullmatch(value))


def holds_stand_ins(text: str) -> bool:
    return bool(_ANY_STAND_IN.search(text))


def stand_in(kind: str, number: int) -> str:
    """A synthetic value of a kind, which passes the checks that a real one would."""
    if kind == CARD:
        from stdnum import luhn

        return (digits := f"40000000000{number:04}") + str(luhn.calc_check_digit(digits))
    if kind == IBAN:
        from stdnum import iban

        return f"GB{iban.calc_check_digits(f'GB00TEST{number:014}')}TEST{number:014}"
    forms = {
        EMAIL: f"person{number}@example.com",
        PHONE: f"+1-{202 + number // 100}-555-01{number % 100:02}",
        SSN: f"000-00-{number:04}",
        ACCOUNT: f"{number:010}",
        "NAME": f"Person{number}",
        "ADDRESS": f"{number} Example Street",
        "BIRTH_DATE": f"{1950 + number // 28}-01-{number % 28 + 1:02}",
    }
    return forms.get(kind, f"example-{number}")
