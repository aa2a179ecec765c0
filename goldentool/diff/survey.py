"""`diff`: from the paths that git names to the changes that they amount to."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.compare.check import check_of
from goldentool.compare.schemas import Schemas
from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Kind, Role, Subject
from goldentool.diff.changes import Diff, SubjectChange, action_between
from goldentool.diff.content import file_differences
from goldentool.diff.masking import publishable
from goldentool.diff.records import record_changes
from goldentool.diff.renames import find_renames
from goldentool.diff.sides import Side, resolve, touched_paths
from goldentool.diff.subjects import Comparer
from goldentool.diff.weakening.schemas import loosened_schema
from goldentool.git.repo import split_paths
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
        self._outside = {p for p in paths if p not in self._roles and p.endswith(layout.PARSED)}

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
        for now in subjects:
            was = renames.get(now, now)
            is_wanted = self._wants(was) or self._wants(now)
            is_wanted |= not now.is_fixture and self._wants_rules(now.ruleset)
            if is_wanted and now not in renamed and (change := self._comparer.change(was, now)):
                yield change
        yield from self._dependents(set(subjects))
        yield from self._records()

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
        """Schemas outside golden/, and untouched fixtures under rules or a contract that changed."""
        suite = self._new.suite
        touched = {role.ruleset for role in self._roles.values() if role.kind is Kind.FILE} - {""}
        shown: set[str] = set()
        for name in suite.snapshot.folders(layout.RULESETS) if self._outside else sorted(touched):
            if not (self._wants_rules(name) and all(s.has_ruleset(name) for s in (self._old.suite, suite))):
                continue
            files = self._schema_files(name)
            for path in sorted(files & self._outside - shown):
                shown.add(path)
                yield from self._outside_schema(path)
            if self._rules_differ(name) or any(p in self._outside or p in self._roles for p in files):
                for subject in suite.fixtures_by_name(name):
                    if subject not in done and self._wants(subject):
                        yield from filter(None, [self._comparer.affected(subject)])

        for path in sorted(self._outside - shown):
            if self._is_named_by_a_fixture(path):
                yield from self._outside_schema(path)

    def _is_named_by_a_fixture(self, path: str) -> bool:
        """Searching every fixture is worth it only for a file that was a schema."""
        with suppress(GoldenError):
            value = self._old.suite.value(path)
            if isinstance(value, dict) and value.keys() & {"$schema", "properties", "required", "items"}:
                search = ("grep", "-lzF", "-e", f"/{path}", str(self._old.tree), "--", layout.RULESETS)
                hits = split_paths(self._repo.attempt(*search).stdout)
                roles = (layout.classify(hit.partition(":")[2]) for hit in hits)
                fixtures = (role.subject for role in roles if role and role.kind is Kind.FIXTURE)
                return any(map(self._wants, filter(None, fixtures)))
        return False

    def _rules_differ(self, name: str) -> bool:
        with suppress(GoldenError):  # The file's own change names its fault.
            old, new = (side.suite.ruleset(name) for side in (self._old, self._new))
            keys = ("ignore", "compare", "compare_tools", "contract")
            return any(getattr(old, key) != getattr(new, key) for key in keys)
        return False

    def _schema_files(self, name: str) -> set[str]:
        files: set[str] = set()
        for side in (self._old, self._new):
            with suppress(GoldenError):
                schemas = Schemas(side.suite, name)
                files |= schemas.contract_files
                for entry in side.suite.ruleset(name).checks:
                    with suppress(GoldenError):
                        check_of(entry).validate(schemas)
                files |= schemas.files
        return files - {layout.ruleset_file(name)}

    def _outside_schema(self, path: str) -> Iterator[SubjectChange]:
        """It is the application's file, so it has no audit entry."""
        change = SubjectChange(subject=path, kind="schema", action="changed", file=path)
        try:
            suites = self._old.suite, self._new.suite
            old, new = (s.value(path) if s.has(path) else UNSET for s in suites)
        except GoldenError as error:
            yield replace(change, problem=str(error))
            return
        if differences := file_differences(old, new):
            action = action_between(old is not UNSET, new is not UNSET)
            weakened = [] if old is UNSET else list(loosened_schema(old, new))
            yield replace(change, action=action, differences=differences, weakened=weakened)
