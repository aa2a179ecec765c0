"""A ruleset, and the files beside it that describe judges, critics and embedding models."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal, TypeAlias

from msgspec.structs import replace

from goldentool.core import digest
from goldentool.core.checks import CheckEntry
from goldentool.core.choices import Keyed, TechniqueEntry, keyed
from goldentool.core.fixture import Defaults, FixtureFile
from goldentool.core.layout import VersionNumber
from goldentool.core.network import Network
from goldentool.core.outcome import Outcome
from goldentool.core.paths import require_path
from goldentool.core.patterns import require_pattern
from goldentool.core.record import Count, Positive, Record, Seconds, Text
from goldentool.core.registry import TARGETS, Technique
from goldentool.core.sessions import SESSION_PATTERN
from goldentool.core.values import Json


class TargetKeys(Keyed, frozen=True):
    interpreter: Text | None = None
    conversation: bool = False
    timeout: Seconds | None = None
    env: dict[str, str] = {}
    output: Literal["auto", "text", "json"] = "auto"


class TargetEntry(TechniqueEntry[TargetKeys]):
    """A kind of target with its options, and the keys that every kind has."""

    registry = TARGETS

    @cached_property
    def kind(self) -> Technique:
        return self.written.chosen()

    @classmethod
    def type_for(cls, kinds: Mapping[str, type[Technique]]) -> Any:
        return keyed(TargetKeys, kinds)


class Contract(Record, frozen=True):
    input: Text | dict[str, Json] | None = None
    output: Text | dict[str, Json] | None = None


class Volatile(Record, frozen=True):
    """The parts of a request that may differ from the recording. A parameter is a query's or a header."""

    ignore: list[str] = []
    ignore_patterns: list[Text] = []
    ignore_parameters: list[Text] = []

    def __post_init__(self) -> None:
        for path in self.ignore:
            require_path(path)
        for pattern in self.ignore_patterns:
            require_pattern(pattern)


class Adoption(Record, frozen=True):
    template: str
    digest: str
    repo: str | None = None
    tag: str | None = None


class RulesetFile(Defaults, frozen=True, kw_only=True):
    version: Positive
    patch: Count = 0
    description: str | None = None
    template: bool = False
    target: TargetEntry | None = None
    conversation: bool = False
    replies: Literal["joined", "list"] = "joined"
    timeout: Seconds | None = None
    repeat: Positive = 1
    contract: Contract = Contract()
    failure_codes: dict[str, str] = {}
    network: Network | None = None
    requests: Volatile = Volatile()
    adopted_from: Adoption | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.replies == "list" and self.target and not self.is_conversation:
            raise ValueError("replies: list goes with conversation: true")

    @property
    def is_conversation(self) -> bool:
        return self.conversation or bool(self.target and self.target.written.conversation)

    @property
    def volatile(self) -> Volatile:
        """`requests`, and the session id that a conversation has anew in every run."""
        if not self.is_conversation:
            return self.requests
        return replace(self.requests, ignore_patterns=[SESSION_PATTERN, *self.requests.ignore_patterns])

    @property
    def number(self) -> VersionNumber:
        return VersionNumber(self.version, self.patch)

    @property
    def seal(self) -> Network | None:
        return self.network if self.network and self.network.mode == "sealed" else None

    def shaped(self, outcome: Outcome, input: Json) -> Outcome:
        return outcome.with_listed_replies(input) if self.replies == "list" else outcome

    def checks_for(self, fixture: FixtureFile) -> list[CheckEntry]:
        if not fixture.checks:
            return self.checks
        overridden = {check.name for check in fixture.checks if check.name}
        return [check for check in self.checks if check.name not in overridden] + fixture.checks


class Judge(Record, frozen=True):
    """judges/NAME.yaml. The prompt is a Jinja template over approved, actual, input and path."""

    model: Text
    prompt: Text
    endpoint: Text | None = None
    settings: dict[str, Json] = {}
    timeout: Seconds = 120


class Critic(Record, frozen=True):
    """critics/NAME.yaml. With `service: true` it is reached at CRITIC_ENDPOINT."""

    model: Text
    owner: Text
    prompt: Text
    version: Positive = 1
    endpoint: Text | None = None
    service: bool = False
    settings: dict[str, Json] = {}
    timeout: Seconds = 120

    @property
    def prompt_digest(self) -> str:
        """A version is a person's word for it, and a prompt can change under one."""
        return digest.of_bytes(self.prompt.encode())


Pooling: TypeAlias = Literal["mean", "cls", "max", "lasttoken", "weightedmean"]


class Embedding(Record, frozen=True):
    """embeddings/NAME.yaml. Without an endpoint the model runs on this machine, and may name its pooling."""

    model: Text
    endpoint: Text | None = None
    pooling: Pooling | None = None


class Calibration(Record, frozen=True):
    """calibrations/NAME.yaml, written by `calibrate`. The rates are those of the held-out pairs."""

    model: Text
    pairs: Text
    acceptable: Count
    regressed: Count
    false_alarm_rate: float
    miss_rate: float
    threshold: float | None = None
    errors: Count = 0
    pooling: Pooling = "mean"
