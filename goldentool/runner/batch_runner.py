"""Running cases, one at a time or on parallel workers."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Self

from goldentool.core import clock, digest
from goldentool.core.config import Config
from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.findings import Finding
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import Outcome
from goldentool.core.recording import Recording
from goldentool.core.report import Result, Status, Usage
from goldentool.core.run import Finished, RawRun
from goldentool.recording.mode import Mode
from goldentool.redaction.runs import raw_values, redacted, redactor_for
from goldentool.runner.evaluation import judge
from goldentool.runner.execution import Trial
from goldentool.runner.jobs import Job, LoadedRuleset
from goldentool.runner.slot import JobSlot
from goldentool.store.content import Content
from goldentool.store.ledger import manifest
from goldentool.store.project import Project
from goldentool.targets.processes import Processes

if TYPE_CHECKING:
    from goldentool.recording.client import Gateway
    from goldentool.recording.proxy import Proxy


class BatchRunner:
    """What the runs of one batch share. Closing it ends every process that they started."""

    def __init__(
        self, project: Project, config: Config, mode: Mode = Mode.REPLAY, max_calls: int | None = None
    ) -> None:
        self._project, self._config, self.mode, self._max_calls = project, config, mode, max_calls
        self.processes = Processes(project.root)
        self.redactor = redactor_for(project, config)
        self.seat = JobSlot(self)
        self._lock = threading.Lock()
        self._proxy: Proxy | None = None
        self._gateway: Gateway | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self.close(at_once=error is not None)

    def close(self, at_once: bool = False) -> None:
        if not at_once:
            self.seat.close()
        self.processes.close()
        if self._proxy:
            self._proxy.close()

    def proxy(self) -> "Proxy":
        with self._lock:
            if self._proxy is None:
                from goldentool.recording.proxy import Proxy

                self._proxy = Proxy()
            return self._proxy

    def gateway(self) -> "Gateway":
        with self._lock:
            if self._gateway is None:
                from goldentool.recording.client import Gateway

                self._gateway = Gateway(self._config, self.mode, self._max_calls, self.redactor.secrets)
            return self._gateway

    def scratch(self) -> str:
        return self._project.state_folder("scratch")

    @property
    def usage(self) -> Usage | None:
        if self.mode is Mode.REPLAY:
            return None
        return self._gateway.usage if self._gateway else Usage()

    def run(self, case: Job, seat: JobSlot | None = None, keep_digest: bool = False) -> Finished:
        """Verdicts are reached on the original values; what comes back is redacted."""
        started = time.monotonic()
        trial, content = Trial(self, seat or self.seat, case), case.bench.content
        findings: list[Finding] = []
        error = None
        if content.erased_run(case.fixture):
            raw = self.raw(trial, findings, None)
            return Finished(Result(case.label, raw.id, case.draw, "erased", []), raw)
        try:
            trial.fixture = content.unsealed(case.subject, case.fixture)
            with trial.staged():
                trial.produce()
                judge(trial, findings)
        except GoldenError as fault:
            error = str(fault)
        status: Status = "error" if error else "failed" if any(f.fails for f in findings) else "passed"
        worth_keeping = keep_digest or status == "failed" or self.mode is not Mode.REPLAY or case.draw > 0
        raw = self.raw(trial, findings, error, _digest(case) if worth_keeping and not error else None)
        try:
            if not _only_repeats_the_fixture(raw, trial.fixture):
                keep = trial.owns if case.fixture_id else None
                raw = redacted(raw, self.redactor.scan(raw_values(raw), keep))
        except GoldenError as fault:
            status, raw = (
                "error",
                RawRun(raw.id, raw.ruleset, raw.fixture, Outcome(), error=f"cannot redact: {fault}"),
            )
        result = Result(
            fixture=case.label,
            run=raw.id,
            draw=case.draw,
            status=status,
            findings=raw.findings,
            error=raw.error,
            seconds=round(time.monotonic() - started, 4),
            models=_served(trial),
            private="sealed" if case.fixture.sealed else "vault" if case.fixture.vault else "",
        )
        return Finished(result, raw)

    def raw(
        self, trial: Trial, findings: list[Finding], error: str | None, digest: str | None = None
    ) -> RawRun:
        """Not yet redacted."""
        case = trial.case
        return RawRun(
            id=clock.new_id(5),
            ruleset=case.bench.name,
            fixture=case.fixture_id,
            outcome=trial.outcome,
            input=trial.input,
            draw=case.draw,
            derives_from=case.fixture.lineage,
            findings=findings,
            error=error,
            recording=Recording.fold(trial.calls) if trial.calls else None,
            documents=tuple(case.fixture.documents),
            datasets=case.fixture.datasets,
            digest=digest,
            live=self.mode is not Mode.REPLAY,
            frozen_version=case.bench.version,
            made_elsewhere=case.given is not None,
            trace_id=case.given.id if case.given and not case.fixture_id else None,
        )

    def run_all(
        self, cases: Iterable[Job], jobs: int, run: Callable[[Job, JobSlot], Finished] | None = None
    ) -> Iterator[tuple[int, Job, Finished]]:
        """Each run as it finishes, with its position. Cases are taken only as workers come free."""
        run = run or self.run
        numbered = enumerate(cases)
        if jobs == 1:
            for position, case in numbered:
                yield position, case, run(case, self.seat)
            return
        done: queue.Queue[tuple[int, Job, Finished] | BaseException | None] = queue.Queue(jobs * 64)
        taking, stopped = threading.Lock(), threading.Event()

        def work() -> None:
            seat = JobSlot(self)
            try:
                while not stopped.is_set():
                    with taking:
                        position, case = next(numbered, (0, None))
                    if case is None:
                        break
                    done.put((position, case, run(case, seat)))
                seat.close()
                done.put(None)
            except BaseException as error:
                done.put(error)

        for _ in range(jobs):
            threading.Thread(target=work, daemon=True).start()
        try:
            while jobs:
                item = done.get()
                if isinstance(item, BaseException):
                    raise item
                if item is None:
                    jobs -= 1
                else:
                    yield item
        finally:
            stopped.set()


def _only_repeats_the_fixture(raw: RawRun, fixture: FixtureFile) -> bool:
    """Then all of it is the fixture's own, and there is nothing to redact."""
    if raw.findings or raw.error or raw.recording or raw.outcome.tools or not fixture.expect:
        return False
    return bool(raw.outcome.output == fixture.expect.output and raw.input == fixture.input)


def _digest(case: Job) -> str | None:
    """The fixture as it was for this run, so that a later acceptance can tell that it has changed."""
    if case.fixture_id is None:
        return None
    suite, subject = case.bench.suite, case.subject
    paths = [suite.fixture_path(subject), *case.bench.content.attached(subject)]
    if suite.load(paths[0], FixtureFile) != case.fixture:
        return None  # It was edited while the batch ran.
    return digest.of_manifest(manifest(suite, subject, paths))


def _served(trial: Trial) -> tuple[str, ...]:
    if not trial.calls:
        return trial.case.given.models if trial.case.given else ()
    from goldentool.recording.observed import served_models

    return served_models(trial.calls)


def call_target(
    project: Project, ruleset: str, fixture: FixtureFile, documents: dict[str, bytes], max_calls: int | None
) -> tuple[Trial, str | None]:
    """One live run, and its error if it had one. Nothing in it is redacted yet."""
    bench = LoadedRuleset(Content(project, project.work_tree(hide_ignored=False)), ruleset)
    with BatchRunner(project, bench.config, Mode.LIVE, max_calls) as engine:
        trial = Trial(engine, engine.seat, Job(bench, None, fixture))
        trial.documents = documents
        try:
            with trial.staged():
                trial.produce()
        except NoVerdict as error:
            return trial, str(error)
    return trial, None
