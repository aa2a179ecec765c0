"""`edit`, `mv` and `rm`."""

import shutil
from typing import Annotated

from typer import Argument, Option

from goldentool.audit.editor import Written
from goldentool.authoring import by_hand, fixtures
from goldentool.authoring.fixtures import FixtureFields
from goldentool.cli import options, terminal, writing
from goldentool.cli.options import json_option, read_documents
from goldentool.core.errors import GoldenError
from goldentool.core.plain import count
from goldentool.runner.selection import new_fixture, one_fixture, parse_selector, select, working
from goldentool.store.project import Project


def edit(
    selectors: options.SomeSelectors,
    input: options.InputJson = None,
    output: options.OutputJson = None,
    failure: options.Failure = None,
    tools: options.ToolsJson = None,
    document: options.Documents = None,
    remove_document: Annotated[list[str] | None, Option(metavar="NAME", help="Remove a document.")] = None,
    dataset: options.Pins = None,
    ignore: options.Ignore = None,
    tag: options.Tags = None,
    description: options.Description = None,
    origin: options.ExpectationOrigin = None,
    message: options.Message = None,
    yes: options.Yes = False,
) -> None:
    """Change fixtures by options, or fixtures and rulesets in your editor, under one rationale.

    \b
    Examples:
      goldentool edit triage/refund -m "refunds over 100 now escalate"
      goldentool edit triage/refund --output @new.json -m "new summary style"
      goldentool edit 'triage/refund-*' triage/late --tag billing -m "group by team"
      goldentool edit triage -m "wording of summaries is free"
    """
    if output is not None and failure:
        raise GoldenError("give --output or --failure, not both")
    documents = {**dict.fromkeys(remove_document or ()), **read_documents(document)}
    values = json_option(input, "--input"), json_option(output, "--output"), json_option(tools, "--tools")
    fields = FixtureFields(
        *values, failure, documents, dataset or [], ignore or [], tag or [], description, origin
    )
    project = Project.open()
    writing.require_rationale_source(project, message)
    if fields != FixtureFields():
        subjects = working(select(project, selectors))
        if whole := next((text for text in selectors if parse_selector(project, text).is_ruleset), None):
            advice = f"for all of its fixtures, write '{whole}/*'"
            raise GoldenError(f"{whole!r} is not one fixture, and these options are for fixtures; {advice}")
        if len(subjects) > 1:
            terminal.confirm(f"Change {len(subjects)} fixtures?", yes, required=False)
        written = fixtures.edit_fixtures(project, subjects, fields, writing.rationale(project, message))
    elif (edited := _by_hand(project, selectors, message)) is None:
        return terminal.say("Nothing changed.")
    else:
        written = edited
    writing.report_written(written)
    if not written.entries:
        terminal.say("What is expected did not change, so there is no audit entry.")
    return None


def _by_hand(project: Project, selectors: list[str], message: str | None) -> Written | None:
    drafts, drift = by_hand.open_drafts(project, selectors)
    terminal.warn(*drift)
    names = {d: d.subject.path if drafts[1:] else d.subject.path.rpartition("/")[2] for d in drafts}
    folder = writing.all_in_editor(project, {name: draft.text for draft, name in names.items()})
    texts = {draft: (folder / name).read_bytes() for draft, name in names.items()}
    changed = {draft: text for draft, text in texts.items() if text != draft.text}
    try:
        written = (
            by_hand.save_drafts(project, changed, writing.rationale(project, message)) if changed else None
        )
    except (GoldenError, KeyboardInterrupt):
        kept = folder if drafts[1:] else folder / names[drafts[0]]
        terminal.say(f"Nothing was changed. Your edit is kept in {kept}")
        raise
    shutil.rmtree(folder)
    return written


def mv(
    old: options.FixtureName,
    new: Annotated[str, Argument(metavar="NEW", help="RULESET/ID, or just an id.")],
    message: options.Message = None,
    yes: options.Yes = False,
) -> None:
    """Rename a fixture, with its documents and recordings.

    \b
    Example:
      goldentool mv triage/refund triage/billing/refund -m "group by team"
    """
    project = Project.open()
    source = one_fixture(project, old)
    destination = new_fixture(new if "/" in new else f"{source.ruleset}/{new}")
    writing.report_written(
        fixtures.move_fixture(project, source, destination, writing.rationale(project, message))
    )


def rm(
    selectors: Annotated[list[str], Argument(metavar="SELECTOR...")],
    message: options.Message = None,
    yes: options.Yes = False,
) -> None:
    """Delete fixtures. Their audit trail stays, with a tombstone.

    \b
    Example:
      goldentool rm triage/old-case -m "the feature was retired"
    """
    project = Project.open()
    subjects = working(select(project, selectors))
    writing.require_rationale_source(project, message)
    what = subjects[0].label if len(subjects) == 1 else count(len(subjects), "fixture")
    terminal.confirm(f"Delete {what}?", yes, required=len(subjects) > 1)
    writing.report_written(fixtures.remove_fixtures(project, subjects, writing.rationale(project, message)))
