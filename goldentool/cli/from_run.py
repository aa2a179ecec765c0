"""The questions that `add --from-run` asks."""

from collections import Counter

from goldentool.audit.editor import Written
from goldentool.authoring import from_run
from goldentool.authoring.fixtures import FixtureFields
from goldentool.cli import terminal
from goldentool.cli.edit import discard, in_editor
from goldentool.core.errors import Refused
from goldentool.core.layout import Subject
from goldentool.core.plain import count, indented
from goldentool.project.init import POLICY
from goldentool.store.project import Project
from goldentool.store.yaml.reading import parse_file
from goldentool.store.yaml.writing import dump


def save_run(
    project: Project,
    subject: Subject,
    run: str,
    fields: FixtureFields,
    sealed: bool,
    replace: bool | None,
    message: str | None,
    yes: bool,
) -> Written:
    candidate = from_run.candidate_from(project, subject, run, fields)
    asking = terminal.is_interactive() and not yes
    if chosen := from_run.stand_ins(candidate):
        kinds = Counter(kind.lower().replace("_", " ") for kind, _ in chosen.values())
        listed = ", ".join(f"{number} {kind}" for kind, number in kinds.items())
        terminal.say(f"The run holds redacted or likely personal values: {listed}.")
        if replace is None:
            replace = not asking or terminal.agrees(
                "Replace them with synthetic ones, the same way everywhere?", True
            )
        if replace:
            candidate = from_run.with_stand_ins(project, candidate, chosen)
            terminal.say("They were replaced in the input, the expectation, text documents and recordings.")
    _show(candidate, sealed)
    while (
        asking
        and (answer := terminal.ask("Is this what it should give? [y]es, [e]dit it, [n]o").lower()[:1]) != "y"
    ):
        if answer == "n":
            raise Refused("not confirmed; nothing was changed")
        if answer == "e":
            copy = in_editor(project, "expect.yaml", dump(candidate.value["expect"]))
            candidate = candidate._replace(
                value=candidate.value | {"expect": parse_file(copy.read_bytes(), str(copy))}
            )
            discard(copy)
            _show(candidate, sealed)
    if not sealed:
        terminal.say(f"{POLICY} If this is not synthetic, use --sealed.")
    terminal.confirm(
        "Save it, sealed?" if sealed else "Do you affirm that the input and expectation are synthetic?", yes
    )
    return from_run.save(project, candidate, sealed, terminal.rationale(message))


def _show(candidate: from_run.Candidate, sealed: bool) -> None:
    shown = {key: candidate.value[key] for key in ("input", "expect")}
    terminal.show("  " + indented(dump(shown).decode().rstrip(), 2))
    erasable = ["the input and the expectation"] * sealed + [
        f"the document {name}" for name in candidate.documents
    ]
    erasable += [count(len(candidate.calls), "recorded model call")] if candidate.calls else []
    tracked = "only digests and document names" if sealed else "the input and the expectation above"
    terminal.say(f"In git for good: {tracked}.")
    terminal.say(f"In the vault, where it can be erased: {', '.join(erasable) or 'nothing'}.")
