"""Drawing several outputs of each fixture, to see how much they vary."""

from msgspec.structs import replace

from goldentool.core.outcome import Outcome
from goldentool.core.report import Report
from goldentool.core.run import Finished, RawRun
from goldentool.learning.steadiness import Sample, stability
from goldentool.runner.batch import BatchOptions, run_batch
from goldentool.runner.progress import Progress
from goldentool.runner.selection import Selection
from goldentool.store.project import Project


def draw_samples(
    project: Project, groups: list[Selection], options: BatchOptions, progress: Progress
) -> tuple[list[Sample], Report]:
    draws: dict[str, list[RawRun]] = {}

    def collect(finished: Finished) -> None:
        if finished.result.status != "erased":
            raw = finished.raw
            if not raw.error and any(finding.is_unsent for finding in raw.findings):
                raw = replace(raw, error="a request was not sent")
            draws.setdefault(finished.result.fixture, []).append(raw)

    report = run_batch(project, groups, options, progress, collect)
    samples = []
    for label, raws in sorted(draws.items()):
        raws.sort(key=lambda raw: raw.draw)
        outcomes = [Outcome(error=raw.error) if raw.error else raw.outcome for raw in raws]
        samples.append(Sample(label, raws, stability(outcomes, raws[0].input)))
    return samples, report
