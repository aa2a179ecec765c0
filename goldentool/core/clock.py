"""Timestamps, and the ids that start with one."""

import os
import time
from functools import lru_cache


def now() -> str:
    return timestamp(time.time())


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def new_id(random_bytes: int = 3) -> str:
    return f"{compact(int(time.time()))}-{os.urandom(random_bytes).hex()}"


@lru_cache(maxsize=1)
def compact(seconds: int) -> str:
    """The start of an id that was made at this time."""
    return time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(seconds))
