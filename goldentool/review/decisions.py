"""Going through the last batch's failures. What is stored is what was shown: no target runs here."""

import glob
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from msgspec import UNSET

from goldentool.audit.editor import Editor, Written, editing
from goldentool.compare.expectation import changes
from goldentool.compare.rule import Difference
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.findings import Finding
from goldentool.core.fixture import FixtureFile, expectation_of
from goldentool.core.layout import Subject, VersionNumber
from goldentool.core.origins import expecting
from goldentool.core.paths import quote
from goldentool.core.run import RawRun
from goldentool.core.values import Json, is_number
from goldentool.learning.proposal import WrittenRule
from goldentool.runner.selection import parse_selector
from goldentool.runner.text import unsent_advice
from goldentool.store.project import Project
from goldentool.store.results import Results, Row
from goldentool.store.runs import Runs
from goldentool.store.suite import Suite
from goldentool.store.yaml.typed import convert

DECIDED = "a person decided what it expects; to replace that with this run, accept it by its name"


class Failure(NamedTuple):
    """`obstacle` says why it cannot be accepted."""

    subject: Subject
    raw: RawRun | None
    obstacle: str | None


class Relaxation(NamedTuple):
    """One looser rule. `rule` is "ignore", "free", or what goes under compare."""

    path: str
    rule: WrittenRule
    for_tools: bool = False

    @property
    def kind(self) -> tuple[str, str, bool]:
        """All of it but the values, which differ from one fixture to the next."""
        return self.path, self.rule if isinstance(self.rule, str) else next(iter(self.rule)), self.for_tools


@dataclass
class Decision:
    failure: Failure
    accept: bool = False
    relaxations: list[Relaxation] = field(default_factory=list)
    rationale: str | None = None


def failures(project: Project, texts: list[str], with_rejected: bool = False) -> list[Failure]:
    """One for each fixture that failed: an error if it had one, or else its first failing draw."""
    selectors = [parse_selector(project, text) for text in texts]
    results, runs = Results(project), Runs(project)
    rows: dict[Subject, Row] = {}
    for row in sorted(results.of_batch(results.batch().id), key=lambda row: row.status != "error"):
        is_selected = not selectors or any(selector.covers(row.subject) for selector in selectors)
        if is_selected and row.status in ("failed", "error") and row.fixture_status != "passed":
            rows.setdefault(row.subject, row)
    if unmatched := [selector.text for selector in selectors if not any(map(selector.covers, rows))]:
        raise GoldenError(f"nothing that {unmatched[0]!r} names failed in the last batch")
    editor = Editor(project)
    editor.ledger.cover(rows)
    found = [
        (s, runs.load(r.id)) for s, r in sorted(rows.items()) if with_rejected or not runs.is_rejected(r.id)
    ]
    return [Failure(subject, raw, obstacle_to(editor, subject, raw)) for subject, raw in found]


def rechecked(project: Project, failures: list[Failure]) -> list[Failure]:
    """The same runs, against the files as they are now."""
    editor, runs = Editor(project), Runs(project)
    editor.ledger.cover(failure.subject for failure in failures)
    found = [(failure.subject, failure.raw and runs.load(failure.raw.id)) for failure in failures]
    return [Failure(subject, raw, obstacle_to(editor, subject, raw)) for subject, raw in found]


def obstacle_to(editor: Editor, subject: Subject, raw: RawRun | None, as_output: bool = True) -> str | None:
    """Why a run cannot become the expectation or, without `as_output`, even give its recording."""
    if raw is None:
        return "its raw content was purged or erased"
    if raw.error:
        return "it ended in an error, and an error is no output"
    if raw.frozen_version:
        return f"it ran from the frozen v{VersionNumber(raw.frozen_version, raw.frozen_patch)}"
    if any(finding.is_unsent for finding in raw.findings):
        return f"a request was not sent, so what followed was not real.\n{unsent_advice([subject.label])}"
    if as_output and (broken := raw.broken_check):
        return f"it breaks the check {broken.requirement!r}; mend the output, or change the check"
    if as_output and raw.redacted:
        return "redaction altered its output, so what is stored is not what the target gave"
    if raw.digest != editor.ledger.digest(subject):
        return "the fixture has changed since this run; run it again"
    try:
        editor.require_editable(subject)
    except Refused as error:
        return str(error)
    return None


def is_decided(suite: Suite, subject: Subject) -> bool:
    with suppress(GoldenError):  # A fixture that cannot be read has an obstacle.
        return suite.fixture(subject).origin == "decided"
    return False


def in_bulk(project: Project, failures: list[Failure], texts: list[str]) -> tuple[list[Failure], list[str]]:
    """Those to accept, and why the others are skipped. One failure by itself is no bulk."""
    suite, named = project.work_tree(), named_by(project, texts)
    unseen = (f.subject for f in failures if len(failures) > 1 and not f.obstacle and f.subject not in named)
    skipped = {subject for subject in unseen if is_decided(suite, subject)}
    lines = [f"{subject.label} is skipped: {DECIDED}" for subject in sorted(skipped)]
    if len(skipped) == len(failures):
        raise Refused("\n".join(lines))
    return [failure for failure in failures if failure.subject not in skipped], lines


def named_by(project: Project, texts: list[str]) -> set[Subject]:
    """The fixtures that these selectors spell out, as a glob or a folder does not."""
    selectors = (parse_selector(project, text) for text in texts)
    return {Subject(selector.ruleset, selector.fixture) for selector in selectors if selector.fixture}


def reject(project: Project, failure: Failure) -> None:
    if failure.raw:
        Runs(project).reject(failure.raw.id)


def relaxations(
    editor: Editor,
    failure: Failure,
    chosen: Sequence[Relaxation],
    finding: Finding,
    like: Relaxation | None = None,
) -> list[Relaxation]:
    """The further rules that would clear a finding, the strictest first."""

    def clears(choice: Relaxation) -> bool:
        try:
            left = still_failing(editor, failure, [*chosen, choice])
        except GoldenError:
            return False
        return all((other.place, other.path) != (finding.place, finding.path) for other in left)

    return [c for c in _candidates(finding) if (not like or c.kind == like.kind) and clears(c)]


def _candidates(finding: Finding) -> list[Relaxation]:
    if finding.technique == "tools":
        return [Relaxation(finding.tool, "free", True)] if finding.tool else []
    if finding.place not in ("output", "tools") or finding.technique == "failure":
        return []
    path, expected, actual = finding.path, finding.expected, finding.actual
    if finding.tool:
        path = f"$[?@.name=={quote(finding.tool)}]{path.partition(']')[2]}"
    rules: list[WrittenRule] = []
    if isinstance(expected, str) and isinstance(actual, str):
        rules += [rule for rule in ("normalized", "prose", "shape") if rule != finding.technique]
    if is_number(expected) and is_number(actual):
        rules.append({"within": float(abs(Decimal(str(actual)) - Decimal(str(expected))))})
    if UNSET not in (expected, actual):
        rules.append({"one_of": [*expected, actual] if finding.technique == "one_of" else [expected, actual]})
    found = [Relaxation(path, rule, bool(finding.tool)) for rule in rules]
    if (item := re.search(r"^(.*)\[\d+\]", path)) and not finding.tool:
        found.append(Relaxation(item[1], "unordered"))
    return [*found, Relaxation(path, "ignore", bool(finding.tool))]


def _relaxed(value: dict[str, Json], chosen: Sequence[Relaxation]) -> dict[str, Json]:
    for path, rule, for_tools in chosen:
        holder = value.setdefault("compare_tools", {}) if for_tools else value
        if rule in ("ignore", "free"):
            # A tool's name is read as a glob too.
            holder.setdefault(rule, []).append(glob.escape(path) if rule == "free" else path)
            holder.get("compare", {}).pop(path, None)
        else:
            holder.setdefault("compare", {})[path] = rule
    return value


def still_failing(editor: Editor, failure: Failure, chosen: Sequence[Relaxation]) -> list[Finding]:
    """The changes that would fail under these looser rules."""
    assert failure.raw
    subject = failure.subject
    fixture = convert(_relaxed(editor.fixture_value(subject), chosen), FixtureFile, subject.path)
    ruleset = editor.suite.ruleset(subject.ruleset)
    comparison = changes(ruleset, fixture, failure.raw.outcome, failure.raw.input)
    asked = {question.finding(Difference("")).path for question in comparison.questions}
    judged = [
        f for f in failure.raw.findings if f.technique in ("judge", "similar", "meaning") and f.path in asked
    ]
    return [finding for finding in comparison.findings + judged if finding.fails]


def accepted(old: dict[str, Json], raw: RawRun) -> dict[str, Json]:
    """Tool calls are expected only if they were before. A reply that the run did not see stays."""
    kept: dict[str, Json] = {"tools": []} if "tools" in old else {}
    kept |= {"reply": old["reply"]} if "reply" in old else {}
    new = {key: item for key, item in expectation_of(raw.outcome).items() if key != "tools" or key in old}
    if "or_tools" in old and not any(f.fails and f.place == "tools" for f in raw.findings):
        # The calls were right, so every approved way stays. New calls replace them all.
        new |= {key: old[key] for key in ("tools", "or_tools")}
    return new | {key: item for key, item in kept.items() if key not in new}


def expectations(project: Project, subject: Subject, raw: RawRun) -> tuple[dict[str, Json], dict[str, Json]]:
    """What the fixture expects, if it can still be read, and what accepting the run would put there."""
    try:
        old = Editor(project).fixture_value(subject).get("expect") or {}
    except GoldenError:
        old = {}
    return old, accepted(old, raw)


def with_accepted(editor: Editor, subject: Subject, value: dict[str, Json], raw: RawRun) -> dict[str, Json]:
    new = expecting(value, accepted(value.get("expect", {}), raw), "recorded")
    if value.get("origin") == "decided" != new["origin"]:
        editor.written.warnings.append(f"{subject.label}: a recording has replaced what a person decided")
    return new


def apply(project: Project, decisions: list[Decision], rationale: str) -> Written:
    """All or nothing. `rationale` is for the decisions that have none of their own."""
    with editing(project, rationale) as editor:
        editor.ledger.cover(decision.failure.subject for decision in decisions)
        for decision in decisions:
            subject, raw = decision.failure.subject, decision.failure.raw
            if (obstacle := obstacle_to(editor, subject, raw)) or raw is None:
                raise Refused(f"{subject.label} cannot be accepted: {obstacle}")
            value, calls = _relaxed(editor.fixture_value(subject), decision.relaxations), None
            if decision.accept:
                value = with_accepted(editor, subject, value, raw)
                if raw.live and not raw.made_elsewhere:
                    calls = raw.first_draw_calls()
            editor.rationale = decision.rationale or rationale
            editor.put_fixture(subject, value, calls=calls)
    return editor.written
