"""Replacing sensitive values with placeholders, before a run is stored or sent away."""

import hmac
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import translate

import msgspec

from goldentool.model import patterns
from goldentool.model.config import Redaction
from goldentool.model.paths import find
from goldentool.model.sensitive import CARD, CREDENTIAL, IBAN, SECRET, find_sensitive, may_hold_any
from goldentool.model.values import Json, as_text, json_or_text, nodes, to_json

PLACEHOLDER = re.compile(r"\[([A-Z_]+):[0-9a-f]{12}\]")

# Keys are matched in lower case, without "_", "-" and spaces.
_SECRET_FIELDS = (
    "password passwd passphrase secret clientsecret secretkey privatekey apikey xapikey authorization "
    "accesstoken refreshtoken authtoken sessiontoken idtoken cookie token cvv cvc"
)
_PRESETS = {
    "names": (
        "NAME",
        "name firstname lastname middlename fullname givenname familyname surname customername "
        "cardholder cardholdername accountholder",
    ),
    "addresses": (
        "ADDRESS",
        "address address1 address2 addressline1 addressline2 billingaddress shippingaddress homeaddress "
        "street streetaddress postcode postalcode zip zipcode",
    ),
    "birth_dates": ("BIRTH_DATE", "dob dateofbirth birthdate birthday"),
}
_PERSON = re.compile(r"(?:[^\W\d_a-z][^\W\d_]*[.'’-]?){1,2}(?: (?:[^\W\d_a-z][^\W\d_]*[.'’-]?){1,2}){1,3}")
_KEY_IN_JSON = re.compile(r'"([\w -]{1,60})\\*"\s*:')


def _squeeze(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


class Redactor:
    """`key` stays on this machine, so that a value cannot be guessed from its placeholder."""

    def __init__(self, settings: Redaction, key: bytes, secrets: Iterable[str] = ()) -> None:
        self._key = key
        self.secrets = set(secrets)
        self._patterns = settings.patterns
        self._paths = [field for field in settings.fields if field.startswith("$")]
        own = [translate(_squeeze(field)) for field in settings.fields if not field.startswith("$")]
        self._own_field = re.compile("|".join(own) or "(?!)").match
        self._fields = dict.fromkeys(_SECRET_FIELDS.split(), SECRET)
        for kind, names in (_PRESETS[preset] for preset in settings.presets):
            self._fields |= dict.fromkeys(names.split(), kind)
        self._kinds: dict[str, str | None] = {}

    def _kind_of_key(self, key: str) -> str | None:
        if key not in self._kinds:
            if len(self._kinds) > 10_000:
                self._kinds = {}
            self._kinds[key] = "FIELD" if self._own_field(_squeeze(key)) else self._fields.get(_squeeze(key))
        return self._kinds.get(key)

    def field_kind(self, key: str, value: Json) -> str | None:
        kind = self._kind_of_key(key)
        if kind is None or (
            isinstance(value, dict) and ("type" in value or "$ref" in value) and _is_schema(value)
        ):
            return None
        # "name" is also a tool's, and "token" a word piece's.
        if kind == "NAME" and key.lower() == "name" and isinstance(value, str):
            return kind if _PERSON.fullmatch(value) else None
        if kind == SECRET and key.lower() == "token":
            return kind if isinstance(value, str) and len(value) >= 16 and " " not in value else None
        return kind

    def scan(self, values: list[Json], keep: Callable[[str], bool] | None = None) -> "Found":
        """What is sensitive in one run. `keep` tells the values that are the fixture's own."""
        values = [value for value in values if value is not msgspec.UNSET]
        whole = msgspec.json.encode(values).decode()
        found: dict[str, str] = {}
        if self._patterns or may_hold_any(whole) or any(map(self._kind_of_key, _KEY_IN_JSON.findall(whole))):
            for value in values:
                for text, kind in self._collect(value, None):
                    found.setdefault(text, kind)
        for value in values if self._paths else ():
            for node in (node for path in self._paths for _, node in find(path, value)):
                found |= dict(self._collect(node, "FIELD"))
        found = {text: kind for text, kind in found.items() if not PLACEHOLDER.fullmatch(text)}
        if keep:
            found = {text: kind for text, kind in found.items() if not keep(text)}
        found |= {secret: CREDENTIAL for secret in tuple(self.secrets) if secret in whole}
        return Found(self, {text: self.placeholder(text, kind) for text, kind in found.items()})

    def _collect(self, value: Json, field: str | None) -> Iterator[tuple[str, str]]:
        if isinstance(value, dict):
            for key, item in value.items():
                yield from find_sensitive(key)
                yield from self._collect(item, field or self.field_kind(key, item))
        elif isinstance(value, list):
            for item in value:
                yield from self._collect(item, field)
        elif isinstance(value, str) and not field and isinstance(inner := embedded(value), dict | list):
            yield from self._collect(inner, None)
        elif value not in (None, "") and not isinstance(value, bool):
            text = as_text(value)
            yield from find_sensitive(text)
            for pattern in self._patterns:
                yield from ((match, "PATTERN") for match in patterns.find_all(pattern, text) if match)
            if field:
                yield text, field

    def placeholder(self, text: str, kind: str) -> str:
        same = re.sub("[ -]", "", text) if kind in (CARD, IBAN) else text
        return f"[{kind}:{hmac.digest(self._key, same.encode(), 'sha256').hex()[:12]}]"


def _is_schema(value: dict[str, Json]) -> bool:
    kinds = ("string", "object", "integer", "number", "array", "null")
    return "$ref" in value or any(str(node).lower() in kinds for _, node in nodes(value["type"]))


def embedded(text: str) -> Json:
    """Tool arguments and results travel as JSON inside a string."""
    return json_or_text(text) if text.lstrip()[:1] in ("{", "[") and '"' in text else text


class Found:
    """The sensitive values of one run, and what stands in for each."""

    def __init__(self, redactor: Redactor, replacements: dict[str, str]) -> None:
        self._redactor = redactor
        self.replacements = replacements
        # A short value is replaced where it stands alone; inside other text it would be chance.
        self._inside = {
            spelling: new
            for old, new in replacements.items()
            for spelling in (old, to_json(old)[1:-1])
            if len(old) >= 3
        }
        alternatives = [
            re.escape(old) if len(old) >= 12 else rf"(?:(?<![^\W_])|(?<=\\[nrt])){re.escape(old)}(?![^\W_])"
            for old in sorted(self._inside, key=len, reverse=True)
        ]
        self._pattern = re.compile("|".join([PLACEHOLDER.pattern, *alternatives])) if alternatives else None

    def __bool__(self) -> bool:
        return bool(self.replacements)

    def text(self, text: str) -> str:
        if self._pattern is None:
            return text
        return self._pattern.sub(lambda match: self._inside.get(match[0], match[0]), text)

    def message(self, text: str) -> str:
        """A message may have cut a value short, with "…" at the cut."""
        *cut, last = self.text(text).split("…")
        for index, part in enumerate(cut):
            for old, new in self._inside.items():
                size = next((n for n in range(min(len(old), 200), 3, -1) if part.endswith(old[:n])), 0)
                if size:
                    cut[index] = part[:-size] + new
        return "…".join([*cut, last])

    def apply(self, value: Json, in_field: bool = False) -> Json:
        if not self.replacements:
            return value
        if isinstance(value, dict):
            return {
                self._key(key): self.apply(item, in_field or bool(self._redactor.field_kind(key, item)))
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self.apply(item, in_field) for item in value]
        if value is None or value is msgspec.UNSET or isinstance(value, bool):
            return value
        text = as_text(value)
        if text in self.replacements and (in_field or len(text) >= (3 if isinstance(value, str) else 12)):
            return self.replacements[text]
        if not isinstance(value, str):
            return value
        plain = self.text(value)
        if isinstance(inner := embedded(value), dict | list) and embedded(plain) != (
            done := self.apply(inner)
        ):
            return to_json(done)
        return plain

    def _key(self, key: str) -> str:
        return self.text(key) if any(find_sensitive(key)) or len(key) >= 20 else key
