"""Taking turns on one machine, for runs that share a database or a file system."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def turn(alone: bool) -> Iterator[None]:
    """The lock is outside the repository, since workers on one machine may each have a checkout."""
    path = os.path.join(tempfile.gettempdir(), f"goldentool-world-{os.getuid()}.lock")
    descriptor = os.open(path, os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)
