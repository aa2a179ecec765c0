"""What a person may be looked for by. A stored run keeps keyed digests of these for its redacted values."""

import re
import unicodedata

from goldentool.core.patterns import deferred
from goldentool.redaction.sensitive import decoded

_NUMBER = deferred(r"[(+]*(?:[a-z]{2}\d\d[ -]?[a-z]{4}[ -]?|[a-z]{2})?\d(?:[ ()./-]{0,3}\d){5,}")
# The end of a phone number is the same with a country's code and without.
_LAST_DIGITS = 9


def folded(text: str) -> str:
    """Without case, accents and percent-encoding."""
    text = decoded(text) if "%" in text else text
    if not text.isascii():
        text = "".join(
            sign for sign in unicodedata.normalize("NFKD", text) if not unicodedata.combining(sign)
        )
    return text.casefold()


def _number(text: str) -> str:
    return re.sub(r"\D", "", text)[-_LAST_DIGITS:]


def wanted_terms(query: str) -> set[str]:
    """An address or a number is one term: its pieces could each be somebody else's."""
    text = folded(query).strip()
    if _NUMBER.fullmatch(text):
        return {_number(text)}
    return {text} if "@" in text else set(re.findall(r"[^\W_]+", text))


def terms_in(text: str) -> set[str]:
    """`text` is folded."""
    return {*re.findall(r"[^\W_]+", text), *map(_number, _NUMBER.findall(text))}


def terms_of(value: str) -> set[str]:
    """Of one redacted value."""
    text = folded(value)
    return terms_in(text) | ({text, "@" + text.rpartition("@")[2]} if "@" in text else set())
