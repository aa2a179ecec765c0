"""Running each variant as a live batch of its own."""

from dataclasses import replace
from typing import NamedTuple

from goldentool.core.errors import GoldenError
from goldentool.core.plain import count
from goldentool.core.report import Result
from goldentool.core.run import Finished
from goldentool.recording.mode import Mode
from goldentool.reports.scoreboard import Contender, Spent
from goldentool.runner.batch import BatchOptions, run_batch
from goldentool.runner.expansion import draws_of, jobs_of, load_job, load_rulesets
from goldentool.runner.live import forecast
from goldentool.runner.progress import Progress
from goldentool.runner.variants import Variant
from goldentool.store.project import Project


class _Share(Progress):
    """One batch's part of the whole, which has begun and been announced already."""

    def __init__(self, whole: Progress) -> None:
        self._whole = whole

    def advance(self, result: Result) -> None:
        self._whole.advance(result)


class Outlook(NamedTuple):
    """With `is_hidden`, the target is a service whose own requests cannot be held back."""

    runs: int
    words: str
    is_hidden: bool


class Contest:
    """All files are read when it is made. The cap on calls is for all variants together."""

    def __init__(self, project: Project, variants: list[Variant], options: BatchOptions) -> None:
        self._project, self._variants = project, variants
        self._options = replace(options, mode=Mode.LIVE, kind="compare")
        rulesets = load_rulesets(project, [variant.selection for variant in variants])
        self._config, ids = rulesets[0].config, variants[0].selection.ids
        self._cap = self._config.limits.max_calls if options.max_calls is None else options.max_calls
        [draws] = draws_of(rulesets[:1], options.repeat)
        firsts = (load_job(rulesets[0], name) for name in ids)
        jobs = [job for first in firsts for job in jobs_of(first, draws).values()] * len(variants)
        words = f"{len(variants)} variants of {count(len(ids), 'fixture')} make {len(jobs)} live runs, "
        is_hidden = bool(rulesets[0].target and rulesets[0].target.is_hidden)
        self.outlook = Outlook(len(jobs), words + forecast(jobs, Mode.LIVE, self._cap), is_hidden)

    def run(self, progress: Progress) -> list[Contender]:
        """Ctrl-C ends it with the batch that it met."""
        contenders, left = list[Contender](), self._cap
        progress.begin(self.outlook.runs)
        for index, variant in enumerate(self._variants):
            share = None if left is None else left // (len(self._variants) - index)
            contenders.append(contender := self._batch(variant, share, _Share(progress)))
            report = contender.report
            if report.interrupted:
                break
            if left is not None and report.usage:
                left -= report.usage.calls
            calls = (spent.calls for side in contenders for spent in side.spent.values())
            if variant.overrides and not report.summary.errors and not any(calls):
                raise GoldenError(
                    f"{variant.name} changed nothing: the target made no model call that goldentool could "
                    "see. To vary what it reads from a variable, use --vary env.NAME=a,b"
                )
        return contenders

    def _batch(self, variant: Variant, cap: int | None, progress: Progress) -> Contender:
        spent: dict[str, Spent] = {}

        def measure(finished: Finished) -> None:
            spent[finished.raw.id] = Spent.by(finished.raw, self._config)

        options = replace(self._options, max_calls=cap, overrides=variant.overrides)
        report = run_batch(self._project, [variant.selection], options, progress, measure)
        return Contender(variant.name, report, spent)
