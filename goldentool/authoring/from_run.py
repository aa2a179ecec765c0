"""Saving a run as a fixture, with its documents and recordings in the vault."""

import datetime
from collections import Counter
from typing import NamedTuple

from msgspec import UNSET

from goldentool.audit.editor import Editor, Written, editing
from goldentool.audit.rationales import require_rationale
from goldentool.audit.validation import require_runnable
from goldentool.authoring.fixtures import FixtureFields
from goldentool.authoring.rehearsal import Rehearsal, rehearse
from goldentool.core import layout
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.fixture import FixtureFile, Source, expectation_of
from goldentool.core.layout import Subject
from goldentool.core.plain import count, indented
from goldentool.core.recording import Call
from goldentool.core.values import Json, nodes, to_json
from goldentool.history.catalogue import Catalogue
from goldentool.redaction import sensitive
from goldentool.redaction.redactor import PLACEHOLDER, Found
from goldentool.redaction.runs import call_values, changed_calls, redactor_for, text_of
from goldentool.store.project import Project
from goldentool.store.yaml.typed import convert
from goldentool.store.yaml.writing import yaml_text

_DAYS_TO_MEND = 30


class Candidate(NamedTuple):
    """`value` goes in git, unless it is sealed; `documents` and `calls` go to the vault."""

    subject: Subject
    value: dict[str, Json]
    documents: dict[str, bytes]
    calls: list[Call]
    has_crashed: bool = False


def candidate_from(project: Project, subject: Subject, run: str, fields: FixtureFields) -> Candidate:
    catalogue, cannot = Catalogue(project), f"the run {run} cannot become a fixture"
    listed, raw = catalogue.one(run)
    if raw is None or listed.why_not:
        raise Refused(f"{cannot}: {listed.why_not}")
    editor = Editor(project)
    editor.require_new([subject])
    editor.require_editable(subject)
    documents = catalogue.runs.documents(run)
    if raw.documents and raw.fixture:
        source = Subject(raw.ruleset, raw.fixture)
        try:
            documents = editor.content.documents(source, editor.suite.fixture(source))
        except GoldenError as error:
            raise Refused(f"{cannot}: its documents are gone ({error})") from None
    if missing := set(raw.documents) - set(documents):
        raise Refused(f"{cannot}: its document {min(missing)} is gone")
    value = {
        "input": raw.input,
        "expect": {} if raw.error else expectation_of(raw.outcome, empty_tools=raw.made_elsewhere),
        "source": Source(run, list(raw.derives_from)).plain(),
    }
    if not raw.error:
        value["origin"] = "recorded"
    if raw.datasets:
        value["datasets"] = {name: dataset.plain() for name, dataset in raw.datasets.items()}
    calls = [call for call in raw.first_draw_calls() if call.by_target]
    return Candidate(
        subject, fields.applied_to(value, editor, subject.ruleset), documents, calls, raw.has_crashed
    )


def _texts(candidate: Candidate) -> dict[str, str]:
    return {name: text for name, data in candidate.documents.items() if (text := text_of(data)) is not None}


def stand_ins(candidate: Candidate) -> dict[str, tuple[str, str]]:
    """For each placeholder and each value that looks personal: its kind, and a synthetic value."""
    values = [candidate.value, *_texts(candidate).values(), *call_values(candidate.calls)]
    whole = to_json([value for value in values if value is not UNSET])
    kinds = {match[0]: match[1] for match in PLACEHOLDER.finditer(whole)}
    strings = (node for _, node in nodes(values) if isinstance(node, str))
    found = (pair for text in strings for pair in sensitive.find_sensitive(text))
    kinds |= {value: kind for value, kind in found if not sensitive.is_synthetic(value)}
    numbers: Counter[str] = Counter()
    chosen = {}
    for old, kind in kinds.items():
        while old not in chosen:
            numbers[kind] += 1
            if (new := sensitive.stand_in(kind, numbers[kind])) not in whole:
                chosen[old] = kind, new
                whole += new
    return chosen


def with_stand_ins(project: Project, candidate: Candidate, chosen: dict[str, tuple[str, str]]) -> Candidate:
    """The same value gets the same stand-in everywhere, so that the fixture still replays."""
    redactor = redactor_for(project, project.work_tree().config)
    swap = Found(redactor, {old: new for old, (_, new) in chosen.items()}).apply
    documents = candidate.documents | {name: swap(text).encode() for name, text in _texts(candidate).items()}
    calls = changed_calls(candidate.calls, swap)
    return candidate._replace(value=swap(candidate.value), documents=documents, calls=calls)


def save(project: Project, candidate: Candidate, sealed: bool, rationale: str) -> Written:
    subject = candidate.subject
    value, played = _runnable(project, candidate, require_rationale(rationale))
    with editing(project, rationale) as editor:
        editor.require_new([subject])
        source = value["source"]
        if erased := editor.content.erased_runs & {source["run"], *source.get("derives_from", [])}:
            raise Refused(f"the run {min(erased)} was erased")
        editor.put_fixture(subject, value, documents=candidate.documents, calls=candidate.calls, seal=sealed)
        editor.written.notes += _notes(editor, candidate, value, played, sealed)
    return editor.written


def _runnable(project: Project, candidate: Candidate, reason: str) -> tuple[dict[str, Json], Rehearsal]:
    """The fixture as it is to be written. A crash is its known failure, and never what it expects."""
    subject, value = candidate.subject, {k: v for k, v in candidate.value.items() if v or k != "expect"}
    fixture = convert(value, FixtureFile, subject.path)
    if not candidate.has_crashed:
        require_runnable(project.work_tree().ruleset(subject.ruleset), fixture, subject.path)
    played = rehearse(project, subject.ruleset, fixture, candidate.documents, candidate.calls)
    if played.error and not (played.crash and candidate.has_crashed):
        raise Refused(
            f"{subject.label} could not be run, so it was not written: {played.error}\n"
            f"To make a run that fits the target as it is now: goldentool call {subject.ruleset} --input JSON"
        )
    if candidate.has_crashed and (played.crash or played.untried):
        until = datetime.date.today() + datetime.timedelta(_DAYS_TO_MEND)
        value["known_failure"] = {"reason": reason, "until": str(until), "crash": played.crash or "*"}
    elif "expect" not in value:
        raise Refused("the target does not crash on this input now; say what it should give, with --output")
    return value, played


def _notes(
    editor: Editor, candidate: Candidate, value: dict[str, Json], played: Rehearsal, sealed: bool
) -> list[str]:
    label, notes = candidate.subject.label, []
    if known := value.get("known_failure"):
        notes += [f"Its crash is a known failure until {known['until']}. It fails once the crash is mended."]
    elif candidate.has_crashed:
        notes += ["The target does not crash on this input now, so it has no known failure."]
    notes += [f"It was not replayed to its end: {played.untried}."] if played.untried else []
    needs = ["this commit"]
    if played.lacks_recording:
        needs += [f'a recording, which calls the model: goldentool record {label} -m "REASON"']
    if sealed or candidate.documents or candidate.calls or played.lacks_recording:
        if not editor.suite.config.vault.remote:
            needs += [f"a repository for the vault, as vault.remote in {layout.CONFIG}"]
        needs += [
            "what went to the vault: goldentool vault push here, and goldentool vault pull there",
            "in CI, if the vault is private, its URL with a token as the secret GOLDENTOOL_VAULT_REMOTE",
        ]
    if len(needs) == 1:
        return [*notes, "A colleague's clone and CI need only this commit to run it."]
    return [*notes, "\n- ".join(["To run it, a colleague's clone and CI need:", *needs])]


def candidate_text(candidate: Candidate, sealed: bool) -> str:
    """What would be saved, and where."""
    shown = yaml_text(
        {key: candidate.value[key] for key in ("input", "expect") if key == "input" or candidate.value[key]}
    ).rstrip()
    if candidate.has_crashed:
        shown += "\n# The run crashed, which becomes a known failure. --output says what it should give."
    erasable = ["the input and the expectation"] * sealed + [f"the document {n}" for n in candidate.documents]
    kinds = Counter("request" if call.role == "world" else "model call" for call in candidate.calls)
    erasable += [count(number, f"recorded {kind}") for kind, number in kinds.items()]
    tracked = "only digests and document names" if sealed else "the input and the expectation above"
    vault = indented(f"In the vault, where it can be erased: {', '.join(erasable) or 'nothing'}.", 2)
    return f"  {indented(shown, 2)}\nIn git for good: {tracked}.\n{vault}"
