"""Learning rules from approved draws, and writing them."""

from collections.abc import Mapping, Sequence
from typing import Protocol, TypeAlias

from msgspec import UNSET

from goldentool.audit.editor import Editor, Written, editing, ruleset_subject
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import FixtureFile
from goldentool.core.layout import Subject
from goldentool.core.recording import Call
from goldentool.core.values import Json
from goldentool.learning.calls import read_only_hints
from goldentool.learning.learner import learn
from goldentool.learning.proposal import Approved, Disagreement, Draw, Proposal
from goldentool.learning.rulebook import as_written
from goldentool.runner.selection import Selection, working
from goldentool.store.project import Project
from goldentool.store.results import Results, Row
from goldentool.store.runs import Runs
from goldentool.store.yaml.typed import convert

_Values: TypeAlias = dict[str, dict[str, Json]]  # fixtures as their files have them, by id
_AGAIN = "draw again with: goldentool sample"


class Teacher(Protocol):
    def allows(self, decision: Disagreement) -> bool: ...

    def approve(self, ruleset: str, proposal: Proposal) -> bool:
        """Whether to write the rules. Raises if nothing else may be written either."""


def teach(
    editor: Editor,
    ruleset: str,
    new: _Values,
    draws: Mapping[str, Sequence[Draw]],
    teacher: Teacher,
    answers: Mapping[str, str | None] | None = None,
    recorded: Sequence[Call] = (),
) -> _Values:
    """Changes the ruleset, and returns the fixtures to write: the `new` ones, and others that gain a rule.

    `answers` and `recorded` belong to the new ones: see Draw.answer, and the calls of their recordings.
    """
    rules, calls = editor.suite.ruleset(ruleset), list(recorded)
    fixtures = {name: convert(value, FixtureFile, Subject(ruleset, name).path) for name, value in new.items()}
    # The others take part too: a rule for the whole ruleset must leave each of them able to fail.
    for name in editor.suite.fixture_paths(ruleset).keys() - new.keys():
        fixture = editor.suite.fixture(Subject(ruleset, name))
        if not editor.content.erased_run(fixture):
            fixtures[name] = editor.content.unsealed(Subject(ruleset, name), fixture)
            if rules.network and fixture.expected.tools is not None:
                calls += (
                    c for c in editor.content.calls(Subject(ruleset, name), fixture) if c.role == "world"
                )
    approved = {}
    for name, fixture in sorted(fixtures.items()):
        own = (d._replace(input=fixture.input) if d.input is UNSET else d for d in draws.get(name, ()))
        approved[name] = Approved(
            fixture, tuple(own), (answers or {}).get(name), name in new or name in draws
        )
    proposal = learn(rules, approved, teacher.allows, read_only_hints(calls))
    if not teacher.approve(ruleset, proposal):
        return new
    if proposal.ruleset:
        subject = ruleset_subject(ruleset)
        editor.put_file(subject, editor.suite.value(subject.path) | proposal.ruleset)
        editor.reread_rules()
    editor.ledger.cover(Subject(ruleset, name) for name in proposal.fixtures)
    return new | {
        name: as_written(new.get(name) or editor.fixture_value(Subject(ruleset, name)), changed)
        for name, changed in proposal.fixtures.items()
    }


def _draws_in(results: Results, batch: str | None) -> list[Row]:
    """A plain run is no sample: learning from one would approve whatever has just failed."""
    if batch:
        return results.of_batch(results.batch(batch, ("run", "sample")).id)
    for candidate in results.batches(("run", "sample"), 20):
        rows = results.of_batch(candidate.id)
        if candidate.kind == "sample" or any(row.draw for row in rows):
            return rows
    raise GoldenError("there are no recent draws to learn from; make some with: goldentool sample --live")


def learn_from_batch(
    project: Project,
    groups: list[Selection],
    batch: str | None,
    without: set[str],
    rationale: str,
    teacher: Teacher,
) -> Written:
    """`without` holds the runs, or the draw numbers, that are not approved."""
    subjects = set(working(groups))
    results, runs = Results(project), Runs(project)
    rows = [r for r in _draws_in(results, batch) if r.subject in subjects]
    if unknown := without - {row.id for row in rows} - {str(row.draw) for row in rows}:
        raise GoldenError(f"the batch has no run or draw {sorted(unknown)[0]} of these fixtures")
    with editing(project, rationale) as editor:
        draws: dict[str, dict[str, list[Draw]]] = {}
        editor.ledger.cover(subjects)
        for row in rows:
            if without & {row.id, str(row.draw)} or row.status in ("error", "erased"):
                continue
            raw, subject = runs.load(row.id), row.subject
            if raw is None:
                raise GoldenError(f"the raw content of {row.id} was purged; {_AGAIN}")
            if raw.digest and raw.digest != editor.ledger.digest(subject):
                raise GoldenError(f"{subject.label} has changed since that batch; {_AGAIN}")
            if (broken := raw.broken_check) or raw.redacted:
                why = f"it breaks {broken.requirement!r}" if broken else "redaction altered it"
                editor.written.warnings.append(f"draw {row.draw} of {subject.label} was left out: {why}")
            else:
                of_ruleset = draws.setdefault(row.ruleset, {})
                of_ruleset.setdefault(subject.name, []).append(Draw(raw.input, raw.outcome))
        if not draws:
            raise GoldenError(
                "the last batch has no usable draw of these fixtures; draw some with: goldentool sample"
            )
        _teach_stored(editor, draws, teacher)
    return editor.written


def learn_from_fixtures(
    project: Project, groups: list[Selection], rationale: str, teacher: Teacher
) -> Written:
    """Starting rules, with each fixture's own expectation as its only draw."""
    draws: dict[str, dict[str, list[Draw]]] = {}
    for subject in working(groups):
        draws.setdefault(subject.ruleset, {})[subject.name] = []
    with editing(project, rationale) as editor:
        _teach_stored(editor, draws, teacher)
    return editor.written


def _teach_stored(editor: Editor, draws: dict[str, dict[str, list[Draw]]], teacher: Teacher) -> None:
    for ruleset, own in draws.items():
        editor.require_open(ruleset)
        for name, value in teach(editor, ruleset, {}, own, teacher).items():
            editor.put_fixture(Subject(ruleset, name), value)
