"""golden/goldentool.yaml."""

from typing import Annotated, Literal

from msgspec import Meta, field

from goldentool.core.paths import require_path
from goldentool.core.patterns import require_pattern
from goldentool.core.record import Count, Positive, Record, Seconds, Text

FORMAT = 1

Preset = Literal["names", "addresses", "birth_dates"]
Rate = Annotated[float, Meta(ge=0)]


class Endpoint(Record, frozen=True):
    """An upstream. `base_url_env` names the variables through which a target finds the proxy."""

    url: Annotated[str, Meta(pattern=r"^https?://")] | None = None
    api: Literal["openai", "anthropic", "gemini"] | None = None
    base_url_env: list[Text] = []
    key_env: list[Text] = []


class Redaction(Record, frozen=True):
    presets: list[Preset] = field(default_factory=lambda: ["names", "addresses", "birth_dates"])
    fields: list[Text] = []
    patterns: list[Text] = []
    allow_remote: bool = False

    def __post_init__(self) -> None:
        for name in self.fields:
            if name.startswith("$"):
                require_path(name)
        for pattern in self.patterns:
            require_pattern(pattern)


class Retention(Record, frozen=True):
    days: Annotated[float, Meta(ge=0, le=36_500)] = 30


class Limits(Record, frozen=True):
    timeout: Seconds = 120
    output_bytes: Positive = 16 * 2**20
    max_calls: Count | None = None
    rate_limit_wait: Seconds = 300
    inline_rows: Positive = 200
    inline_bytes: Positive = 64 * 2**10


class Price(Record, frozen=True):
    """US dollars for a million tokens. A cached token with no price of its own costs as `input`."""

    input: Rate
    output: Rate
    cache_read: Rate | None = None
    cache_write: Rate | None = None


class VaultSettings(Record, frozen=True):
    remote: Text | None = None


class Activation(Record, frozen=True):
    different_signer: bool = False


class Scan(Record, frozen=True):
    """Values that look like credentials or personal data, and are known to be synthetic."""

    allow: list[Text] = []


class RationaleRule(Record, frozen=True):
    """`pattern` must be found in every new rationale."""

    pattern: Text | None = None

    def __post_init__(self) -> None:
        if self.pattern:
            require_pattern(self.pattern)


class Config(Record, frozen=True):
    format: Positive
    main_branch: Text = "main"
    subfolder: bool = False
    endpoints: dict[Annotated[str, Meta(pattern=r"^[\w-]+$")], Endpoint] = {}
    redaction: Redaction = Redaction()
    retention: Retention = Retention()
    limits: Limits = Limits()
    vault: VaultSettings = VaultSettings()
    activation: Activation = Activation()
    scan: Scan = Scan()
    rationale: RationaleRule = RationaleRule()
    prices: dict[Text, Price] = {}

    def __post_init__(self) -> None:
        if self.format != FORMAT:
            raise ValueError(f"format {self.format} needs a newer goldentool; this one reads format {FORMAT}")
