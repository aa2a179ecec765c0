"""Links, email addresses, and codes that mix letters with digits."""

import re
from collections.abc import Iterator

from goldentool.compare.text.fact import Fact
from goldentool.compare.text.quantities import CURRENCY, UNIT
from goldentool.core.patterns import deferred

_ENDS_LINK = r"\s<>\"'`\])|*\u3000-\u303f\uff00-\uffef"
LINK = deferred(
    rf"(?P<url>\b(?:https?://|www\.)[^{_ENDS_LINK}]*[^{_ENDS_LINK}.,;:!?])"
    r"|(?<![\w.+-])[\w.+-]{1,64}+@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,8}",
    re.IGNORECASE | re.ASCII,
)
# Every word is matched and `read_code` picks, as a search for the digit would be quadratic in a long word.
CODE = deferred(
    r"(?<![A-Za-z0-9])(?:[vV]?[0-9]++(?>(?:\.[0-9]++){2,})|[vV][0-9]++\.[0-9]++"
    r"|[A-Za-z0-9]++(?>(?:[-_][A-Za-z0-9]++)+)|(?![A-Za-z]++(?![0-9]))[A-Za-z0-9]++)"
)
_QUANTITY = re.compile(
    rf"{CURRENCY}-?[0-9]+|[0-9]+(?:-[0-9]+)*(?:st|nd|rd|th|k|bn|x|(?-i:m|M)|{UNIT})?"
    rf"(?:-(?-i:[A-Z]?[a-z]{{2,}}))*"
    r"|[0-9]{1,2}(?::?[ap]m)?(?:-[0-9]{1,2})?[ap]m|[0-9]{1,2}[ap]m-[0-9]{1,2}"
    r"|[1-9][0-9]{0,2}(?:\.[0-9]{3}){2}"
    r"|[0-9]+-to-[0-9]+(?:-[a-z]+)?",
    re.IGNORECASE,
).fullmatch
_DIGITS = re.compile("[0-9]+").findall
_JOINT = deferred(r"(?<=[a-z])[-_](?=[0-9])|(?<=[0-9])[-_](?=[a-z])|^v(?=[0-9]+\.)")
_PREFIXED = re.compile(r"[A-Za-z]+[-_]([0-9]{3,})").fullmatch


def read_link(match: re.Match[str]) -> Iterator[Fact]:
    parts = tuple(_DIGITS(match[0]))
    if not match["url"]:
        yield Fact("email address", match[0].lower(), match[0], parts=parts)
        return
    host, _, path = match[0].split("://", 1)[-1].partition("/")
    yield Fact("link", f"{host.lower().removeprefix('www.')}/{path}".rstrip("/"), match[0], parts=parts)


def read_code(match: re.Match[str]) -> Iterator[Fact]:
    text = match[0]
    digits = _DIGITS(text)
    if not digits or _QUANTITY(text):
        return
    parts = (*digits, *re.split("[-_]", text.lower()))
    yield Fact("identifier", _JOINT.sub("", text.lower()), text, parts=parts)
    if prefixed := _PREFIXED(text):
        # ORD-4471 can stand for 4471, though 4471 cannot stand for it.
        yield Fact("number", prefixed[1], prefixed[1], weak=True)
