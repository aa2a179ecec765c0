"""Numbers in digits and in English words, reduced to one spelling."""

import re
from decimal import Decimal

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
CARDINALS = {word: n for n, word in enumerate(_SMALL.split())}
CARDINALS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
ORDINALS = {word: n for n, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
SCALES |= {"trillion": 10**12, "k": 10**3, "m": 10**6, "bn": 10**9, "b": 10**9}


def any_of(words: str | list[str]) -> str:
    """A pattern for any of the words, longest first."""
    listed = words.split() if isinstance(words, str) else words
    return "(?:" + "|".join(map(re.escape, sorted(listed, key=len, reverse=True))) + ")"


SCALE_WORD = any_of("dozen hundred thousand million billion trillion")
_BELOW_100 = rf"(?:{any_of(_TENS)}(?:[- ]{any_of(_SMALL.split()[1:10])})?|{any_of(_SMALL)})\b"
_SCALED = rf"(?:{_BELOW_100}|a)(?:[- ]{SCALE_WORD}\b){{1,2}}"
IN_WORDS = rf"(?:{_SCALED}(?: (?:and )?{_SCALED}){{0,4}}(?: (?:and )?{_BELOW_100})?|{_BELOW_100})"
ORDINAL_WORD = rf"(?:(?:twenty|thirty)[- ])?{any_of(list(ORDINALS))}\b"

_END = r"(?![0-9])"
_COMMA_GROUPS = rf"[1-9][0-9]{{0,2}}(?:,[0-9]{{2}}){{0,4}}(?:,[0-9]{{3}}){{1,8}}{_END}(?:\.[0-9]+)?"
_DOT_GROUPS = rf"[1-9][0-9]{{0,2}}(?:(?:\.[0-9]{{3}}){{1,8}},[0-9]{{1,2}}|(?:\.[0-9]{{3}}){{2,8}}){_END}"
_SPACE_GROUPS = rf"[1-9][0-9]{{0,2}}(?:['\u202f][0-9]{{3}}){{1,8}}{_END}(?:[.,][0-9]+)?"
_DECIMAL_COMMA = r"(?<![0-9],)[0-9]++,[0-9]{1,2}(?![0-9]|,[0-9])"
_PLAIN = r"[0-9]++(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+"
IN_DIGITS = f"(?:{_COMMA_GROUPS}|{_DOT_GROUPS}|{_SPACE_GROUPS}|{_DECIMAL_COMMA}|{_PLAIN})"
_HAS_COMMA_GROUPS = re.compile(_COMMA_GROUPS).fullmatch
_HAS_DOT_GROUPS = re.compile(_DOT_GROUPS).fullmatch


def from_digits(text: str) -> str:
    if text.isdigit() and len(text) > 2:
        # The zeros of 007 make it a code, not a quantity.
        return text
    if _HAS_COMMA_GROUPS(text):
        text = text.replace(",", "")
    elif _HAS_DOT_GROUPS(text):
        text = text.replace(".", "")
    whole, _, fraction = text.replace("'", "").replace("\u202f", "").replace(",", ".").partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}".rstrip(".")


def from_words(text: str) -> int:
    total = group = 0
    for word in re.split("[- ]", text.lower()):
        if word in ("hundred", "dozen"):
            group = (group or 1) * SCALES[word]
        elif word in SCALES:
            total, group = total + (group or 1) * SCALES[word], 0
        else:
            group += CARDINALS.get(word) or ORDINALS.get(word, 0)
    return total + group


def times(number: str, factor: int | str) -> str:
    # No quantity is this long, and decimal arithmetic would round it or overflow.
    if len(number) > 24:
        return f"{number}*{factor}"
    return format((Decimal(number) * Decimal(factor)).normalize(), "f")
