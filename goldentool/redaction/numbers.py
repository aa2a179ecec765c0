"""Phone, social security and bank account numbers. They have no checksum, so their form or a label tells."""

from collections.abc import Iterator

from goldentool.core.patterns import deferred

PHONE, SSN, ACCOUNT = "PHONE", "SSN", "ACCOUNT"

# How each is written, which is also what its placeholder may stand for.
WRITTEN = r"\(?(?:\+|%2[Bb]|[A-Z]{1,4}[ -]?)?\(?\d(?:[ \xa0()./-]{0,3}\d){5,29}(?: ?[A-D]\b)?"
# Keys that leave it to the field around them to say what a number is.
INSIDE_A_FIELD = frozenset(("number", "value", "home", "work"))

_DIGITS = deferred(r"\d(?:(?:[ \xa0./-]|\)[ .-]?|[ -]?\((?=\d{1,4}\)))?\d){5,}")
_CELL = deferred(r"(?<= )(?:\(\d{3}\) ?|\d{3}[.-])\d{2,3}[.-]\d{4}(?![\d./-])")
_OPENING = deferred(r"(?:(?<![\w+])|(?<=\\[nrt]))(?:\(?\+|%2[Bb]|[A-Z]{2}[ -]?|\()?\Z")
_CLOSING = deferred(r"(?: ?[A-D]\b)?")
_RUNS_ON = deferred(
    r"(?a)(?!x\d)\w|[,:]\d{1,3}\b|-[A-Za-z\d]| ?(?:[$€£¥]|%(?!\w\w)|(?:USD|EUR|GBP|CHF|JPY)\b)"
)
_RUNS_IN = deferred(r"(?:[$€£¥] ?|\d[,:]|\w[-.])\Z")
_DATE_OR_AMOUNT = deferred(
    r"(?:(?:19|20)\d\d([./-])[01]?\d\1[0-3]?\d|[0-3]?\d([./-])[0-3]?\d\2(?:19|20)\d\d)(?!\d).*"
    r"|[\d ]+\.\d{1,3}|\d+\.\d+"
)
_FORMS = {
    SSN: deferred(r"(?!000|666)\d{3}([ -])(?!00)\d\d\1(?!0000)\d{4}"),
    PHONE: deferred(
        r"\(?(?:\+|%2[Bb])(?:[17](?:\D*\d){10}|[2-689](?:\D*\d){9,14})"
        r"|(?:1[ .-]?)?(?:\([2-9]\d\d\) ?\d{3}[ .-]?|[2-9]\d\d([ .-])\d{3}\1)\d{4}"
        r"|(?=(?:\D*\d){10,12}\Z)(?:\(0[1-9]\d{0,3}\) ?|0[1-9]\d{0,3} )\d{2,8}(?:[ -]\d{2,4}){0,3}"
        r"|0[1-9](?:\.\d\d){4}"
    ),
}
_LENGTHS = {PHONE: range(7, 16), SSN: range(6, 16), ACCOUNT: range(6, 31)}

# Labels are matched against the words before a number, in lower case and each followed by a space.
_WORDS = deferred(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[#,;]|\\[nrt]")
_FILLER = (
    r"(?:(?:numbers?|num|no|nr|#|is|was|s|at|on|to|me|us|him|her|them|back|of|it|value|home|work) ){0,4}\Z"
)
_LABEL = deferred(
    r"(?<!\S)(?:(?P<PHONE>(?<!\bi )(?:tele|cell|mobile)?phones?|phonenumber|tel|telefon|mobile|cell"
    r"|fax|msisdn|whats ?app|dial|call|(?:text|reach|ring|contact)(?= me| us| him| her| them| n[uo]))"
    r"|(?P<SSN>ssn|social (?:security|insurance)|national insurance|nino)"
    r"|(?P<ACCOUNT>account|accountnumber|acct|acc|a c|iban|bban|routing|aba|sort ?code|bsb)) " + _FILLER
)
# After these, the form of an IBAN is enough: one with a slip in it still points at somebody.
_PARTY = deferred(r"(?<!\S)(?:recipient|sender|payee|payer|beneficiary|creditor|debtor) " + _FILLER)
_OF_A_THING = deferred(
    r"(?<!\S)(?:(?:order|invoice|ref|reference|tracking|ticket|case|booking|reservation|confirmation|serial"
    r"|sku|part|item|isbn|transaction|id|version|amount|total|balance|price)s?) "
    r"(?:(?:number|no|code|#|is) ){0,3}\Z"
)
_MARK = deferred(
    r"phon|tel|mobil|cell|fax|msisdn|whats|dial|call|text|reach|ring|contact|ssn|nino|soci|insur"
    r"|acc|a/c|ban|routing|aba|sort|bsb"
)
_IN_A_KEY = deferred(r'(?:hones?|obile|ccount|umbers?|ssn|fax|tel)\\*":\s*[\[{]')


def _words(text: str) -> str:
    return "".join(f"{word.lower()} " for word in _WORDS.findall(text) if word[0] != "\\")


def _labelled(before: str, number: str, digits: int) -> str | None:
    if number[:2].isalpha() and digits >= 13 and _PARTY.search(_words(before)):
        return ACCOUNT
    label = _MARK.search(before.lower()) and _LABEL.search(_words(before))
    if not label or not label.lastgroup or digits not in _LENGTHS[label.lastgroup]:
        return None
    # These words have other senses, and a short or bare number after them is seldom the one meant.
    if label[0] in ("call ", "call # ", "cell ") and number.isdigit() and digits not in (10, 11):
        return None
    return None if label[0] in ("account ", "acc ") and digits < 8 else label.lastgroup


def may_hold_numbers(document: str) -> bool:
    """In JSON, where a label may be a key far from its number."""
    if not _DIGITS.search(document):
        return False
    return any(personal_numbers(document)) or bool(_IN_A_KEY.search(document))


def personal_numbers(text: str, name: str = "") -> Iterator[tuple[str, str]]:
    """Each with its kind. `name` is that of the field which holds the text."""
    for run in _DIGITS.finditer(text):
        start, end = run.span()
        is_one = end - start <= 120 and not _DATE_OR_AMOUNT.fullmatch(run[0])
        opening = _OPENING.search(text, max(start - 4, 0), start) if is_one else None
        for first, last in _readings(text, opening.start(), start, end) if opening else ():
            if found := _read(text, first, last, name):
                yield found
                start = last
                break
        # In a row of a table, only a space parts it from other numbers.
        for cell in _CELL.finditer(text, start, end) if " " in run[0] else ():
            if found := _read(text, *cell.span(), name):
                yield found


def _readings(text: str, opening: int, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Letters or a bracket beside the digits may be part of the number, or of the sentence."""
    lead, digits = text[opening:start], text[start:end]
    if lead[:1].isalpha():
        closing = _CLOSING.match(text, end)
        yield opening, closing.end() if closing else end
        opening = start if lead[-1] == " " else -1
    elif lead.startswith("(") and ")" not in digits:
        opening += 1
    if opening >= 0:
        yield opening, end
        # Another number may follow after a space.
        head = digits.partition(" ")[0] if "-" in digits.partition(" ")[0] else digits.rpartition(" ")[0]
        if head and (lead or "-" in head):
            yield opening, start + len(head)


def _read(text: str, start: int, end: int, name: str) -> tuple[str, str] | None:
    number, before = text[start:end], text[max(start - 60, 0) : start]
    if start < 60:
        before = f"{name} {before}"
    digits = sum(map(str.isdigit, number.removeprefix("%2")))
    kind = _labelled(before, number, digits)
    if kind is None and not number.isdigit():
        kind = next((kind for kind, form in _FORMS.items() if form.fullmatch(number)), None)
        if kind and (_RUNS_IN.search(before) or (number[0] != "+" and _OF_A_THING.search(_words(before)))):
            return None
    if kind is None or _RUNS_ON.match(text, end):
        return None
    return None if before.rstrip()[-1:] in tuple("$€£¥") else (number, kind)
