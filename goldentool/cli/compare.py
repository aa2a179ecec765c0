"""`compare`."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import to_builtins
from msgspec.structs import replace
from typer import Exit, Option

from goldentool.cli import terminal
from goldentool.cli.boundary import INTERRUPTED
from goldentool.cli.options import Jobs, MaxCalls, Repeat, RulesetName, Yes
from goldentool.cli.progress import progress_bar, say_usage
from goldentool.cli.reporting import format_for, is_for_the_eye, save
from goldentool.core.errors import GoldenError
from goldentool.core.json_text import document
from goldentool.core.plain import Paint
from goldentool.core.report import Usage
from goldentool.reports.contest import Contest
from goldentool.reports.formats.scores import scores_markdown, scores_text
from goldentool.reports.publishing import published
from goldentool.reports.scoreboard import Scoreboard, scoreboard
from goldentool.runner.batch import BatchOptions
from goldentool.runner.selection import select, with_tags
from goldentool.runner.variants import variants_of
from goldentool.store.project import Project

_VARY = "model, prompt, system, schema, endpoint, env.NAME, or a setting such as temperature. Repeatable."
_TO_FILE = "Write it here, in the format of the file's suffix, and print the text."


def compare(
    ruleset: RulesetName,
    vary: Annotated[list[str], Option(metavar="KEY=A,B", help=_VARY)],
    repeat: Repeat = None,
    tag: Annotated[list[str] | None, Option(help="Only fixtures with one of these tags.")] = None,
    jobs: Jobs = None,
    max_calls: MaxCalls = None,
    format: Annotated[
        Literal["text", "json", "markdown", "html"] | None, Option(help="The form of the comparison.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", dir_okay=False, help=_TO_FILE)
    ] = None,
    yes: Yes = False,
) -> None:
    """Run models, prompts or settings live, side by side: pass rate, latency and cost.

    \b
    Examples:
      goldentool compare triage --vary model=gpt-4o-mini,gpt-4.1-nano
      goldentool compare triage --vary prompt=prompt.txt,shorter.txt --repeat 5
      goldentool compare 'triage/refund-*' --vary temperature=0,1 --vary env.TOP_K=3,10 -o result.html
    """
    if (saved := format_for(format, output)) == "junit":
        raise GoldenError("JUnit XML cannot hold a comparison; use html, markdown, json or text")
    project = Project.open()
    groups = select(project, [ruleset])
    if len(groups) > 1:
        raise GoldenError(f"{ruleset!r} names several rulesets; name one")
    [selection] = with_tags(groups, tag) if tag else groups
    options = BatchOptions(repeat=repeat, jobs=jobs, max_calls=max_calls)
    contest = Contest(project, variants_of(project, selection, vary), options)
    terminal.say(contest.outlook.words)
    if contest.outlook.is_hidden:
        why = "goldentool did not start this service, and cannot hold back what it does."
        terminal.confirm(f"{why} Call it all the same?", yes)
    else:
        if not selection.suite.ruleset(selection.ruleset).seal:
            terminal.say(
                f"{selection.ruleset} is sealed for this comparison: a request that may change something "
                "is not sent, and fails its run"
            )
        terminal.confirm("Run them?", yes, required=False)
    with progress_bar() as progress:
        contenders = contest.run(progress)
    reports = [contender.report for contender in contenders]
    terminal.warn(*dict.fromkeys(warning for report in reports for warning in report.warnings))
    say_usage(Usage.total(report.usage for report in reports if report.usage))
    interrupted = reports[-1].interrupted
    contenders = [contender for contender in contenders if contender.report.results]
    public = scoreboard([side._replace(report=published(project, side.report)) for side in contenders])
    if public is None:
        terminal.say("No fixture was run by every variant, so there is nothing to compare.")
        raise Exit(INTERRUPTED if interrupted else 2)
    printed = "text" if output else format or "text"
    try:
        if output:
            save(_rendered(public, saved, interrupted, Paint()), output)
    finally:
        # A file that cannot be written does not cost what was paid for.
        shown = scoreboard(contenders) if is_for_the_eye(printed) else None
        terminal.out(_rendered(shown or public, printed, interrupted, terminal.paint()))
    for score in public.variants:
        terminal.say(f"Every run of {score.name}: goldentool report --batch {score.batch}")
    raise Exit(INTERRUPTED if interrupted else 1 if any(report.summary.errors for report in reports) else 0)


def _rendered(board: Scoreboard, format: str, interrupted: bool, paint: Paint) -> str:
    if format == "json":
        return document(**to_builtins(board), interrupted=interrupted)
    if interrupted:
        board = replace(board, notes=["interrupted: this is only what had finished", *board.notes])
    if format == "html":
        from goldentool.reports.formats.html import scores_page

        return scores_page(board)
    if format == "markdown":
        return "\n\n".join(["## goldentool compare", *scores_markdown(board)])
    return scores_text(board, paint)
