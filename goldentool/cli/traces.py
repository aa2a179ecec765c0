"""`traces`."""

import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated

from msgspec.structs import replace
from typer import Argument, Exit, Option

from goldentool.cli import terminal
from goldentool.cli.app import new_app
from goldentool.cli.options import IgnoredParts, Jobs, Live, Maps, MaxCalls, Reader, RulesetName
from goldentool.cli.progress import say_usage
from goldentool.cli.reporting import ReportFormat, emit
from goldentool.core.errors import GoldenError
from goldentool.core.json_text import json_text
from goldentool.core.plain import count
from goldentool.core.report import FixtureResult, Report, Result, Summary
from goldentool.importers.reading import RunFile
from goldentool.recording.mode import Mode
from goldentool.runner.batch import BatchOptions
from goldentool.runner.text import heading, result_lines, summary_text
from goldentool.runner.traces import TraceCheck
from goldentool.store.project import Project

app = new_app("Check traces that have no golden answer, and export them redacted.")

_MOST_IN_A_PAGE = 10_000


def _as_fixture(result: Result) -> FixtureResult:
    return FixtureResult(result.fixture, result.status, float(result.status == "passed"))


@app.command()
def check(
    ruleset: RulesetName,
    file: Annotated[str, Argument(metavar="FILE", help="JSON, YAML, CSV or a tracer's export; - is stdin.")],
    reader: Reader = None,
    maps: Maps = None,
    ignored: IgnoredParts = None,
    critic: Annotated[
        str | None,
        Option(metavar="NAME", help="Ask only this critic, which needs nothing of the application."),
    ] = None,
    live: Live = False,
    jobs: Jobs = None,
    max_calls: MaxCalls = None,
    format: ReportFormat = "text",
) -> None:
    """Apply a ruleset's contract and checks to each trace in a file. A critic needs --live.

    \b
    Examples:
      goldentool traces check agent traces.jsonl
      goldentool traces check agent spans.json --live --format json
    """
    started, project = time.monotonic(), Project.open()
    options = BatchOptions(mode=Mode.LIVE if live else Mode.REPLAY, jobs=jobs, max_calls=max_calls)
    job = TraceCheck(project, ruleset, RunFile(file, reader, maps or (), ignored or ()), options, critic)
    statuses: Counter[str] = Counter()

    def counted() -> Iterator[Result]:
        for result in job.results():
            statuses[result.status] += 1
            yield result

    if format == "text":
        paint = terminal.paint()
        for result in counted():
            if lines := result_lines(result, paint):
                head = f"{heading(result.status, result.fixture, paint)}  (line {result.line})"
                terminal.out("\n".join([head, *lines, ""]))
        terminal.out(f"{summary_text(Summary.of(statuses))} in {time.monotonic() - started:.1f} s.")
    elif format == "json":
        _print_json(counted(), statuses)
    else:
        kept: dict[bool, list[Result]] = {True: [], False: []}
        for result in counted():
            group = kept[result.status == "passed"]
            group += [result] if len(group) < _MOST_IN_A_PAGE else []
        results, total = kept[False] + kept[True], statuses.total()
        cut = [f"only {len(results)} of {total} traces are listed"] if len(results) < total else []
        fixtures, seconds = list(map(_as_fixture, results)), round(time.monotonic() - started, 3)
        report = Report(1, Summary.of(statuses), fixtures, results, seconds=seconds, live=live)
        emit(project, replace(report, warnings=cut + job.warnings, usage=job.usage), format, None)
    terminal.warn(*job.warnings)
    say_usage(job.usage)
    raise Exit(1 if statuses["failed"] or statuses["error"] else 0)


@app.command()
def export(
    selector: Annotated[str, Argument(metavar="RULESET", help="Without FILE, also some of its fixtures.")],
    file: Annotated[
        str | None, Argument(metavar="[FILE]", help="Traces; - is stdin. By default, the last batch's runs.")
    ] = None,
    reader: Reader = None,
    maps: Maps = None,
    ignored: IgnoredParts = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", dir_okay=False, help="By default, stdout.")
    ] = None,
) -> None:
    """Write traces as JSON Lines, redacted, for a critic on another host.

    \b
    Examples:
      goldentool traces export agent -o redacted.jsonl
      goldentool traces export agent spans.json -o redacted.jsonl
    """
    from goldentool.history.export import exported

    if file is None and (reader or maps or ignored):
        raise GoldenError("these options say how to read a file of traces; name one")
    source = None if file is None else RunFile(file, reader, maps or (), ignored or ())
    warnings, total = list[str](), 0
    # A bad line leaves no half export, and the file that is read may be the one that is written.
    with tempfile.TemporaryFile("w+", encoding="utf-8") as spool:
        for line in exported(Project.open(), selector, source, warnings):
            print(line, file=spool)
            total += 1
        spool.seek(0)
        with output.open("w", encoding="utf-8") if output else nullcontext(sys.stdout) as out:
            out.writelines(spool)
    terminal.warn(*warnings)
    terminal.say(f"Exported {count(total, 'trace')}, redacted.")


def _print_json(results: Iterator[Result], statuses: Counter[str]) -> None:
    """Both lists wait in files, so memory stays flat and a bad line leaves no half report."""
    spool = partial(tempfile.TemporaryFile, "w+", encoding="utf-8")
    with spool() as fixtures, spool() as runs:
        for number, result in enumerate(results):
            separator = ",\n" if number else "\n"
            fixtures.write(separator + json_text(_as_fixture(result), -1))
            runs.write(separator + json_text(result, -1))
        sys.stdout.write(f'{{"format": 1, "summary": {json_text(Summary.of(statuses), 0)}')
        for key, spooled in (("fixtures", fixtures), ("results", runs)):
            sys.stdout.write(f', "{key}": [')
            spooled.seek(0)
            shutil.copyfileobj(spooled, sys.stdout)
            sys.stdout.write("\n]")
        print("}")
