"""Where a batch's model calls are answered."""

from enum import Enum


class Mode(Enum):
    REPLAY = "from recordings only"
    FILL = "from recordings, and by the provider where there is none"
    LIVE = "by the provider"
