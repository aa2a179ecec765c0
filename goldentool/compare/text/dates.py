"""Dates and times of day. A year is a fact of its own, so that an invented one is named."""

import re
from collections.abc import Iterator

from goldentool.compare.text import numerals
from goldentool.compare.text.fact import Fact
from goldentool.compare.text.numerals import any_of
from goldentool.compare.text.quantities import UNIT
from goldentool.core.patterns import deferred

_NAMES = "January February March April May June July August September October November December"
_MONTHS = _NAMES.split()
_NUMBERS = {name[:3].lower(): number for number, name in enumerate(_MONTHS, 1)}
_FLAGS = re.IGNORECASE | re.ASCII

_START = r"\b(?=\w)(?<![\w$£€#])(?<![0-9][.,:/])(?<!\w-)"
_MONTH = (
    rf"(?:{any_of(_NAMES.replace('May', ''))}\b"
    rf"|{any_of('jan feb mar apr jun jul aug sep sept oct nov dec')}\b"
    r"|(?-i:May|MAY)\b|may\b(?! [a-z]))"
)
_DAY = rf"(?:(?:3[01]|[12][0-9]|0?[1-9])(?:st|nd|rd|th)?(?!\w|[.,:][0-9]{{1,3}}\b)|{numerals.ORDINAL_WORD})"
_NO_UNIT = rf"(?! ?(?:{UNIT}(?![a-z])(?! ?[0-9])|[ap]\.?m\b))"
_YEAR = rf"(?:19|20)[0-9]{{2}}(?!\w|[.,][0-9]){_NO_UNIT}"
_UNTIL = r"(?: ?[-–] ?| to | and | or | through )"

NUMERIC = deferred(
    r"(?=[0-9])(?:(?<=[0-9]{4}-[0-9]{2}-[0-9]{2}[-/])|" + _START + r")"
    r"(?:(?P<year>[12][0-9]{3})(?P<mark>[-/.])(?P<month>1[0-2]|0?[1-9])(?P=mark)"
    r"(?P<day>3[01]|[12][0-9]|0?[1-9])(?:T(?=[0-9]{2}:)|(?!\w|-[0-9]{1,3}\b|-[a-z]))"
    r"|(?P<a>[0-3]?[0-9])(?P<sep>[-/.])(?P<b>[0-3]?[0-9])(?P=sep)"
    r"(?P<last>(?:19|20)[0-9]{2}|(?<=/)[0-9]{2})(?!\w))",
    _FLAGS,
)
SPELLED = deferred(
    rf"{_START}(?:(?:(?P<from>{_DAY}){_UNTIL})?(?P<day>{_DAY})(?:\.? | of |-)(?P<month>{_MONTH})"
    rf"(?! {_DAY}{_NO_UNIT})"
    rf"|(?P<month2>{_MONTH})\.? (?:the )?(?P<day2>{_DAY}){_NO_UNIT}"
    rf"(?:(?:[-–]|{_UNTIL}(?=[0-9]+(?:st|nd|rd|th|[,.])))(?P<to>{_DAY}){_NO_UNIT}(?! {_MONTH}))?"
    rf"|(?P<alone>{_MONTH})(?=,? {_YEAR})"
    rf"|(?:in|by|until|since|from|during|next|last|early|late) (?P<bare>(?-i:{any_of(_NAMES)}))\b"
    rf"(?!\.? (?:the )?{_DAY}))"
    rf"(?:(?:,? |-)(?P<year>{_YEAR}))?",
    _FLAGS,
)
TIME = deferred(
    r"(?<![\w:.$£€])(?:(?P<hour>2[0-3]|[01]?[0-9])"
    r"(?:(?::|\.(?=[0-9]{2} ?[ap]\.?m\b))(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9])"
    r"(?:\.[0-9]{1,9})?(?:[+-](?:0[0-9]|1[0-4]):[03]0(?!:))?)?Z?)?"
    r"(?: ?(?P<half>[ap])(?:m\b|\.m\b\.?)|(?(minute)(?![0-9])| o'clock))|(?P<word>noon|midday|midnight)\b)",
    _FLAGS,
)
WEEKDAY = deferred(r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day(?=s?\b)", _FLAGS)


def _key(month: int, day: int) -> str:
    return f"{day} {_MONTHS[month - 1]}"


def _date(month: int, day: int) -> Fact:
    key = _key(month, day)
    return Fact("date", key, key, parts=(str(day), str(month), _MONTHS[month - 1]))


def _year(text: str) -> Fact:
    return Fact("year", text, text)


def read_numeric(match: re.Match[str]) -> Iterator[Fact]:
    if match["year"]:
        yield _date(int(match["month"]), int(match["day"]))
        yield _year(match["year"])
        return
    a, b = int(match["a"]), int(match["b"])
    ways = sorted({(month, day) for month, day in ((a, b), (b, a)) if 0 < month <= 12 and 0 < day <= 31})
    if len(ways) == 1:
        yield _date(*ways[0])
    else:
        readings = tuple(_key(*way) for way in ways)
        yield Fact("date", f"{a}/{b}", match[0], readings=readings, parts=(str(a), str(b)))
    yield _year(match["last"] if len(match["last"]) == 4 else f"20{match['last']}")


def read_spelled(match: re.Match[str]) -> Iterator[Fact]:
    month = _NUMBERS[(match["month"] or match["month2"] or match["alone"] or match["bare"])[:3].lower()]
    days = [day for day in match.group("from", "day", "day2", "to") if day]
    for day in days:
        number = int(day.lower().rstrip("stndrh")) if day[0].isdigit() else numerals.from_words(day)
        yield _date(month, number)
    if not days:
        yield Fact("date", _MONTHS[month - 1], f"in {_MONTHS[month - 1]}", parts=(str(month),))
    if match["year"]:
        yield _year(match["year"])


def read_time(match: re.Match[str]) -> Iterator[Fact]:
    if word := match["word"]:
        yield Fact("time", "0:00" if word.lower() == "midnight" else "12:00", word)
        return
    hour, minute = int(match["hour"]), match["minute"] or "00"
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"] in "pP" else 0)
    seconds = f":{match['second']}" if match["second"] not in (None, "00") else ""
    either_half = 0 < hour < 12 and not (match["half"] or match["second"] or match["hour"][0] == "0")
    readings = (f"{hour + 12}:{minute}{seconds}",) if either_half else ()
    parts = (f"{hour}:{minute}", str(hour), str(int(minute)))
    yield Fact("time", f"{hour}:{minute}{seconds}", match[0], readings=readings, parts=parts)


def read_weekday(match: re.Match[str]) -> Iterator[Fact]:
    yield Fact("weekday", match[0].lower(), match[0])
