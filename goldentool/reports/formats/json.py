"""The report as JSON."""

import re

import msgspec

from goldentool.core.report import Report
from goldentool.reports.formats import Context

# JSON escapes only the first 32 control characters; a terminal or a CI runner acts on these too.
_ACTIVE = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]|#(?=#(?:vso)?\\[)")


def json_text(value: object, indent: int = 2) -> str:
    text = msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()
    if text.isascii() and "##" not in text and "\x7f" not in text:
        return text
    return _ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def render(report: Report, context: Context) -> str:
    if context.comparison:
        return json_text(msgspec.to_builtins(report) | {"comparison": context.comparison})
    return json_text(report)
