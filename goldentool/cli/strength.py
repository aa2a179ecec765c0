"""`strength`."""

from typing import Annotated, Literal

from typer import Option

from goldentool.cli import terminal
from goldentool.cli.options import Selectors
from goldentool.core.errors import GoldenError
from goldentool.diff.sides import resolve
from goldentool.learning.strength import text
from goldentool.learning.strength.measuring import Measure, counterparts, measure_strength
from goldentool.runner.selection import select
from goldentool.store.project import Project


def strength(
    selectors: Selectors = None,
    least: Annotated[
        float | None, Option("--min", min=0, max=1, metavar="SCORE", help="Fail below this score.")
    ] = None,
    base: Annotated[
        str | None, Option(metavar="REV", help="Compare with a commit, a branch or RULESET@vN.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Choose other damage.")] = 0,
    whole: Annotated[bool, Option("--all", help="Show every fixture, and not the ten weakest.")] = False,
    no_code: Annotated[bool, Option("--no-code", help="Run no Python check, plug-in or model.")] = False,
    format: Annotated[
        Literal["text", "json", "markdown"], Option("--format", help="The form of the output.")
    ] = "text",
) -> None:
    """Damage each approved run, and show what the rules would miss. It calls no target or provider.

    \b
    Examples:
      goldentool strength triage
      goldentool strength triage --min 0.8
      goldentool strength --base main --format markdown
    """
    if least is not None and not 0 <= least <= 1:
        raise GoldenError("--min takes a score from 0 to 1")
    project, measure, before = Project.open(), Measure(seed, not no_code), None
    groups = select(project, selectors or [])
    if base is not None:
        if base.partition("/")[0] in groups[0].suite.ruleset_names() and not project.repo.commit(base):
            raise GoldenError(f"--base takes a commit, a branch or RULESET@vN, and {base} is none of them")
        side, _ = resolve(project, [base], staged=False, direct=False)
        try:
            earlier = counterparts(project, side.suite, selectors or [], groups)
            before = measure_strength(project, earlier, measure._replace(advises=False))
        except GoldenError as error:
            raise GoldenError(f"at {side.label}: {error}") from None
    found = measure_strength(project, groups, measure)
    if format == "text":
        terminal.out(text.strength_text(found, before, terminal.paint(), whole))
    else:
        terminal.out((text.strength_json if format == "json" else text.strength_markdown)(found, before))
    terminal.warn(*text.strength_warnings(found))
    found.require(least)


def say_strength(project: Project, rulesets: list[str]) -> None:
    """After a change of rules, which stands whether or not they can be measured."""
    try:
        found = measure_strength(project, select(project, rulesets), Measure(advises=False))
    except GoldenError as error:
        terminal.warn(f"strength was not measured: {error}")
    else:
        terminal.out(text.summary_text(found, rulesets))
