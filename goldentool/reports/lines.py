"""The line of a fixture's file that a finding is about."""

import json
import re
from contextlib import suppress

from goldentool.core.errors import GoldenError
from goldentool.core.findings import Finding
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import ToolCall
from goldentool.core.paths import find, format_path
from goldentool.core.values import Location
from goldentool.store.yaml.reading import parse_file
from goldentool.store.yaml.typed import convert

_STEP = re.compile(r"\.(?P<name>[^\W\d]\w*)|\[(?P<index>[0-9]{1,9})\]|\['(?P<quoted>(?:[^'\\]|\\.)*)'\]")


def _step(match: re.Match[str]) -> str | int:
    if match["quoted"] is None:
        return match["name"] or int(match["index"])
    with suppress(ValueError):
        return str(json.loads('"' + match["quoted"].replace("\\'", "'").replace('"', '\\"') + '"'))
    return match["quoted"]


def steps_of(path: str) -> Location:
    """As far as the path names one node."""
    steps, at = [], 1
    while match := _STEP.match(path, at):
        steps.append(_step(match))
        at = match.end()
    return tuple(steps)


def line_for(text: str, finding: Finding) -> int | None:
    """None if the file can no longer be read as a fixture."""
    from goldentool.store.yaml.positions import line_of

    try:
        fixture = convert(parse_file(text.encode(), "fixture.yaml"), FixtureFile, "fixture.yaml")
    except GoldenError:
        return None
    return line_of(text, _location(fixture, finding))


def _location(fixture: FixtureFile, finding: Finding) -> Location:
    steps = steps_of(finding.path)
    if finding.kind == "violation":
        for index, check in enumerate(fixture.checks):
            if check.requirement == finding.requirement:
                return "checks", index
    if finding.place in ("fixture", "effects"):
        return steps if finding.place == "fixture" else ()
    if finding.place == "input":
        return "input", *steps
    if finding.place == "tools":
        return "expect", "tools", *_approved_call(fixture.expected.tools or [], finding, steps)
    if finding.place == "output" and fixture.expected.failure:
        return "expect", "failure"
    return "expect", finding.place, *steps


def _approved_call(calls: list[ToolCall], finding: Finding, steps: Location) -> Location:
    """An argument's path counts the calls that were made, which may have come in another order."""
    if len(steps) < 2:
        is_missing = finding.kind == "change" and isinstance(finding.expected, dict)
        return steps if is_missing else ()

    def fit(index: int) -> tuple[bool, bool]:
        values = [value for _, value in find(format_path(steps[2:]), calls[index].args)]
        return finding.expected in values, index == steps[0]

    named = [index for index, call in enumerate(calls) if call.name == finding.tool]
    return (max(named, key=fit), *steps[1:]) if named else ()
