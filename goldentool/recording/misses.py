"""Telling a request that differs from its recording by its message, which is all that a report has."""

import re


def is_targets_miss(error: str) -> bool:
    return bool(re.match(r"(?:the target's|a) request (?:to \S+ )?differs from its recording", error))
