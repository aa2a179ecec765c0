"""`runs`."""

from typing import Annotated

from typer import Argument, Option

from goldentool.cli import terminal, writing
from goldentool.cli.app import new_app
from goldentool.cli.listing import TextOrJson, out_as
from goldentool.cli.options import IgnoredParts, Maps, Message, Reader, RulesetName, Selectors, Yes
from goldentool.core.plain import count
from goldentool.history import erasure, search
from goldentool.history.catalogue import Catalogue
from goldentool.history.text import out_of_reach, run_text, runs_text, search_text
from goldentool.store.project import Project

app = new_app("Import, find, purge and erase stored runs.")

Run = Annotated[str, Argument(metavar="RUN")]


@app.command("import")
def import_(
    ruleset: RulesetName,
    file: Annotated[str, Argument(metavar="FILE", help="Traces; - is stdin.")],
    reader: Reader = None,
    maps: Maps = None,
    ignored: IgnoredParts = None,
) -> None:
    """Keep production traces as runs, redacted, and print their ids.

    \b
    Example:
      goldentool runs import agent traces.jsonl
    """
    from goldentool.history.calling import import_traces
    from goldentool.importers.reading import RunFile

    warnings: list[str] = []
    ids = import_traces(Project.open(), ruleset, RunFile(file, reader, maps or (), ignored or ()), warnings)
    terminal.out("\n".join(ids))
    terminal.warn(*warnings)


@app.command("list")
def list_(
    selectors: Selectors = None,
    limit: Annotated[int, Option(min=0, help="Show only the last so many; 0 is all.")] = 200,
    format: TextOrJson = "text",
) -> None:
    """List runs and their results, also of a fixture that was deleted.

    \b
    Examples:
      goldentool runs list
      goldentool runs list triage/double-charge
    """
    listed, total = Catalogue(Project.open()).select(selectors or [], limit)
    out_as(format, runs_text(listed), runs=listed, total=total)
    if not total:
        terminal.say("There are no runs.")
    elif total != len(listed):
        terminal.say(f"These are the last {len(listed)} of {total}; --limit 0 shows all.")


@app.command()
def show(run: Run, format: TextOrJson = "text") -> None:
    """Show one run, and whether it can become a fixture.

    \b
    Example:
      goldentool runs show 20260312T101500Z-3f9a1c77be
    """
    listed, raw = Catalogue(Project.open()).one(run)
    out_as(format, run_text(listed, raw), run=listed, raw=raw)


@app.command()
def find(text: Annotated[str, Argument(metavar="TEXT")], format: TextOrJson = "text") -> None:
    """Find the runs that mention a person or a text, redacted or not, and say what was not searched.

    \b
    Example:
      goldentool runs find customer@example.com
    """
    found = search.find(Project.open(), text)
    out_as(format, runs_text(found.runs), runs=found.runs, not_searched=found.not_searched)
    terminal.say(search_text(found))


@app.command()
def purge(
    runs: Annotated[list[str] | None, Argument(metavar="[RUN]...", help="By default, every run.")] = None,
    older_than: Annotated[
        float | None, Option(metavar="DAYS", min=0, help="Only runs older than this.")
    ] = None,
    yes: Yes = False,
) -> None:
    """Delete raw content now. Results stay, and so do fixtures' documents and recordings.

    \b
    Examples:
      goldentool runs purge
      goldentool runs purge --older-than 7
    """
    project = Project.open()
    if not runs and not older_than:
        terminal.confirm("Purge the raw content of every run?", yes, required=False)
    terminal.say(f"Purged the raw content of {count(erasure.purge(project, runs or [], older_than), 'run')}.")


@app.command()
def erase(
    runs: Annotated[list[str], Argument(metavar="RUN...")], message: Message = None, yes: Yes = False
) -> None:
    """Destroy the content of runs and all that derives from it, in frozen versions too.

    The rationale goes in git for good, so name the request and not the person.

    \b
    Example:
      goldentool runs erase 20260312T101500Z-3f9a1c77be -m "deletion request 2291"
    """
    project = Project.open()
    scopes, rationale = erasure.scopes_of(project, runs), writing.rationale(project, message)
    scope = erasure.Scope.joined(scopes)
    linked = f" and of {', '.join(scope.fixtures)}" if scope.fixtures else ""
    terminal.confirm(
        f"Destroy the content of {scope.run}{linked}? This cannot be undone.", yes, required=False
    )
    terminal.out(out_of_reach(scopes, erasure.erase(project, scopes, rationale)))
