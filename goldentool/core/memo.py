"""Work that is not done again for a record that was met a moment ago, such as a batch's ruleset."""

from collections.abc import Callable
from typing import TypeVar

R = TypeVar("R")
T = TypeVar("T")

_MOST = 64


def once_for_each(work: Callable[[R], T]) -> Callable[[R], T]:
    """By identity, for a frozen record that has no hash. The record is kept, so its id stays its own."""
    done: dict[int, tuple[R, T]] = {}

    def remembered(record: R) -> T:
        if (found := done.get(id(record))) is None:
            if len(done) >= _MOST:
                done.clear()
            found = done[id(record)] = record, work(record)
        return found[1]

    return remembered
