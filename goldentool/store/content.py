"""The one way to a fixture's content, whether it is tracked, in the vault, or erased."""

from functools import cached_property
from posixpath import basename

from goldentool.core import layout
from goldentool.core.errors import BadFile, GoldenError, NoVerdict, faults_of
from goldentool.core.fixture import RECORDING, SEALED, FixtureFile
from goldentool.core.layout import Kind, Subject
from goldentool.core.recording import Call, Recording
from goldentool.core.values import Json
from goldentool.git.vault import Vault, erased_in
from goldentool.store.datasets import Datasets
from goldentool.store.project import Project
from goldentool.store.suite import Suite, main_branch
from goldentool.store.yaml.reading import parse_file
from goldentool.store.yaml.typed import convert


class Erased(GoldenError):
    """The content that was asked for has been destroyed."""


def recorded_erasures(project: Project, *suites: Suite) -> set[str]:
    """The erasure records here and on the main branch, which an old checkout lacks."""
    work_tree = project.work_tree(hide_ignored=False)
    tips = project.repo.branch_tips(main_branch([work_tree]))
    sources = [work_tree, project.head(), *suites, *map(project.at, tips)]
    roles = layout.roles_of(path for suite in sources for path in suite.snapshot.files(layout.ERASURES))
    return {basename(path).removesuffix(".yaml") for path, role in roles.items() if role.kind is Kind.ERASURE}


class Content:
    def __init__(self, project: Project, suite: Suite) -> None:
        self.project, self.suite = project, suite
        self.vault = Vault(project.state)
        self.datasets = Datasets(suite)
        self._attached: dict[str, dict[Subject, list[str]]] = {}

    @cached_property
    def erased_runs(self) -> set[str]:
        return recorded_erasures(self.project, self.suite) | erased_in(self.vault.refs)

    def erased_run(self, fixture: FixtureFile) -> str | None:
        return next((run for run in fixture.lineage if run in self.erased_runs), None)

    def _from_vault(self, fixture: FixtureFile, part: str) -> bytes:
        if run := self.erased_run(fixture):
            raise Erased(f"this content came from the run {run}, which was erased")
        data = self.vault.get(fixture.lineage[0], fixture.vault[part]) if fixture.lineage else None
        if data is None:
            advice = "get it with: goldentool vault pull"
            raise NoVerdict(f"its {part} content is not in this clone's vault; {advice}")
        return data

    def attached(self, subject: Subject) -> list[str]:
        """The paths of a fixture's tracked documents and recording."""
        if subject.ruleset not in self._attached:
            found: dict[Subject, list[str]] = {}
            for path in self.suite.snapshot.files(f"{subject.home}/documents", f"{subject.home}/recordings"):
                if (role := layout.classify(path)) and role.subject:
                    found.setdefault(role.subject, []).append(path)
            self._attached[subject.ruleset] = found
        return self._attached[subject.ruleset].get(subject, [])

    def sealed_part(self, fixture: FixtureFile) -> dict[str, Json]:
        """The input and expectation of a sealed fixture."""
        return dict(parse_file(self._from_vault(fixture, SEALED), "the vault")) if fixture.sealed else {}

    def unsealed(self, subject: Subject, fixture: FixtureFile) -> FixtureFile:
        if not fixture.sealed:
            return fixture
        return convert(fixture.plain() | self.sealed_part(fixture), FixtureFile, subject.path)

    def documents(self, subject: Subject, fixture: FixtureFile) -> dict[str, bytes]:
        paths = [path for path in self.attached(subject) if path != subject.recording]
        found = {basename(path): self.suite.read(path) for path in paths}
        for name in fixture.documents:
            if f"documents/{name}" in fixture.vault:
                found[name] = self._from_vault(fixture, f"documents/{name}")
            elif name not in found:
                raise BadFile(subject.path, f"its document {subject.documents}/{name} is missing")
        return found

    def calls(self, subject: Subject, fixture: FixtureFile) -> list[Call]:
        if RECORDING in fixture.vault:
            return parse_recording(self._from_vault(fixture, RECORDING), subject.recording)
        if subject.recording in self.attached(subject):
            return parse_recording(self.suite.read(subject.recording), subject.recording)
        return []


def parse_recording(data: bytes, path: str) -> list[Call]:
    with faults_of(path):
        return convert(parse_file(data, path), Recording, path, data).unfold()
