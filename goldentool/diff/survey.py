"""`diff`: from the paths that git names to the changes that they amount to."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Kind, Role, Subject
from goldentool.diff.changes import Diff, SubjectChange
from goldentool.diff.masking import publishable
from goldentool.diff.outside import Underpinnings
from goldentool.diff.records import record_changes
from goldentool.diff.renames import find_renames
from goldentool.diff.sides import Side, resolve, touched_paths
from goldentool.diff.subjects import Comparer
from goldentool.runner.selection import Selector, parse_selector, select
from goldentool.store.project import Project


def compare(
    project: Project, names: list[str], only: list[str], staged: bool = False, direct: bool = False
) -> Diff:
    base, head = resolve(project, names, staged, direct)
    scope = [text for text in (base.scope, head.scope) if text]
    filters = [[_selector(project, text, base, head) for text in texts] for texts in (only, scope) if texts]
    changes = _Survey(project, base, head, filters).changes()
    return Diff(base.label, head.label, [publishable(change) for change in changes])


def _selector(project: Project, text: str, base: Side, head: Side) -> Selector:
    selector = parse_selector(project, text)
    if selector.version:
        raise GoldenError(f"--only takes no version; name it as a side: goldentool diff {text}")
    if selector.subject and any(side.suite.snapshot.files(selector.subject.path) for side in (base, head)):
        return selector
    try:
        select(project, [text], head.suite, allow_empty=True)
    except GoldenError as error:
        try:
            select(project, [text], base.suite, allow_empty=True)
        except GoldenError:
            raise error from None
    return selector


class _Survey:
    """A subject is wanted if each of the `filters` has a selector for it."""

    def __init__(self, project: Project, base: Side, head: Side, filters: list[list[Selector]]) -> None:
        self._old, self._new, self._filters, self._repo = base, head, filters, project.repo
        self._comparer = Comparer(project, base, head)
        paths = touched_paths(project, base, head)
        self._roles = layout.roles_of(paths)
        self._outside = {p for p in paths if p not in self._roles}

    def _wants(self, subject: Subject) -> bool:
        return all(any(selector.covers(subject) for selector in group) for group in self._filters)

    def _wants_rules(self, ruleset: str) -> bool:
        """A fixture's rules and contract are part of what it asserts."""
        return all(any(not s.subject and s.covers_ruleset(ruleset) for s in group) for group in self._filters)

    def changes(self) -> Iterator[SubjectChange]:
        subjects = sorted({role.subject for role in self._roles.values() if role.subject})
        for side in (self._old, self._new):
            side.cover(subjects)
        renames = find_renames(self._old, self._new, subjects)
        renamed = set(renames.values())
        code, schemas = self._underpinnings(subjects)
        for now in subjects:
            was = renames.get(now, now)
            is_wanted = self._wants(was) or self._wants(now)
            is_wanted |= not now.is_fixture and self._wants_rules(now.ruleset)
            if is_wanted and now not in renamed and (change := self._comparer.change(was, now)):
                found = code.pop(change.file, None)
                yield replace(change, weakened=change.weakened + found.weakened) if found else change
        yield from code.values()
        yield from schemas
        yield from self._dependents(set(subjects))
        yield from self._records()

    def _underpinnings(self, touched: list[Subject]) -> tuple[dict[str, SubjectChange], list[SubjectChange]]:
        """The changes to code, by path, and to schemas outside the rulesets' folders."""
        beside = (path for path, role in self._roles.items() if role.kind is Kind.FILE and role.ruleset)
        if not self._outside and all(path.endswith(layout.PARSED) for path in beside):
            return {}, []
        found = Underpinnings(self._repo, self._old, self._new, touched, self._wants)
        for name in filter(self._wants_rules, self._new.suite.snapshot.folders(layout.RULESETS)):
            found.add(name)
        return found.code_changes(), list(found.schema_changes(self._outside))

    def _records(self) -> Iterator[SubjectChange]:
        def is_news(path: str, role: Role) -> bool:
            if role.subject and role.kind in (Kind.ENTRY, Kind.TOMBSTONE):
                holding = self._old.holding(role.subject)
                return path in holding.entries or path in holding.tombstones
            return not role.subject

        for path, role in self._roles.items():
            if is_news(path, role):
                for subject, change in record_changes(path, role, self._old.suite, self._new.suite):
                    if self._wants(subject or Subject(role.ruleset, path, False)):
                        yield change

    def _dependents(self, done: set[Subject]) -> Iterator[SubjectChange]:
        """Untouched fixtures under rules or a contract that changed."""
        suite = self._new.suite
        touched = {role.ruleset for role in self._roles.values() if role.kind is Kind.FILE} - {""}
        has_data = any(path.endswith(layout.PARSED) for path in self._outside)
        for name in suite.snapshot.folders(layout.RULESETS) if has_data else sorted(touched):
            if not (self._wants_rules(name) and all(s.has_ruleset(name) for s in (self._old.suite, suite))):
                continue
            files = self._contract_files(name)
            if self._rules_differ(name) or any(p in self._outside or p in self._roles for p in files):
                for subject in suite.fixtures_by_name(name):
                    if subject not in done and self._wants(subject):
                        yield from filter(None, [self._comparer.affected(subject)])

    def _rules_differ(self, name: str) -> bool:
        with suppress(GoldenError):  # The file's own change names its fault.
            old, new = (side.suite.ruleset(name) for side in (self._old, self._new))
            keys = ("ignore", "compare", "compare_tools", "contract")
            return any(getattr(old, key) != getattr(new, key) for key in keys)
        return False

    def _contract_files(self, name: str) -> set[str]:
        files: set[str] = set()
        for side in (self._old, self._new):
            with suppress(GoldenError):
                files |= side.schemas(name).contract_files
        return files - {layout.ruleset_file(name)}
