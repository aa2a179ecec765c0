"""`run --watch`."""

from collections.abc import Callable
from dataclasses import replace

from goldentool.cli import terminal
from goldentool.core.errors import GoldenError
from goldentool.core.plain import count, indented, some_of
from goldentool.core.report import Report
from goldentool.recording.mode import Mode
from goldentool.runner.batch import BatchOptions
from goldentool.runner.selection import Selection
from goldentool.runner.watching import affected, saves
from goldentool.store.project import Project
from goldentool.targets.debugging import Debugging


def watch_fixtures(
    project: Project,
    choose: Callable[[], list[Selection]],
    options: BatchOptions,
    run: Callable[[list[Selection], BatchOptions], Report],
) -> None:
    """It ends only by Ctrl-C. A file that is saved half-written is a message, and the watch goes on."""
    if options.mode is not Mode.REPLAY or options.outputs or options.shard:
        raise GoldenError(
            "--watch only replays, so that a save is free; it takes no --live, --outputs or --shard"
        )
    imports: dict[str, set[str]] = {}
    options = replace(options, debugging=Debugging(imports=imports))
    statuses: dict[str, str] = {}
    waiting: list[str] = []
    for paths in saves(project):
        waiting = list(dict.fromkeys([*waiting, *paths]))
        try:
            groups = choose()
            selected = {subject.label for group in groups for subject in group.subjects}
            statuses = {label: status for label, status in statuses.items() if label in selected}
            if statuses:
                errored = {label for label, status in statuses.items() if status == "error"}
                groups = affected(groups, waiting, imports, errored)
            if groups:
                terminal.say(f"\nChanged: {some_of(waiting, 5)}" if waiting else "")
                report = run(groups, options)
                if report.interrupted:
                    raise KeyboardInterrupt
                statuses |= {fixture.fixture: fixture.status for fixture in report.fixtures}
                red = [label for label, status in statuses.items() if status in ("failed", "error")]
                state = f"{len(red)} failing: {some_of(red, 5)}" if red else "none failing"
                terminal.say(f"Watching {count(len(statuses), 'fixture')}, {state}. Ctrl-C ends it.")
            waiting = []
        except GoldenError as error:
            if not paths:
                raise
            terminal.show(f"error: {indented(str(error), 7)}")
