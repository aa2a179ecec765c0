"""Activation requests, and the keys that no longer sign."""

from typing import Literal

from goldentool.core.layout import VersionNumber
from goldentool.core.record import Count, Positive, Record, Text


class TagNote(Record, frozen=True, kw_only=True):
    """A version's tag object. Once this is committed, a tag that is moved or deleted shows."""

    version: Positive
    patch: Count = 0
    tag: Text

    @property
    def number(self) -> VersionNumber:
        return VersionNumber(self.version, self.patch)


class Change(Record, frozen=True):
    subject: str
    action: str
    rationale: str
    author: str
    entry: str


class GateResult(Record, frozen=True):
    """A fixture's result in the gate. `failed` names techniques, and nothing from the run."""

    status: str
    pass_rate: float
    runs: Count
    failed: list[str] = []
    known_failure: str | None = None
    datasets: list[str] = []


class ActivationRequest(Record, frozen=True, kw_only=True):
    """versions/vN.yaml. One whose gate passed locks the version."""

    ruleset: Text
    version: Positive
    patch: Count = 0
    digest: Text
    gate: Literal["passed", "failed"]
    rationale: str
    author: Text
    time: Text
    commit: str | None
    previous: TagNote | None
    models: list[str]
    contracts: dict[str, str]
    files: dict[str, str] = {}
    datasets: dict[str, str]
    changes: list[Change]
    drift: dict[str, list[str]]
    expectations: dict[str, int] = {}
    results: dict[str, GateResult]

    @property
    def number(self) -> VersionNumber:
        return VersionNumber(self.version, self.patch)


class FormerSigner(Record, frozen=True):
    """A retired key's `tags` stand: a list, because a tag's date is whatever its maker says."""

    principal: Text
    fingerprint: Text
    state: Literal["retired", "revoked"]
    key: Text
    tags: list[str] = []


class FormerSigners(Record, frozen=True):
    signers: list[FormerSigner] = []
