"""`request` and `activate`."""

from typing import Annotated

from typer import Exit, Option

from goldentool.cli import terminal, writing
from goldentool.cli.options import (
    IgnoredParts,
    Jobs,
    Maps,
    MaxCalls,
    Message,
    Outputs,
    Reader,
    RulesetName,
    Yes,
)
from goldentool.cli.progress import outputs_file, progress_bar, say_afterword
from goldentool.cli.reporting import emit
from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.core.layout import VersionNumber
from goldentool.core.plain import count, one_line
from goldentool.release.activation import ComparisonFailed, Signed, activate_version, push_tag
from goldentool.release.request import request_version
from goldentool.runner.batch import BatchOptions
from goldentool.store.project import Project

Push = Annotated[bool, Option("--push", help="Push the tag.")]


def split_version(text: str) -> tuple[str, VersionNumber | None]:
    ruleset, at, version = text.partition("@")
    if at and not layout.parse_version(version):
        raise GoldenError(f"{text!r} is not RULESET or RULESET@vN")
    return ruleset, layout.parse_version(version)


def announce(project: Project, signed: Signed, push: bool) -> None:
    terminal.out(one_line(f"{signed.tag} is signed by {signed.signer}, and verifies."))
    if push:
        push_tag(project, signed)
        terminal.say(f"Pushed to {signed.remote}.")
    else:
        terminal.out(one_line(f"A tag needs a push of its own: git push {signed.remote} {signed.tag}"))


def request(
    ruleset: RulesetName,
    record_missing: Annotated[
        bool, Option("--record-missing", help="First record the calls that have no recording.")
    ] = False,
    outputs: Outputs = None,
    reader: Reader = None,
    maps: Maps = None,
    ignored: IgnoredParts = None,
    jobs: Jobs = None,
    max_calls: MaxCalls = None,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Run the gate, and write the request to activate a ruleset's present version.

    \b
    Examples:
      goldentool request triage -m "ready for the March release"
      goldentool request triage --record-missing -m "ready for the March release"
    """
    project = Project.open()
    rationale = writing.rationale(project, message)
    options = BatchOptions(outputs_file(outputs, reader, maps, ignored), jobs=jobs, max_calls=max_calls)
    with progress_bar(yes) as progress:
        made = request_version(project, ruleset, rationale, record_missing, options, progress)
    writing.report_written(made.written)
    say_afterword(made.report)
    emit(project, made.report, "text", None)
    path = layout.request_file(ruleset, made.request.number)
    if made.request.gate != "passed":
        terminal.say(
            f"The gate failed, and {path} says so. "
            "It cannot be activated: mend the fixtures and request again."
        )
        raise Exit(1)
    changes = count(len(made.request.changes), "change")
    terminal.say(f"Staged {path}, with {changes}. The version is now locked.")
    terminal.say(f"Commit it and have it reviewed; then a signer runs: goldentool activate {ruleset}")


def activate(
    ruleset: RulesetName,
    push: Push = False,
    outputs: Outputs = None,
    reader: Reader = None,
    maps: Maps = None,
    ignored: IgnoredParts = None,
    jobs: Jobs = None,
    yes: Yes = False,
) -> None:
    """Repeat the comparison on this commit, then freeze the version with a signed tag.

    On a version whose signer was revoked, it adds your countersignature.

    \b
    Examples:
      goldentool activate triage --push
      goldentool activate triage@v1
    """
    project = Project.open()
    others = "--others", "--exclude-standard", "--directory", "--no-empty-directory"
    if untracked := project.repo.paths("ls-files", "-z", *others):
        terminal.warn(
            f"the tag will lack untracked files that the target may use: {', '.join(untracked[:5])}"
        )
    try:
        with progress_bar() as progress:
            options = BatchOptions(outputs_file(outputs, reader, maps, ignored), jobs=jobs)
            signed = activate_version(project, *split_version(ruleset), options, progress)
    except ComparisonFailed as failure:
        emit(project, failure.report, "text", None)
        raise
    announce(project, signed, push)
