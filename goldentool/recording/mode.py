"""Where a batch's requests are answered."""

from enum import Enum
from functools import cached_property


class Mode(Enum):
    REPLAY = "from recordings only"
    FILL = "from recordings, and for real where there is none"
    LIVE = "by the model, and a sealed ruleset's other requests from its recordings"
    RENEW = "all for real"

    @cached_property
    def is_all_live(self) -> bool:
        """Whether no model call is replayed."""
        return self in (Mode.LIVE, Mode.RENEW)

    @cached_property
    def acts(self) -> bool:
        """Whether a sealed target's new request goes out even if it may change something."""
        return self in (Mode.FILL, Mode.RENEW)
