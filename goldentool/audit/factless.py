"""Saying so when `prose` is all that guards a text, and the text holds no fact."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from msgspec import UNSET

from goldentool.compare.precedence import Plan, claims
from goldentool.compare.text.extraction import facts
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import FixtureFile
from goldentool.core.layout import Subject
from goldentool.core.paths import find, format_path
from goldentool.core.plain import some_of
from goldentool.core.ruleset import RulesetFile
from goldentool.core.values import nodes
from goldentool.store.suite import Suite


def _factless_paths(ruleset: RulesetFile, fixture: FixtureFile) -> Iterator[str]:
    output, own = fixture.expected.output, claims(ruleset, fixture)
    if output is UNSET or not any(rule.technique == "prose" for claim in own for rule in claim.rules):
        return
    plan, checks = Plan(own, output), (e.check for e in ruleset.checks_for(fixture) if not e.inverted)
    paths = [getattr(check, "path", "$") for check in checks if check.technique == "contains"]
    checked = [location for path in paths for location, _ in find(path, output)]
    for location, text in nodes(output):
        claim = plan.governing(location) if isinstance(text, str) else None
        if (
            claim
            and {rule.technique for rule in claim.rules} - {"shape"} == {"prose"}
            and not any(getattr(rule, "keep", None) or getattr(rule, "mention", None) for rule in claim.rules)
            and not any(location[: len(above)] == above for above in checked)
            and all(fact.weak for fact in facts(text))
        ):
            yield format_path(location)


def factless_warnings(suite: Suite, written: Mapping[Subject, FixtureFile | None]) -> list[str]:
    """One for each ruleset. Where a ruleset itself is written, all of its fixtures are looked at."""
    subjects = {subject for subject, fixture in written.items() if fixture}
    for subject in written:
        if subject.name == "ruleset.yaml" and not subject.is_fixture and suite.has_ruleset(subject.ruleset):
            rules = (rule for claim in claims(suite.ruleset(subject.ruleset), None) for rule in claim.rules)
            if any(rule.technique == "prose" for rule in rules):
                subjects.update(suite.fixtures_by_name(subject.ruleset))
    found: dict[str, list[str]] = {}
    for subject in sorted(subjects):
        # A bad file, or rules that tie, are reported by what runs the fixture.
        with suppress(GoldenError):
            fixture = written.get(subject) or suite.fixture(subject)
            for path in _factless_paths(suite.ruleset(subject.ruleset), fixture):
                found.setdefault(subject.ruleset, []).append(f"{subject.label} {path}")
    return [
        f'prose finds no fact in {some_of(places, 3)}, so almost any text passes there, even "TBD". '
        f"Add a contains check or a judge; see: goldentool strength {ruleset}"
        for ruleset, places in found.items()
    ]
