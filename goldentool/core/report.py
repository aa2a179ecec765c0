"""The results of a batch. `run --format json` prints a Report as it is."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from msgspec import UNSET, Struct
from msgspec.structs import astuple

from goldentool.core.findings import Finding
from goldentool.core.origins import Origin
from goldentool.core.transcript import Transcript
from goldentool.core.values import Json

Status: TypeAlias = Literal["passed", "failed", "error", "known_failure", "erased"]


class OutputChange(Struct, frozen=True, omit_defaults=True):
    """A place where a run differs from what was approved. A side that lacks it is UNSET."""

    path: str
    approved: Json = UNSET
    actual: Json = UNSET


class Cause(Struct, frozen=True, omit_defaults=True):
    """An error, findings or changes that several fixtures share. `next` is the command that deals with it."""

    status: Status
    fixtures: list[str]
    error: str | None = None
    findings: list[Finding] = []
    changes: list[OutputChange] = []
    next: str | None = None


class CriticVerdict(Struct, frozen=True):
    """Also of a low risk, which makes no finding."""

    critic: str
    risk: str
    model: str
    prompt_version: int
    prompt_digest: str


class Result(Struct, frozen=True, omit_defaults=True):
    """One run. `private` marks one whose values come from the vault."""

    fixture: str
    run: str
    draw: int
    status: Status
    findings: list[Finding]
    error: str | None = None
    seconds: float = 0
    models: tuple[str, ...] = ()
    private: Literal["", "vault", "sealed"] = ""
    line: int | None = None  # a trace's, in its file
    transcript: Transcript | None = None  # of a conversation that failed
    changes: list[OutputChange] = []  # with --changes
    critics: tuple[CriticVerdict, ...] = ()


class FixtureResult(Struct, frozen=True, omit_defaults=True):
    """All draws of a fixture. `interval` is Wilson's, at 95%; `pass_k[k - 1]` is pass^k."""

    fixture: str
    status: Status
    pass_rate: float
    runs: int = 1
    interval: tuple[float, float] | None = None
    pass_k: tuple[float, ...] = ()
    min_pass_rate: float | None = None
    known_failure: str | None = None
    file: str | None = None
    tags: tuple[str, ...] = ()
    origin: Origin | None = None


class Summary(Struct, frozen=True, omit_defaults=True):
    passed: int
    failed: int
    errors: int
    erased: int
    known_failures: int = 0

    @classmethod
    def of(cls, statuses: Iterable[str] | Counter[str]) -> "Summary":
        count = Counter(statuses)
        return cls(count["passed"], count["failed"], count["error"], count["erased"], count["known_failure"])


class Usage(Struct, frozen=True):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        return cls(*map(sum, zip(*map(astuple, parts), strict=True)))


class ModelChange(Struct, frozen=True):
    recorded: tuple[str, ...]
    served: tuple[str, ...]
    runs: int


class Shard(Struct, frozen=True, omit_defaults=True):
    """`selection` is a digest of all the fixtures that the shards split among them.

    `positions` are those of its own fixtures among them, unless it took every Nth from the Ith on.
    """

    index: int
    count: int
    selection: str
    positions: tuple[int, ...] = ()


class Report(Struct, frozen=True, omit_defaults=True):
    format: int
    summary: Summary
    fixtures: list[FixtureResult]
    results: list[Result]
    batch: str = ""
    time: str = ""
    seconds: float = 0
    live: bool = False
    interrupted: bool = False
    warnings: list[str] = []
    usage: Usage | None = None
    model_changes: list[ModelChange] = []
    shard: Shard | None = None
    causes: list[Cause] = []  # filled in as it is printed as JSON
    expectations: dict[str, int] = {}  # and so is this: the fixtures of each origin

    @property
    def holds(self) -> bool:
        return not self.interrupted and all(f.status not in ("failed", "error") for f in self.fixtures)


def summarize(
    fixture: str,
    statuses: Sequence[Status],
    min_pass_rate: float | None = None,
    known_failure: str | None = None,
    file: str | None = None,
    tags: tuple[str, ...] = (),
    origin: Origin | None = None,
) -> FixtureResult:
    runs, passes = len(statuses), statuses.count("passed")
    status: Status = "passed" if passes / runs >= (min_pass_rate or 1) else "failed"
    # No pass rate makes up for a draw that reached no verdict.
    for overriding in ("known_failure", "error", "erased"):
        if overriding in statuses:
            status = overriding
    settings = min_pass_rate, known_failure, file, tags, origin
    if runs == 1:
        return FixtureResult(fixture, status, float(passes), 1, None, (), *settings)
    pass_k = tuple(round(math.comb(passes, k) / math.comb(runs, k), 4) for k in range(1, min(runs, 20) + 1))
    return FixtureResult(fixture, status, passes / runs, runs, wilson(passes, runs), pass_k, *settings)


def wilson(hits: float, total: int) -> tuple[float, float]:
    z = 1.959964
    centre = (hits + z * z / 2) / (total + z * z)
    half = z * math.sqrt(hits * (total - hits) / total + z * z / 4) / (total + z * z)
    return round(max(0.0, centre - half), 4), round(min(1.0, centre + half), 4)
