"""Gathering the doubts of a ruleset's rules, checks and files, for the editor, the hooks and a run alike."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain

from msgspec import UNSET

from goldentool.compare.check import check_of
from goldentool.compare.expectation import expectation_doubts, unguarded_texts
from goldentool.compare.precedence import IGNORE, claims
from goldentool.compare.request_doubts import request_doubts
from goldentool.compare.schemas import Schemas
from goldentool.compare.scope import DoubtScope, Neighbours
from goldentool.compare.tools import settings_doubts, tool_claims
from goldentool.core import layout
from goldentool.core.checks import CheckEntry
from goldentool.core.doubts import Doubt, Misgiving
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import Defaults, FixtureFile
from goldentool.core.layout import Subject
from goldentool.core.outcome import Outcome
from goldentool.core.paths import find
from goldentool.core.values import Json
from goldentool.store.suite import Suite
from goldentool.store.yaml.misreadings import misreadings
from goldentool.store.yaml.writing import flow


class Sceptic:
    """It runs nothing of the user's. A file that cannot be used is passed over: that is told elsewhere."""

    def __init__(self, folder: Schemas) -> None:
        self._folder, self._suite, self._name = folder, folder.suite, folder.ruleset
        self._path = layout.ruleset_file(folder.ruleset)
        self._blank = DoubtScope(folder, Neighbours(folder))

    @cached_property
    def of_ruleset(self) -> list[Misgiving]:
        """What can be told without a fixture."""
        found: list[Misgiving] = []
        with suppress(GoldenError):
            found += (Misgiving.of(self._path, "", d) for d in misreadings(self._suite.text(self._path)))
            found += self._of_contract(())
            found += self._of_file(self._path, self._suite.ruleset(self._name), self._blank)
            doubts = request_doubts(self._suite.ruleset(self._name).requests)
            found += (Misgiving.of(self._path, about, doubt) for about, doubt in doubts)
        return found

    def of_fixture(
        self,
        name: str | None,
        fixture: FixtureFile,
        run: Outcome | None = None,
        misread: Iterable[Doubt] | None = None,
    ) -> list[Misgiving]:
        """Its own, and the ruleset's that its values bring out. A trace has no `name`.

        `misread` spares reading its file again.
        """
        expect, label = fixture.expected, f"{self._name}/{name}"
        outputs = [] if expect.output is UNSET else [expect.output]
        calls = [call for way in expect.ways for call in way] if expect.tools is not None else []
        approved = list(outputs)
        if run:
            outputs += [] if run.output is UNSET or run.output == expect.output else [run.output]
            calls += run.tools or []
        scope = DoubtScope(self._folder, self._blank.neighbours, outputs, calls)
        found = list(self.of_ruleset)
        with suppress(GoldenError):
            found += self._of_contract(outputs)
            found += self._of_file(self._path, self._suite.ruleset(self._name), scope, approved)
            if name:
                if fixture.has_own_rules:
                    found += self._of_file(label, fixture, scope, approved)
                if misread is None:
                    misread = misreadings(
                        self._suite.text(self._suite.fixture_path(Subject(self._name, name)))
                    )
                for doubt in chain(expectation_doubts(fixture, run), misread):
                    found.append(Misgiving.of(label, "", doubt))
        return list(dict.fromkeys(found))

    def _of_contract(self, outputs: Iterable[Json]) -> Iterator[Misgiving]:
        for schema, values in ((self._folder.input, ()), (self._folder.output, outputs)):
            if schema:
                for doubt in schema.doubts(values):
                    yield Misgiving.of(schema.path, "the schema", doubt)

    def _of_file(
        self, place: str, file: Defaults, scope: DoubtScope, approved: list[Json] | None = None
    ) -> Iterator[Misgiving]:
        for entry in file.checks:
            # One turn's reply has not the shape of the whole output.
            own = scope._replace(outputs=()) if entry.turn else scope
            for doubt in check_of(entry).doubts(own._replace(inverted=True) if entry.inverted else own):
                about = f"the check {entry.name!r}" if entry.name else _as_written(entry)
                yield Misgiving.of(place, about, doubt)
        for path, _, rules, _ in claims(None, file) if isinstance(file, FixtureFile) else claims(file, None):
            values = [value for output in approved or () for _, value in find(path, output)]
            if approved and not values and (meant := scope.meant_path(path)):
                yield Misgiving.of(place, f"the path {path}", Doubt("finds nothing", meant))
            for rule in () if rules is IGNORE else rules:
                for doubt in rule.doubts(scope._replace(outputs=values)):
                    yield Misgiving.of(place, f"{rule.technique} at {path}", doubt)
        if file.compare_tools:
            yield from (Misgiving.of(place, "compare_tools:", d) for d in settings_doubts(file.compare_tools))
            for path, _, rules, _ in tool_claims(file, Defaults()):
                doubts = ((rule, doubt) for rule in rules for doubt in rule.doubts(self._blank))
                yield from (Misgiving.of(place, f"{rule.technique} at {path}", d) for rule, d in doubts)


def _as_written(entry: CheckEntry) -> str:
    written = flow({key: value for key, value in entry.plain().items() if key != "severity"})[1:-1]
    return f"`{written}`" if len(written) <= 80 else f"`{written[:79]}…`"


def of_written(suite: Suite, subjects: Iterable[Subject]) -> list[Misgiving]:
    """Of these subjects, and of the fixtures of a ruleset whose own files are among them."""
    by_ruleset: dict[str, set[Subject]] = {}
    for subject in subjects:
        by_ruleset.setdefault(subject.ruleset, set()).add(subject)
    found: list[Misgiving] = []
    for name, own in by_ruleset.items():
        if name and suite.has_ruleset(name):
            sceptic, fixtures = Sceptic(Schemas(suite, name)), {s for s in own if s.is_fixture}
            found += sceptic.of_ruleset
            has_new_rules = Subject(name, "ruleset.yaml", False) in own
            has_new_files = any(not s.is_fixture and s.name.endswith(layout.PARSED) for s in own)
            for subject in suite.fixtures_by_name(name) if has_new_files else fixtures:
                with suppress(GoldenError):
                    fixture = suite.fixture(subject)
                    found += sceptic.of_fixture(subject.name, fixture)
                    if has_new_rules or subject in fixtures:
                        for path, doubt in unguarded_texts(suite.ruleset(name), fixture, name):
                            found.append(Misgiving.of(f"{subject.label} {path}", "", doubt))
    return list(dict.fromkeys(found))
