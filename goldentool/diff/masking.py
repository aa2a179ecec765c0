"""A diff is posted where deleting a commit does not reach, so a credential stays out of it."""

import msgspec

from goldentool.core.values import map_text
from goldentool.diff.changes import SubjectChange
from goldentool.redaction import sensitive


def publishable(change: SubjectChange) -> SubjectChange:
    return msgspec.convert(map_text(msgspec.to_builtins(change), masked), SubjectChange)


def masked(text: str) -> str:
    for value in list(sensitive.credentials(text)):
        text = text.replace(value, f"{value[:4]}…(a credential)")
    # A file's name can hold bytes that are not UTF-8.
    return text.encode(errors="backslashreplace").decode()
