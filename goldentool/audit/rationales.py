"""What a rationale must be."""

from goldentool.core import layout
from goldentool.core.audit import is_blank, is_placeholder
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.patterns import is_found
from goldentool.redaction import sensitive
from goldentool.store.suite import Suite


def unmet_pattern(rationale: str, *suites: Suite) -> str | None:
    """The first of these suites' patterns that the rationale lacks."""
    for suite in suites:
        if suite.rationale_pattern and not is_found(suite.rationale_pattern, rationale):
            return suite.rationale_pattern
    return None


def require_rationale(rationale: str, *suites: Suite) -> str:
    if is_blank(rationale):
        raise GoldenError('a change needs a rationale that says why: -m "..."')
    try:
        rationale.encode()
    except UnicodeEncodeError:
        raise GoldenError("the rationale is not UTF-8") from None
    rationale = rationale.strip()
    if is_placeholder(rationale):
        raise GoldenError(f"{rationale!r} is goldentool's placeholder; put your own reason in its place")
    if any(sensitive.credentials(rationale)):
        raise Refused("the rationale holds what looks like a credential, and would be in git for good")
    if pattern := unmet_pattern(rationale, *suites):
        raise GoldenError(f"the rationale (-m) must match {pattern}, as {layout.CONFIG} says")
    return rationale
