"""Adding, changing, renaming and deleting fixtures."""

from collections.abc import Mapping

from msgspec import UNSET, Struct

from goldentool.audit.editor import Editor, Written, editing
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import Dataset
from goldentool.core.layout import Subject
from goldentool.core.names import fold
from goldentool.core.origins import Origin, expecting
from goldentool.core.values import Json
from goldentool.store.project import Project


class FixtureFields(Struct, frozen=True):
    """The parts of a fixture that a command sets. A document given as None is removed."""

    input: Json = UNSET
    output: Json = UNSET
    tools: Json = UNSET
    failure: str | None = None
    documents: Mapping[str, bytes | None] = {}
    pins: list[str] = []
    ignore: list[str] = []
    tags: list[str] = []
    description: str | None = None
    origin: Origin | None = None

    def applied_to(self, value: dict[str, Json], editor: Editor, ruleset: str) -> dict[str, Json]:
        value = dict(value)
        expect = dict(value.get("expect") or {})
        if self.output is not UNSET or self.failure:
            ending = {"failure": self.failure} if self.failure else {"output": self.output}
            expect = ending | {key: item for key, item in expect.items() if key not in ("output", "failure")}
        if self.tools is not UNSET:
            expect["tools"] = self.tools
        if self.input is not UNSET:
            value["input"] = self.input
        datasets = dict(value.get("datasets", {}))
        for pin in self.pins:
            bound = editor.content.datasets.pin(pin)
            if editor.suite.ruleset(ruleset).template:
                bound = Dataset(inline=editor.content.datasets.data(bound))
            datasets[pin.partition("@")[0]] = bound.plain()
        value = expecting(value, expect, "decided") if expect else value
        others = {
            "origin": self.origin,
            "datasets": datasets,
            "description": self.description,
            "tags": list(dict.fromkeys([*value.get("tags", []), *self.tags])),
            "ignore": list(dict.fromkeys([*value.get("ignore", []), *self.ignore])),
        }
        return value | {key: item for key, item in others.items() if item}

    def put(self, value: dict[str, Json], editor: Editor, subject: Subject) -> None:
        editor.put_fixture(subject, self.applied_to(value, editor, subject.ruleset), documents=self.documents)


def add_fixture(project: Project, subject: Subject, fields: FixtureFields, rationale: str) -> Written:
    with editing(project, rationale) as editor:
        editor.require_new([subject])
        fields.put({}, editor, subject)
    return editor.written


def edit_fixtures(
    project: Project, subjects: list[Subject], fields: FixtureFields, rationale: str
) -> Written:
    with editing(project, rationale) as editor:
        editor.ledger.cover(subjects)
        for subject in subjects:
            value = editor.fixture_value(subject)
            present = {path.rpartition("/")[2] for path in editor.content.attached(subject)}
            for name, data in fields.documents.items():
                if data is None and name not in present and name not in value.get("documents", []):
                    raise GoldenError(f"{subject.label} has no document {name}")
            fields.put(value, editor, subject)
    return editor.written


def move_fixture(project: Project, old: Subject, new: Subject, rationale: str) -> Written:
    if fold(old.label) == fold(new.label):
        raise GoldenError("the two ids are the same to a file system that ignores case; choose another")
    with editing(project, rationale) as editor:
        editor.require_new([new], leaving=old)
        paths = editor.ledger.holding(old).content
        contents = {old.counterpart(path, new): editor.suite.read(path) for path in paths}
        editor.change(old, dict.fromkeys(paths), "rename", renamed_to=new.label)
        editor.change(new, contents, "rename", renamed_from=old.label)
        editor.refresh_drift(new)
    return editor.written


def remove_fixtures(project: Project, subjects: list[Subject], rationale: str) -> Written:
    with editing(project, rationale) as editor:
        editor.ledger.cover(subjects)
        for subject in subjects:
            if (fixture := editor.suite.fixture(subject)).vault and not editor.content.erased_run(fixture):
                editor.written.notes.append(
                    f"The vault keeps what {subject.label} had there, as frozen versions and other branches "
                    f"may need it. To destroy it: goldentool runs erase {fixture.lineage[0]}"
                )
            editor.change(subject, dict.fromkeys(editor.ledger.holding(subject).content))
        editor.written.notes.append("Git history still has the content that was committed.")
    return editor.written


def starting_rules_note(selector: str) -> str:
    return f"An agent seldom repeats a run exactly. For starting rules: goldentool learn {selector} --stored"
