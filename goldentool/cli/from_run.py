"""The questions that `add --from-run` asks."""

import shutil
from collections import Counter

from goldentool.audit.editor import Written
from goldentool.authoring import from_run
from goldentool.authoring.fixtures import FixtureFields
from goldentool.cli import terminal, writing
from goldentool.core.errors import Refused
from goldentool.core.layout import Subject
from goldentool.core.origins import expecting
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
            question = "Replace them with synthetic ones, the same way everywhere?"
            replace = not asking or terminal.agrees(question, True)
        if replace:
            candidate = from_run.with_stand_ins(project, candidate, chosen)
            terminal.say("They were replaced in the input, the expectation, text documents and recordings.")
    terminal.show(from_run.candidate_text(candidate, sealed))
    question = "Is this what it should give? [y]es, [e]dit it, [n]o"
    while asking and (answer := terminal.ask(question).lower()[:1]) != "y":
        if answer == "n":
            raise Refused("not confirmed; nothing was changed")
        if answer == "e":
            copy = writing.in_editor(project, "expect.yaml", dump(candidate.value["expect"]))
            expect = parse_file(copy.read_bytes(), str(copy))
            candidate = candidate._replace(value=expecting(candidate.value, expect, "decided"))
            shutil.rmtree(copy.parent)
            terminal.show(from_run.candidate_text(candidate, sealed))
    if not sealed:
        terminal.say(f"{POLICY} If this is not synthetic, use --sealed.")
    terminal.confirm(
        "Save it, sealed?" if sealed else "Do you affirm that the input and expectation are synthetic?", yes
    )
    return from_run.save(project, candidate, sealed, writing.rationale(project, message))
