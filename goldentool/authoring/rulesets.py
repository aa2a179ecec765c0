"""Making a ruleset."""

from collections.abc import Sequence

from goldentool.audit.editor import Editor, Written, editing, ruleset_subject
from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Subject
from goldentool.core.names import fold, require_ruleset_name
from goldentool.core.ruleset import RulesetFile
from goldentool.core.values import Json
from goldentool.store.project import Project
from goldentool.store.subfolders import require_own_suite
from goldentool.store.yaml.typed import convert
from goldentool.store.yaml.writing import dump

_HINTS = """\
# Every field is compared exactly unless a rule here, or in a fixture, says otherwise:
# ignore: ['$.request_id']
# compare: {$.summary: prose}
# contract: {output: output.schema.json}
# failure_codes: {EMPTY_INPUT: There is nothing to work on.}
"""


def first_version(editor: Editor, name: str) -> int:
    """Raises unless the name is free. A ruleset that is made again goes on from its old versions."""
    require_own_suite(editor.project, editor.suite)
    editor.suite.require_config()
    require_ruleset_name(name)
    for other in editor.suite.snapshot.folders(layout.RULESETS):
        if fold(other) == fold(name) and (other != name or editor.suite.has_ruleset(name)):
            raise GoldenError(f"the ruleset {other} exists already")
    return max((number.version for number in editor.suite.requested_versions(name)), default=0) + 1


def new_ruleset(
    project: Project, name: str, target: dict[str, Json], template: bool, sealed: bool, rationale: str | None
) -> Written:
    with editing(project, rationale or f"Start the ruleset {name}.") as editor:
        value = {"version": first_version(editor, name), "template": template, "target": target}
        value["network"] = sealed and {"mode": "sealed"}
        value = {key: item for key, item in value.items() if item}
        subject = ruleset_subject(name)
        try:
            convert(value, RulesetFile, "the target")
        except GoldenError as error:
            raise GoldenError(
                f"{error}; a Python target is MODULE:FUNCTION, and a command is not empty"
            ) from None
        editor.change(subject, {subject.path: _HINTS.encode() + dump(value)})
        prompt = Subject(name, "prompt.md", False)
        if "prompt" in target and not editor.suite.has(prompt.path):
            editor.change(prompt, {prompt.path: b"{{ input }}\n"})
    return editor.written


def allow(editor: Editor, ruleset: str, addresses: Sequence[str]) -> None:
    """List the connections that a recording could not hold, so that the runs that follow still work."""
    subject = ruleset_subject(ruleset)
    if new := list(dict.fromkeys(addresses)):
        value = editor.suite.value(subject.path)
        network = value["network"] | {"allow": [*value["network"].get("allow", []), *new]}
        editor.put_file(subject, value | {"network": network})
        editor.written.warnings.append(
            f"the connection to {', '.join(new)} cannot be recorded, so it is now under network.allow in "
            f"{subject.path}: every run will reach it for real"
        )
