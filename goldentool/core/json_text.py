"""JSON for a terminal or a log, in which a user's words cannot act."""

import re

import msgspec

# JSON escapes only the first 32 control characters; a terminal or a CI runner acts on these too.
_ACTIVE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]|#(?=#(?:vso)?\\[)")


def json_text(value: object, indent: int = 2) -> str:
    text = msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()
    if text.isascii() and "##" not in text and "\x7f" not in text:
        return text
    return _ACTIVE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def document(**fields: object) -> str:
    """What `--format json` prints."""
    return json_text({"format": 1, **fields})
