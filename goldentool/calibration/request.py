"""What a calibration is asked for, what it finds, and the files that it writes."""

from collections.abc import Callable, Mapping

from msgspec import Struct, field

from goldentool.audit.editor import Editor, Written, editing
from goldentool.calibration.rates import LabelledPair, Rates
from goldentool.core.layout import Subject
from goldentool.core.names import require_file_name
from goldentool.core.record import Record
from goldentool.core.report import Usage
from goldentool.core.ruleset import Calibration
from goldentool.store.project import Project

_SEPARATE = 0.1  # the highest error rate at which the two kinds count as separate
_FEW = 10


class JudgeLimits(Struct, frozen=True):
    """`unanswered` pairs are let through, and still count as wrong. `reset` sets the baseline aside."""

    false_alarms: float | None = None
    misses: float | None = None
    unanswered: int = 0
    reset: bool = False


class CalibrationRequest(Struct, frozen=True):
    """`rationale` is called before any model is, and only if there will be something to write."""

    ruleset: str
    name: str
    pairs: str
    rationale: Callable[[], str]
    announce: Callable[[str], None]
    model: str | None = None
    endpoint: str | None = None
    jobs: int | None = None
    max_calls: int | None = None

    def file(self, folder: str) -> Subject:
        require_file_name(self.name)
        return Subject(self.ruleset, f"{folder}/{self.name}.yaml", False)


class Measured(Struct, frozen=True):
    """`fitted` pairs chose the threshold. With any of `faults`, nothing was written."""

    model: str
    rates: Rates
    threshold: float | None = None
    fitted: int = 0
    baseline: Rates | None = None
    unanswered: list[tuple[LabelledPair, str]] = []
    faults: list[str] = []
    warnings: list[str] = []
    usage: Usage | None = None
    written: Written = field(default_factory=Written)


def doubts(rates: Rates, advice: str) -> list[str]:
    alarms, misses = rates
    found = []
    if max(alarms.value, misses.value) > _SEPARATE:
        found.append(
            f"acceptable and regressed pairs do not separate: {alarms.value:.0%} false alarms and "
            f"{misses.value:.0%} misses. {advice}"
        )
    if min(alarms.total, misses.total) < _FEW:
        found.append(f"fewer than {_FEW} held-out pairs of a kind say little about its rate; add pairs")
    return found


def writer(
    project: Project, request: CalibrationRequest, model_file: Mapping[Subject, Record], result: Subject
) -> Callable[[Calibration], Written]:
    """Call it first: a frozen ruleset or an unexplained edit is then found before any call is paid for."""
    trial = Editor(project)
    for subject in (*model_file, result):
        trial.require_editable(subject)
    rationale = request.rationale()

    def write(calibration: Calibration) -> Written:
        with editing(project, rationale) as editor:
            for subject, record in {**model_file, result: calibration}.items():
                editor.put_file(subject, record.plain())
        return editor.written

    return write
