"""What a calibration is asked for, what it finds, and the files that it writes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from goldentool.audit.editor import Editor, Written, editing
from goldentool.calibration.rates import LabelledPair, Rates
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Subject
from goldentool.core.names import require_file_name
from goldentool.core.report import Usage
from goldentool.core.values import Json
from goldentool.store.project import Project

_SEPARATE = 0.1  # the highest error rate at which the two kinds count as separate
_FEW = 10


@dataclass(frozen=True)
class CalibrationRequest:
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
        try:
            require_file_name(self.name)
        except ValueError as error:
            raise GoldenError(str(error)) from None
        return Subject(self.ruleset, f"{folder}/{self.name}.yaml", False)


@dataclass(frozen=True)
class Measured:
    """`fitted` pairs chose the threshold. With any of `faults`, nothing was written."""

    model: str
    rates: Rates
    threshold: float | None = None
    fitted: int = 0
    baseline: Rates | None = None
    unanswered: list[tuple[LabelledPair, str]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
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


def require_writable(project: Project, subjects: Iterable[Subject]) -> None:
    """A frozen ruleset or an unexplained edit is found before the calls are paid for."""
    editor = Editor(project)
    for subject in subjects:
        editor.require_editable(subject)


def store(project: Project, rationale: str, files: Mapping[Subject, dict[str, Json]]) -> Written:
    with editing(project, rationale) as editor:
        for subject, value in files.items():
            editor.put_file(subject, value)
    return editor.written
