"""The schemas, code and scripts that a ruleset's checks rest on. They have no audit entries of their own."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.compare.verdict_files import VerdictFiles
from goldentool.core import layout
from goldentool.core.checks import CheckEntry
from goldentool.core.digest import canonical
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Kind, Subject
from goldentool.diff.changes import SubjectChange, action_between
from goldentool.diff.code import code_change
from goldentool.diff.content import file_differences
from goldentool.diff.sides import Side
from goldentool.diff.weakening.schemas import loosened_schema
from goldentool.git.repo import Repo, split_paths

_NAMES_A_FILE = r"""(python|command|schema)["']? *:"""


class Underpinnings:
    """`touched` are the subjects whose files differ."""

    def __init__(
        self, repo: Repo, old: Side, new: Side, touched: Iterable[Subject], wants: Callable[[Subject], bool]
    ) -> None:
        self._old, self._new = old, new
        self._schemas: set[str] = set()
        self._code: defaultdict[str, dict[str, set[str]]] = defaultdict(dict)
        search = ("grep", "-lzE", "-e", _NAMES_A_FILE, str(old.tree), "--", repo.prefix + layout.RULESETS)
        hits = split_paths(repo.attempt(*search).stdout)
        roles = layout.roles_of(repo.inner(hit.partition(":")[2] for hit in hits))
        named = {role.subject for role in roles.values() if role.subject and role.kind is Kind.FIXTURE}
        self._touched = {subject for subject in touched if subject.is_fixture}
        self._fixtures = sorted(filter(wants, named | self._touched))

    def add(self, ruleset: str) -> None:
        was, now = self._checks(ruleset)
        for side, checks in ((self._old, was), (self._new, now)):
            files = VerdictFiles(side.suite, ruleset)
            with suppress(GoldenError):  # The file's own change names its fault.
                self._schemas |= side.schemas(ruleset).contract_files
            for identity, entry in checks.items():
                with suppress(GoldenError):
                    self._schemas |= files.schemas_of([entry.check])
                    for key in files.code_of(entry.check):
                        users = self._code[key.partition("::")[0]].setdefault(key, set())
                        users |= {entry.requirement} if identity in was and identity in now else set()

    def _checks(self, ruleset: str) -> tuple[dict[str, CheckEntry], dict[str, CheckEntry]]:
        was: list[CheckEntry] = []
        now: list[CheckEntry] = []
        for side, checks in ((self._old, was), (self._new, now)):
            with suppress(GoldenError):
                checks += side.suite.ruleset(ruleset).checks
        for subject in (subject for subject in self._fixtures if subject.ruleset == ruleset):
            with suppress(GoldenError):
                was += (own := self._old.suite.fixture(subject).checks)
                now += [] if subject in self._touched else own
            with suppress(GoldenError):
                now += self._new.suite.fixture(subject).checks if subject in self._touched else []
        return _distinct(was), _distinct(now)

    def schema_changes(self, paths: set[str]) -> Iterator[SubjectChange]:
        for path in sorted(self._schemas & paths):
            change = SubjectChange(subject=path, kind="schema", action="changed", file=path)
            try:
                old, new = (
                    s.suite.value(path) if s.suite.has(path) else UNSET for s in (self._old, self._new)
                )
            except GoldenError as error:
                yield replace(change, problem=str(error))
                continue
            if differences := file_differences(old, new):
                action = action_between(old is not UNSET, new is not UNSET)
                weakened = [] if old is UNSET else list(loosened_schema(old, new))
                yield replace(change, action=action, differences=differences, weakened=weakened)

    def code_changes(self) -> dict[str, SubjectChange]:
        suites = self._old.suite, self._new.suite
        return {p: c for p, users in sorted(self._code.items()) if (c := code_change(p, users, *suites))}


def _distinct(checks: list[CheckEntry]) -> dict[str, CheckEntry]:
    return {entry.check.technique + canonical(entry.check.plain()): entry for entry in checks}
