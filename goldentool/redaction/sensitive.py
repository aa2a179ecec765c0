"""Recognising credentials and personal data in text."""

import re
from collections.abc import Iterator

from goldentool.core.patterns import deferred

CREDENTIAL, SECRET, EMAIL, CARD, IBAN = "KEY", "SECRET", "EMAIL", "CARD", "IBAN"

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
_CARD = deferred(
    r"(?:(?<![\w-])|(?<=\\[nrt]))(?<!\d\.)"
    r"(?:[2-6]\d{3}([ -]?)\d{4}\1\d{4}\1\d{4}|3\d{3}[ -]?\d{6}[ -]?\d{4,5})(?!\w)",
    re.ASCII,
)
_IBAN = deferred(r"(?:\b|(?<=\\[nrt]))[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b", re.ASCII)
_STAND_IN = deferred(r"40000000000\d{5}|GB\d\dTEST\d{14}")
_RESERVED_DOMAIN = deferred(r"(?i)[@.](?:example\.(?:com|org|net)|example|test|invalid|localhost)$")

# Most text holds nothing of the kind, and these tell so far sooner than the patterns above.
_MARKS = deferred(
    r"@|k[-_]|A[KS]IA|AIza|ya29|gh[pousr]_|_pat_|glpat|xox|hf_|xai-|pplx|npm_|eyJ|-----B|earer "
    r"|\d\d\d\d[ -]?\d\d\d\d[ -]?\d\d|[A-Z][A-Z]\d\d ?[A-Z0-9]{4} ?[A-Z0-9]{4}"
)
_WORDS = ("passw", "passphrase", "pass=", "pwd=", "secret", "key", "token")


def may_hold_any(text: str) -> bool:
    if _MARKS.search(text):
        return True
    lowered = text.lower()
    return any(word in lowered for word in _WORDS)


def credentials(text: str) -> Iterator[str]:
    for match in _CREDENTIAL.finditer(text):
        yield match[match.lastindex or 0]


def find_sensitive(text: str) -> Iterator[tuple[str, str]]:
    """Each value with its kind. Card numbers and IBANs count only if their checksum holds."""
    if not may_hold_any(text):
        return
    for value in credentials(text):
        yield value, CREDENTIAL
    for match in _ASSIGNED.finditer(text):
        yield match[1], SECRET
    if "@" in text:
        for match in _EMAIL.finditer(text):
            yield match[0], EMAIL
    for match in _CARD.finditer(text):
        from stdnum import luhn

        if luhn.is_valid(re.sub("[ -]", "", match[0])):
            yield match[0], CARD
    for match in _IBAN.finditer(text):
        from stdnum import iban

        # The pattern may have run on into a following word in capitals, such as a currency.
        candidate = match[0]
        while candidate and not iban.is_valid(candidate, check_country=False):
            candidate = candidate.rpartition(" ")[0]
        if candidate:
            yield candidate, IBAN


def is_synthetic(value: str) -> bool:
    """An address at a domain that is reserved for examples, or one of `stand_in`'s numbers."""
    return bool(_RESERVED_DOMAIN.search(value) if "@" in value else _STAND_IN.fullmatch(value))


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
        "NAME": f"Person{number}",
        "ADDRESS": f"{number} Example Street",
        "BIRTH_DATE": f"{1950 + number // 28}-01-{number % 28 + 1:02}",
    }
    return forms.get(kind, f"example-{number}")
