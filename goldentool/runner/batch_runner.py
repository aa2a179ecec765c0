"""Taking jobs through their steps, one at a time or on parallel threads."""

import logging
import os
import queue
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import Self

from msgspec.structs import replace

from goldentool.core.config import Config
from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.fixture import FixtureFile
from goldentool.core.network import Network
from goldentool.core.recording import Call
from goldentool.core.report import Usage
from goldentool.core.run import Finished
from goldentool.recording import peers
from goldentool.recording.mode import Mode
from goldentool.runner.endings import Execution
from goldentool.runner.evaluation import Evaluation, evaluate, load_plugins
from goldentool.runner.execution import execute, staged
from goldentool.runner.finishing import erased, finished
from goldentool.runner.jobs import Job, JobContent, LoadedRuleset
from goldentool.runner.live import seal_notices
from goldentool.runner.progress import Progress
from goldentool.runner.slot import BatchResources, JobSlot
from goldentool.store.content import Content
from goldentool.store.project import Project

_LOG = logging.getLogger(__name__)
_UNEXECUTED, _UNEVALUATED, _UNSTAGED = Execution(), Evaluation(), nullcontext()


class BatchRunner:
    """Closing it ends every process that its runs started.

    With `keeps_digests`, even a run that passed on replay notes the state of its fixture.
    """

    def __init__(
        self,
        project: Project,
        config: Config,
        mode: Mode = Mode.REPLAY,
        max_calls: int | None = None,
        keeps_digests: bool = False,
        progress: Progress | None = None,
    ) -> None:
        self.resources = BatchResources(project, config, mode, max_calls)
        if progress:
            self.resources.gateway.consent, self.resources.gateway.announce = (
                progress.permits,
                progress.announce,
            )
        self._is_live, self._keeps_digests = mode is not Mode.REPLAY, keeps_digests
        self._slots = [JobSlot(self.resources)]
        self._called: dict[str, LoadedRuleset] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self.close(at_once=error is not None)

    def close(self, at_once: bool = False) -> None:
        slots, self._slots = self._slots, []
        closers = [threading.Thread(target=slot.close, daemon=True) for slot in slots if not at_once]
        try:
            for step in (threading.Thread.start, threading.Thread.join):
                list(map(step, closers))
        finally:
            self.resources.close(at_once)

    def rest(self) -> None:
        """Stop the targets' processes, so that others may have their ports."""
        for slot in self._slots:
            slot.close()

    @property
    def usage(self) -> Usage | None:
        return self.resources.gateway.usage if self._is_live else None

    def run(self, job: Job, slot: JobSlot | None = None) -> Finished:
        """Verdicts are reached on the original values; what comes back is redacted."""
        started, slot, shared = time.monotonic(), slot or self._slots[0], self.resources
        if job.fixture.source and job.ruleset.content.erased_run(job.fixture):
            return erased(job)
        shared.processes.debugging.begin(job.label)
        content, execution, evaluation = JobContent(job, shared.redactor), _UNEXECUTED, _UNEVALUATED
        errors: list[str] = []
        try:
            if job.fixture.sealed:
                opened = job.ruleset.content.unsealed(job.subject, job.fixture)
                content = JobContent(job._replace(fixture=opened), shared.redactor)
            load_plugins(content.job)
            if job.ruleset.outside:
                job.ruleset.outside.refuse(job.checks)
            if job.ruleset.frozen:
                job.ruleset.frozen.require_scripts(job.checks)
            with staged(content.job, shared.processes, errors) if content.job.is_staged else _UNSTAGED:
                execution = execute(content, slot)
                evaluation = evaluate(content, execution, slot)
        except GoldenError as error:
            errors.insert(0, str(error))
        if errors:
            evaluation = evaluation._replace(error="\n".join(filter(None, [evaluation.error, *errors])))
        done = finished(job, content, execution, evaluation, shared, self._keeps_digests, started)
        result = done.result
        _LOG.debug("%s, draw %d: %s in %.3f s", result.fixture, job.draw, result.status, result.seconds)
        return done

    def call(
        self,
        ruleset: str,
        fixture: FixtureFile,
        documents: dict[str, bytes],
        recorded: list[Call] | None = None,
    ) -> tuple[JobContent, Execution]:
        """One execution that no fixture judges. Nothing in it is redacted yet.

        Given `recorded` calls, it is sealed whatever its ruleset says.
        """
        project, errors, execution = self.resources.project, list[str](), Execution()
        if (loaded := self._called.get(ruleset)) is None:
            suite = project.work_tree(hide_ignored=False)
            loaded = self._called[ruleset] = LoadedRuleset(Content(project, suite), ruleset)
            for notice in seal_notices([loaded], self.resources.mode):
                self.resources.gateway.announce(notice)
        content = JobContent(Job(loaded, None, fixture), self.resources.redactor)
        content.documents = documents
        if recorded is not None:
            content.recorded = recorded
            loaded.file = replace(loaded.file, network=loaded.file.seal or Network("sealed"))
        try:
            with staged(content.job, self.resources.processes, errors):
                execution = execute(content, self._slots[0])
                if execution.error:
                    raise execution.error
        except NoVerdict as error:
            errors.insert(0, str(error))
        if errors != [str(execution.error)]:
            execution = execution._replace(error=NoVerdict("\n".join(errors)) if errors else None)
        return content, execution

    def run_all(self, jobs: Iterable[Job], threads: int) -> Iterator[tuple[int, Job, Finished]]:
        """Each run as it finishes, with its position. Jobs are taken only as threads come free."""
        numbered = enumerate(jobs)
        if threads == 1:
            yield from ((position, job, self.run(job)) for position, job in numbered)
            return
        done: queue.Queue[tuple[int, Job, Finished] | BaseException | None] = queue.Queue(threads * 64)
        taking, stopped = threading.Lock(), threading.Event()

        def work(slot: JobSlot) -> None:
            try:
                while not stopped.is_set():
                    with taking:
                        position, job = next(numbered, (0, None))
                    if job is None:
                        break
                    done.put((position, job, self.run(job, slot)))
                done.put(None)
            except BaseException as error:
                done.put(error)

        # With a core for each, imports take no longer side by side than one does alone.
        self.resources.imports_once = threads > max(os.cpu_count() or 1, 4) and peers.can_tell()
        self._slots += [JobSlot(self.resources) for _ in range(threads - len(self._slots))]
        for slot in self._slots[:threads]:
            threading.Thread(target=work, args=(slot,), daemon=True).start()
        try:
            while threads:
                item = done.get()
                if isinstance(item, BaseException):
                    raise item
                if item is None:
                    threads -= 1
                else:
                    yield item
        finally:
            stopped.set()
