"""A run's raw content, as it is kept for the retention window."""

from msgspec import UNSET, Struct
from msgspec.structs import replace

from goldentool.core.doubts import Misgiving
from goldentool.core.findings import Finding
from goldentool.core.fixture import Dataset
from goldentool.core.outcome import Outcome
from goldentool.core.recording import Call, Recording
from goldentool.core.report import CriticVerdict, Result
from goldentool.core.transcript import Transcript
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
    frozen_patch: int = 0
    made_elsewhere: bool = False
    redacted: bool = False  # redaction altered the outcome
    trace_id: str | None = None
    transcript: Transcript | None = None  # of a conversation that failed
    rules: str | None = None  # the digest of its ruleset's own files, as the batch began
    crash: str | None = None  # how the target itself broke, where that is the whole error
    latency: float | None = None  # the seconds that the target took, where its model was live
    critics: tuple[CriticVerdict, ...] = ()
    clues: tuple[str, ...] = ()  # keyed digests of the words of its redacted values, for `runs find`

    @property
    def has_crashed(self) -> bool:
        """Here, or where it was made."""
        return bool(self.crash or (self.made_elsewhere and self.outcome.error and not self.outcome.failure))

    @property
    def broken_check(self) -> Finding | None:
        return next((f for f in self.findings if f.kind == "violation" and f.fails), None)

    def first_draw_calls(self) -> list[Call]:
        """Its model calls, as a fixture with one draw records them."""
        return [replace(call, draw=0) for call in self.recording.unfold()] if self.recording else []


class Remarks(Struct, frozen=True):
    """What a run showed of its ruleset. `idle_rules` matched nothing; None if no output was compared."""

    warnings: tuple[str, ...] = ()
    idle_rules: tuple[str, ...] | None = None
    unrecorded: tuple[str, ...] = ()  # where a recording run connected, and could not record
    doubts: tuple[Misgiving, ...] = ()
    critics: tuple[CriticVerdict, ...] = ()


class Finished(Struct, frozen=True):
    """A judged run: what is reported of it, and what is kept."""

    result: Result
    raw: RawRun
    remarks: Remarks = Remarks()
