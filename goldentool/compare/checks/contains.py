"""`contains`: a text holds a substring, or a list an item."""

from msgspec import UNSET

from goldentool.compare.checks.fact import texts_in
from goldentool.compare.evidence import Evidence, Violation, nothing_at
from goldentool.core.checks import Contains
from goldentool.core.values import Json, as_text, brief, equal


def violations(settings: str | list[str] | Contains, evidence: Evidence) -> list[Violation]:
    if not isinstance(settings, Contains):
        settings = Contains(all=[settings] if isinstance(settings, str) else settings)
    needles: list[Json] = settings.all or settings.any or [settings.text or settings.value]
    expected = needles[0] if len(needles) == 1 else needles
    found = evidence.at(settings.path)
    if not found:
        return nothing_at(settings.path, expected)
    missing = [n for n in needles if not any(_holds(value, n, settings) for _, value in found)]
    if not missing or (settings.any and len(missing) < len(needles)):
        return []
    message = (
        f"contains none of {brief(missing)}" if settings.any else f"lacks {', '.join(map(brief, missing))}"
    )
    path, actual = found[0] if len(found) == 1 else (settings.path, [value for _, value in found])
    return [Violation(path, message, expected, actual)]


def _holds(value: Json, needle: Json, settings: Contains) -> bool:
    if isinstance(value, list) and settings.value is not UNSET:
        return any(equal(item, needle) for item in value)
    fold = str.casefold if settings.ignore_case else str
    return any(fold(as_text(needle)) in fold(text) for text in texts_in(value))
