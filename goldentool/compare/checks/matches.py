"""`matches`: a pattern is found in every value at the path."""

from goldentool.compare.checks.fact import texts_in
from goldentool.compare.evidence import Evidence, Violation, nothing_at
from goldentool.core.checks import Matches
from goldentool.core.patterns import is_found


def violations(settings: str | Matches, evidence: Evidence) -> list[Violation]:
    path, pattern = ("$", settings) if isinstance(settings, str) else (settings.path, settings.pattern)
    found = evidence.at(path)
    if not found:
        return nothing_at(path, pattern)
    return [
        Violation(where, f"does not match {pattern}", pattern, value)
        for where, value in found
        if not any(is_found(pattern, text) for text in texts_in(value))
    ]
