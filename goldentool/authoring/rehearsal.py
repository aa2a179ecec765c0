"""Replaying a fixture before it is written, to see that it can be run."""

from collections.abc import Mapping
from typing import NamedTuple

from goldentool.core.errors import TargetCrash
from goldentool.core.fixture import FixtureFile
from goldentool.core.recording import Call
from goldentool.runner.batch_runner import BatchRunner
from goldentool.store.project import Project
from goldentool.targets.target import Target

_UNRECORDED = ("has no recording", "cannot be recorded")


class Rehearsal(NamedTuple):
    """`untried` says why it was not played to its end. `error` is redacted, and `crash` is its kind."""

    untried: str | None = None
    lacks_recording: bool = False
    error: str | None = None
    crash: str | None = None


def rehearse(
    project: Project, ruleset: str, fixture: FixtureFile, documents: Mapping[str, bytes], calls: list[Call]
) -> Rehearsal:
    """Nothing leaves the machine, so a real incident's requests are not sent again."""
    suite = project.work_tree(hide_ignored=False)
    file = suite.ruleset(ruleset)
    if not file.target:
        return Rehearsal(f"{ruleset} has no target, so only run --outputs can judge it")
    if isinstance(target := file.target.kind, Target) and target.is_hidden:
        return Rehearsal("its target is a server that goldentool does not start")
    with BatchRunner(project, suite.config) as runner:
        content, execution = runner.call(ruleset, fixture, dict(documents), calls)
    if execution.error is None:
        return Rehearsal()
    said = str(execution.error)
    if isinstance(execution.error, TargetCrash):
        return Rehearsal(error=content.conceal(said), crash=execution.error.kind)
    if any(words in said for words in _UNRECORDED):
        if not file.seal and said.startswith(("the target's request to", "the target's connection")):
            return Rehearsal(f"{ruleset} is not sealed, and its target would have reached the network")
        if not calls:
            return Rehearsal("the run came without its requests", lacks_recording=True)
    return Rehearsal(error=content.conceal(said))
