"""Replacing sensitive values with placeholders, before a run is stored or sent away."""

import hmac
import json
import re
from collections.abc import Callable, Iterable, Iterator

import msgspec

from goldentool.core import patterns
from goldentool.core.config import Redaction
from goldentool.core.paths import find
from goldentool.core.values import Json, as_text, json_or_text, to_json
from goldentool.redaction.clues import terms_of
from goldentool.redaction.fields import FIELD, SensitiveFields, is_protocol
from goldentool.redaction.numbers import INSIDE_A_FIELD
from goldentool.redaction.sensitive import CREDENTIAL, NUMBERS, SECRET, find_sensitive, may_hold_any

PLACEHOLDER = re.compile(r"\[([A-Z_]+):[0-9a-f]{12}\]")
_GROUPING = dict.fromkeys(map(ord, " \xa0-./()"))
_BY_FIELD = (FIELD, SECRET, "NAME", "ADDRESS", "BIRTH_DATE")


class Redactor:
    """`key` stays on this machine, so that a value cannot be guessed from its placeholder."""

    def __init__(self, settings: Redaction, key: bytes, secrets: Iterable[str] = ()) -> None:
        self._key = key
        self.key_name = hmac.digest(key, b"\xffname", "sha256").hex()[:12]
        self.secrets = set(secrets)
        self._patterns = settings.patterns
        self.fields = SensitiveFields(settings)

    def scan(self, values: list[Json], keep: Callable[[str], bool] | None = None) -> "Found":
        """What is sensitive in one run. `keep` tells the values that are the fixture's own."""
        values = [value for value in values if value is not msgspec.UNSET]
        whole = msgspec.json.encode(values).decode()
        found: dict[str, str] = {}
        keys: set[str] = set()
        if self._patterns or self.fields.paths or may_hold_any(whole) or self.fields.are_named_in(whole):
            for value in values:
                for text, kind in self._in_document(value, keys):
                    found.setdefault(text, kind)
        found = {text: kind for text, kind in found.items() if not PLACEHOLDER.fullmatch(text)}
        secrets = [secret for secret in tuple(self.secrets) if _shows(secret, whole)]
        kept = {text for text in found if keep and keep(text) and not any(s in text for s in secrets)}
        found = {text: kind for text, kind in found.items() if text not in kept}
        found |= dict.fromkeys(secrets, CREDENTIAL)
        return Found(self, {text: self.placeholder(text, kind) for text, kind in found.items()}, keys, kept)

    def _in_document(self, value: Json, keys: set[str]) -> Iterator[tuple[str, str]]:
        """`keys` gains the keys at which the user's paths end."""
        yield from self._collect(value, None, keys)
        for location, node in (match for path in self.fields.paths for match in find(path, value)):
            keys.update([step for step in location if isinstance(step, str)][-1:])
            yield from self._collect(node, FIELD, keys)

    def _collect(
        self, value: Json, field: str | None, keys: set[str], name: str = ""
    ) -> Iterator[tuple[str, str]]:
        """`name` is the key that the value stands under, which may tell what kind of number it is."""
        if isinstance(value, dict):
            for key, item in value.items():
                yield from self._in_text(key)
                label = f"{name[-60:]} {key}" if key.lower() in INSIDE_A_FIELD else key
                yield from self._collect(item, field or self.fields.kind(value, key), keys, label)
        elif isinstance(value, list):
            for item in value:
                yield from self._collect(item, field, keys, name)
        elif isinstance(value, str) and not field and isinstance(inner := embedded(value), dict | list):
            yield from self._in_document(inner, keys)
        elif value not in (None, "") and not isinstance(value, bool):
            text = as_text(value)
            yield from self._in_text(text, "" if field else name)
            yield from [(text, field)] if field else self.fields.in_text(text)

    def _in_text(self, text: str, name: str = "") -> Iterator[tuple[str, str]]:
        yield from find_sensitive(text, name)
        yield from ((match, "PATTERN") for match in self.matches(text))

    def matches(self, text: str) -> list[str]:
        """What the user's own patterns find."""
        return [match for pattern in self._patterns for match in patterns.find_all(pattern, text) if match]

    def clue(self, term: str) -> str:
        return hmac.digest(self._key, b"\xfe" + term.encode(errors="replace"), "sha256")[:6].hex()

    def placeholder(self, text: str, kind: str) -> str:
        same = ungrouped(text) if kind in NUMBERS else text
        return f"[{kind}:{hmac.digest(self._key, same.encode(), 'sha256').hex()[:12]}]"


def ungrouped(number: str) -> str:
    """A number is the same however it is grouped."""
    return number.translate(_GROUPING)


def _shows(secret: str, whole: str) -> bool:
    """Whole, or with its end cut off by a message."""
    spelling = to_json(secret)[1:-1]
    if spelling[:6] not in whole:
        return False
    return spelling in whole or any(f"{spelling[:size]}…" in whole for size in range(6, len(spelling)))


def embedded(text: str) -> Json:
    """Tool arguments and results travel as JSON inside a string."""
    return json_or_text(text) if text.lstrip()[:1] in ("{", "[") and '"' in text else text


class Found:
    """The sensitive values of one run, and what stands in for each."""

    def __init__(
        self,
        redactor: Redactor,
        replacements: dict[str, str],
        keys: Iterable[str] = (),
        kept: Iterable[str] = (),
    ) -> None:
        self._fields, self._keys, self._kept = redactor.fields, frozenset(keys), tuple(kept)
        self.replacements, self._matches = replacements, redactor.matches
        self.key_name, self._clue = redactor.key_name, redactor.clue
        # A short value is replaced where it stands alone; inside other text it would be chance.
        self._inside = {
            spelling: new
            for old, new in replacements.items()
            for spelling in (old, to_json(old)[1:-1], json.dumps(old)[1:-1])
            if len(old) >= 3
        }
        self._by_start: dict[str, list[str]] = {}
        for old in self._inside:
            self._by_start.setdefault(old[:3], []).append(old)

    def __bool__(self) -> bool:
        return bool(self.replacements)

    def clues(self) -> tuple[str, ...]:
        """None are kept of a credential, whose parts would be easier to guess than the whole."""
        secret = (f"[{CREDENTIAL}:", f"[{SECRET}:")
        personal = (old for old, new in self.replacements.items() if not new.startswith(secret))
        return tuple(sorted(map(self._clue, {term for old in personal for term in terms_of(old)})))

    def text(self, text: str) -> str:
        spans = [
            (start, start + len(old), self._inside[old])
            for old in self._candidates(text)
            if old in text
            for start in places(old, text, anywhere=len(old) >= 12)
        ]
        spans += [
            (start, start + len(old), self.replacements[old])
            for old in self.replacements.keys() & self._matches(text)
            for start in places(old, text, anywhere=True)
        ]
        if not spans:
            return text
        spans += [(*hole.span(), hole[0]) for hole in PLACEHOLDER.finditer(text)]
        spans += [(start, start + len(own), own) for own in self._kept for start in places(own, text)]
        parts, position = [], 0
        for start, end, new in sorted(spans, key=lambda span: (span[0], -span[1])):
            if end > position:
                parts += [text[position:start], new]
                position = end
        return "".join(parts) + text[position:]

    def _candidates(self, text: str) -> Iterable[str]:
        """A table of thousands of customers would otherwise try every value on every cell."""
        if len(self._inside) < len(text):
            return self._inside
        starts = {text[at : at + 3] for at in range(len(text) - 2)}
        return [old for start in starts for old in self._by_start.get(start, ())]

    def message(self, text: str) -> str:
        """A message may have cut a value short, with "…" at the cut."""
        *cut, last = text.split("…")
        for index, part in enumerate(cut):
            starts = (
                (size, new)
                for old, new in self._inside.items()
                for size in range(4, min(len(old), 2000) + 1)
                if part.endswith(old[:size])
            )
            if longest := max(starts, default=None):
                cut[index] = part[: -longest[0]] + longest[1]
        return self.text("…".join([*cut, last]))

    def apply(self, value: Json, in_field: bool = False) -> Json:
        if not self.replacements:
            return value
        if isinstance(value, dict):
            return {self._key(key): self._item(value, key, in_field) for key in value}
        if isinstance(value, list):
            return [self.apply(item, in_field) for item in value]
        if value is None or value is msgspec.UNSET or isinstance(value, bool):
            return value
        text = as_text(value)
        if text in self.replacements and (in_field or len(text) >= self._shortest(value)):
            return self.replacements[text]
        if not isinstance(value, str):
            return self.text(text) if self.replacements.keys() & self._matches(text) else value
        plain = self.text(value)
        if isinstance(inner := embedded(value), dict | list) and embedded(plain) != (
            done := self.apply(inner)
        ):
            return to_json(done)
        return plain

    def _shortest(self, value: Json) -> int:
        """A short number that equals a redacted one is likely to do so by chance."""
        if isinstance(value, str):
            return 3
        return 6 if self.replacements[as_text(value)][1:].startswith(NUMBERS) else 12

    def _item(self, holder: dict[str, Json], key: str, in_field: bool) -> Json:
        if in_field or key in self._keys or self._fields.kind(holder, key):
            return self.apply(holder[key], True)
        return self._key(holder[key]) if is_protocol(holder, key) else self.apply(holder[key])

    def _key(self, key: str) -> str:
        """A word of the structure changes only for a value that tells by its form that it is sensitive."""
        if (new := self.text(key)) == key or (len(key) >= 12 and key in self.replacements):
            return new
        by_form = any(hole[1] not in _BY_FIELD for hole in PLACEHOLDER.finditer(new))
        return new if by_form or PLACEHOLDER.search(key) or any(find_sensitive(key)) else key


def places(value: str, text: str, anywhere: bool = False) -> Iterator[int]:
    """Where the value stands in the text: as a word of its own, unless `anywhere`."""
    start = text.find(value)
    while start >= 0:
        end = start + len(value)
        after_escape = text[max(start - 2, 0) : start] in ("\\n", "\\r", "\\t")
        after_escape = after_escape or (start >= 3 and text[start - 3] == "%" and "%" in value)
        runs_on = _joined(text[end : end + 1]) or (_joined(text[start - 1 : start]) and not after_escape)
        if anywhere or not runs_on or value.endswith("@"):
            yield start
        start = text.find(value, start + 1)


def _joined(neighbour: str) -> bool:
    """Scripts from Thai on put no space between words, so their letters do not prolong one."""
    return neighbour.isalnum() and neighbour < "\u0e00"
