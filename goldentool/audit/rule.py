"""The one rule that the hooks and `verify` apply, to a change or to a whole tree."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from goldentool.audit.differences import differences
from goldentool.audit.notice import Level, Notice
from goldentool.audit.rationales import unmet_pattern
from goldentool.audit.records import is_rewritten, load_record
from goldentool.audit.sceptic import Sceptic
from goldentool.audit.validation import ALLOW_ADVICE, Validator, describe_sensitive
from goldentool.core import layout, parallel
from goldentool.core.audit import Entry, Lapse, Standing, Tombstone, is_blank, is_placeholder, lapse
from goldentool.core.doubts import Misgiving, told_once
from goldentool.core.errors import BadFile, GoldenError
from goldentool.core.fixture import FixtureFile
from goldentool.core.layout import Kind, Role, Subject, VersionNumber, roles_of
from goldentool.core.names import clashes
from goldentool.core.versions import ActivationRequest
from goldentool.git.snapshot import WorkTree
from goldentool.redaction import sensitive
from goldentool.store.ledger import Ledger
from goldentool.store.misplaced import all_misplaced, misplaced
from goldentool.store.suite import Suite

JUSTIFY = 'goldentool justify -m "why this changed"'
_FOLDERS = (layout.ROOT, layout.RULESETS, layout.DATASETS)


def at_fault(notice: Notice) -> Subject | None:
    """The subject for which `justify` mends this."""
    role = layout.classify(notice.path) if notice.fix == JUSTIFY and notice.path else None
    return role.subject if role else None


def frozen_message(ruleset: str, version: VersionNumber) -> str:
    return f"{ruleset} v{version} is frozen by its activation request, and cannot change"


def lock_on(ruleset: str, now: Suite, base: Suite | None) -> ActivationRequest | None:
    """A deleted ruleset is still locked, unless `version new` closed that version first."""
    if now.has_ruleset(ruleset):
        return now.lock(ruleset)
    request = base.lock(ruleset) if base and base.has_ruleset(ruleset) else None
    if request is None or now.snapshot.read(layout.tag_note_file(ruleset, request.number)):
        return None
    return now.request(ruleset, request.number)


class Guard:
    """An entry that one of the `mains` has is not this change's to word."""

    def __init__(self, head: Suite, base: Suite | None = None, mains: Sequence[Suite] = ()) -> None:
        self._mains = mains
        self._suite, self._head = head, Ledger(head)
        self._base = Ledger(base) if base else None
        self._validator = Validator(head)
        self._altered: set[str] = set()
        self._checked: set[Subject] = set()
        self._sceptic = cache(lambda ruleset: Sceptic(self._validator.schemas(ruleset)))
        self._doubts: list[Misgiving] = []

    def whole_tree(self, place: str = layout.ROOT) -> list[Notice]:
        subjects = self._head.survey(place)
        # A commit is read through one git process, which forks cannot share.
        may_fork = isinstance(self._suite.snapshot, WorkTree)
        processes = parallel.worth_it(len(subjects), None) if may_fork else 1

        def judge(span: range) -> Iterator[Notice | Misgiving]:
            yield from (notice for at in span for notice in self._subject(subjects[at]))
            yield from self._doubts
            self._doubts.clear()

        found = parallel.spread(judge, len(subjects), processes)
        notices = [notice for notice in found if isinstance(notice, Notice)]
        doubts = [doubt for doubt in found if isinstance(doubt, Misgiving)]
        notices += self._clashes(s for s in subjects if self._head.holding(s).content)
        notices += self._records(self._head.others)
        if place == layout.ROOT:
            notices += self._links(self._suite.snapshot.files(layout.DATASETS))
            doubts += all_misplaced(self._suite)
        for ruleset in sorted({subject.ruleset for subject in subjects} - {""}):
            notices += self._freeze(ruleset)
        return _unique(notices) + _warnings(doubts)

    def change(
        self, paths: list[str], published: Sequence[Suite], settled: Container[Subject] = ()
    ) -> list[Notice]:
        """`paths` differ between the base and the head. Records in a `published` suite are permanent.

        A `settled` subject is as the main branch has it, so its faults are not this change's.
        """
        assert self._base
        roles = roles_of(paths)
        subjects = sorted({role.subject for role in roles.values() if role.subject})
        self._head.cover(subjects)
        self._base.cover(subjects)
        notices = list(self._rewritten(roles, published))
        for subject in subjects:
            notices += [n for n in self._subject(subject) if n.level != "rejected" or subject not in settled]
        unowned = {path: role for path, role in roles.items() if not role.subject}
        notices += self._records({p: role for p, role in unowned.items() if self._suite.snapshot.files(p)})
        added = [s for s in subjects if self._head.holding(s).content and not self._base.holding(s).content]
        for ruleset in sorted({role.ruleset for role in roles.values()} - {""}):
            own = [role for role in roles.values() if role.ruleset == ruleset]
            if ruleset in self._altered or any(role.kind in (Kind.REQUEST, Kind.FILE) for role in own):
                notices += self._freeze(ruleset)
            if any(subject.ruleset == ruleset and subject.is_fixture for subject in added):
                notices += self._clashes(self._suite.fixtures_by_name(ruleset), only=set(added))
        notices += self._links(paths)
        notices += self.dependents(paths)
        return _unique(notices) + _warnings([*self._doubts, *misplaced(self._suite, paths)])

    def _links(self, paths: list[str]) -> Iterator[Notice]:
        """A link or a submodule in the place of a folder would bring in files that nothing audits."""
        for path in paths:
            if path in _FOLDERS or path.rpartition("/")[0] in _FOLDERS:
                try:
                    if path in self._suite.snapshot.files(path):
                        self._suite.snapshot.read(path)
                except BadFile as error:
                    yield _invalid(error)

    def _rewritten(self, roles: dict[str, Role], published: Sequence[Suite]) -> Iterator[Notice]:
        """Rule 3."""
        permanent = [path for path, role in roles.items() if role.kind in layout.PERMANENT]
        for suite in published:
            for path in suite.snapshot.files(*permanent):
                if path in roles and is_rewritten(suite, self._suite, path, roles[path]):
                    what = f"this {roles[path].kind.value} has reached the main branch and is permanent"
                    how = "rewritten" if self._suite.snapshot.files(path) else "deleted"
                    yield Notice("rejected", f"{path} was {how}, but {what}", JUSTIFY, path=path)

    def _subject(self, subject: Subject) -> Iterator[Notice]:
        self._checked.add(subject)
        holding = self._head.holding(subject)
        try:
            now = self._head.standing(subject)
            if self._head.is_abandoned(subject):
                self._altered.add(subject.ruleset)
                message = f"{subject.path} {Lapse.DELETED.value}, and {holding.content[0]} is left behind"
                yield Notice("rejected", message, JUSTIFY, path=subject.path)
                return
            fixture = self._validator.subject(subject, holding.content)
            scan = self._validator.sensitive_values
            found = [(path, value, kind) for path in holding.content for value, kind in scan(subject, path)]
            for path in holding.tombstones:
                self._suite.load(path, Tombstone)
        except GoldenError as error:
            self._altered.add(subject.ruleset)
            yield _invalid(error)
            return
        base = self._base_standing(subject)
        if base is None or base.digest != now.digest:
            self._altered.add(subject.ruleset)
        has_credential = any(kind == sensitive.CREDENTIAL for _, _, kind in found)
        if subject.needs_entry(bool(now.entries)) and (fault := lapse(now, base)):
            yield self._lapse(subject, fault, show_values=not has_credential)
        for entry in now.entries.values():
            if not (base and base.entries.get(entry.id) == entry):
                yield from self._rationale(subject.entry_file(entry.id), entry)
        for path, value, kind in found:
            level: Level = "rejected" if kind == sensitive.CREDENTIAL else "warning"
            yield Notice(level, describe_sensitive(path, value, kind), ALLOW_ADVICE, path=path)
        if holding.content:
            self._doubt(subject, fixture)
        if fixture:
            yield from self._drift(subject, fixture)

    def _rationale(self, path: str, entry: Entry) -> Iterator[Notice]:
        """The base says what a new one needs. A placeholder only warns: earlier releases wrote them."""
        if is_blank(entry.rationale):
            yield Notice("rejected", f"{path} has a blank rationale", JUSTIFY, path=path)
        elif self._base and not any(main.has(path) for main in self._mains):
            if pattern := unmet_pattern(entry.rationale, self._base.suite):
                message = f"{path} has a rationale that does not match {pattern}"
                yield Notice("rejected", message, JUSTIFY, path=path)
            elif is_placeholder(entry.rationale):
                yield Notice("warning", f"{path} has a placeholder for a rationale", path=path)

    def _doubt(self, subject: Subject, fixture: FixtureFile | None) -> None:
        if fixture:
            self._doubts += self._sceptic(subject.ruleset).of_fixture(subject.name, fixture)
        elif subject.ruleset:
            self._doubts += self._sceptic(subject.ruleset).of_ruleset

    def _base_standing(self, subject: Subject) -> Standing | None:
        with suppress(GoldenError):
            return self._base.standing(subject) if self._base else None
        return None

    def _lapse(self, subject: Subject, fault: Lapse, show_values: bool) -> Notice:
        content = self._head.holding(subject).content
        path = next((path for path in content if path in subject.spellings), subject.path)
        changed = []
        if self._base and fault is Lapse.UNEXPLAINED:
            with suppress(GoldenError):
                changed = differences(subject, self._base.parts(subject), self._head.parts(subject))
        shown = tuple((name, edit if show_values else None) for name, edit in changed)
        return Notice("rejected", f"{path} {fault.value}", JUSTIFY, shown, path)

    def _drift(self, subject: Subject, fixture: FixtureFile) -> Iterator[Notice]:
        try:
            for line in self._validator.schemas(subject.ruleset).drift(fixture):
                yield Notice("warning", f"{subject.label} drifted from the {line}", path=subject.path)
        except GoldenError as error:
            yield Notice("warning", f"drift in {subject.ruleset} was not checked: {error}")

    def dependents(self, paths: list[str]) -> Iterator[Notice]:
        """Fixtures that did not change, under rules, contracts or datasets that did."""
        roles = roles_of(paths)
        shared = {role.ruleset for role in roles.values() if role.kind in (Kind.FILE, Kind.DATASET)}
        assert self._base
        datasets = [path for path, role in roles.items() if role.kind is Kind.DATASET]
        lost_dataset = bool(self._base.suite.snapshot.files(*datasets))
        outside = {path for path in paths if path not in roles and path.endswith(layout.PARSED)}
        for ruleset in self._suite.snapshot.folders(layout.RULESETS) if shared or outside else ():
            revalidate = ruleset in shared or lost_dataset
            try:
                may_drift = not revalidate and outside and self._suite.has_ruleset(ruleset)
                contracts = self._validator.schemas(ruleset).contract_files if may_drift else set()
                if not revalidate and outside.isdisjoint(contracts):
                    continue
            except GoldenError as error:
                yield Notice("warning", f"drift in {ruleset} was not checked: {error}")
                continue
            for subject in self._head.survey(layout.folder(ruleset)):
                if subject not in self._checked and (subject.is_fixture or subject.name == "ruleset.yaml"):
                    yield from self._dependent(subject, blocks=revalidate)

    def _dependent(self, subject: Subject, blocks: bool) -> Iterator[Notice]:
        try:
            fixture = self._validator.subject(subject, self._head.holding(subject).content)
        except GoldenError as error:
            assert self._base
            try:
                Validator(self._base.suite).subject(subject, self._base.holding(subject).content)
            except GoldenError:
                blocks = False
            yield _invalid(error) if blocks else _invalid(error)._replace(level="warning")
            return
        self._doubt(subject, fixture)
        if fixture:
            yield from self._drift(subject, fixture)

    def _clashes(self, subjects: Iterable[Subject], only: set[Subject] | None = None) -> Iterator[Notice]:
        by_label = {subject.label: subject for subject in subjects if subject.is_fixture}
        for label, cause in clashes(by_label).items():
            if only is None or by_label[label] in only:
                yield Notice("rejected", cause, "goldentool mv OLD NEW", path=by_label[label].path)

    def _records(self, roles: dict[str, Role]) -> Iterator[Notice]:
        for path, role in roles.items():
            try:
                load_record(self._suite, path, role)
            except GoldenError as error:
                yield _invalid(error)

    def _freeze(self, ruleset: str) -> Iterator[Notice]:
        """Rule 4. Deleting ruleset.yaml, or turning its version back, does not lift the lock."""
        fix = f"goldentool version new {ruleset}"
        try:
            if self._suite.has_ruleset(ruleset):
                version = self._suite.ruleset(ruleset).number
                latest = max(self._suite.requested_versions(ruleset), default=version)
                if version < latest:
                    message = f"{layout.ruleset_file(ruleset)} names v{version}, but v{latest} was requested"
                    yield Notice("rejected", message, fix, path=layout.ruleset_file(ruleset))
            request = lock_on(ruleset, self._suite, self._base.suite if self._base else None)
            if request and self._head.ruleset_digest(ruleset) != request.digest:
                path = layout.request_file(ruleset, request.number)
                message = f"{frozen_message(ruleset, request.number)}: its content differs from {path}"
                yield Notice("rejected", message, fix, path=path)
        except GoldenError as error:
            yield _invalid(error)


def _invalid(error: GoldenError) -> Notice:
    return Notice("rejected", str(error), path=error.path if isinstance(error, BadFile) else None)


def _warnings(doubts: Iterable[Misgiving]) -> list[Notice]:
    """They never reject: a history that was accepted once has to go on verifying."""
    return [Notice("warning", line) for line in told_once(doubts)]


def _unique(notices: list[Notice]) -> list[Notice]:
    return list({notice.message: notice for notice in notices}.values())
