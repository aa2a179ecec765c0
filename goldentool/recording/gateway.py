"""A batch's way out: its upstreams, its count of what was spent, and the user's leave to act."""

import re
import threading
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from goldentool.core.config import Config
from goldentool.core.errors import NoVerdict
from goldentool.core.report import Usage
from goldentool.providers.endpoints import DUMMY_KEY, Upstream, upstreams
from goldentool.recording.mode import Mode

if TYPE_CHECKING:
    from goldentool.providers.apis import ModelReply
    from goldentool.providers.overrides import Overrides

_KEY = re.compile(r"[^\s\[]\S{11,}")


def keys_among(credentials: Iterable[str]) -> set[str]:
    """Short ones are stand-ins such as "test", and common words. One in brackets is a placeholder."""
    return {key for key in credentials if _KEY.fullmatch(key)} - {DUMMY_KEY}


class Gateway:
    """`consent` is asked once, before the first request that may change something."""

    def __init__(self, config: Config, mode: Mode, max_calls: int | None, secrets: set[str]) -> None:
        self.config, self.mode, self.secrets = config, mode, secrets
        self._max_calls = config.limits.max_calls if max_calls is None else max_calls
        self._lock, self._asking = threading.Lock(), threading.Lock()
        self.usage = Usage()
        self._counted: set[str] = set()
        self.consent: Callable[[str], bool] = lambda _: True
        self.announce: Callable[[str], None] = lambda _: None
        self.overrides: Overrides | None = None  # for the model calls that targets write themselves
        self._may_act: bool | None = None

    @cached_property
    def upstreams(self) -> dict[str, Upstream]:
        return upstreams(self.config)

    def upstream(self, name: str) -> Upstream:
        if name not in self.upstreams:
            raise NoVerdict(
                f"there is no endpoint {name!r}; add it under endpoints in golden/goldentool.yaml"
            )
        return self.upstreams[name]

    def may_act(self, what: str) -> bool:
        with self._asking:
            if self._may_act is None:
                self._may_act = self.consent(what)
            return self._may_act

    def spend(self) -> None:
        with self._lock:
            if self._max_calls is not None and self.usage.calls >= self._max_calls:
                raise NoVerdict(f"the cap of {self._max_calls} live calls is reached (--max-calls)")
            self.usage = Usage(self.usage.calls + 1, self.usage.input_tokens, self.usage.output_tokens)

    def learn(self, credentials: Iterable[str]) -> None:
        self.secrets.update(keys_among(credentials))

    def count(self, reply: "ModelReply", is_fetched: bool = False) -> None:
        """A reply that is fetched again costs nothing more."""
        with self._lock:
            if is_fetched and reply.id in self._counted:
                return
            self._counted.update([reply.id] if reply.id and reply.output_tokens else [])
            used = self.usage
            self.usage = Usage(
                used.calls, used.input_tokens + reply.input_tokens, used.output_tokens + reply.output_tokens
            )
