"""`edit`, `mv` and `rm`."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from goldentool.authoring import by_hand, fixtures
from goldentool.cli import terminal
from goldentool.cli.fields import fields_from
from goldentool.cli.options import (
    Description,
    Documents,
    Failure,
    FixtureName,
    Ignore,
    InputJson,
    Message,
    OneSelector,
    OutputJson,
    Pins,
    Tags,
    ToolsJson,
    Yes,
    read_documents,
)
from goldentool.core.errors import GoldenError
from goldentool.core.plain import count
from goldentool.runner.selection import new_fixture, one_fixture, select, working
from goldentool.store.project import Project


def in_editor(project: Project, name: str, text: bytes) -> Path:
    """Open a copy in git's editor, and return that copy."""
    editor = project.repo.maybe("var", "GIT_EDITOR")
    chosen = any(map(os.environ.get, ("GIT_EDITOR", "VISUAL", "EDITOR"))) or project.repo.maybe(
        "config", "core.editor"
    )
    if not editor or not (chosen or terminal.is_interactive()):
        raise GoldenError(
            "there is no editor to open; set EDITOR, or give the change as options (see --help)"
        )
    copy = Path(tempfile.mkdtemp(dir=project.state_folder("scratch")), name)
    copy.write_bytes(text)
    if subprocess.run(["sh", "-c", f'{editor} "$@"', editor, copy]).returncode:
        raise GoldenError(f"the editor failed, so nothing was changed; its copy is {copy}")
    return copy


def discard(copy: Path) -> None:
    import shutil

    shutil.rmtree(copy.parent)


def edit(
    selector: OneSelector,
    input: InputJson = None,
    output: OutputJson = None,
    failure: Failure = None,
    tools: ToolsJson = None,
    document: Documents = None,
    remove_document: Annotated[list[str] | None, Option(metavar="NAME", help="Remove a document.")] = None,
    dataset: Pins = None,
    ignore: Ignore = None,
    tag: Tags = None,
    description: Description = None,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Change a fixture by options, or a fixture or a ruleset in your editor.

    \b
    Examples:
      goldentool edit triage/refund -m "refunds over 100 now escalate"
      goldentool edit triage/refund --output @new.json -m "new summary style"
      goldentool edit triage -m "wording of summaries is free"
    """
    if output is not None and failure:
        raise GoldenError("give --output or --failure, not both")
    documents = {**dict.fromkeys(remove_document or ()), **read_documents(document)}
    fields = fields_from(input, output, failure, tools, documents, dataset, ignore, tag, description)
    project = Project.open()
    terminal.require_rationale_source(message)
    if fields != fixtures.FixtureFields():
        written = fixtures.edit_fixture(
            project, one_fixture(project, selector), fields, terminal.rationale(message)
        )
    else:
        draft = by_hand.open_draft(project, selector)
        copy = in_editor(project, draft.subject.path.rpartition("/")[2], draft.text)
        if copy.read_bytes() == draft.text:
            discard(copy)
            return terminal.say("Nothing changed.")
        try:
            written = by_hand.save_draft(project, draft, copy.read_bytes(), terminal.rationale(message))
        except (GoldenError, KeyboardInterrupt):
            terminal.say(f"Nothing was changed. Your edit is kept in {copy}")
            raise
        discard(copy)
    terminal.report_written(written)
    return (
        None
        if written.entries
        else terminal.say("What is expected did not change, so there is no audit entry.")
    )


def mv(
    old: FixtureName,
    new: Annotated[str, Argument(metavar="NEW", help="RULESET/ID, or just an id.")],
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Rename a fixture, with its documents and recordings.

    \b
    Example:
      goldentool mv triage/refund triage/billing/refund -m "group by team"
    """
    project = Project.open()
    source = one_fixture(project, old)
    destination = new_fixture(new if "/" in new else f"{source.ruleset}/{new}")
    terminal.report_written(fixtures.move_fixture(project, source, destination, terminal.rationale(message)))


def rm(
    selectors: Annotated[list[str], Argument(metavar="SELECTOR...")],
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Delete fixtures. Their audit trail stays, with a tombstone.

    \b
    Example:
      goldentool rm triage/old-case -m "the feature was retired"
    """
    project = Project.open()
    subjects = working(select(project, selectors))
    terminal.require_rationale_source(message)
    what = subjects[0].label if len(subjects) == 1 else count(len(subjects), "fixture")
    terminal.confirm(f"Delete {what}?", yes, required=len(subjects) > 1)
    terminal.report_written(fixtures.remove_fixtures(project, subjects, terminal.rationale(message)))
