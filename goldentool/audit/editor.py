"""Every change to a subject goes through here: checked, given its audit entry, written whole and staged."""

import copy
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from goldentool.audit import attachments
from goldentool.audit.attachments import Parts
from goldentool.audit.differences import differences
from goldentool.audit.halves import Halves
from goldentool.audit.hook_presence import hooks_are_installed
from goldentool.audit.rationales import require_rationale
from goldentool.audit.rule import JUSTIFY, frozen_message
from goldentool.audit.sceptic import of_written
from goldentool.audit.validation import ALLOW_ADVICE, Validator, describe_sensitive, require_runnable
from goldentool.core import clock, digest, layout
from goldentool.core.audit import Action, Entry, Standing, Tombstone, lapse
from goldentool.core.doubts import Misgiving, told_once
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.fixture import KEY_ORDER, FixtureFile
from goldentool.core.layout import Subject, VersionNumber
from goldentool.core.names import clashes, fold, require_id
from goldentool.core.origins import expecting
from goldentool.core.recording import Call
from goldentool.core.values import Json
from goldentool.git.snapshot import Overlay
from goldentool.redaction import sensitive
from goldentool.store import transaction
from goldentool.store.content import Content
from goldentool.store.ledger import Ledger, manifest, parts
from goldentool.store.project import Project
from goldentool.store.results import Results
from goldentool.store.suite import Suite
from goldentool.store.yaml.typed import convert
from goldentool.store.yaml.writing import dump

_UNGUARDED = "No git hook would check this commit, or an edit by hand. To install them: goldentool init"


@dataclass
class Written:
    """What a command changed."""

    entries: list[Entry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@contextmanager
def editing(project: Project, rationale: str | None, staged: bool = False) -> Iterator["Editor"]:
    """Nothing is written until the block ends, and nothing at all if it raises."""
    rationale = "" if rationale is None else require_rationale(rationale)
    with transaction.locked(project.state):
        transaction.recover(project.repo, project.journal)
        editor = Editor(project, rationale, staged)
        yield editor
        editor.commit()


class Editor:
    """`suite` is the work tree as it was found, or else the index. Change a subject at most once."""

    def __init__(self, project: Project, rationale: str = "", is_staged: bool = False) -> None:
        self.project = project
        self.rationale = rationale
        self.is_staged = is_staged
        self.suite = project.index() if is_staged else project.work_tree()
        self.ledger = Ledger(self.suite)
        self.content = Content(project, self.suite)
        self.written = Written()
        self.is_typed = False  # whether a person has just typed the change, and so can mend a mistake in it
        self._files: dict[str, bytes | None] = {}
        self._stage: list[str] = []
        self._scripts: list[str] = []
        self._has_changed_a_fixture = False
        self._unstage: set[str] = set()
        self._content_after: dict[Subject, list[str]] = {}
        self._validated: list[Subject] = []
        self._open_rulesets = {""}
        self._rules = Validator(self.pending())

    def pending(self) -> Suite:
        """The work tree as it will be."""
        return Suite(Overlay(self.suite.snapshot, self._files))

    def reread_rules(self) -> None:
        """Call it after changing a ruleset whose fixtures this editor will go on to write."""
        self._rules = Validator(self.pending())

    @cached_property
    def author(self) -> str:
        if ident := self.project.repo.maybe("var", "GIT_AUTHOR_IDENT"):
            return ident.rsplit(" ", 2)[0]
        raise GoldenError(
            "git does not know who you are, and an audit entry needs an author. Run:\n"
            '  git config user.name "Your Name" && git config user.email you@example.com'
        )

    @cached_property
    def _results(self) -> Results:
        return Results(self.project)

    def require_open(self, ruleset: str) -> None:
        if ruleset not in self._open_rulesets:
            now = self.pending()
            if now.has_ruleset(ruleset) and (request := now.lock(ruleset)):
                message = frozen_message(ruleset, request.number)
                raise Refused(f"{message}; open the next version with: goldentool version new {ruleset}")
            self._open_rulesets.add(ruleset)

    def require_editable(self, subject: Subject) -> Standing:
        self.require_open(subject.ruleset)
        standing = self.ledger.standing(subject)
        if fault := lapse(standing):
            if half := Halves(self.project, self.ledger, [subject]).of(subject):
                fix = f"git stash pop {half.stash}" if half.stash else "goldentool justify"
                raise Refused(f"{subject.label} {half.cause}. First run:\n{fix}")
            advice = f"One reason must not cover two changes, so first run:\n{JUSTIFY}"
            raise Refused(f"{subject.label} {fault.value}. {advice}")
        return standing

    def require_new(self, subjects: list[Subject], leaving: Subject | None = None) -> None:
        """These ids are free, and are safe beside each other and beside those that exist."""
        for ruleset in {subject.ruleset for subject in subjects}:
            self.pending().ruleset(ruleset)
            ids = [subject.name for subject in subjects if subject.ruleset == ruleset]
            existing = [i for i in self.suite.fixture_paths(ruleset) if Subject(ruleset, i) != leaving]
            for fixture_id in ids:
                require_id(fixture_id)
            if taken := sorted(set(ids) & set(existing)):
                raise GoldenError(f"{ruleset}/{taken[0]} exists already; change it with: goldentool edit")
            causes = clashes(existing + ids)
            if cause := next((causes[fixture_id] for fixture_id in ids if fixture_id in causes), None):
                raise GoldenError(cause)
            # A deleted fixture's audit folder stays, and some file systems would put the two in one.
            stones = self.suite.snapshot.files(f"{layout.folder(ruleset)}/tombstones")
            gone = {fold(subject.name): subject.name for subject in sorted(layout.subjects_of(stones))}
            if twin := next((i for i in ids if gone.get(fold(i), i) != i), None):
                raise GoldenError(
                    f"{twin!r} and the deleted {gone[fold(twin)]!r} differ only in case or Unicode form"
                )
        self.ledger.cover(subjects)

    def write(self, path: str, data: bytes | None) -> None:
        """A file that is no subject, or a change that leaves its subject's digest as it is."""
        self._files[path] = data

    def write_script(self, path: str, data: bytes) -> None:
        self.write(path, data)
        self._scripts.append(path)

    def stage(self, paths: list[str]) -> None:
        self._stage += paths

    def unstage(self, path: str) -> None:
        """Take a file out of the index, and leave it in the work tree."""
        self._files[path] = None
        self._unstage.add(path)

    def forget(self, path: str) -> None:
        del self._files[path]

    def updated(self, path: str, value: dict[str, Json]) -> bytes:
        """The file with this value, its comments and layout kept."""
        old = self._files[path] if path in self._files else self.suite.snapshot.read(path)
        if old is None:
            return dump(value)
        from goldentool.store.yaml.editing import update  # It wraps ruamel.yaml.

        return update(old, value, path)

    def change(self, subject: Subject, files: Parts, action: Action | None = None, **renamed: str) -> None:
        """Write or delete files of one subject. If its digest stays the same there is no entry."""
        standing = self.require_editable(subject)
        before = self.ledger.holding(subject).content
        self._files |= files
        after = sorted(path for path in {*before, *files} if files.get(path, b"") is not None)
        now = self.pending()
        after_digest = digest.of_manifest(manifest(now, subject, after))
        if after_digest != standing.digest:
            changed = differences(subject, parts(self.suite, subject, before), parts(now, subject, after))
            action = action or ("delete" if not after else "edit" if before else "create")
            names = [] if action == "rename" else [name for name, _ in changed]
            self.explain(subject, standing, after_digest, action, names, standing.digest, **renamed)
        self._content_after[subject] = after

    def explain(
        self,
        subject: Subject,
        standing: Standing,
        after: str | None,
        action: Action,
        changed: list[str],
        before: str | None,
        **renamed: str,
    ) -> None:
        """Add the entry that becomes the subject's only tip, and a deleted fixture's tombstone.

        `renamed` is the entry's `renamed_from` or `renamed_to`.
        """
        number = self._version(subject.ruleset)
        entry = Entry(
            id=clock.new_id(),
            subject=subject.label,
            action=action,
            rationale=require_rationale(self.rationale, self.suite),
            author=self.author,
            time=clock.now(),
            version=number.version if number else None,
            patch=number.patch if number else 0,
            parents=[tip.id for tip in standing.tips],
            before=before,
            after=after,
            changed=changed,
            **renamed,
        )
        self._files[subject.entry_file(entry.id)] = dump(entry.plain())
        if after is None and subject.is_fixture:
            self._bury(subject, entry)
        # The parts that did not change go too, or the commit would hold an entry for content that it lacks.
        self._stage += [] if self.is_staged else self.ledger.holding(subject).paths
        self.written.entries.append(entry)
        self._has_changed_a_fixture |= subject.is_fixture

    def _bury(self, subject: Subject, e: Entry) -> None:
        results = self._results.summary(subject.ruleset, subject.name)
        stone = Tombstone(e.subject, e.id, e.rationale, e.author, e.time, e.before, results, e.renamed_to)
        self._files[f"{subject.tombstones}/{e.id}.yaml"] = dump(stone.plain())

    def _version(self, ruleset: str) -> VersionNumber | None:
        rules = self._rules.suite
        return rules.ruleset(ruleset).number if ruleset and rules.has_ruleset(ruleset) else None

    def put_file(self, subject: Subject, value: dict[str, Json]) -> None:
        self.change(subject, {subject.path: self.updated(subject.path, value)})

    def fixture_value(self, subject: Subject) -> dict[str, Json]:
        """A fixture to change and hand to `put_fixture`, with its sealed part opened."""
        fixture = self.suite.fixture(subject)
        tracked: dict[str, Json] = copy.deepcopy(self.suite.value(self.suite.fixture_path(subject)))
        return tracked | self.content.sealed_part(fixture)

    def put_fixture(
        self,
        subject: Subject,
        value: dict[str, Json],
        action: Action | None = None,
        documents: Parts | None = None,
        calls: list[Call] | None = None,
        seal: bool = False,
        text: bytes | None = None,
    ) -> None:
        """A document given as None is removed, and `calls=[]` removes the recording.

        The documents and recording of a fixture that came from a run go to the vault. `text` is the file
        as a person wrote it, to be kept in place of the one in the work tree.
        """
        self.require_editable(subject)
        value = attachments.listing(value, documents or {})
        attached = attachments.parts_of(documents or {}, calls)
        existing = [path for path in self.ledger.holding(subject).content if path in subject.spellings]
        path = existing[0] if existing else subject.path
        if self.is_typed and existing and value.get("expect") and value.get("origin") == "recorded":
            was = self.fixture_value(subject)
            if was.get("origin") == "recorded":
                value["origin"] = expecting(was, value["expect"], "decided")["origin"]
        fixture = convert(value, FixtureFile, path, text)
        require_runnable(self._rules.suite.ruleset(subject.ruleset), fixture, path)
        seal = seal or fixture.sealed
        drift = self.drift_of(subject, fixture)
        value.pop("drift", None)
        if fixture.lineage:
            value = attachments.into_vault(self.content, value, fixture, attached, seal, first=not existing)
        files = {} if fixture.lineage else attachments.as_files(subject, attached)
        if drift and not seal:
            value["drift"] = drift
        if text is not None:
            self._files[path] = text
        ordered = {key: value[key] for key in KEY_ORDER if key in value}
        self.change(subject, {path: self.updated(path, ordered), **files}, action)

    def drift_of(self, subject: Subject, fixture: FixtureFile) -> list[str]:
        try:
            drift = self._rules.schemas(subject.ruleset).drift(fixture)
        except GoldenError as error:
            self.written.warnings.append(f"drift in {subject.ruleset} was not checked: {error}")
            return fixture.drift
        self.written.warnings += [f"{subject.label} drifted from the {line}" for line in drift]
        return drift

    def may_drift(self, subject: Subject) -> bool:
        """Told without parsing the fixture."""
        suite = self._rules.suite
        contract = suite.ruleset(subject.ruleset).contract
        return bool(contract.input or contract.output) or b"drift" in suite.read(suite.fixture_path(subject))

    def refresh_drift(self, subject: Subject) -> bool:
        """Whether the stored drift changed. It is outside the digest, so this needs no entry."""
        suite = self.pending()
        path, fixture = suite.fixture_path(subject), suite.fixture(subject)
        drift = self.drift_of(subject, fixture)
        if drift != fixture.drift:
            value = {key: item for key, item in suite.value(path).items() if key != "drift"}
            self.write(path, self.updated(path, value | ({"drift": drift} if drift else {})))
        return drift != fixture.drift

    def validate(self, subject: Subject, paths: list[str], validator: Validator) -> None:
        validator.subject(subject, paths)
        self._validated += [subject] if paths else []
        for path in paths:
            for value, kind in validator.sensitive_values(subject, path):
                message = f"{describe_sensitive(path, value, kind)}; {ALLOW_ADVICE}"
                if kind == sensitive.CREDENTIAL:
                    raise Refused(message)
                self.written.warnings.append(message)

    def _refuse_mistakes(self, doubts: list[Misgiving]) -> None:
        """One that is committed already only warns."""
        if certain := [found for found in doubts if found.is_certain]:
            rulesets = {ruleset_subject(subject.ruleset) for subject in self._validated}
            committed = {found.text for found in of_written(self.project.head(), rulesets)}
            if new := [found for found in certain if found.text not in committed]:
                raise GoldenError("\n".join(told_once(new)))

    def commit(self) -> None:
        validator = Validator(self.pending())
        for subject, paths in self._content_after.items():
            self.validate(subject, paths, validator)
        doubts = of_written(validator.suite, self._validated)
        if self.is_typed:
            self._refuse_mistakes(doubts)
        self.written.warnings[:0] = told_once(doubts)
        self.written.warnings = list(dict.fromkeys(self.written.warnings))
        repo = self.project.repo
        for path in set(repo.unstaged_paths(layout.ROOT)).intersection(self._files) if self.is_staged else ():
            if self._files[path] is None:
                self._unstage.add(path)
            elif self.project.work_tree().snapshot.read(path) not in (None, self._files[path]):
                raise Refused(f"{path} has changes that are not staged, and would lose them; stage it first")
        files = {path: data for path, data in self._files.items() if path not in self._unstage}
        transaction.commit(repo, self.project.journal, files, self._stage)
        if self._unstage:
            transaction.stage(repo, list(self._unstage), "--force-remove")
        for path in self._scripts:
            os.chmod(os.path.join(self.project.root, path), 0o755)
        if self._scripts:
            transaction.stage(repo, self._scripts, "--chmod=+x")
        if self._has_changed_a_fixture and not hooks_are_installed(self.project):
            self.written.notes.append(_UNGUARDED)


def ruleset_subject(ruleset: str) -> Subject:
    return Subject(ruleset, "ruleset.yaml", False)


def top_subject(path: str) -> Subject:
    return Subject("", path.removeprefix(layout.ROOT + "/"), False)
