"""`import --call`."""

from collections import defaultdict

from typer import Exit

from goldentool.authoring.questions import ask_and_keep, questionnaire
from goldentool.cli import terminal, writing
from goldentool.cli.boundary import INTERRUPTED
from goldentool.cli.learn import teachers
from goldentool.cli.progress import progress_bar, say_usage
from goldentool.core.plain import count, indented, one_line, some_of
from goldentool.core.values import brief
from goldentool.importers.reading import RunFile
from goldentool.store.project import Project

_MOST_SHOWN = 50


def import_by_calling(
    project: Project,
    ruleset: str,
    file: RunFile,
    replace: bool,
    dry_run: bool,
    learn: bool,
    max_calls: int | None,
    message: str | None,
    yes: bool,
) -> None:
    asked = questionnaire(project, ruleset, file, replace)
    terminal.warn(*asked.warnings)
    if asked.present:
        terminal.say(f"Passing over {count(asked.present, 'input')} with a fixture; --replace asks again.")
    if dry_run or not asked.values:
        for name, value in list(asked.values.items())[:_MOST_SHOWN]:
            terminal.out(one_line(f"{ruleset}/{name}  {brief(value['input'])}"))
        return terminal.say(f"{count(len(asked.values), 'input')} to ask. Nothing was called or written.")
    rationale, (teacher, offer) = writing.rationale(project, message), teachers(learn, yes)
    with progress_bar(yes) as progress:
        got = ask_and_keep(project, asked, rationale, max_calls, progress, teacher or offer)
    for name, answer in list(got.answers.items())[:_MOST_SHOWN]:
        expect = answer.value["expect"]
        terminal.out(one_line(f"{ruleset}/{name}  {brief(expect.get('output', expect.get('failure')))}"))
    writing.report_written(got.written)
    causes: defaultdict[str, list[str]] = defaultdict(list)
    for name, error in got.errors.items():
        causes[error].append(name)
    for error, names in causes.items():
        terminal.show(f"error: {indented(f'{some_of(names, 5)}: {error}', 7)}")
    say_usage(got.usage)
    if got.answers:
        terminal.say("These answers are now expected, and nobody has read them; see: goldentool diff")
    if left := len(asked.values) - len(got.answers):
        terminal.say(
            f"No fixture yet for {count(left, 'input')}; the same command goes on with those."
            if not replace
            else f"Not replaced: {count(left, 'input')}."
        )
    raise Exit(INTERRUPTED if got.interrupted else 1 if left else 0)
