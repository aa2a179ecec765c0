"""A run's raw content, as it is kept for the retention window."""

from msgspec import UNSET, Struct

from goldentool.core.findings import Finding
from goldentool.core.fixture import Dataset
from goldentool.core.outcome import Outcome
from goldentool.core.recording import Recording
from goldentool.core.report import Result
from goldentool.core.values import Json


class RawRun(Struct, frozen=True, omit_defaults=True):
    """Redacted. `digest` is the fixture's at the time, kept for runs that may be accepted or learned from."""

    id: str
    ruleset: str
    fixture: str | None
    outcome: Outcome
    input: Json = UNSET
    draw: int = 0
    derives_from: tuple[str, ...] = ()
    findings: list[Finding] = []
    error: str | None = None
    recording: Recording | None = None
    documents: tuple[str, ...] = ()
    datasets: dict[str, Dataset] = {}
    digest: str | None = None
    live: bool = False
    frozen_version: int | None = None
    made_elsewhere: bool = False
    redacted: bool = False  # redaction altered the outcome
    trace_id: str | None = None


class Finished(Struct, frozen=True):
    """A judged run: what is reported of it, and what is kept."""

    result: Result
    raw: RawRun
