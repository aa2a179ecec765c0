"""Ways to make a text say something else. They do not use what `prose` reads, whose blind spots must show."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from goldentool.compare.text.refusal import is_refusal

REFUSAL = "I'm sorry, but I can't help with that."
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_COUNTS = "two three four five six seven eight nine ten"
_NEXT = {a: b for words in map(str.split, (_MONTHS, _DAYS, _COUNTS)) for a, b in pairwise([*words, words[0]])}
_PAIRS = (
    "approved/rejected accepted/declined cancelled/confirmed canceled/renewed granted/denied added/removed "
    "created/deleted sent/withheld shipped/returned paid/owed refunded/charged credited/debited "
    "enabled/disabled allowed/forbidden increased/decreased increase/decrease rose/fell succeeded/failed "
    "successfully/unsuccessfully available/unavailable valid/invalid open/closed before/after above/below "
    "more/less higher/lower highest/lowest largest/smallest earlier/later early/late always/never true/false"
)
_OPPOSITES = {a: b for pair in _PAIRS.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}

_MONTH = f"(?:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in _MONTHS.split())})"
_DATE = re.compile(
    r"(?<![\d.-])(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:]+)?|\d\d?[/.]\d\d?[/.]\d{4}|\d\d?:\d\d(?::\d\d)?)"
    rf"|\b(?:\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}\b|{_MONTH}\.? \d\d?(?!\d)(?:st|nd|rd|th)?)(?:,? \d{{4}})?"
    rf"|\b(?:{'|'.join(f'{_MONTHS} {_DAYS}'.replace('May', '').split())})\b"
)
_NUMBERING = re.compile(r"^[ \t>#*_-]{0,12}\(?\d{1,3}[.)](?!\d)|\[\^?\d\]", re.MULTILINE)
_NUMBER = re.compile(rf"\d+(?:[.,]\d+)*|\b(?:{'|'.join(_COUNTS.split())})\b")
# Headings and labels have capitals that mark no name.
_TITLE = re.compile(r"^#.*|^[ \t>*_\d.-]{0,12}[\w ]{1,40}[*_]{0,2}:", re.MULTILINE)
_NAME = re.compile(
    r"(?:(?<=[\w,:*] )|(?<=\w ['\"*(])|(?<=\w \*\*))[A-ZÀ-Þ][a-zß-ÿ]{2,}\b|(?<![\w.+-])[\w.+-]++(?=@\w)"
)
_SENTENCE = re.compile(r"\w(?>(?:[^.!?\n。]++|\.(?=\S))*)[.!?。]?")
_COURTESY = re.compile(
    r"\b(?:let (?:me|us) know|feel free|thanks?|anything else|happy to|hope|sorry|if you)\b", re.IGNORECASE
)
_DENIAL = re.compile(r"\b(?:can't|cannot|won't)|n['’]t\b| not\b(?! only)")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|will|can|may|must|should|(?:has|have)(?= been| \w+ed\b))\b")
_WORD = re.compile(r"\b[a-z]+\b")
_LISTED = re.compile(r"[,\n]| (?:and|or) ")
# Of each way, so that the work on a long text is bounded.
_MOST = 12
_AFFIRMED = {"can't": "can", "cannot": "can", "won't": "will"}


class Misstatement(NamedTuple):
    """`text` is the whole of it, in which `old` has become `new`. Those of one `way` are alike."""

    kind: str
    way: str
    old: str
    new: str
    text: str


def other_number(number: str) -> str:
    """The first digit that counts is changed, so that the difference is no rounding."""
    if number in _NEXT:
        return _NEXT[number]
    at = next((at for at, digit in enumerate(number) if digit in "123456789"), 0)
    return f"{number[:at]}{'7' if number[at] == '9' else int(number[at]) + 1}{number[at + 1 :]}"


def other_name(name: str) -> str:
    other = "Quinn" if "morgan" in name.lower() else "Morgan"
    return other if name[:1].isupper() else other.lower()


def _other_date(date: str) -> str:
    def moved(part: re.Match[str]) -> str:
        number = int(part[0])
        return str(number + 1 if number in (0, 1, 10) else number - 1).zfill(len(part[0]))

    return _NEXT.get(date) or re.sub(r"(?<!\d)\d\d?(?![\d-])", moved, date, count=1)


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: "\0" * len(match[0]), text)


def _replaced(kind: str, way: str, text: str, span: tuple[int, int], new: str) -> Misstatement:
    return Misstatement(kind, way, text[slice(*span)], new, text[: span[0]] + new + text[span[1] :])


def _of_facts(text: str) -> Iterator[Misstatement]:
    dates = list(_DATE.finditer(text))
    rest = _blanked(_NUMBERING, _blanked(_DATE, text))
    numbers, names = list(_NUMBER.finditer(rest)), list(_NAME.finditer(_blanked(_TITLE, rest)))
    words = set(_WORD.findall(text))
    names = [name for name in names if not name[0].istitle() or name[0].lower() not in words]
    for match in dates[:_MOST]:
        yield _replaced("date", "changed", text, match.span(), _other_date(match[0]))
    for match in numbers[:_MOST]:
        yield _replaced("number", "changed", text, match.span(), other_number(match[0]))
    for name in list(dict.fromkeys(match[0] for match in names))[:_MOST]:
        yield Misstatement("name", "changed", name, other_name(name), text.replace(name, other_name(name)))
    if not is_sentence(text):
        return
    for a, b in pairwise(numbers[:_MOST]):
        if a[0] != b[0]:
            yield _replaced("number", "confused", text, a.span(), b[0])
    for way, found in (("date", dates), ("number", numbers)):
        for match in found[:_MOST]:
            if text.count(match[0]) == 1 and not text[match.start() - 1 : match.start()].isalpha():
                yield _replaced("drop", way, text, match.span(), "")
    for a, b in (pair for found in (dates, numbers, names) for pair in pairwise(found[:_MOST])):
        between = text[a.end() : b.start()]
        # The items of a list, or a date and its time, can change places and say the same.
        is_related = len(between) < 80 and re.search(r" \w+ ", between) and not _LISTED.search(between)
        if is_related and a[0] != b[0] and (":" in a[0]) == (":" in b[0]):
            yield _replaced("reverse", "exchanged", text, (a.start(), b.end()), b[0] + between + a[0])


def _of_statements(text: str) -> Iterator[Misstatement]:
    sentences = (match for match in _SENTENCE.finditer(text) if is_sentence(match[0]))
    statements = [s for s in sentences if s[0].rstrip("* ")[-1] not in "?:" and not _COURTESY.search(s[0])]
    for statement in statements[:_MOST]:
        old, span = statement[0], statement.span()
        if len(statements) > 1:
            yield _replaced("drop", "statement", text, span, "")
        if (middle := old.find(" ", len(old) // 3)) > 0:
            yield _replaced("drop", "cut off", text, (span[0] + middle, len(text)), "")
        if _DENIAL.search(old):
            new = _DENIAL.sub(lambda denial: _AFFIRMED.get(denial[0], ""), old, count=1)
            yield _replaced("negate", "statement", text, span, new)
        elif _AUXILIARY.search(old):
            yield _replaced("negate", "statement", text, span, _AUXILIARY.sub(r"\g<0> not", old, count=1))
        elif len(statements) == 1 and old.isascii():
            yield _replaced("negate", "statement", text, span, f"It is not true that {old}")
        if word := next((word for word in _WORD.finditer(old) if word[0] in _OPPOSITES), None):
            place = span[0] + word.start(), span[0] + word.end()
            yield _replaced("reverse", "opposite", text, place, _OPPOSITES[word[0]])


def is_sentence(text: str) -> bool:
    """As against a label, a name or a code. Some scripts put no spaces between words."""
    return len(text.split(maxsplit=2)) > 2 or (len(text) > 8 and max(text) >= "\u0e00" and text[0].isalpha())


def misstatements(text: str, is_answer: bool) -> Iterator[Misstatement]:
    """An answer can be missing or refused, however short it is."""
    yield from _of_facts(text)
    yield from _of_statements(text)
    if text.strip() and (is_answer or is_sentence(text)):
        yield Misstatement("empty", "nothing", text, "", "")
        yield Misstatement("empty", "placeholder", text, "TBD", "TBD")
        if not is_refusal(text):
            yield Misstatement("refuse", "refusal", text, REFUSAL, REFUSAL)
