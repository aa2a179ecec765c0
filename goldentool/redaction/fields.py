"""Which fields hold sensitive values, and which only look so because a model API has the same words."""

import re
from collections.abc import Iterator
from fnmatch import translate

from goldentool.core.config import Redaction
from goldentool.core.passwords import SHORT_NAME, is_password, is_password_name, xml_elements
from goldentool.core.patterns import deferred
from goldentool.core.values import Json, json_or_text, nodes
from goldentool.redaction.sensitive import SECRET

FIELD = "FIELD"
# Under such a name, an object is more often a form or a setting than a secret.
_SECRET_IF_TEXT = "secret, if text"

# Keys are matched in lower case, without "_", "-" and spaces.
_SECRET_FIELDS = (
    "password passwd passphrase secret clientsecret secretkey privatekey apikey xapikey authorization "
    "accesstoken refreshtoken authtoken sessiontoken idtoken cookie token cvv cvc"
)
_SECRET_ENDINGS = (
    *("apikey", "secretkey", "secretaccesskey", "privatekey", "proxyauthorization"),
    *("accesstoken", "refreshtoken", "authtoken", "apitoken", "bottoken"),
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
_PERSON = deferred(r"(?:[^\W\d_a-z][^\W\d_]*[.'’-]?){1,2}(?: (?:[^\W\d_a-z][^\W\d_]*[.'’-]?){1,2}){1,3}")
_KEY = deferred(r"""["']([^"'\\]{1,100})\\{0,7}["']\s{0,9}:""")
_VALUE = deferred(r"""\s{0,9}(?:(\\{0,7}["'])(.{0,2000}?)(?:(?<!\\)\1|\Z)|(-?\d[\d.]{0,40}))""")

_TYPES = frozenset(("string", "object", "integer", "number", "boolean", "array", "null"))
_SCHEMA_MARKS = frozenset(("$ref", "anyOf", "any_of", "oneOf", "allOf", "enum", "properties"))
_SCHEMA_KEY = deferred(
    r"\$.*|x-.*|(?:min|max|exclusive|additional|pattern|property|prefix|unique|multiple|content)\w*"
    r"|type|title|description|default|examples?|format|items|required|nullable|const|deprecated|\w+Only"
)
_ROLES = frozenset(("system", "developer", "user", "assistant", "model", "tool", "function"))
_BESIDE_A_TOOLS_NAME = frozenset(
    ("arguments", "args", "input", "parameters", "input_schema", "schema", "tool_call_id", "response")
)
_LABELS = frozenset(("type", "object", "status", "model", "finish_reason", "stop_reason", "finishReason"))
_WORD = deferred(r"[A-Za-z_][\w./-]{0,63}", re.ASCII)


def _squeeze(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def _names_a_password(key: str, plain: str) -> bool:
    return ("pass" in plain or plain.endswith(("pwd", "secret"))) and is_password_name(key)


class SensitiveFields:
    def __init__(self, settings: Redaction) -> None:
        self.paths = [field for field in settings.fields if field.startswith("$")]
        own = [translate(_squeeze(field)) for field in settings.fields if not field.startswith("$")]
        self._is_own = re.compile("|".join(own) or "(?!)").match
        self._built_in = dict.fromkeys(_SECRET_FIELDS.split(), SECRET)
        for kind, names in (_PRESETS[preset] for preset in settings.presets):
            self._built_in |= dict.fromkeys(names.split(), kind)
        self._seen: dict[str, str] = {}

    def _kind_of_key(self, key: str) -> str:
        if (kind := self._seen.get(key)) is None:
            if len(self._seen) > 10_000:
                self._seen = {}
            plain = _squeeze(key)
            built_in = SECRET if SHORT_NAME.fullmatch(plain) else self._built_in.get(plain, "")
            if not built_in and (plain.endswith(_SECRET_ENDINGS) or _names_a_password(key, plain)):
                built_in = _SECRET_IF_TEXT
            kind = self._seen[key] = FIELD if self._is_own(plain) else built_in
        return kind

    def are_named_in(self, text: str) -> bool:
        names = [*_KEY.findall(text), *(name for name, _ in xml_elements(text))]
        return any(map(self._kind_of_key, names))

    def kind(self, holder: dict[str, Json], key: str) -> str | None:
        kind, value = self._kind_of_key(key), holder[key]
        if key == "value" and not kind and isinstance(name := holder.get("name", holder.get("key")), str):
            # A list of variables or headers.
            is_secret = self._kind_of_key(name) in (SECRET, _SECRET_IF_TEXT)
            return self.kind({name: value}, name) if is_secret and name != key else None
        if kind == _SECRET_IF_TEXT:
            return None if isinstance(value, dict | list) or _is_example(str(value)) else SECRET
        if not kind or _is_schema(value) or _is_role_or_tool(holder, key):
            return None
        # "name" is also a product's, and "token" a word piece's.
        if kind == "NAME" and key.lower() == "name" and isinstance(value, str):
            return kind if len(value) <= 80 and _PERSON.fullmatch(value) else None
        if kind == SECRET and key.lower() == "token":
            return kind if isinstance(value, str) and len(value) >= 16 and " " not in value else None
        if kind == SECRET and SHORT_NAME.fullmatch(key):
            return kind if is_password(key, value, holder) else None
        return kind

    def in_text(self, text: str) -> Iterator[tuple[str, str]]:
        """The values of "key": "value" pairs in prose, a code fence, a Python repr, or JSON that was cut."""
        for key in _KEY.finditer(text):
            if self._kind_of_key(key[1]) and (found := _VALUE.match(text, key.end())):
                value = found[3] or found[2]
                if not _is_example(value) and (kind := self.kind({key[1]: value}, key[1])):
                    unescaped = json_or_text(f'"{value}"')
                    yield (value if unescaped == f'"{value}"' else unescaped), kind
        yield from self._in_xml(text)

    def _in_xml(self, text: str) -> Iterator[tuple[str, str]]:
        elements = xml_elements(text)
        holder = dict(elements)
        for name, value in elements:
            holder[name] = value
            # Prompts put whole passages in tags, and a placeholder there would hide a change.
            is_passage = " " in value and not name.lower().startswith("pass")
            if self.kind(holder, name) == SECRET and not (is_passage or _is_example(value)):
                yield value, SECRET


def _is_example(value: str) -> bool:
    return value.lower() in _TYPES or not value.strip(". …") or value.startswith(("<", "{", "${"))


def is_protocol(holder: dict[str, Json], key: str) -> bool:
    """A word that a client needs to read a reply, even if somebody's surname or password is the same."""
    return _is_role_or_tool(holder, key) or (key in _LABELS and _is_word(holder[key]))


def _is_word(value: Json) -> bool:
    return isinstance(value, str) and bool(_WORD.fullmatch(value))


def _is_role_or_tool(holder: dict[str, Json], key: str) -> bool:
    if key not in ("role", "name") or not _is_word(holder[key]):
        return False
    return holder[key] in _ROLES if key == "role" else not _BESIDE_A_TOOLS_NAME.isdisjoint(holder)


def _is_schema(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    has_type = any(str(node).lower() in _TYPES for _, node in nodes(value.get("type", "")))
    return (has_type or not _SCHEMA_MARKS.isdisjoint(value)) and all(
        key in _SCHEMA_MARKS or _SCHEMA_KEY.fullmatch(key) for key in value
    )
