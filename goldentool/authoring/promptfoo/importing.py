"""Converting a whole configuration, and writing its fixtures."""

import os
import re
from collections.abc import Container
from importlib.resources import files
from itertools import count
from typing import NamedTuple

from goldentool.audit.editor import Written, editing
from goldentool.authoring.promptfoo.assertions import HELPER
from goldentool.authoring.promptfoo.conversion import Conversion
from goldentool.authoring.promptfoo.graded import Graders
from goldentool.authoring.promptfoo.listing import tests_in
from goldentool.authoring.promptfoo.omissions import OBSTACLES, Omission, Unconvertible
from goldentool.authoring.promptfoo.scripts import RUNNER
from goldentool.authoring.promptfoo.sources import Sources
from goldentool.core.errors import BadFile
from goldentool.core.layout import Subject
from goldentool.core.names import require_id
from goldentool.core.ruleset import Embedding, Judge
from goldentool.core.values import Json, as_text, brief, nodes
from goldentool.store.lines import name_of, read_lines
from goldentool.store.project import Project
from goldentool.store.suite import RulesetFolder
from goldentool.store.yaml.reading import parse_file

_TARGET = "a ruleset has one target; set it in ruleset.yaml, with `output: text` to see what promptfoo saw"
_REASONS = {
    **dict.fromkeys(("prompts", "providers", "targets"), _TARGET),
    "scenarios": "their tests are not imported; write them out under tests",
    "description": "the ruleset keeps its own",
}


class Converted(NamedTuple):
    """`imported` of the `tests` gave these fixtures; a test with lists of vars gives several."""

    fixtures: dict[str, dict[str, Json]]
    omissions: list[Omission]
    tests: int
    imported: int
    graders: dict[str, Judge | Embedding]


def convert_config(project: Project, path: str, folder: RulesetFolder | None = None) -> Converted:
    name = name_of(path)
    config = parse_file("".join(read_lines(path)).encode(), name)
    if not isinstance(config, dict) or not config.keys() & {"tests", "defaultTest", "scenarios"}:
        raise BadFile(name, "this is not a promptfoo configuration with tests: it has no `tests` key")
    sources = Sources(project.root, os.path.dirname(os.path.abspath(path)), config)
    try:
        defaults = sources.follow(config.get("defaultTest"))
        defaults = sources.value(defaults) if isinstance(defaults, str) else defaults
    except OBSTACLES as why:
        defaults = Unconvertible(f"defaultTest cannot be read: {why}")
    # With defaults alone, promptfoo runs one test.
    entries = config.get("tests") or ([{}] if defaults and "scenarios" not in config else [])
    tests = list(tests_in(entries, sources))
    fixtures: dict[str, dict[str, Json]] = {}
    omissions: list[Omission] = []
    imported, graders = 0, Graders(folder)
    for number, test in enumerate(tests, 1):
        title = _title(test.get("description"), test.get("vars")) if isinstance(test, dict) else ""
        conversion = Conversion(
            f"test {number} {brief(title, 60) if title else ''}".strip(), sources, graders
        )
        made = conversion.fixtures(test, defaults)
        for fixture in made:
            title = _title(fixture.get("description"), fixture["input"])
            fixtures[_free_id(title, number, fixtures)] = fixture
        omissions += conversion.omissions
        imported += bool(made)
    others = [key for key in config if key not in ("tests", "defaultTest", "$schema", *sources.used)]
    general = [Omission(name, key, _REASONS.get(key, "a ruleset has no such setting")) for key in others]
    named = {f"{key}s/{name}.yaml" for key in ("judge", "embedding") for name in _named(fixtures, key)}
    used = {path: grader for path, grader in graders.files.items() if path in named}
    return Converted(fixtures, general + omissions, len(tests), imported, used)


def _named(fixtures: dict[str, dict[str, Json]], key: str) -> set[str]:
    """What the checks have under this key."""
    checks = nodes([fixture["checks"] for fixture in fixtures.values()])
    return {node for place, node in checks if place[-1:] == (key,) and isinstance(node, str)}


def _title(description: Json, variables: Json) -> str:
    if description:
        return as_text(description)
    values = variables.values() if isinstance(variables, dict) else ()
    return " ".join(value for value in values if isinstance(value, str))


def _free_id(title: str, number: int, taken: Container[str]) -> str:
    slug = "-".join(re.findall(r"[^\W_]+", title[:200].lower().replace("'", ""))[:6])[:48].rstrip("-")
    try:
        require_id(slug)
    except ValueError:
        slug = f"test-{number}"
    return slug if slug not in taken else next(n for i in count(2) if (n := f"{slug}-{i}") not in taken)


def write_fixtures(project: Project, ruleset: str, converted: Converted, rationale: str) -> Written:
    with editing(project, rationale) as editor:
        subjects = {Subject(ruleset, name): value for name, value in converted.fixtures.items()}
        editor.require_new(list(subjects))
        modules = {function.partition(":")[0] for function in _named(converted.fixtures, "function")}
        for name in sorted(modules & {HELPER, RUNNER}):
            subject = Subject(ruleset, f"{name}.py", False)
            source = files(__package__).joinpath(subject.name).read_bytes()
            if not editor.suite.has(subject.path):
                editor.change(subject, {subject.path: source})
            elif editor.suite.read(subject.path) != source:
                editor.written.warnings.append(
                    f"{subject.path} is kept, but is not this version's, and may check less. "
                    "An import writes it afresh once it is deleted"
                )
        for path, grader in converted.graders.items():
            editor.put_file(Subject(ruleset, path, False), grader.plain())
        editor.reread_rules()
        for subject, value in subjects.items():
            editor.put_fixture(subject, value)
    return editor.written
