"""The third step: from a job to its outcome, by calling the target or taking the one that was given."""

from collections.abc import Iterator
from contextlib import contextmanager

from goldentool.compare.evidence import Evidence
from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.values import Json, to_json
from goldentool.runner.endings import NOTHING, Execution, require_a_whole_reply, require_an_ending
from goldentool.runner.jobs import Job, JobContent
from goldentool.runner.slot import JobSlot
from goldentool.runner.world import JobWorld
from goldentool.targets.processes import Processes, how_it_ended


@contextmanager
def staged(job: Job, processes: Processes, errors: list[str]) -> Iterator[None]:
    """Set-up, and the tear-down that follows it whatever happens. A tear-down's fault goes in `errors`."""

    def step(name: str, argv: list[str] | None) -> None:
        if argv and job.given is None:
            env, input = {"GOLDENTOOL_FIXTURE": job.label}, to_json(job.input).encode()
            try:
                ended = processes.run(argv, env, input, job.ruleset.bounds, keep_children=True)
            except NoVerdict as error:
                raise NoVerdict(f"{name}: {error}") from None
            if ended.code:
                raise NoVerdict(f"{name} {how_it_ended(ended.code, ended.log)}")

    try:
        step("setup", job.fixture.setup or job.ruleset.file.setup)
        yield
    finally:
        try:
            step("teardown", job.fixture.teardown or job.ruleset.file.teardown)
        except NoVerdict as error:
            errors.append(str(error))


def look_before(content: JobContent, slot: JobSlot) -> dict[int, Json]:
    """The world as each effect check finds it, before the target runs."""
    job, outcome = content.job, NOTHING
    return {
        id(check): check.look_before(Evidence(job.input, outcome, JobWorld(content, slot, outcome)))
        for check in job.effects
    }


def execute(content: JobContent, slot: JobSlot) -> Execution:
    job = content.job
    outcome = job.ruleset.file.shaped(job.given.outcome, job.input) if job.given else NOTHING
    try:
        if job.given:
            _ = content.datasets
            if job.given.secrets:
                slot.resources.gateway.learn(job.given.secrets)
            require_an_ending(job, outcome)
            require_a_whole_reply(job, outcome)
            return Execution(outcome)
        before = look_before(content, slot)
        from goldentool.runner.calling import call_target

        execution = call_target(content, slot)
        return execution._replace(before=before) if before else execution
    except GoldenError as error:
        return Execution(outcome, error=error)
