"""Numbers with their sign, currency, percentage or unit."""

import re
from collections.abc import Iterator

from goldentool.compare.text import numerals
from goldentool.compare.text.fact import SPAN, Fact
from goldentool.compare.text.numerals import any_of
from goldentool.core.patterns import deferred

_CODES = "USD EUR GBP JPY CNY INR CAD AUD NZD SGD HKD MXN CHF SEK NOK DKK PLN CZK BRL ZAR KRW AED"
_SIGNS = {"$": "$", "£": "GBP", "€": "EUR", "¥": "¥", "₹": "INR", "₩": "KRW", "us$": "USD", "c$": "CAD"}
_SIGNS |= {"ca$": "CAD", "a$": "AUD", "au$": "AUD", "nz$": "NZD", "hk$": "HKD", "r$": "BRL"}
_CURRENCIES = _SIGNS | {code.lower(): code for code in _CODES.split()}
_SPELLINGS = {
    "$": "dollar dollars",
    "GBP": "pound pounds",
    "EUR": "euro euros",
    "JPY": "yen",
    "INR": "rupee rupees",
    "%": "% percent pct",
    "second": "second seconds sec secs",
    "minute": "minute minutes min mins",
    "hour": "hour hours hr hrs h",
    "day": "day days",
    "week": "week weeks",
    "month": "month months",
    "year": "year years yr yrs",
    "ms": "ms millisecond milliseconds",
    "mg": "mg milligram milligrams",
    "mcg": "mcg microgram micrograms",
    "g": "g gram grams",
    "kg": "kg kgs kilo kilos kilogram kilograms",
    "lb": "lb lbs",
    "ml": "ml millilitre millilitres milliliter milliliters",
    "l": "litre litres liter liters",
    "mm": "mm millimetre millimetres millimeter millimeters",
    "cm": "cm centimetre centimetres centimeter centimeters",
    "km": "km kilometre kilometres kilometer kilometers",
    "mile": "mile miles",
    "kb": "kb kilobyte kilobytes",
    "mb": "mb megabyte megabytes",
    "gb": "gb gigabyte gigabytes",
    "tb": "tb terabyte terabytes",
    "°C": "°c",
    "°F": "°f",
}
_UNITS = _CURRENCIES | {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_UNITS |= {"per cent": "%", "us dollars": "USD", "canadian dollars": "CAD", "australian dollars": "AUD"}
_UNITS |= {length + power: length + power for length in ("mm", "cm", "m", "km", "ft") for power in "²³"}
_MONEY = set(_CURRENCIES.values())
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_MONTHS = {"month": 1, "year": 12}
_LOOSE = {"once": 1, "single": 1, "thrice": 3, "triple": 3, "trio": 3} | dict.fromkeys(
    ("twice", "both", "double", "doubled", "duplicate", "duplicated", "pair", "couple"), 2
)

CURRENCY = any_of(list(_CURRENCIES))
UNIT = any_of(list(_UNITS))
_START = r"(?<![a-z0-9])"
PATTERN = deferred(
    r"(?=[-.0-9$£€¥₹₩]|(?<![a-z])[a-z])"
    rf"(?:(?P<minus>(?<![^\s(\[:=*\"'])-|{_START}(?:minus|negative) )|(?<![a-z])|(?=[0-9$£€¥₹₩]))"
    rf"(?:(?P<currency>{CURRENCY})(?: ?(?P<inner_minus>-)| ?[$£€]| )?)?"
    rf"(?:(?P<digits>{numerals.IN_DIGITS})"
    rf"(?:(?: ?(?P<scale>{numerals.SCALE_WORD})|(?P<short>k|bn|(?(currency)[mb]|(?-i:M))))\b"
    r"|st\b|nd\b|rd\b|th\b)?"
    rf"|{_START}(?P<words>{numerals.IN_WORDS}|an?(?= (?:minute|hour|day|week|month|year)\b)))"
    rf"(?:[- \u202f]?(?:(?:business|working|calendar) )?(?P<unit>{UNIT})(?![a-z])"
    # In "2 $50 vouchers" the sign belongs to the next number.
    rf"(?(currency)|(?!(?<=[$£€¥₹₩])[0-9]|(?<= (?-i:[A-Z]{{3}})) ?[0-9])))?"
    rf"|{_START}(?P<loose>{any_of(list(_LOOSE))}\b|{numerals.ORDINAL_WORD})",
    re.IGNORECASE | re.ASCII,
)


def read(match: re.Match[str]) -> Iterator[Fact]:
    if word := match["loose"]:
        yield Fact("number", str(_LOOSE.get(word.lower()) or numerals.from_words(word)), word, weak=True)
        return
    words = (match["words"] or "").lower()
    if words:
        size = "1" if words in ("a", "an") else str(numerals.from_words(words))
    else:
        size = numerals.from_digits(match["digits"])
    if scale := match["scale"] or match["short"]:
        size = numerals.times(size, numerals.SCALES[scale.lower()])
    unit = _UNITS.get((match["currency"] or match["unit"] or "").lower())
    if unit == "$" and (named := _UNITS.get((match["unit"] or "").lower())) in _MONEY:
        unit = named
    key = f"-{size}" if (match["minus"] or match["inner_minus"]) and size != "0" else size
    readings: tuple[str, ...] = ()
    parts = (size,) if key != size else ()
    if unit in _SECONDS:
        readings = (f"{SPAN}{numerals.times(key, _SECONDS[unit])}s",)
    elif unit in _MONTHS:
        readings = (f"{SPAN}{numerals.times(key, _MONTHS[unit])}mo",)
    elif unit == "%" and "." in (fraction := numerals.times(key, "0.01")):
        readings = (fraction,)
    kind = "amount" if unit in _MONEY else "percentage" if unit == "%" else "number"
    weak = words in ("a", "an") or (words in ("one", "zero") and not unit)
    yield Fact(kind, key, match[0], unit, readings, parts, weak)
